/* The report and import commands. */
#include <stdio.h>

#include "base/units.h"
#include "cli/cli.h"
#include "cli/table.h"
#include "export/report/report.h"
#include "model/file/session-file.h"
#include "model/profile/busy-waits.h"
#include "model/profile/find-function.h"
#include "model/session/idle-marks.h"

#define TABLE_ROWS 40

SwoopProfile *swoop_cli_profile(const SwoopRequest *request, SwoopSession *session, GError **error)
{
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &request->query, error);
    if (profile == NULL || !swoop_profile_check_names(profile, error))
        return NULL;
    if (request->by == SWOOP_BY_THREAD && profile->threads->len == 0 &&
        swoop_warnings_find(profile->warnings, SWOOP_WARNING_NO_THREADS) == NULL)
        swoop_warnings_add(profile->warnings, SWOOP_WARNING_NO_THREADS,
                           "These samples do not say which thread ran. Record with --threads.");
    return g_steal_pointer(&profile);
}

SwoopProfile *swoop_cli_range_profile(const SwoopRequest *request, SwoopSession *session,
                                      GError **error)
{
    SwoopRequest plain = *request;
    plain.query.during = NULL;
    plain.query.when = NULL;
    plain.query.detail = SWOOP_DETAIL_NAMES;
    return swoop_cli_profile(&plain, session, error);
}

GArray *swoop_cli_rows(const SwoopRequest *request, const SwoopProfile *profile)
{
    g_autoptr(GArray) all = swoop_profile_rows(profile, request->by);
    return swoop_rows_arrange(all, request->by,
                              (SwoopRowOrder){request->sort, FALSE, request->search});
}

guint swoop_cli_limit(const SwoopRequest *request)
{
    return request->limit > 0                      ? request->limit
           : request->output == SWOOP_OUTPUT_TABLE ? TABLE_ROWS
                                                   : G_MAXUINT;
}

static gboolean print_profile(const SwoopRequest *request, SwoopProfile *profile, GError **error)
{
    g_autoptr(GArray) rows = swoop_cli_rows(request, profile);
    g_autofree char *text = (request->output == SWOOP_OUTPUT_JSON  ? swoop_report_json
                             : request->output == SWOOP_OUTPUT_CSV ? swoop_report_csv
                                                                   : swoop_table_text)(
        profile, rows, request->by, swoop_cli_limit(request));
    gboolean printed =
        swoop_cli_print(text, error) &&
        (request->output != SWOOP_OUTPUT_TABLE || swoop_cli_print_first_fault(profile, error));
    if (profile->ordinary_trouble != NULL)
        fprintf(stderr, "note: %s\n", profile->ordinary_trouble);
    swoop_cli_print_warnings(profile->program, profile->warnings);
    return printed;
}

static void print_busy_waits(SwoopSession *session, SwoopProfile *shown)
{
    if (!swoop_profile_may_have_busy_wait(shown))
        return;
    SwoopQuery query = shown->query;
    query.detail = SWOOP_DETAIL_LINES;
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &query, NULL);
    g_autoptr(GArray) waits =
        profile != NULL ? swoop_profile_busy_waits(profile, SWOOP_NOTABLE_WAIT_SHARE) : NULL;
    for (guint i = 0; waits != NULL && i < waits->len; i++) {
        const SwoopBusyWait *wait = &g_array_index(waits, SwoopBusyWait, i);
        g_autofree char *text = swoop_busy_wait_describe(wait, profile);
        g_autoptr(GString) options = g_string_new(NULL);
        for (char **mark = wait->marks; mark != NULL && *mark != NULL; mark++) {
            gboolean is_plain = g_regex_match_simple("^[\\w.:/+-]+$", *mark, 0, 0);
            g_autofree char *word = is_plain ? g_strdup(*mark) : g_shell_quote(*mark);
            g_string_append_printf(options, " --idle %s", word);
        }
        fprintf(stderr, "note: %s%s%s\n", text,
                options->len > 0 ? " To count them as idle time, add:" : "", options->str);
    }
}

gboolean swoop_cli_save_idle_marks(const SwoopRequest *request, SwoopSession *session,
                                   GError **error)
{
    if (request->query.idle == NULL && !request->query.no_saved_idle)
        return TRUE;
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES);
    query.idle = request->query.idle;
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &query, error);
    if (profile == NULL || !swoop_profile_check_names(profile, error))
        return FALSE;
    g_auto(GStrv) marks = swoop_session_idle_marks_for(session, &request->query);
    swoop_session_set_idle_marks(session, marks);
    return swoop_session_save_idle_marks(session, error);
}

gboolean swoop_cli_print_report(const SwoopRequest *request, SwoopSession *session, GError **error)
{
    g_autoptr(SwoopProfile) profile = swoop_cli_profile(request, session, error);
    if (profile != NULL) {
        gboolean printed = print_profile(request, profile, error);
        if (printed && request->output == SWOOP_OUTPUT_TABLE)
            print_busy_waits(session, profile);
        return printed;
    }

    /* A recording cannot be read again, so a slip of the finger must not cost it. */
    if (request->config.file == NULL) {
        profile = swoop_profile_new(session, &SWOOP_QUERY_ALL(request->query.detail), NULL);
        print_profile(request, profile, NULL);
        g_prefix_error(error, "This is the whole recording, unfiltered. ");
    }
    return FALSE;
}

SwoopExit swoop_cli_report(SwoopRequest *request, GError **error)
{
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    return session != NULL && swoop_cli_print_report(request, session, error) ? SWOOP_EXIT_DONE
                                                                              : SWOOP_EXIT_FAILED;
}

SwoopExit swoop_cli_import(SwoopRequest *request, GError **error)
{
    if (request->config.output == NULL) {
        swoop_refuse(error, "Name the session to write with -o FILE.swoop.");
        return SWOOP_EXIT_USAGE;
    }
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    g_autoptr(SwoopProfile) profile =
        session != NULL ? swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), error)
                        : NULL;
    if (profile == NULL || !swoop_cli_save_idle_marks(request, session, error) ||
        !swoop_cli_save_deadlines(request, session, error))
        return SWOOP_EXIT_FAILED;
    swoop_cli_print_warnings(profile->program, profile->warnings);
    swoop_cli_print_saved(request, session, swoop_format_samples(profile->counts.samples).text);
    return SWOOP_EXIT_DONE;
}
