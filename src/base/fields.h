/* Writing values into JSON and CSV. Numbers never depend on the locale. */
#pragma once

#include <json-glib/json-glib.h>

/* "0x08000120" */
char *swoop_address_text(guint64 address);

/* Where fields are written, so that one function can make a row of either format. One of the two
 * is set. */
typedef struct {
    JsonBuilder *json;
    GString *csv;
} SwoopFields;

/* Adds a member of a JSON object, or the next field of a CSV row. An unknown value is null in JSON
 * and empty in CSV: NULL or empty text, or a number that is NAN. Text never becomes a spreadsheet's
 * formula. */
void swoop_put_text(SwoopFields out, const char *name, const char *text);
void swoop_put_number(SwoopFields out, const char *name, double number);
void swoop_put_count(SwoopFields out, const char *name, guint64 count);
void swoop_put_flag(SwoopFields out, const char *name, gboolean flag);

/* Adds the fields of one row. */
typedef void (*SwoopRowFunc)(SwoopFields out, guint index, gconstpointer data);

/* For JSON that is too long to build: appends a string in its quotes, cleaned of what is not text.
 */
void swoop_json_quote(GString *out, const char *text);

/* Opens a document's root object and sets "schema". Ending it frees `out`, and gives the text. */
SwoopFields swoop_json_begin(void);
char *swoop_json_end(SwoopFields out);

/* Ends it with a last member "rows". Each row is built and written by itself, since a tree of them
 * all would take twenty times the room of their text. */
char *swoop_json_end_with_rows(SwoopFields out, guint count, SwoopRowFunc add_row,
                               gconstpointer data);

/* The same for rows that the caller writes: the text up to their opening bracket, and after them.
 */
GString *swoop_json_open_rows(SwoopFields out);
#define SWOOP_JSON_ROWS_END "\n  ]\n}\n"

/* Adds a member that is an array of `count` objects. */
void swoop_json_list(SwoopFields out, const char *name, guint count, SwoopRowFunc add_row,
                     gconstpointer data);

/* json-glib's parser recurses without a limit, so text from outside must pass this first. */
gboolean swoop_json_is_shallow(const char *text);

/* `heading` names the fields, with commas between. */
char *swoop_csv_table(const char *heading, guint count, SwoopRowFunc add_row, gconstpointer data);
