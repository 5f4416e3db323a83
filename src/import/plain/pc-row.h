/* One line of a list of addresses, cut into its fields. */
#pragma once

#include <glib.h>

#define SWOOP_PC_ROW_MAX_FIELDS 32
#define SWOOP_PC_ROW_SEPARATORS " \t,;:\"'"

/* Start from zeros. It can be used again, and the fields last until then. */
typedef struct {
    GString *text;
    char separator; /* a space stands for any run of spaces and colons */
    guint count;
    const char *fields[SWOOP_PC_ROW_MAX_FIELDS]; /* without their quotes and margins */
} SwoopPcRow;

void swoop_pc_row_clear(SwoopPcRow *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopPcRow, swoop_pc_row_clear)

/* Cuts at `separator` if the line has one, and otherwise at whatever ends its first field. */
void swoop_pc_row_split(SwoopPcRow *self, const char *line, char separator);

/* "" past the last. */
const char *swoop_pc_row_field(const SwoopPcRow *self, guint column);

typedef struct {
    guint64 value;
    guint digits;
    gboolean surely_hex; /* it has 0x or a letter */
    gboolean looks_decimal;
} SwoopAddressField;

gboolean swoop_field_address(const char *field, SwoopAddressField *address);

/* A whole number as a spreadsheet may show it: 1200, 1,200, 1.200, 1 200, 1200,00 or 1.2E+03.
 * "1.000" may be one or a thousand, and is refused. */
gboolean swoop_field_count(const char *text, guint64 *count);

/* Any decimal number, with a point or a comma. */
gboolean swoop_field_number(const char *field, double *number);
