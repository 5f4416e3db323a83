#include "export/report/events-report.h"

#include <math.h>

#include "base/fields.h"
#include "base/text.h"
#include "export/report/report.h"

static const char *const names[] = {
    "count",  "timed", "rate_hz",       "total_s",     "min_s",
    "mean_s", "max_s", "max_elapsed_s", "mean_wait_s", "max_wait_s",
};

typedef struct {
    double of[G_N_ELEMENTS(names)];
} Figures;

static Figures figures_of(const SwoopEvents *events, const SwoopSpanTotal *row)
{
    SwoopDurationFigures own = swoop_durations_figures(&row->own);
    SwoopDurationFigures waited = swoop_durations_figures(&row->waited);
    return (Figures){{(double)row->count, (double)row->own.count, swoop_events_rate(events, row),
                      own.total / 1e9, own.min / 1e9, own.mean / 1e9, own.max / 1e9,
                      row->own.count > 0 ? (double)row->longest_elapsed_ns / 1e9 : NAN,
                      waited.mean / 1e9, waited.max / 1e9}};
}

char *swoop_events_json(const SwoopEvents *events, GPtrArray *warnings, guint limit)
{
    g_autoptr(JsonBuilder) builder = swoop_json_begin();
    swoop_json_number(builder, "span_s",
                      events->span_ns != SWOOP_NO_TIME ? (double)events->span_ns / 1e9 : NAN);
    swoop_json_warnings(builder, warnings);
    json_builder_begin_array(json_builder_set_member_name(builder, "rows"));
    for (guint i = 0; i < MIN(events->rows->len, limit); i++) {
        const SwoopSpanTotal *row = &g_array_index(events->rows, SwoopSpanTotal, i);
        Figures figures = figures_of(events, row);
        json_builder_begin_object(builder);
        swoop_json_text(builder, "name", row->name);
        swoop_json_text(builder, "lane", row->lane);
        for (gsize field = 0; field < G_N_ELEMENTS(names); field++)
            swoop_json_number(builder, names[field], figures.of[field]);
        swoop_json_flag(builder, "count_is_lower_bound", row->count_is_lower_bound);
        swoop_json_flag(builder, "total_is_lower_bound", row->total_is_lower_bound);
        json_builder_end_object(builder);
    }
    json_builder_end_array(builder);
    return swoop_json_end(builder);
}

char *swoop_events_csv(const SwoopEvents *events, guint limit)
{
    GString *out = g_string_new("name,lane,");
    for (gsize field = 0; field < G_N_ELEMENTS(names); field++)
        swoop_csv_text(out, names[field]);
    g_string_append(out, "count_is_lower_bound,total_is_lower_bound,");
    swoop_csv_end_row(out);
    for (guint i = 0; i < MIN(events->rows->len, limit); i++) {
        const SwoopSpanTotal *row = &g_array_index(events->rows, SwoopSpanTotal, i);
        Figures figures = figures_of(events, row);
        swoop_csv_text(out, row->name);
        swoop_csv_text(out, row->lane);
        for (gsize field = 0; field < G_N_ELEMENTS(names); field++)
            swoop_csv_number(out, figures.of[field]);
        swoop_csv_text(out, row->count_is_lower_bound ? "true" : "false");
        swoop_csv_text(out, row->total_is_lower_bound ? "true" : "false");
        swoop_csv_end_row(out);
    }
    return g_string_free(out, FALSE);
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
