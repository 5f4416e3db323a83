#include "model/compare/time-gate.h"

#include <math.h>

#include "model/compare/trust.h"

/* With enough digits that a time just over its limit does not read the same. */
static char *time_text(gint64 ns, gint64 limit_ns)
{
    SwoopQuantity text = swoop_format_time(ns);
    if (ns == limit_ns || !g_str_equal(text.text, swoop_format_time(limit_ns).text))
        return g_strdup(text.text);
    return g_strdup_printf("%s ns", swoop_format_count(ns).text);
}

static char *describe_undecided(const SwoopMisses *misses)
{
    g_autofree char *where =
        misses->first_undecided_ns == SWOOP_NO_TIME
            ? g_strdup("A raw capture needs timestamps and --clock.")
            : g_strdup_printf("%s begins at %s; a time range can leave it out.",
                              misses->undecided == 1 ? "It" : "The first",
                              swoop_format_instant(misses->first_undecided_ns, 1000).text);
    return g_strdup_printf("%s of its runs could not be timed closely enough. %s",
                           swoop_format_count(misses->undecided).text, where);
}

/* Why a run may have been over the limit though none is known to be; or NULL. */
static char *find_doubt(const SwoopEventRow *row, const SwoopProfile *profile)
{
    const SwoopWarning *warning = swoop_profile_find_break(profile);
    if (warning != NULL)
        return g_strdup_printf("%s [%s]", warning->message, warning->code);
    if (row->has_losses)
        return g_strdup("Some of the recording was lost, and longer runs may have gone with it.");
    if (row->runs.has_unseen)
        return g_strdup("Some of its runs went unseen.");
    return row->misses.undecided > 0 ? describe_undecided(&row->misses) : NULL;
}

static char *describe(const SwoopEventRow *row, gboolean is_bound, const char *doubt)
{
    gint64 longest_ns = swoop_runs_longest_ns(&row->runs), limit_ns = row->misses.deadline_ns;
    g_autofree char *title = swoop_event_row_title(row);
    if (longest_ns == SWOOP_NO_TIME)
        return g_strdup_printf("No run of %s has a time to hold against the limit of %s. %s", title,
                               swoop_format_time(limit_ns).text, doubt);
    g_autofree char *longest = time_text(longest_ns, limit_ns);
    g_autofree char *limit = time_text(limit_ns, longest_ns);
    g_autofree char *start = g_strdup_printf("The longest run of %s took %s%s", title,
                                             is_bound ? "at least " : "", longest);
    if (row->misses.over > 0)
        return g_strdup_printf("%s, above the limit of %s. Runs over it: %s%s of %s.", start, limit,
                               row->misses_are_lower_bound ? "at least " : "",
                               swoop_format_count(row->misses.over).text,
                               swoop_format_count(row->count).text);
    if (doubt != NULL)
        return g_strdup_printf("%s, and may be above the limit of %s. %s", start, limit, doubt);
    return g_strdup_printf("%s, within the limit of %s, in %s run%s.", start, limit,
                           swoop_format_count(row->count).text, row->count == 1 ? "" : "s");
}

static void judge_row(SwoopFinding *finding, const SwoopEventRow *row, const SwoopProfile *profile)
{
    const SwoopRuns *runs = &row->runs;
    g_autofree char *doubt = find_doubt(row, profile);
    gboolean is_open = row->count_is_lower_bound || runs->untimed > 0 ||
                       runs->most_ns >= SWOOP_ENDLESS_SLACK_NS ||
                       swoop_profile_find_break(profile) != NULL;
    double longest_s = swoop_known_ns(swoop_runs_longest_ns(runs)) / 1e9;
    finding->found = (SwoopShare){longest_s, longest_s,
                                  is_open ? NAN : MAX(longest_s, (double)runs->most_ns / 1e9)};
    finding->verdict = row->misses.over > 0 ? SWOOP_VERDICT_EXCEEDED
                       : doubt != NULL      ? SWOOP_VERDICT_UNDECIDED
                                            : SWOOP_VERDICT_WITHIN;
    finding->sentence = describe(row, is_open || row->max_elapsed_is_lower_bound, doubt);
}

gboolean swoop_judge_time(const SwoopLimit *limit, SwoopSession *session,
                          const SwoopProfile *profile, GArray *findings, GError **error)
{
    if (!swoop_session_check_run_name(session, limit->function, error))
        return FALSE;
    g_autoptr(GHashTable) deadlines = swoop_deadlines_new();
    swoop_deadlines_set(deadlines, limit->function, limit->most_ns);
    g_autoptr(SwoopEvents) events =
        swoop_events_new_against(session, &profile->query, deadlines, error);
    if (events == NULL)
        return FALSE;

    SwoopFinding finding = {SWOOP_LIMIT_TIME, .most = (double)limit->most_ns / 1e9,
                            .found = {NAN, NAN, NAN}, .verdict = SWOOP_VERDICT_UNDECIDED,
                            .name = limit->function};
    guint before = findings->len;
    SWOOP_FOR_ARRAY (const SwoopEventRow, row, events->rows) {
        if (!g_str_equal(row->name, limit->function))
            continue;
        if (!swoop_profile_check_run_trust(profile, row->lane, error))
            return FALSE;
        judge_row(&finding, row, profile);
        g_array_append_val(findings, finding);
    }
    if (findings->len == before) {
        finding.sentence = g_strdup_printf("The filters leave no run of %s.", limit->function);
        g_array_append_val(findings, finding);
    }
    return TRUE;
}
