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

void swoop_json_text(JsonBuilder *builder, const char *name, const char *text)
{
    json_builder_set_member_name(builder, name);
    if (text != NULL && text[0] != '\0')
        json_builder_add_string_value(builder, text);
    else
        json_builder_add_null_value(builder);
}

void swoop_json_number(JsonBuilder *builder, const char *name, double number)
{
    json_builder_set_member_name(builder, name);
    if (isnan(number))
        json_builder_add_null_value(builder);
    else if (number == floor(number) && fabs(number) < 1e15)
        json_builder_add_int_value(builder, (gint64)number);
    else
        json_builder_add_double_value(builder, number);
}

void swoop_json_count(JsonBuilder *builder, const char *name, guint64 count)
{
    json_builder_set_member_name(builder, name);
    json_builder_add_int_value(builder, (gint64)MIN(count, G_MAXINT64));
}

void swoop_json_flag(JsonBuilder *builder, const char *name, gboolean flag)
{
    json_builder_add_boolean_value(json_builder_set_member_name(builder, name), flag);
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

JsonBuilder *swoop_json_begin(void)
{
    JsonBuilder *builder = json_builder_new();
    json_builder_begin_object(builder);
    swoop_json_count(builder, "schema", SCHEMA);
    return builder;
}

char *swoop_json_end(JsonBuilder *builder)
{
    json_builder_end_object(builder);
    g_autoptr(JsonNode) root = json_builder_get_root(builder);
    g_autofree char *text = json_to_string(root, TRUE);
    return g_strconcat(text, "\n", NULL);
}

char *swoop_json_end_with_rows(JsonBuilder *builder, guint count, SwoopJsonRowFunc add_row,
                               gconstpointer data)
{
    g_autofree char *head = swoop_json_end(builder);
    GString *out = g_string_new_len(head, strrchr(head, '}') - head - 1);
    g_string_append(out, ",\n  \"rows\" : [");
    for (guint i = 0; i < count; i++) {
        json_builder_reset(builder);
        add_row(builder, i, data);
        g_autoptr(JsonNode) row = json_builder_get_root(builder);
        g_autofree char *text = json_to_string(row, TRUE);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        g_string_append(out, i > 0 ? "," : "");
        for (char **line = lines; *line != NULL; line++)
            g_string_append_printf(out, "\n    %s", *line);
    }
    return g_string_free(g_string_append(out, "\n  ]\n}\n"), FALSE);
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

void swoop_csv_text(GString *out, const char *text)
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

void swoop_csv_number(GString *out, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isnan(number))
        g_string_append(out, g_ascii_formatd(text, sizeof text, "%.15g", number));
    g_string_append_c(out, ',');
}

void swoop_csv_end_row(GString *out)
{
    out->str[out->len - 1] = '\n';
}
