/* The JSON of the rows is written by hand, since json-glib has no unsigned 64-bit numbers and gives
 * a float more digits than it has. */
#include "export/report/variables-report.h"

#include <math.h>

#include "export/report/report.h"

#define NS_DIGITS 9

typedef struct {
    GString *text;
    gboolean is_json;
    guint fields;
} Row;

static Row begin_row(GString *text, gboolean is_json, gboolean is_first)
{
    if (is_json)
        g_string_append(text, is_first ? "\n    {" : ",\n    {");
    return (Row){text, is_json};
}

static void begin_field(Row *row, const char *name)
{
    if (!row->is_json)
        return;
    g_string_append(row->text, row->fields++ > 0 ? ", \"" : "\"");
    g_string_append(g_string_append(row->text, name), "\" : ");
}

/* `digits` is NULL for what is unknown. JSON has no word for what is not finite. */
static void put_digits(Row *row, const char *name, const char *digits)
{
    begin_field(row, name);
    if (row->is_json)
        g_string_append(row->text, digits != NULL && g_ascii_isdigit(digits[digits[0] == '-'])
                                       ? digits
                                       : "null");
    else
        g_string_append_c(g_string_append(row->text, digits != NULL ? digits : ""), ',');
}

static void put_text(Row *row, const char *name, const char *text)
{
    begin_field(row, name);
    if (!row->is_json)
        swoop_put_text((SwoopFields){.csv = row->text}, name, text);
    else if (text != NULL)
        swoop_json_quote(row->text, text);
    else
        g_string_append(row->text, "null");
}

static void end_row(Row *row)
{
    if (row->is_json)
        g_string_append_c(row->text, '}');
    else
        row->text->str[row->text->len - 1] = '\n'; /* in place of the last field's comma */
}

/* What a number cannot say: an enumerator's name, and in JSON what is not finite. */
static void put_value_text(Row *row, const char *name, const SwoopValueType *type, guint64 value)
{
    if (row->is_json && !isfinite(swoop_value_number(type, value)))
        put_text(row, name, swoop_value_digits(type, value).text);
    else
        put_text(row, name, swoop_value_enumerator(type, value));
}

static void add_held(Row *row, const SwoopVariableInfo *it)
{
    const SwoopValueSpread *held = &it->totals.held;
    SwoopQuantity min = swoop_value_digits(it->type, held->min);
    SwoopQuantity max = swoop_value_digits(it->type, held->max);
    g_autofree char *label = swoop_value_spread_label(held, it->type);
    put_digits(row, "held_min", held->has_numbers ? min.text : NULL);
    put_digits(row, "held_max", held->has_numbers ? max.text : NULL);
    if (row->is_json)
        put_text(row, "held_text", label);
}

static void add_variable(Row *row, const SwoopVariables *variables, const SwoopVariableInfo *it)
{
    const SwoopValueTotals *totals = &it->totals;
    gboolean any = swoop_value_totals_count(totals) > 0;
    double mean = swoop_value_totals_mean(totals), rate = swoop_variables_rate(variables, it);
    g_autofree char *count =
        g_strdup_printf("%" G_GUINT64_FORMAT, swoop_value_totals_count(totals));
    SwoopQuantity min = swoop_value_digits(it->type, totals->min),
                  max = swoop_value_digits(it->type, totals->max),
                  last = swoop_value_digits(it->type, totals->last),
                  mean_digits = swoop_double_digits(mean), rate_digits = swoop_double_digits(rate);
    put_text(row, "name", it->name);
    put_text(row, "type", it->type->name);
    put_digits(row, "count", count);
    put_digits(row, "min", any ? min.text : NULL);
    put_digits(row, "mean", any ? mean_digits.text : NULL);
    put_digits(row, "max", any ? max.text : NULL);
    put_digits(row, "last", any ? last.text : NULL);
    put_text(row, "method", swoop_value_totals_method(totals));
    put_digits(row, "rate_hz", isnan(rate) ? NULL : rate_digits.text);

    const struct {
        const char *name;
        guint64 value;
    } texts[] = {{"min_text", totals->min}, {"max_text", totals->max}, {"last_text", totals->last}};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        if (any)
            put_value_text(row, texts[i].name, it->type, texts[i].value);
        else
            put_text(row, texts[i].name, NULL);
    if (row->is_json)
        put_text(row, "mean_text", any && !isfinite(mean) ? mean_digits.text : NULL);
    if (variables->is_part)
        add_held(row, it);
    end_row(row);
}

