/* All that can be asked of a session. Errors are answers too; text must be fit to read. */
#include <json-glib/json-glib.h>

#include "export/export.h"
#include "export/report/comparison-report.h"
#include "export/report/events-report.h"
#include "export/report/faults-report.h"
#include "export/report/report.h"
#include "export/report/stack-use-report.h"
#include "export/report/variables-report.h"
#include "fuzz/fuzz.h"
#include "model/annotation/annotation.h"
#include "model/annotation/heat.h"
#include "model/stacks/call-tree.h"
#include "model/stacks/callers.h"
#include "model/timeline/console.h"
#include "model/timeline/occurrences.h"
#include "model/timeline/timeline.h"

#define ROWS 20

static void check_text(char *text)
{
    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_free(text);
}

static void check_json(char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) root = json_from_string(text, &error);
    g_assert_no_error(error);
    g_assert_nonnull(root);
    check_text(text);
}

static void ask_function(const SwoopProfile *profile, const SwoopFunction *function)
{
    swoop_callers_free(swoop_callers_new(profile, function));
    G_GNUC_UNUSED g_autoptr(SwoopAnnotation) source =
        swoop_annotate_source(profile, function, NULL);
    SwoopLocation hottest = swoop_heat_hottest_line(profile, function);
    if (hottest.file != NULL)
        g_array_unref(swoop_heat_with_calls(profile, hottest.file));
}

static void ask_rows(const SwoopProfile *profile)
{
    for (SwoopGrouping by = SWOOP_BY_FUNCTION; by <= SWOOP_BY_THREAD; by++) {
        g_autoptr(GArray) rows = swoop_profile_rows(profile, by);
        check_json(swoop_report_json(profile, rows, by, 3));
        check_text(swoop_report_csv(profile, rows, by, ROWS));
        if (by == SWOOP_BY_FUNCTION && rows->len > 0)
            ask_function(profile, g_array_index(rows, SwoopRow, 0).function);
    }
}

static void ask_trees(const SwoopProfile *profile)
{
    g_autoptr(SwoopCallTree) tree = swoop_call_tree_new(profile, 0);
    g_autoptr(SwoopCallTree) other =
        swoop_call_tree_new(profile, SWOOP_TREE_INVERTED | SWOOP_TREE_THREADS);
    g_assert_cmpuint(tree->nodes[0].total, ==, other->nodes[0].total);
    g_assert_cmpuint(tree->nodes[0].total, <=, profile->counts.samples);
    g_assert_cmpuint(swoop_call_tree_find(tree, other, other->count - 1), <, tree->count);
}

static void ask_exports(SwoopSession *session, const SwoopProfile *profile)
{
    const char *path = fuzz_path("export");
    for (const SwoopExporter *exporter = swoop_exporters; exporter->id != NULL; exporter++) {
        g_autoptr(SwoopSink) out = swoop_sink_open(path, TRUE, NULL, NULL);
        g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
        if (swoop_export_run(exporter, &(SwoopExport){session, profile, "title", out, notes},
                             NULL) &&
            !exporter->binary) {
            char *text;
            g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
            (g_str_has_suffix(exporter->suffix, ".json") ? check_json : check_text)(text);
        }
    }
}

static void ask_span(const SwoopSpan *span, gpointer data)
{
    check_text(swoop_span_arguments_text(span));
}

static void ask_events(SwoopSession *session, const SwoopQuery *query)
{
    g_autoptr(SwoopEvents) events = swoop_events_new(session, query, NULL);
    if (events == NULL || events->rows->len == 0)
        return;
    g_autoptr(GPtrArray) warnings = swoop_warnings_new();
    check_json(swoop_events_json(events, warnings, ROWS));
    check_text(swoop_events_csv(events, ROWS));
    const SwoopEventRow *rows = (void *)events->rows->data;
    for (guint i = 0; i < MIN(events->rows->len, ROWS); i++) {
        SwoopFigure figures[SWOOP_N_FIGURES];
        swoop_events_figures(events, &rows[i], figures);
        g_assert_cmpint(swoop_event_row_slow_ns(&rows[i]), >=, 0);
    }
    g_autoptr(SwoopOccurrences) found = swoop_occurrences_new(
        session, query, (SwoopRunSearch){rows[0].name, rows[events->rows->len - 1].name, ROWS},
        NULL);
    if (found != NULL)
        check_json(
            swoop_runs_json(&(SwoopRunList){events, rows[0].name, found->longest}, warnings));
    swoop_session_foreach_span(session, query, &(SwoopSpanVisitor){ask_span}, NULL);
}

static void ask_variables(SwoopSession *session, const SwoopQuery *query)
{
    g_autoptr(SwoopVariables) variables = swoop_variables_new(session, query, NULL);
    if (variables == NULL || variables->rows->len == 0)
        return;
    g_autoptr(GPtrArray) warnings = swoop_warnings_new();
    check_json(swoop_variables_json(variables, warnings, ROWS));
    check_text(swoop_variables_csv(variables, ROWS));
    const GPtrArray *all = swoop_session_variables(session);
    SwoopValuesJob job = {session,           query, all->pdata[all->len - 1],
                          SWOOP_VALUES_JSON, ROWS,  warnings};
    g_autoptr(SwoopSink) out = swoop_sink_open(fuzz_path("export"), TRUE, NULL, NULL);
    char *text;
    if (swoop_values_write(&job, out, NULL) &&
        g_file_get_contents(fuzz_path("export"), &text, NULL, NULL))
        check_json(text);
}

