/* The events command. */

#include "cli/cli.h"
#include "cli/event-tables.h"
#include "model/file/session-file.h"

/* Events need no PC samples, nor always an ELF. */
static GPtrArray *warnings_of(const SwoopProfile *profile, const SwoopEvents *events)
{
    GPtrArray *warnings = swoop_warnings_new();
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, profile->warnings)
        if (!g_str_equal(warning->code, SWOOP_WARNING_NO_SAMPLES) &&
            !g_str_equal(warning->code, SWOOP_WARNING_OUTSIDE_ELF))
            swoop_warnings_add(warnings, warning->code, "%s", warning->message);
    if (events->rows->len == 0 && swoop_warnings_find(warnings, SWOOP_WARNING_NO_EVENTS) == NULL)
        swoop_warnings_add(warnings, SWOOP_WARNING_NO_EVENTS, "%s",
                           swoop_query_has_range(&profile->query)
                               ? "No interrupt or event begins in this time range."
                               : "There are no interrupts or events here. Record with --exceptions "
                                 "to trace the interrupts, or with --time FUNCTION.");
    return warnings;
}

gboolean swoop_cli_take_deadlines(const SwoopRequest *request, SwoopSession *session,
                                  SwoopSession *baseline, GError **error)
{
    swoop_deadlines_set_all(swoop_session_deadlines(session), request->deadlines);
    SWOOP_FOR_TABLE (name, deadline_ns, request->deadlines) {
        if (*(gint64 *)deadline_ns == 0 ||
            (baseline != NULL && swoop_session_check_run_name(baseline, name, NULL)) ||
            swoop_session_check_run_name(session, name, error))
            continue;
        g_prefix_error(error, "--deadline: ");
        return FALSE;
    }
    return TRUE;
}

gboolean swoop_cli_save_deadlines(const SwoopRequest *request, SwoopSession *session,
                                  GError **error)
{
    return g_hash_table_size(request->deadlines) == 0 ||
           (swoop_cli_take_deadlines(request, session, NULL, error) &&
            swoop_session_save_deadlines(session, error));
}

gboolean swoop_cli_print_timed(const SwoopRequest *request, SwoopSession *session, GError **error)
{
    if (request->output != SWOOP_OUTPUT_TABLE)
        return TRUE;
    g_autoptr(SwoopEvents) events = swoop_events_new(session, &request->query, NULL);
    guint count = 0; /* these rows come first, and one with a deadline brings all before it */
    for (guint i = 0; events != NULL && i < events->rows->len; i++) {
        const SwoopEventRow *row = &g_array_index(events->rows, SwoopEventRow, i);
        if (swoop_event_row_was_asked_for(row) || row->misses.deadline_ns > 0)
            count = i + 1;
    }
    if (count == 0)
        return TRUE;
    g_autoptr(GString) text = g_string_new("\n");
    swoop_events_table(events, count, swoop_cli_limit(request), text);
    return swoop_cli_print(text->str, error);
}

static char *rows_text(const SwoopRequest *request, const SwoopEvents *events, GPtrArray *warnings)
{
    guint limit = swoop_cli_limit(request);
    if (request->output == SWOOP_OUTPUT_JSON)
        return swoop_events_json(events, warnings, limit);
    if (request->output == SWOOP_OUTPUT_CSV)
        return swoop_events_csv(events, limit);
    GString *out = g_string_new(NULL);
    swoop_events_table(events, events->rows->len, limit, out);
    return g_string_free(out, FALSE);
}

static char *runs_text(const SwoopRequest *request, SwoopSession *session,
                       const SwoopEvents *events, GPtrArray *warnings, GError **error)
{
    if (!swoop_session_check_run_name(session, request->runs, error))
        return NULL;
    g_autoptr(SwoopOccurrences) found = swoop_occurrences_new(
        session, &request->query,
        (SwoopRunSearch){request->runs, NULL, swoop_cli_limit(request), request->run_order}, error);
    if (found == NULL)
        return NULL;
    if (found->longest->len == 0 && events->rows->len > 0)
        swoop_warnings_add(warnings, SWOOP_WARNING_NO_EVENTS, "The filters leave no run of %s.",
                           request->runs);
    SwoopRunList list = {events, request->runs, found->longest};
    if (request->output == SWOOP_OUTPUT_JSON)
        return swoop_runs_json(&list, warnings);
    if (request->output == SWOOP_OUTPUT_CSV)
        return swoop_runs_csv(&list);
    GString *out = g_string_new(NULL);
    swoop_runs_table(&list, out);
    return g_string_free(out, FALSE);
}

SwoopExit swoop_cli_events(SwoopRequest *request, GError **error)
{
    if (request->runs == NULL && request->run_order != SWOOP_BY_OWN_TIME) {
        swoop_refuse(error, "--sort orders the runs of one name. Give that with --runs NAME.");
        return SWOOP_EXIT_USAGE;
    }
    request->query.detail = SWOOP_DETAIL_NAMES;
    request->config.keep_samples |= request->runs != NULL;
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    g_autoptr(SwoopProfile) profile =
        session != NULL ? swoop_cli_range_profile(request, session, error) : NULL;
    if (profile == NULL || !swoop_cli_take_deadlines(request, session, NULL, error))
        return SWOOP_EXIT_FAILED;
    g_autoptr(SwoopEvents) events = swoop_events_new(session, &request->query, error);
    if (events == NULL)
        return SWOOP_EXIT_FAILED;

    g_autoptr(GPtrArray) warnings = warnings_of(profile, events);
    g_autofree char *text = request->runs != NULL
                                ? runs_text(request, session, events, warnings, error)
                                : rows_text(request, events, warnings);
    if (text == NULL)
        return SWOOP_EXIT_FAILED;
    gboolean printed = swoop_cli_print(text, error);
    swoop_cli_print_warnings(profile->program, warnings);
    return printed ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
