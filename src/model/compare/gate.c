#include "model/compare/gate.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "model/compare/stack-gate.h"
#include "model/compare/time-gate.h"
#include "model/compare/trust.h"
#include "model/profile/find-function.h"

/* A limit is kept only if the samples could have shown otherwise. The two counts are of
 * independent samples. */
#define FEWEST_SAMPLES 100
#define FEWEST_IN_LIMIT 5
#define WIDEST_DOUBT 0.05 /* how far an interval may reach past the limit */

static void limit_clear(gpointer limit)
{
    g_free(((SwoopLimit *)limit)->function);
}

GArray *swoop_limits_new(void)
{
    return swoop_array_new(sizeof(SwoopLimit), limit_clear);
}

static gboolean add_own_limit(GArray *limits, SwoopLimitKind kind, const char *text, GError **error)
{
    SwoopLimit limit = {kind};
    if (kind == SWOOP_LIMIT_STACK
            ? !swoop_stack_limit_parse(text, &limit, error)
            : !swoop_parse_deadline(text, &limit.function, &limit.most_ns, error))
        return FALSE;
    g_array_append_val(limits, limit);
    return TRUE;
}

gboolean swoop_limits_add(GArray *limits, SwoopLimitKind kind, const char *text, GError **error)
{
    if (kind == SWOOP_LIMIT_TIME || kind == SWOOP_LIMIT_STACK)
        return add_own_limit(limits, kind, text, error);
    const char *equals = strrchr(text, '='); /* the last, since operator= has one too */
    if (kind == SWOOP_LIMIT_SHARE && (equals == NULL || equals == text))
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "“%s” is not a function with its limit, such as fir=10%%.", text);
    const char *number = kind == SWOOP_LIMIT_SHARE ? equals + 1 : text;
    char *end;
    double percent = g_ascii_strtod(number, &end);
    if (end == number || end != number + strspn(number, "0123456789.") || !g_str_equal(end, "%") ||
        percent > 100)
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "“%s” is not a percentage from 0%% to 100%%, such as 2.5%%.", number);
    SwoopLimit limit = {kind, percent / 100,
                        kind == SWOOP_LIMIT_SHARE ? g_strndup(text, equals - text) : NULL};
    g_array_append_val(limits, limit);
    return TRUE;
}

static gboolean check_trust(const SwoopProfile *profile, gboolean needs_names, const char *what,
                            GError **error)
{
    if (!swoop_profile_check_trust(profile, needs_names, what, error))
        return FALSE;
    guint64 count = swoop_profile_effective_samples(profile);
    return count >= FEWEST_SAMPLES ||
           swoop_fail(error, SWOOP_ERROR_FAILED,
                      "%s has too few samples to check: %s%s, where at least %d are needed. "
                      "Record for longer.",
                      what, swoop_format_count(count).text,
                      count < profile->counts.samples ? " independent ones" : "", FEWEST_SAMPLES);
}

static gboolean check_sources(const SwoopComparison *comparison, GError **error)
{
    const SwoopWarning *warning =
        swoop_warnings_find(comparison->warnings, SWOOP_WARNING_OTHER_SOURCE);
    return warning == NULL ||
           swoop_fail(error, SWOOP_ERROR_FAILED, "Growth cannot be checked. %s [%s]",
                      warning->message, warning->code);
}

static void judge(GArray *findings, SwoopFinding finding, guint64 samples)
{
    gboolean too_fine = finding.most > 0 && finding.most * (double)samples < FEWEST_IN_LIMIT;
    finding.verdict = finding.found.low > finding.most ? SWOOP_VERDICT_EXCEEDED
                      : too_fine || finding.found.high > finding.most + WIDEST_DOUBT
                          ? SWOOP_VERDICT_UNDECIDED
                          : SWOOP_VERDICT_WITHIN;
    g_array_append_val(findings, finding);
}

static gboolean is_part_of(SwoopMatching *matching, const SwoopFunctionMatch *match,
                           const SwoopFunction *function)
{
    return function != NULL && g_str_equal(function->name, match->functions[SWOOP_AFTER]->name) &&
           swoop_matching_find(matching, SWOOP_AFTER, function) == match;
}

/* A function's clones and cold parts count as that function, as they do in a comparison. */
static gboolean count_function(const SwoopProfile *profile, SwoopMatching *matching,
                               const char *text, SwoopFinding *finding, SwoopPart *own,
                               GError **error)
{
    const SwoopFunctionMatch *match = NULL;
    gboolean ambiguous = FALSE;
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(profile->program)) {
        if (!swoop_function_matches(profile->program, function, text))
            continue;
        const SwoopFunctionMatch *other = swoop_matching_find(matching, SWOOP_AFTER, function);
        ambiguous |= match != NULL && match != other;
        match = other;
    }
    if (match == NULL || ambiguous) {
        const SwoopFunction *function = swoop_profile_find_function(profile, text, error);
        if (function == NULL)
            return FALSE;
        match = swoop_matching_find(matching, SWOOP_AFTER, function);
    }

    finding->function = match->functions[SWOOP_AFTER];
    finding->defined = match->defined;
    double called = 0;
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        SwoopPart part = swoop_site_part(site);
        if (is_part_of(matching, match, site->resolved.function)) {
            swoop_part_add(own, &part);
            continue;
        }
        const SwoopCaller *caller = site->caller;
        while (caller != NULL && !is_part_of(matching, match, caller->resolved.function))
            caller = caller->caller;
        called += caller != NULL ? part.weight : 0;
    }
    finding->callees = profile->has_stacks ? swoop_profile_fraction(profile, called) : NAN;
    return TRUE;
}

