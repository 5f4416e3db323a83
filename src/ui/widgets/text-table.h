/* SwoopTextTable: a small sortable table of text, whose rows are replaced as a whole while the
 * selection and the scroll position stay.
 *
 * It emits "selected" when the user moves to a row, and "activated" for a double click or Enter.
 */
#pragma once

#include <adwaita.h>

#define SWOOP_TEXT_TABLE_MAX_COLUMNS 16

typedef enum {
    SWOOP_CELL_TEXT,
    SWOOP_CELL_NUMBER, /* sorts by its value, the largest first */
    SWOOP_CELL_BAR,    /* a number, with a bar for its value from 0 to 1 */
} SwoopCellKind;

typedef struct {
    const char *title; /* NULL ends the list */
    SwoopCellKind kind;
    int width; /* the least, for text */
} SwoopTextColumn;

typedef enum {
    SWOOP_LEVEL_NORMAL,
    SWOOP_LEVEL_WARNING,
    SWOOP_LEVEL_ERROR,
} SwoopLevel;

#define SWOOP_TYPE_TEXT_TABLE (swoop_text_table_get_type())
G_DECLARE_FINAL_TYPE(SwoopTextTable, swoop_text_table, SWOOP, TEXT_TABLE, AdwBin)

/* `name` is for screen readers. */
SwoopTextTable *swoop_text_table_new(const char *name, const SwoopTextColumn *columns);
void swoop_text_table_show_column(SwoopTextTable *self, guint column, gboolean visible);

/* Add each row with its cells, from left to right, and then commit them all. A row's `id` says
 * which of the old rows it is. */
void swoop_text_table_add_row(SwoopTextTable *self, const char *id);
void swoop_text_table_add_cell(SwoopTextTable *self, const char *text, double value);
void swoop_text_table_commit(SwoopTextTable *self);

/* Colours the bars of the row that is being added. */
void swoop_text_table_set_level(SwoopTextTable *self, SwoopLevel level);

/* The selected row's place among those that were added, or -1. */
int swoop_text_table_selected(SwoopTextTable *self);

/* From the next commit on, this row is the selected one. NULL selects none. */
void swoop_text_table_choose(SwoopTextTable *self, const char *id);
