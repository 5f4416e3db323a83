#include "export/report/events-report.h"

#include <math.h>

#include "base/text.h"
#include "export/report/report.h"

#define ROW_FIELDS                                                                                 \
    "name,lane,count,timed,rate_hz,total_s,min_s,mean_s,max_s,max_elapsed_s,mean_wait_s,"          \
    "max_wait_s,count_is_lower_bound,total_is_lower_bound,p50_s,p99_s,max_is_lower_bound,"         \
    "timed_elapsed,total_elapsed_s,min_elapsed_s,mean_elapsed_s,p50_elapsed_s,p99_elapsed_s,"      \
    "total_elapsed_is_lower_bound,max_elapsed_is_lower_bound,min_cycles,mean_cycles,p50_cycles,"   \
    "p99_cycles,max_cycles,min_elapsed_cycles,mean_elapsed_cycles,p50_elapsed_cycles,"             \
    "p99_elapsed_cycles,max_elapsed_cycles,period_min_s,period_mean_s,period_max_s,jitter_s,"      \
    "deadline_s,over_deadline,over_deadline_is_lower_bound,includes_interrupts"
#define RUN_FIELDS                                                                                 \
    "name,lane,begin_s,duration_s,elapsed_s,elapsed_is_lower_bound,duration_cycles,"               \
    "elapsed_cycles,period_s,wait_s,over_deadline,arguments,includes_interrupts"

/* A count that may be unknown. */
static void put_whole(SwoopFields out, const char *name, double number)
{
    if (number >= 0 && number < 0x1p63)
        swoop_put_count(out, name, llround(number));
    else
        swoop_put_number(out, name, number);
}

static void put_truth(SwoopFields out, const char *name, double truth)
{
    swoop_put_flag(out, name, truth != 0);
}

static void add_cycles(SwoopFields out, const SwoopEventRow *row, SwoopDurationFigures figures,
                       const char *suffix)
{
    const struct {
        const char *name;
        double ns;
    } fields[] = {{"min", figures.min},
                  {"mean", figures.mean},
                  {"p50", figures.p50},
                  {"p99", figures.p99},
                  {"max", figures.max}};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *name = g_strconcat(fields[i].name, suffix, NULL);
        (g_str_equal(fields[i].name, "mean") ? swoop_put_number : put_whole)(
            out, name, swoop_event_row_cycles(row, fields[i].ns));
    }
}

static void add_row(SwoopFields out, guint index, gconstpointer data)
{
    const SwoopEvents *events = data;
    const SwoopEventRow *row = &g_array_index(events->rows, SwoopEventRow, index);
    SwoopDurationFigures own = swoop_durations_figures(&row->runs.own);
    SwoopDurationFigures elapsed = swoop_event_row_elapsed(row);
    SwoopDurationFigures waited = swoop_durations_figures(&row->runs.waited);
    SwoopPeriodFigures periods = swoop_event_row_periods(row);
    swoop_put_text(out, "name", row->name);
    swoop_put_text(out, "lane", row->lane);
    swoop_put_count(out, "count", row->count);
    swoop_put_count(out, "timed", row->runs.own.count);
    swoop_put_number(out, "rate_hz", swoop_events_rate(events, row));
    swoop_put_number(out, "total_s", own.total / 1e9);
    swoop_put_number(out, "min_s", own.min / 1e9);
    swoop_put_number(out, "mean_s", own.mean / 1e9);
    swoop_put_number(out, "max_s", own.max / 1e9);
    swoop_put_number(out, "max_elapsed_s", elapsed.max / 1e9);
    swoop_put_number(out, "mean_wait_s", waited.mean / 1e9);
    swoop_put_number(out, "max_wait_s", waited.max / 1e9);
    swoop_put_flag(out, "count_is_lower_bound", row->count_is_lower_bound);
    swoop_put_flag(out, "total_is_lower_bound", row->total_is_lower_bound);
    swoop_put_number(out, "p50_s", own.p50 / 1e9);
    swoop_put_number(out, "p99_s", own.p99 / 1e9);
    swoop_put_flag(out, "max_is_lower_bound", row->max_is_lower_bound);

    swoop_put_count(out, "timed_elapsed", row->runs.elapsed.count);
    swoop_put_number(out, "total_elapsed_s", elapsed.total / 1e9);
    swoop_put_number(out, "min_elapsed_s", elapsed.min / 1e9);
    swoop_put_number(out, "mean_elapsed_s", elapsed.mean / 1e9);
    swoop_put_number(out, "p50_elapsed_s", elapsed.p50 / 1e9);
    swoop_put_number(out, "p99_elapsed_s", elapsed.p99 / 1e9);
    swoop_put_flag(out, "total_elapsed_is_lower_bound", row->total_elapsed_is_lower_bound);
    swoop_put_flag(out, "max_elapsed_is_lower_bound", row->max_elapsed_is_lower_bound);
    add_cycles(out, row, own, "_cycles");
    add_cycles(out, row, elapsed, "_elapsed_cycles");

    swoop_put_number(out, "period_min_s", periods.min / 1e9);
    swoop_put_number(out, "period_mean_s", periods.mean / 1e9);
    swoop_put_number(out, "period_max_s", periods.max / 1e9);
    swoop_put_number(out, "jitter_s", periods.jitter / 1e9);
    gboolean limited = row->misses.deadline_ns > 0;
    swoop_put_number(out, "deadline_s", limited ? (double)row->misses.deadline_ns / 1e9 : NAN);
    put_whole(out, "over_deadline", limited ? (double)row->misses.over : NAN);
    swoop_put_flag(out, "over_deadline_is_lower_bound", row->misses_are_lower_bound);
    swoop_put_flag(out, "includes_interrupts", row->runs.includes_interrupts);
}

