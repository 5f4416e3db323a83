/* Tells which column of a list holds the addresses and which the counts, by the headings, the ELF
 * and the shape of the first rows. */
#pragma once

#include "elf/image/program.h"
#include "import/lines.h"
#include "import/plain/pc-row.h"

#define SWOOP_NO_COLUMN G_MAXUINT

typedef struct {
    char separator; /* of the headings, or 0 */
    guint width;    /* how many headings there are, or 0 */
    guint address;
    guint count; /* or SWOOP_NO_COLUMN */
} SwoopPcColumns;

/* Cuts a line that may be headings, and gives the column that is named as the addresses', or
 * SWOOP_NO_COLUMN. */
guint swoop_pc_columns_split_headings(SwoopPcRow *headings, const char *line);

/* Cuts a row, with its timestamp if the headings have a place for one. */
void swoop_pc_columns_split_row(const SwoopPcColumns *self, const SwoopLine *line, SwoopPcRow *row);

/* `headings` may be NULL. Returns NULL, or why the rows cannot be read with certainty. */
char *swoop_pc_columns_find(SwoopPcColumns *self, const char *headings, const SwoopLine *rows,
                            guint count, const SwoopProgram *program);
