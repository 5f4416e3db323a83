/* Writing values into JSON and CSV. Numbers never depend on the locale. */
#pragma once

#include <json-glib/json-glib.h>

/* "0x08000120" */
char *swoop_address_text(guint64 address);

/* Adds a member whose value is null if it is unknown: NULL text, or a number that is NAN. */
void swoop_json_text(JsonBuilder *builder, const char *name, const char *text);
void swoop_json_number(JsonBuilder *builder, const char *name, double number);
void swoop_json_count(JsonBuilder *builder, const char *name, guint64 count);
void swoop_json_flag(JsonBuilder *builder, const char *name, gboolean flag);

/* For JSON that is too long to build: appends a string in its quotes, cleaned of what is not text.
 */
void swoop_json_quote(GString *out, const char *text);

/* A builder with its root object open and "schema" set, and that object closed and written. */
JsonBuilder *swoop_json_begin(void);
char *swoop_json_end(JsonBuilder *builder);

/* The same with a last member "rows". Each row is built and written by itself, since a tree of them
 * all would take twenty times the room of their text. */
typedef void (*SwoopJsonRowFunc)(JsonBuilder *builder, guint row, gconstpointer data);
char *swoop_json_end_with_rows(JsonBuilder *builder, guint count, SwoopJsonRowFunc add_row,
                               gconstpointer data);

/* json-glib's parser recurses without a limit, so text from outside must pass this first. */
gboolean swoop_json_is_shallow(const char *text);

/* Appends a field and the comma after it. Text never becomes a spreadsheet's formula. */
void swoop_csv_text(GString *out, const char *text);
void swoop_csv_number(GString *out, double number);
void swoop_csv_end_row(GString *out);