/* Idle code grows when the firmware gets faster, so only busy samples count. */
static void judge_growth(GArray *findings, double most, const SwoopComparison *comparison)
{
    const SwoopProfile *before = comparison->profiles[SWOOP_BEFORE];
    const SwoopProfile *after = comparison->profiles[SWOOP_AFTER];
    guint64 samples =
        MIN(swoop_profile_effective_samples(before), swoop_profile_effective_samples(after));
    judge(findings,
          (SwoopFinding){SWOOP_LIMIT_GROWTH, .most = most, .found = comparison->load.difference},
          samples);
    SWOOP_FOR_ARRAY (const SwoopComparisonRow, row, comparison->rows) {
        SwoopChange change = swoop_comparison_change(comparison, row->busy, comparison->z);
        judge(findings,
              (SwoopFinding){SWOOP_LIMIT_GROWTH, row->function, row->match->defined, most,
                             change.difference},
              samples);
    }
}

static void finding_clear(gpointer finding)
{
    g_free(((SwoopFinding *)finding)->sentence);
}

GArray *swoop_gate_run(GArray *limits, SwoopSession *session, const SwoopProfile *profile,
                       const SwoopComparison *comparison, GError **error)
{
    guint plain_limits = 0;
    gboolean needs_names = comparison != NULL;
    SWOOP_FOR_ARRAY (const SwoopLimit, limit, limits) {
        plain_limits += limit->kind == SWOOP_LIMIT_LOAD || limit->kind == SWOOP_LIMIT_SHARE;
        needs_names |= limit->kind == SWOOP_LIMIT_SHARE;
    }
    gboolean needs_samples = plain_limits > 0 || comparison != NULL;
    if ((needs_samples && !check_trust(profile, needs_names, "The recording", error)) ||
        (comparison != NULL &&
         !check_trust(comparison->profiles[SWOOP_BEFORE], TRUE, "The baseline", error)))
        return NULL;

    if (comparison != NULL && !check_sources(comparison, error))
        return NULL;

    g_autoptr(GArray) findings = swoop_array_new(sizeof(SwoopFinding), finding_clear);
    g_autoptr(SwoopMatching) matching = swoop_matching_new(profile->program, profile->program);
    SWOOP_FOR_ARRAY (const SwoopLimit, limit, limits) {
        if (limit->kind == SWOOP_LIMIT_GROWTH) {
            g_return_val_if_fail(comparison != NULL, NULL);
            judge_growth(findings, limit->most, comparison);
            continue;
        }
        if (limit->kind == SWOOP_LIMIT_TIME) {
            if (!swoop_judge_time(limit, session, profile, findings, error))
                return NULL;
            continue;
        }
        if (limit->kind == SWOOP_LIMIT_STACK) {
            if (!swoop_judge_stacks(limit, limits, session, profile, findings, error))
                return NULL;
            continue;
        }
        SwoopFinding finding = {limit->kind, .most = limit->most};
        g_auto(SwoopPart) own = {0};
        if (limit->kind == SWOOP_LIMIT_SHARE &&
            !count_function(profile, matching, limit->function, &finding, &own, error))
            return NULL;
        finding.found = swoop_estimate_interval(limit->kind == SWOOP_LIMIT_LOAD
                                                    ? swoop_profile_load(profile)
                                                    : swoop_profile_estimate(profile, &own),
                                                swoop_critical_z(plain_limits));
        judge(findings, finding, swoop_profile_effective_samples(profile));
    }
    return g_steal_pointer(&findings);
}

SwoopVerdict swoop_findings_verdict(GArray *findings)
{
    SwoopVerdict worst = SWOOP_VERDICT_WITHIN;
    for (guint i = 0; i < findings->len; i++)
        worst = MAX(worst, g_array_index(findings, SwoopFinding, i).verdict);
    return worst;
}

char *swoop_finding_describe(const SwoopFinding *finding)
{
    if (finding->sentence != NULL)
        return g_strdup(finding->sentence);
    const char *subject = finding->function != NULL ? finding->function->name : "The load";
    const char *verdict = finding->verdict == SWOOP_VERDICT_EXCEEDED ? "above"
                          : finding->verdict == SWOOP_VERDICT_UNDECIDED
                              ? "too uncertain to hold against"
                          : finding->found.value > finding->most ? "within the noise of"
                                                                 : "within";
    const SwoopShare *found = &finding->found;
    char most[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(most, sizeof most, "%.10g", finding->most * 100);
    g_autofree char *callees =
        finding->callees > 0 ? g_strdup_printf(" The functions that it calls take another %s.",
                                               swoop_format_share(finding->callees, 2).text)
                             : g_strdup("");
    if (finding->kind != SWOOP_LIMIT_GROWTH)
        return g_strdup_printf("%s is at %s (%s to %s), %s the limit of %s%%.%s", subject,
                               swoop_format_share(found->value, 2).text,
                               swoop_format_share(found->low, 2).text,
                               swoop_format_share(found->high, 2).text, verdict, most, callees);
    g_autofree char *interval = swoop_format_points_interval(*found);
    return g_strdup_printf("%s changed by %s points (%s), %s the limit of +%s.", subject,
                           swoop_format_points(found->value).text, interval, verdict, most);
}
