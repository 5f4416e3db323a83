#include "model/compare/trust.h"

#include "base/error.h"
#include "base/units.h"

/* Losses are seldom spread evenly, so each point that is lost may be a point of one function's. */
#define MOST_LOST_SHARE 0.05

/* The warnings that make the gate refuse a profile. Why the other warnings do not:
 * - `overflow`, `damaged`, `missing-samples`: they count by how many samples they cost.
 * - `fell-back`, `link-full`, `several-streams`, `several-events`, `ambiguous`: they say which
 *   samples were taken, and those are sound.
 * - `no-threads`, `stacks-cut`, `source-changed`, and those of events and RTT: no limit on the load
 *   or on a function's own share rests on what they concern. */
static const char *const refusals[] = {
    /* In the order in which they explain the others. */
    SWOOP_WARNING_REFLASHED,    SWOOP_WARNING_ELF_MISMATCH, SWOOP_WARNING_FAULT,
    SWOOP_WARNING_STUCK,        SWOOP_WARNING_HALTED,       SWOOP_WARNING_PROBE_LOST,
    SWOOP_WARNING_TARGET_RESET, SWOOP_WARNING_INACTIVE,     SWOOP_WARNING_TRACE_LOST,
    SWOOP_WARNING_TRUNCATED,    SWOOP_WARNING_NO_SAMPLES,   SWOOP_WARNING_FLASH_UNCHECKED,
    SWOOP_WARNING_OUTSIDE_ELF,  SWOOP_WARNING_ALIASING,     SWOOP_WARNING_COARSE,
    SWOOP_WARNING_WALL_CLOCK,   SWOOP_WARNING_RATE,
};

static gboolean concerns(const SwoopWarning *warning, SwoopRange range)
{
    SwoopRange during = warning->during;
    gboolean is_empty = swoop_range_precedes(during, during);
    return !is_empty && !swoop_range_precedes(during, range) &&
           !swoop_range_precedes(range, during);
}

static const SwoopWarning *find(const SwoopProfile *profile, const char *code)
{
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, profile->warnings)
        if (g_str_equal(warning->code, code) && concerns(warning, profile->range))
            return warning;
    return NULL;
}

static gboolean refuse(const SwoopWarning *warning, const char *what, GError **error)
{
    return swoop_fail(error, SWOOP_ERROR_FAILED, "%s cannot be checked. %s [%s]", what,
                      warning->message, warning->code);
}

static gboolean check_losses(const SwoopProfile *profile, const char *what, GError **error)
{
    /* A bucket of gmon.out that is full has lost any number of samples. */
    const SwoopWarning *overflow = find(profile, SWOOP_WARNING_OVERFLOW);
    if (overflow != NULL && swoop_mode_has(profile->settings.mode, SWOOP_TRAIT_SATURATES))
        return refuse(overflow, what, error);
    return profile->lost_share <= MOST_LOST_SHARE ||
           swoop_fail(error, SWOOP_ERROR_FAILED,
                      "%s cannot be checked. At least %s of its samples are missing, and "
                      "they may be those of one function. Sample less often (--interval), "
                      "or use --mode poll. [" SWOOP_WARNING_MISSING_SAMPLES "]",
                      what, swoop_format_share(profile->lost_share, 0).text);
}

gboolean swoop_profile_check_trust(const SwoopProfile *profile, gboolean needs_names,
                                   const char *what, GError **error)
{
    gboolean has_names = swoop_program_function_count(profile->program) > 0;
    if (needs_names && !has_names)
        return swoop_fail(error, SWOOP_ERROR_FAILED,
                          "%s cannot be checked without its ELF. Give one with --elf.", what);
    for (gsize i = 0; i < G_N_ELEMENTS(refusals); i++) {
        const SwoopWarning *warning = find(profile, refusals[i]);
        if (warning != NULL && (has_names || !g_str_equal(refusals[i], SWOOP_WARNING_OUTSIDE_ELF)))
            return refuse(warning, what, error);
    }
    return check_losses(profile, what, error);
}

static const SwoopWarning *find_any(const SwoopProfile *profile, const char *const *codes)
{
    const SwoopWarning *warning = NULL;
    for (; *codes != NULL && warning == NULL; codes++)
        warning = find(profile, *codes);
    return warning;
}

gboolean swoop_profile_check_build_trust(const SwoopProfile *profile, GError **error)
{
    static const char *const of_build[] = {SWOOP_WARNING_REFLASHED, SWOOP_WARNING_ELF_MISMATCH,
                                           SWOOP_WARNING_FLASH_UNCHECKED, NULL};
    const SwoopWarning *warning = find_any(profile, of_build);
    return warning == NULL || refuse(warning, "The recording", error);
}

gboolean swoop_profile_check_run_trust(const SwoopProfile *profile, const char *lane,
                                       GError **error)
{
    if (!g_str_equal(lane, SWOOP_LANE_EVENTS))
        return swoop_profile_check_build_trust(profile, error);
    const SwoopWarning *warning = find(profile, SWOOP_WARNING_EVENT_CLOCK);
    return warning == NULL || refuse(warning, "The recording", error);
}

const SwoopWarning *swoop_profile_find_break(const SwoopProfile *profile)
{
    static const char *const breaks[] = {
        SWOOP_WARNING_FAULT,      SWOOP_WARNING_STUCK,        SWOOP_WARNING_HALTED,
        SWOOP_WARNING_PROBE_LOST, SWOOP_WARNING_TARGET_RESET, SWOOP_WARNING_INACTIVE,
        SWOOP_WARNING_TRACE_LOST, SWOOP_WARNING_TRUNCATED,    NULL};
    return find_any(profile, breaks);
}