static void add_side(SwoopFields out, const char *side, const SwoopEventRow *row)
{
    static const SwoopEventRow none = {NULL};
    row = row != NULL ? row : &none;
    SwoopDurationFigures own = swoop_durations_figures(&row->runs.own);
    SwoopDurationFigures elapsed = swoop_event_row_elapsed(row);
    SwoopPeriodFigures periods = swoop_event_row_periods(row);
    const struct {
        const char *name;
        double value;
        void (*put)(SwoopFields out, const char *name, double value);
    } fields[] = {
        {"count", row != &none ? (double)row->count : NAN, put_whole},
        {"count_is_lower_bound", row->count_is_lower_bound, put_truth},
        {"mean_s", own.mean / 1e9, swoop_put_number},
        {"p99_s", own.p99 / 1e9, swoop_put_number},
        {"max_s", own.max / 1e9, swoop_put_number},
        {"max_is_lower_bound", row->max_is_lower_bound, put_truth},
        {"mean_elapsed_s", elapsed.mean / 1e9, swoop_put_number},
        {"p99_elapsed_s", elapsed.p99 / 1e9, swoop_put_number},
        {"max_elapsed_s", elapsed.max / 1e9, swoop_put_number},
        {"max_elapsed_is_lower_bound", row->max_elapsed_is_lower_bound, put_truth},
        {"period_min_s", periods.min / 1e9, swoop_put_number},
        {"period_mean_s", periods.mean / 1e9, swoop_put_number},
        {"period_max_s", periods.max / 1e9, swoop_put_number},
        {"jitter_s", periods.jitter / 1e9, swoop_put_number},
        {"over_deadline", row->misses.deadline_ns > 0 ? (double)row->misses.over : NAN, put_whole},
        {"over_deadline_is_lower_bound", row->misses_are_lower_bound, put_truth},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *name = g_strconcat(side, "_", fields[i].name, NULL);
        fields[i].put(out, name, fields[i].value);
    }
}

static void add_change(SwoopFields out, guint index, gconstpointer rows)
{
    const SwoopEventChange *change = &g_array_index((const GArray *)rows, SwoopEventChange, index);
    gint64 deadline_ns = change->either->misses.deadline_ns;
    swoop_put_text(out, "name", change->either->name);
    swoop_put_text(out, "lane", change->either->lane);
    swoop_put_number(out, "deadline_s", deadline_ns > 0 ? (double)deadline_ns / 1e9 : NAN);
    add_side(out, "old", change->rows[SWOOP_BEFORE]);
    add_side(out, "new", change->rows[SWOOP_AFTER]);
}

void swoop_json_event_changes(SwoopFields out, const SwoopEventChanges *changes, guint limit)
{
    const GArray *rows = changes != NULL ? changes->rows : NULL;
    swoop_json_list(out, "events", rows != NULL ? MIN(rows->len, limit) : 0, add_change, rows);
}

static SwoopFields begin_json(const SwoopEvents *events, GPtrArray *warnings)
{
    SwoopFields out = swoop_json_begin();
    swoop_put_number(out, "span_s", swoop_known_ns(events->span_ns) / 1e9);
    swoop_json_warnings(out, warnings);
    return out;
}

char *swoop_events_json(const SwoopEvents *events, GPtrArray *warnings, guint limit)
{
    return swoop_json_end_with_rows(begin_json(events, warnings), MIN(events->rows->len, limit),
                                    add_row, events);
}

char *swoop_events_csv(const SwoopEvents *events, guint limit)
{
    return swoop_csv_table(ROW_FIELDS, MIN(events->rows->len, limit), add_row, events);
}

SwoopRunFigures swoop_run_list_figures(const SwoopRunList *list, const SwoopSpan *span)
{
    return swoop_run_figures(swoop_events_find(list->events, span->lane, list->name), span);
}

static void add_run(SwoopFields out, guint index, gconstpointer data)
{
    const SwoopRunList *list = data;
    const SwoopSpan *span = &g_array_index(list->spans, SwoopSpan, index);
    SwoopRunFigures run = swoop_run_list_figures(list, span);
    g_autofree char *arguments = swoop_span_arguments_text(span);
    swoop_put_text(out, "name", list->name);
    swoop_put_text(out, "lane", span->lane);
    swoop_put_number(out, "begin_s", swoop_known_ns(span->begin_ns) / 1e9);
    swoop_put_number(out, "duration_s", run.own_ns / 1e9);
    swoop_put_number(out, "elapsed_s", run.elapsed_ns / 1e9);
    swoop_put_flag(out, "elapsed_is_lower_bound", run.is_lower_bound);
    put_whole(out, "duration_cycles", run.own_cycles);
    put_whole(out, "elapsed_cycles", run.elapsed_cycles);
    swoop_put_number(out, "period_s", run.period_ns / 1e9);
    swoop_put_number(out, "wait_s", run.waited_ns / 1e9);
    if (run.is_judged)
        swoop_put_flag(out, "over_deadline", run.is_miss);
    else
        swoop_put_text(out, "over_deadline", NULL);
    swoop_put_text(out, "arguments", arguments);
    swoop_put_flag(out, "includes_interrupts", span->includes_interrupts);
}

char *swoop_runs_json(const SwoopRunList *list, GPtrArray *warnings)
{
    return swoop_json_end_with_rows(begin_json(list->events, warnings), list->spans->len, add_run,
                                    list);
}

char *swoop_runs_csv(const SwoopRunList *list)
{
    return swoop_csv_table(RUN_FIELDS, list->spans->len, add_run, list);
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
