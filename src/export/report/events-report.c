#include "export/report/events-report.h"

#include <math.h>

#include "base/fields.h"
#include "base/text.h"
#include "export/report/report.h"

static void add_row(SwoopFields out, guint index, gconstpointer data)
{
    const SwoopEvents *events = data;
    const SwoopSpanTotal *row = &g_array_index(events->rows, SwoopSpanTotal, index);
    SwoopDurationFigures own = swoop_durations_figures(&row->own);
    SwoopDurationFigures waited = swoop_durations_figures(&row->waited);
    swoop_put_text(out, "name", row->name);
    swoop_put_text(out, "lane", row->lane);
    swoop_put_count(out, "count", row->count);
    swoop_put_count(out, "timed", row->own.count);
    swoop_put_number(out, "rate_hz", swoop_events_rate(events, row));
    swoop_put_number(out, "total_s", own.total / 1e9);
    swoop_put_number(out, "min_s", own.min / 1e9);
    swoop_put_number(out, "mean_s", own.mean / 1e9);
    swoop_put_number(out, "max_s", own.max / 1e9);
    swoop_put_number(out, "max_elapsed_s",
                     row->own.count > 0 ? (double)row->longest_elapsed_ns / 1e9 : NAN);
    swoop_put_number(out, "mean_wait_s", waited.mean / 1e9);
    swoop_put_number(out, "max_wait_s", waited.max / 1e9);
    swoop_put_flag(out, "count_is_lower_bound", row->count_is_lower_bound);
    swoop_put_flag(out, "total_is_lower_bound", row->total_is_lower_bound);
}

char *swoop_events_json(const SwoopEvents *events, GPtrArray *warnings, guint limit)
{
    SwoopFields out = swoop_json_begin();
    swoop_put_number(out, "span_s",
                     events->span_ns != SWOOP_NO_TIME ? (double)events->span_ns / 1e9 : NAN);
    swoop_json_warnings(out, warnings);
    swoop_json_list(out, "rows", MIN(events->rows->len, limit), add_row, events);
    return swoop_json_end(out);
}

char *swoop_events_csv(const SwoopEvents *events, guint limit)
{
    return swoop_csv_table("name,lane,count,timed,rate_hz,total_s,min_s,mean_s,max_s,max_elapsed_s,"
                           "mean_wait_s,max_wait_s,count_is_lower_bound,total_is_lower_bound",
                           MIN(events->rows->len, limit), add_row, events);
}

static void add_argument(JsonObject *object, const char *name, JsonNode *value, gpointer out)
{
    g_autofree char *text = json_to_string(value, FALSE);
    g_string_append_printf(out, "%s%s = %s", ((GString *)out)->len > 0 ? ", " : "", name, text);
}

char *swoop_span_arguments_text(const SwoopSpan *span)
{
    const char *json = span->arguments != NULL ? span->arguments : "";
    g_autoptr(JsonNode) root = swoop_json_is_shallow(json) ? json_from_string(json, NULL) : NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    if (root != NULL && JSON_NODE_HOLDS_OBJECT(root))
        json_object_foreach_member(json_node_get_object(root), add_argument, out);
    else
        g_string_append(out, json);
    return swoop_clean_text(out->str, -1, FALSE);
}
