/* SwoopGrid: a table of figures for the terminal, with each column as wide as it has to be.
 *
 * All columns are set flush right, but for the last, which is for a name.
 */
#pragma once

#include <glib.h>

typedef struct SwoopGrid SwoopGrid;

SwoopGrid *swoop_grid_new(void);

void swoop_grid_add(SwoopGrid *self, const char *cell);

/* Adds the last cell of a row. The first row has the titles, and sets the number of columns. */
void swoop_grid_end_row(SwoopGrid *self, const char *last);

/* Appends it to `out`, with a line for the rows that were `left_out`, if any. Frees it. */
void swoop_grid_finish(SwoopGrid *self, guint64 left_out, GString *out);
