#include "base/fields.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define SCHEMA 1
#define MAX_JSON_DEPTH 64

char *swoop_address_text(guint64 address)
{
    return g_strdup_printf("0x%08" G_GINT64_MODIFIER "x", address);
}

static void add_csv_text(GString *out, const char *text)
{
    text = text != NULL ? text : "";
    gboolean quoted = strpbrk(text, ",;\"\r\n") != NULL;
    g_string_append(out, quoted ? "\"" : "");
    if (text[0] != '\0' && strchr("=+-@\t\r", text[0]) != NULL)
        g_string_append_c(out, '\'');
    for (; *text != '\0'; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append(out, quoted ? "\"," : ",");
}

static void add_csv_number(GString *out, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isnan(number))
        g_string_append(out, g_ascii_formatd(text, sizeof text, "%.15g", number));
    g_string_append_c(out, ',');
}

static JsonBuilder *member(SwoopFields out, const char *name)
{
    return json_builder_set_member_name(out.json, name);
}

void swoop_put_text(SwoopFields out, const char *name, const char *text)
{
    if (out.csv != NULL)
        add_csv_text(out.csv, text);
    else if (text != NULL && text[0] != '\0')
        json_builder_add_string_value(member(out, name), text);
    else
        json_builder_add_null_value(member(out, name));
}

void swoop_put_number(SwoopFields out, const char *name, double number)
{
    if (out.csv != NULL)
        add_csv_number(out.csv, number);
    else if (isnan(number))
        json_builder_add_null_value(member(out, name));
    else if (number == floor(number) && fabs(number) < 1e15)
        json_builder_add_int_value(member(out, name), (gint64)number);
    else
        json_builder_add_double_value(member(out, name), number);
}

void swoop_put_count(SwoopFields out, const char *name, guint64 count)
{
    if (out.csv != NULL)
        add_csv_number(out.csv, (double)count);
    else
        json_builder_add_int_value(member(out, name), (gint64)MIN(count, G_MAXINT64));
}

void swoop_put_flag(SwoopFields out, const char *name, gboolean flag)
{
    if (out.csv != NULL)
        add_csv_text(out.csv, flag ? "true" : "false");
    else
        json_builder_add_boolean_value(member(out, name), flag);
}

void swoop_json_quote(GString *out, const char *text)
{
    g_autofree char *clean = swoop_clean_text(text, -1, FALSE);
    g_string_append_c(out, '"');
    for (const char *c = clean; *c != '\0'; c++) {
        if (*c == '"' || *c == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c);
    }
    g_string_append_c(out, '"');
}

static SwoopFields begin_object(void)
{
    return (SwoopFields){json_builder_begin_object(json_builder_new())};
}

static char *end_object(SwoopFields out)
{
    g_autoptr(JsonBuilder) builder = json_builder_end_object(out.json);
    g_autoptr(JsonNode) root = json_builder_get_root(builder);
    return json_to_string(root, TRUE);
}

SwoopFields swoop_json_begin(void)
{
    SwoopFields out = begin_object();
    swoop_put_count(out, "schema", SCHEMA);
    return out;
}

char *swoop_json_end(SwoopFields out)
{
    g_autofree char *text = end_object(out);
    return g_strconcat(text, "\n", NULL);
}

GString *swoop_json_open_rows(SwoopFields out)
{
    g_autofree char *head = end_object(out);
    return g_string_append(g_string_new_len(head, strrchr(head, '}') - head - 1),
                           ",\n  \"rows\" : [");
}

char *swoop_json_end_with_rows(SwoopFields out, guint count, SwoopRowFunc add_row,
                               gconstpointer data)
{
    GString *all = swoop_json_open_rows(out);
    for (guint i = 0; i < count; i++) {
        SwoopFields row = begin_object();
        add_row(row, i, data);
        g_autofree char *text = end_object(row);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        g_string_append(all, i > 0 ? "," : "");
        for (char **line = lines; *line != NULL; line++)
            g_string_append_printf(all, "\n    %s", *line);
    }
    return g_string_free(g_string_append(all, SWOOP_JSON_ROWS_END), FALSE);
}

void swoop_json_list(SwoopFields out, const char *name, guint count, SwoopRowFunc add_row,
                     gconstpointer data)
{
    json_builder_begin_array(member(out, name));
    for (guint i = 0; i < count; i++) {
        json_builder_begin_object(out.json);
        add_row(out, i, data);
        json_builder_end_object(out.json);
    }
    json_builder_end_array(out.json);
}

gboolean swoop_json_is_shallow(const char *text)
{
    int depth = 0;
    for (gboolean quoted = FALSE; *text != '\0' && depth <= MAX_JSON_DEPTH; text++) {
        if (quoted && *text == '\\' && text[1] != '\0')
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted && strchr("'/#", *text) != NULL)
            return FALSE; /* json-glib takes these for strings and comments; JSON has neither */
        else if (!quoted)
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    }
    return depth <= MAX_JSON_DEPTH;
}

char *swoop_csv_table(const char *heading, guint count, SwoopRowFunc add_row, gconstpointer data)
{
    GString *csv = g_string_append_c(g_string_new(heading), '\n');
    for (guint i = 0; i < count; i++) {
        add_row((SwoopFields){.csv = csv}, i, data);
        csv->str[csv->len - 1] = '\n'; /* in place of the last field's comma */
    }
    return g_string_free(csv, FALSE);
}