static GString *add_variables(GString *text, const SwoopVariables *variables, gboolean is_json,
                              guint limit)
{
    for (guint i = 0; i < MIN(variables->rows->len, limit); i++) {
        Row row = begin_row(text, is_json, i == 0);
        add_variable(&row, variables, &g_array_index(variables->rows, SwoopVariableInfo, i));
    }
    return text;
}

char *swoop_variables_json(const SwoopVariables *variables, GPtrArray *warnings, guint limit)
{
    SwoopFields out = swoop_json_begin();
    swoop_put_number(out, "span_s",
                     variables->span_ns != SWOOP_NO_TIME ? (double)variables->span_ns / 1e9 : NAN);
    swoop_json_warnings(out, warnings);
    GString *text = add_variables(swoop_json_open_rows(out), variables, TRUE, limit);
    return g_string_free(g_string_append(text, SWOOP_JSON_ROWS_END), FALSE);
}

char *swoop_variables_csv(const SwoopVariables *variables, guint limit)
{
    GString *text = g_string_new(
        "name,type,count,min,mean,max,last,method,rate_hz,min_text,max_text,last_text");
    g_string_append(text, variables->is_part ? ",held_min,held_max\n" : "\n");
    return g_string_free(add_variables(text, variables, FALSE, limit), FALSE);
}

typedef struct {
    const SwoopValuesJob *job;
    SwoopSink *out;
    GString *text; /* what is not written yet; the heading waits there for the query to succeed */
    guint64 rows;
    gboolean has_more;
} Writer;

static SwoopQuantity seconds(gint64 ns)
{
    SwoopQuantity out;
    g_snprintf(out.text, sizeof out.text, "%s%" G_GINT64_FORMAT ".%0*d", ns < 0 ? "-" : "",
               ABS(ns) / SWOOP_NS_PER_S, NS_DIGITS, (int)(ABS(ns) % SWOOP_NS_PER_S));
    return out;
}

static gboolean write_reading(const SwoopReading *reading, gpointer data)
{
    Writer *self = data;
    const SwoopValueType *type = self->job->variable->type;
    self->has_more = self->rows == self->job->limit;
    if (self->has_more)
        return FALSE;
    gboolean timed = reading->time_ns != SWOOP_NO_TIME;
    SwoopQuantity time = timed ? seconds(reading->time_ns) : (SwoopQuantity){"-"};
    if (self->job->format == SWOOP_VALUES_TABLE) {
        g_autofree char *label = swoop_value_label(type, reading->value);
        g_string_append_printf(self->text, "%16s  %s\n", time.text, label);
    } else {
        Row row = begin_row(self->text, self->job->format == SWOOP_VALUES_JSON, self->rows == 0);
        put_digits(&row, "time_s", timed ? time.text : NULL);
        put_digits(&row, "value", swoop_value_digits(type, reading->value).text);
        put_value_text(&row, "text", type, reading->value);
        end_row(&row);
    }
    self->rows++;
    swoop_sink_write(self->out, self->text->str, self->text->len);
    g_string_truncate(self->text, 0);
    return swoop_sink_is_open(self->out);
}

static GString *heading_of(const SwoopValuesJob *job)
{
    if (job->format == SWOOP_VALUES_CSV)
        return g_string_new("time_s,value,text\n");
    if (job->format == SWOOP_VALUES_TABLE)
        return g_string_append_c(
            g_string_append(g_string_new("        Time (s)  "), job->variable->name), '\n');
    SwoopFields out = swoop_json_begin();
    swoop_put_text(out, "name", job->variable->name);
    swoop_put_text(out, "type", job->variable->type->name);
    swoop_json_warnings(out, job->warnings);
    return swoop_json_open_rows(out);
}

gboolean swoop_values_write(const SwoopValuesJob *job, SwoopSink *out, GError **error)
{
    g_autoptr(GString) text = heading_of(job);
    Writer self = {job, out, text};
    if (!swoop_session_read_values(job->session, job->query, job->variable, write_reading, &self,
                                   error))
        return FALSE;
    if (job->format == SWOOP_VALUES_JSON)
        g_string_append(text, SWOOP_JSON_ROWS_END);
    if (job->format == SWOOP_VALUES_TABLE && self.has_more)
        g_string_append_printf(text, "%16s  and more\n", "");
    swoop_sink_print(out, text->str);
    return swoop_sink_finish(out, error);
}
