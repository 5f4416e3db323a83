/* The check command. */
#include "cli/cli.h"
#include "export/report/comparison-report.h"
#include "model/file/session-file.h"

static gboolean check_usage(const SwoopRequest *request, GError **error)
{
    gboolean limits_growth = FALSE;
    for (guint i = 0; i < request->limits->len; i++)
        limits_growth |= g_array_index(request->limits, SwoopLimit, i).kind == SWOOP_LIMIT_GROWTH;
    if (limits_growth != (request->baseline != NULL))
        return swoop_refuse(error, "--baseline and --max-growth go together.");
    return request->limits->len > 0 ||
           swoop_refuse(error,
                        "Give a limit: --max-load 60%%, --max FUNCTION=10%%, --max-time NAME=2ms, "
                        "--max-stack THREAD=80%%, or --baseline OLD --max-growth 2%%.");
}

/* An ELF that is given takes the place of a session's own, and may be of another build. */
static gboolean check_build(const char *path, char **elves, const SwoopProfile *profile,
                            GCancellable *stop, GError **error)
{
    if (elves == NULL || !swoop_capture_is_session(path))
        return TRUE;
    g_autoptr(SwoopSession) session = swoop_session_open(path, NULL, stop, error);
    if (session != NULL && swoop_session_check_build(session, profile->program, error))
        return TRUE;
    g_prefix_error(error, "%s: ", path);
    return FALSE;
}

/* Of the functions that kept within the limit on growth, only the one nearest to it is listed. */
static char *table_text(GArray *findings)
{
    const SwoopFinding *nearest = NULL;
    SWOOP_FOR_ARRAY (const SwoopFinding, finding, findings)
        if (finding->kind == SWOOP_LIMIT_GROWTH && finding->function != NULL &&
            (nearest == NULL || finding->found.high > nearest->found.high))
            nearest = finding;

    GString *out = g_string_new(NULL);
    SWOOP_FOR_ARRAY (const SwoopFinding, finding, findings) {
        if (finding->kind == SWOOP_LIMIT_GROWTH && finding->function != NULL &&
            finding != nearest && finding->verdict != SWOOP_VERDICT_EXCEEDED)
            continue;
        g_autofree char *text = swoop_finding_describe(finding);
        g_string_append_printf(out, "%-9s  %s\n", swoop_verdict_name(finding->verdict), text);
    }
    return g_string_free(out, FALSE);
}

/* The reason is an error too, so that a log shows it whatever is done with the results. It
 * names every limit that was exceeded, or else the first that is undecided. */
static SwoopExit conclude(GArray *findings, GError **error)
{
    SwoopVerdict verdict = swoop_findings_verdict(findings);
    if (verdict == SWOOP_VERDICT_WITHIN)
        return SWOOP_EXIT_DONE;
    gboolean exceeded = verdict == SWOOP_VERDICT_EXCEEDED;
    g_autoptr(GString) reasons = g_string_new(NULL);
    gboolean gives_cause = FALSE;
    SWOOP_FOR_ARRAY (const SwoopFinding, finding, findings) {
        if (finding->verdict != verdict || (!exceeded && reasons->len > 0))
            continue;
        g_autofree char *text = swoop_finding_describe(finding);
        g_string_append_printf(reasons, " %s", text);
        gives_cause = finding->sentence != NULL;
    }
    swoop_fail(error, SWOOP_ERROR_FAILED, "%s%s",
               exceeded      ? "A limit was exceeded."
               : gives_cause ? "The recording cannot tell."
                             : "There are too few samples to tell; record for longer.",
               reasons->str);
    return exceeded ? SWOOP_EXIT_EXCEEDED : SWOOP_EXIT_FAILED;
}

SwoopExit swoop_cli_check(SwoopRequest *request, GError **error)
{
    if (!check_usage(request, error))
        return SWOOP_EXIT_USAGE;
    request->query.detail = SWOOP_DETAIL_LINES; /* to say of a function that it is inlined */
    SWOOP_FOR_ARRAY (const SwoopLimit, limit, request->limits)
        request->config.keep_samples |= limit->kind == SWOOP_LIMIT_TIME;
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    if (session == NULL)
        return SWOOP_EXIT_FAILED;
    g_autoptr(SwoopComparison) comparison = NULL;
    g_autoptr(SwoopProfile) profile = NULL;
    if (request->baseline == NULL)
        profile = swoop_cli_profile(request, session, error);
    else if ((comparison = swoop_cli_compare(request, session, error)) != NULL)
        profile = swoop_profile_ref(comparison->profiles[SWOOP_AFTER]);
    if (profile == NULL ||
        !check_build(request->config.file, request->config.elves, profile, request->stop, error) ||
        (comparison != NULL &&
         !check_build(request->baseline, request->old_elves, comparison->profiles[SWOOP_BEFORE],
                      request->stop, error)))
        return SWOOP_EXIT_FAILED;
    g_autoptr(GArray) findings =
        swoop_gate_run(request->limits, session, profile, comparison, error);
    if (findings == NULL)
        return SWOOP_EXIT_FAILED;

    GPtrArray *warnings = comparison != NULL ? comparison->warnings : profile->warnings;
    g_autofree char *text = request->output == SWOOP_OUTPUT_JSON
                                ? swoop_findings_json(findings, warnings)
                            : request->output == SWOOP_OUTPUT_CSV ? swoop_findings_csv(findings)
                                                                  : table_text(findings);
    gboolean printed = swoop_cli_print(text, error);
    swoop_cli_print_warnings(profile->program, warnings);
    return printed ? conclude(findings, error) : SWOOP_EXIT_FAILED;
}
