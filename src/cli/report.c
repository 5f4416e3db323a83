/* The report and import commands. */
#include <stdio.h>

#include "cli/cli.h"
#include "cli/table.h"
#include "formats/report.h"
#include "model/find-function.h"
#include "model/units.h"

#define TABLE_ROWS 40

SwoopProfile *swoop_cli_profile(const SwoopRequest *request, SwoopSession *session, GError **error)
{
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &request->query, error);
    if (profile == NULL || !swoop_profile_check_names(profile, error))
        return NULL;
    if (request->by == SWOOP_BY_THREAD && profile->threads->len == 0 &&
        !swoop_warnings_find(profile->warnings, SWOOP_WARNING_NO_THREADS, NULL))
        swoop_warnings_add(profile->warnings, SWOOP_WARNING_NO_THREADS,
                           "These samples do not say which thread ran. Record with --threads.");
    return g_steal_pointer(&profile);
}

guint swoop_cli_limit(const SwoopRequest *request)
{
    return request->limit > 0                      ? request->limit
           : request->output == SWOOP_OUTPUT_TABLE ? TABLE_ROWS
                                                   : G_MAXUINT;
}

static gboolean print_profile(const SwoopRequest *request, SwoopProfile *profile, GError **error)
{
    g_autoptr(GArray) rows = swoop_profile_rows(profile, request->by);
    g_autofree char *text = (request->output == SWOOP_OUTPUT_JSON  ? swoop_report_json
                             : request->output == SWOOP_OUTPUT_CSV ? swoop_report_csv
                                                                   : swoop_table_text)(
        profile, rows, request->by, swoop_cli_limit(request));
    gboolean printed = swoop_cli_print(text, error);
    swoop_cli_print_warnings(profile->program, profile->warnings);
    return printed;
}

gboolean swoop_cli_print_report(const SwoopRequest *request, SwoopSession *session, GError **error)
{
    g_autoptr(SwoopProfile) profile = swoop_cli_profile(request, session, error);
    if (profile != NULL)
        return print_profile(request, profile, error);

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
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                    "Name the session to write with -o FILE.swoop.");
        return SWOOP_EXIT_USAGE;
    }
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    g_autoptr(SwoopProfile) profile =
        session != NULL ? swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), error)
                        : NULL;
    if (profile == NULL)
        return SWOOP_EXIT_FAILED;
    swoop_cli_print_warnings(profile->program, profile->warnings);
    fprintf(stderr, "Saved %s to %s\n", swoop_format_samples(profile->counts.samples).text,
            request->config.output);
    return SWOOP_EXIT_DONE;
}
