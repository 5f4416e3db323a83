/* The diff command. */
#include <string.h>

#include "base/output.h"
#include "cli/cli.h"
#include "cli/event-tables.h"
#include "export/report/comparison-report.h"
#include "import/inputs.h"
#include "model/compare/change-tree.h"
#include "model/compare/compare-sessions.h"

#define WIDEST_NAME 48
#define COLUMNS "%8s %8s %8s  %-16s %1s  "

static gboolean has_old_range(const SwoopRequest *request)
{
    return request->old_range.from_ns != SWOOP_NO_TIME ||
           request->old_range.until_ns != SWOOP_NO_TIME;
}

SwoopComparison *swoop_cli_compare(const SwoopRequest *request, SwoopSession *session,
                                   GError **error)
{
    SwoopQuery query = request->query;
    if (has_old_range(request)) {
        query.from_ns = request->old_range.from_ns;
        query.until_ns = request->old_range.until_ns;
        query.last_ns = 0;
    }
    gboolean is_same =
        request->baseline == NULL ||
        (request->old_elves == NULL && swoop_same_file(request->baseline, request->config.file));
    g_autoptr(SwoopSession) other =
        is_same ? NULL : swoop_cli_load_baseline(request, swoop_session_program(session), error);
    if (!is_same && other == NULL) {
        g_prefix_error(error, "In the baseline: ");
        return NULL;
    }
    if (!swoop_cli_take_deadlines(request, session, other, error))
        return NULL;
    return swoop_compare_sessions((SwoopComparisonSide){is_same ? session : other, query},
                                  (SwoopComparisonSide){session, request->query}, TRUE, error);
}

static void add_side(GString *out, const char *title, const SwoopProfile *profile)
{
    g_autofree char *line = swoop_profile_describe(profile);
    g_string_append_printf(out, "%s %s", title, swoop_format_samples(profile->counts.samples).text);
    if (profile->span_ns != SWOOP_NO_TIME)
        g_string_append_printf(out, " in %s", swoop_format_time(profile->span_ns).text);
    g_string_append_printf(out, "; %s\n", line);
}

static char *name_of(const SwoopComparisonRow *row)
{
    const char *status = row->idle ? "idle" : swoop_comparison_row_status(row);
    return status != NULL ? g_strdup_printf("%s [%s]", row->function->short_name, status)
                          : g_strdup(row->function->short_name);
}

static void add_row(GString *out, const SwoopComparisonRow *row, glong name_width)
{
    g_autofree char *interval = swoop_format_points_interval(row->change.difference);
    g_autofree char *name = name_of(row);
    g_string_append_printf(out, COLUMNS "%s", swoop_format_share(row->change.before, 2).text,
                           swoop_format_share(row->change.after, 2).text,
                           swoop_format_points(row->change.difference.value).text, interval,
                           row->change.significant ? "*" : "", name);
    if (row->match->defined.file != NULL)
        g_string_append_printf(out, "%*s  %s", (int)MAX(name_width - g_utf8_strlen(name, -1), 0),
                               "", row->match->defined.file);
    g_string_append_c(out, '\n');
}

static void add_functions(GString *out, const SwoopComparison *comparison, guint limit)
{
    const GArray *rows = comparison->rows;
    guint shown = MIN(rows->len, limit);
    if (shown == 0)
        return;

    glong name_width = strlen("Function");
    for (guint i = 0; i < shown; i++) {
        g_autofree char *name = name_of(&g_array_index(rows, SwoopComparisonRow, i));
        name_width = CLAMP(g_utf8_strlen(name, -1), name_width, WIDEST_NAME);
    }
    g_string_append_printf(out, "\n" COLUMNS "%-*s  File\n", "Old", "New", "Change", "Interval", "",
                           (int)name_width, "Function");
    for (guint i = 0; i < shown; i++)
        add_row(out, &g_array_index(rows, SwoopComparisonRow, i), name_width);
    if (shown < rows->len)
        g_string_append_printf(out, COLUMNS "and %s more (see --limit)\n", "", "", "", "", "",
                               swoop_format_count(rows->len - shown).text);
    if (comparison->significant > 0)
        g_string_append_printf(out, "\n* %s of %s functions changed by more than sampling noise.\n",
                               swoop_format_count(comparison->significant).text,
                               swoop_format_count(rows->len).text);
    else
        g_string_append(out, "\nNo function changed by more than sampling noise.\n");
}

static char *table_text(const SwoopComparison *comparison, guint limit)
{
    GString *out = g_string_new(NULL);
    add_side(out, "Old: ", comparison->profiles[SWOOP_BEFORE]);
    add_side(out, "New: ", comparison->profiles[SWOOP_AFTER]);
    if (swoop_comparison_has_samples(comparison)) {
        g_autofree char *load = swoop_change_describe(&comparison->load);
        g_string_append_printf(out, "Load: %s\n", load);
    }
    add_functions(out, comparison, limit);
    swoop_event_changes_table(comparison->events, limit, out);
    return g_string_free(out, FALSE);
}

static gboolean write_graph(const SwoopRequest *request, const SwoopComparison *comparison,
                            GError **error)
{
    const char *path = request->export_path;
    const char *files[] = {request->operands[0], request->config.file};
    for (SwoopSide side = SWOOP_BEFORE; side <= SWOOP_AFTER; side++)
        if (!swoop_check_spares_inputs(path, files[side], comparison->profiles[side]->settings.mode,
                                       comparison->profiles[side]->program, error))
            return FALSE;
    g_autofree char *before = g_path_get_basename(files[SWOOP_BEFORE]);
    g_autofree char *after = g_path_get_basename(files[SWOOP_AFTER]);
    g_autofree char *title = g_strdup_printf("%s → %s", before, after);
    g_autoptr(SwoopSink) out = swoop_sink_open(path, request->config.force, request->stop, error);
    return out != NULL && swoop_comparison_svg(comparison, title, out, error);
}

SwoopExit swoop_cli_diff(SwoopRequest *request, GError **error)
{
    if (request->operands[1] != NULL) {
        request->baseline = g_steal_pointer(&request->config.file);
        request->config.file = g_strdup(request->operands[1]);
    } else if (!has_old_range(request) || request->old_elves != NULL) {
        swoop_refuse(error, "Give two files, or one with two ranges: --old-from and --old-until, "
                            "and --from and --until.");
        return SWOOP_EXIT_USAGE;
    }
    /* A session may bring deadlines, whose misses are counted on the other side too. */
    for (char **file = request->operands; *file != NULL; file++)
        request->config.keep_samples |= swoop_capture_is_session(*file);
    request->query.detail = SWOOP_DETAIL_LINES; /* for the graph, and to find busy waits */
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    g_autoptr(SwoopComparison) comparison =
        session != NULL ? swoop_cli_compare(request, session, error) : NULL;
    if (comparison == NULL ||
        (request->export_path != NULL && !write_graph(request, comparison, error)))
        return SWOOP_EXIT_FAILED;

    g_autofree char *text =
        (request->output == SWOOP_OUTPUT_JSON  ? swoop_comparison_json
         : request->output == SWOOP_OUTPUT_CSV ? swoop_comparison_csv
                                               : table_text)(comparison, swoop_cli_limit(request));
    gboolean printed = g_strcmp0(request->export_path, "-") == 0 || swoop_cli_print(text, error);
    swoop_cli_print_warnings(comparison->profiles[SWOOP_AFTER]->program, comparison->warnings);
    return printed ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