static void ask_timeline(SwoopSession *session, const SwoopQuery *query, SwoopTimeWindow window)
{
    g_autoptr(SwoopTimeline) timeline = swoop_timeline_new(session, query, window, 3, NULL);
    if (timeline != NULL)
        g_assert_cmpuint(timeline->column_count, <=, timeline->slice_count);
}

static SwoopProfile *ask(SwoopSession *session, const SwoopQuery *query)
{
    SwoopProfile *profile = swoop_profile_new(session, query, NULL);
    if (profile == NULL)
        return NULL;
    check_text(swoop_profile_describe(profile));
    ask_trees(profile);
    ask_events(session, query);
    ask_variables(session, query);
    G_GNUC_UNUSED g_autoptr(SwoopConsole) console =
        swoop_console_new(session, swoop_query_range(query), 0, ROWS, NULL);
    return profile;
}

static void ask_comparison(SwoopProfile *before, SwoopProfile *after)
{
    g_autoptr(SwoopComparison) comparison = swoop_comparison_new(before, after, NULL);
    if (comparison == NULL)
        return;
    check_json(swoop_comparison_json(comparison, 3));
    check_text(swoop_comparison_csv(comparison, ROWS));
    g_autoptr(SwoopSink) out = swoop_sink_open(fuzz_path("export"), TRUE, NULL, NULL);
    swoop_comparison_svg(comparison, "title", out, NULL);
}

static void ask_stretches(SwoopSession *session, char *during, char *condition)
{
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES);
    query.during = during;
    query.longer_than_ns = during != NULL ? SWOOP_NS_PER_MS : 0;
    query.when = condition != NULL ? (char *[]){condition, NULL} : NULL;
    ask_timeline(session, &query, (SwoopTimeWindow){0, SWOOP_NO_TIME});
    ask_variables(session, &query);
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &query, NULL);
    if (profile == NULL)
        return;
    g_autoptr(GArray) rows = swoop_profile_rows(profile, SWOOP_BY_FUNCTION);
    check_json(swoop_report_json(profile, rows, SWOOP_BY_FUNCTION, 3));
    if (during == NULL)
        ask_exports(session, profile);
}

static void ask_stack_use(SwoopSession *session, const SwoopProfile *profile)
{
    g_autoptr(GArray) uses = swoop_stack_uses_choose(swoop_session_stack_use(session), NULL, NULL);
    if (uses->len == 0)
        return;
    check_json(swoop_stack_use_json(uses, profile->warnings, ROWS));
    check_text(swoop_stack_use_csv(uses, ROWS));
    SWOOP_FOR_ARRAY (const SwoopStackUse, use, uses)
        check_text(g_strdup(swoop_stack_use_labels(use).share));

    g_autoptr(GArray) limits = swoop_limits_new();
    g_assert_true(swoop_limits_add(limits, SWOOP_LIMIT_STACK, "80%", NULL));
    g_assert_true(swoop_limits_add(limits, SWOOP_LIMIT_STACK, "100", NULL));
    g_autoptr(GArray) findings = swoop_gate_run(limits, session, profile, NULL, NULL);
    for (guint i = 0; findings != NULL && i < findings->len; i++)
        check_text(swoop_finding_describe(&g_array_index(findings, SwoopFinding, i)));
}

void fuzz_query(SwoopSession *session)
{
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES);
    g_autoptr(SwoopProfile) whole = ask(session, &query);
    g_assert_nonnull(whole);
    ask_rows(whole);
    ask_stack_use(session, whole);
    g_autoptr(GArray) faults = swoop_profile_fault_views(whole);
    check_json(swoop_faults_json(session, whole, faults));
    check_text(swoop_faults_csv(faults));
    ask_exports(session, whole);

    gint64 end_ns = MAX(whole->end_ns, 0);
    ask_timeline(session, &query, (SwoopTimeWindow){0, SWOOP_NO_TIME});
    ask_timeline(session, &query, (SwoopTimeWindow){end_ns / 4 + 1, SWOOP_NO_TIME});
    ask_timeline(session, &query, (SwoopTimeWindow){1000, end_ns / 2});

    if (swoop_session_variables(session)->len > 0) {
        ask_stretches(session, NULL, "state<2");
        ask_stretches(session, "job", "gain>0");
    }

    char *threads[] = {NULL, NULL}, *idle[] = {"main", NULL};
    if (whole->threads->len > 0)
        threads[0] = g_array_index(whole->threads, SwoopThreadInfo, whole->threads->len - 1).name;
    query = (SwoopQuery){end_ns / 8,      end_ns - end_ns / 8,
                         SWOOP_ANY_CORE,  SWOOP_DETAIL_LINES,
                         .idle = idle,    .threads = threads[0] != NULL ? threads : NULL,
                         .of_busy = TRUE, .running_only = TRUE};
    g_autoptr(SwoopProfile) part = ask(session, &query);
    if (part != NULL)
        ask_comparison(whole, part);
}
