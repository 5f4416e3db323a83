#include "model/compare/stack-gate.h"

#include <math.h>
#include <string.h>

#include "model/compare/trust.h"

#define EVERY_THREAD "*"
#define ROUNDING 1e-6 /* of a byte, so that a stack that is just at its limit is within it */

gboolean swoop_stack_limit_parse(const char *text, SwoopLimit *limit, GError **error)
{
    const char *equals = strrchr(text, '='), *number = equals != NULL ? equals + 1 : text;
    char *end;
    double value = g_ascii_strtod(number, &end);
    gboolean is_share = g_str_equal(end, "%");
    gboolean is_bytes = *end == '\0' || g_str_equal(end, "B");
    if (equals == text || end == number ||
        end != number + strspn(number, is_share ? "0123456789." : "0123456789") ||
        !(is_share ? value <= 100 : is_bytes && value <= G_MAXUINT32))
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "“%s” is not a thread with its limit: a share up to 100%%, such as "
                          "sensor=80%%, or bytes, such as sensor=512.",
                          text);
    *limit =
        (SwoopLimit){SWOOP_LIMIT_STACK, is_share ? value / 100 : value,
                     equals != NULL ? g_strndup(text, equals - text) : NULL, .in_bytes = !is_share};
    return TRUE;
}

static gboolean is_general(const SwoopLimit *limit)
{
    return limit->function == NULL || g_str_equal(limit->function, EVERY_THREAD);
}

/* A limit that names a stack takes the place of the general ones. */
static gboolean applies(const SwoopLimit *limit, const GArray *limits, const SwoopStackUse *use)
{
    if (!is_general(limit))
        return swoop_stack_use_matches(use, limit->function);
    SWOOP_FOR_ARRAY (const SwoopLimit, other, limits)
        if (other->kind == SWOOP_LIMIT_STACK && !is_general(other) &&
            swoop_stack_use_matches(use, other->function))
            return FALSE;
    return limit->function == NULL || use->block != 0;
}

/* A stack that overflows often ends in one of these, and a reset wipes its mark. */
static char *find_doubt(const SwoopProfile *profile)
{
    const SwoopWarning *warning = swoop_warnings_find(profile->warnings, SWOOP_WARNING_FAULT);
    if (warning == NULL)
        warning = swoop_warnings_find(profile->warnings, SWOOP_WARNING_TARGET_RESET);
    return warning != NULL ? g_strdup_printf("%s [%s]", warning->message, warning->code) : NULL;
}

static char *describe(const SwoopLimit *limit, const SwoopStackUse *use, SwoopVerdict verdict,
                      const char *doubt)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *most =
        limit->in_bytes
            ? g_strconcat(swoop_format_count((guint64)limit->most).text, " bytes", NULL)
            : g_strconcat(g_ascii_formatd(number, sizeof number, "%.10g", limit->most * 100), "%",
                          NULL);
    if (use->overflowed)
        return g_strdup_printf("The stack of %s has overflowed, and so is above the limit of %s.",
                               use->thread, most);
    if (use->used == SWOOP_NO_BYTES || (use->size <= 0 && !limit->in_bytes))
        return g_strdup_printf("The stack of %s has no figure to hold against the limit of %s. %s",
                               use->thread, most, doubt);
    g_autofree char *whole =
        use->size > 0 ? g_strdup_printf(" of %s (%s)", swoop_format_count(use->size).text,
                                        swoop_format_share(swoop_stack_use_share(use), 1).text)
                      : g_strdup("");
    gboolean is_open = verdict == SWOOP_VERDICT_UNDECIDED;
    return g_strdup_printf("The stack of %s reached %s%s bytes%s, %s the limit of %s.%s%s",
                           use->thread, use->exact ? "" : "at least ",
                           swoop_format_count(use->used).text, whole,
                           is_open                           ? "and may be above"
                           : verdict == SWOOP_VERDICT_WITHIN ? "within"
                                                             : "above",
                           most, is_open ? " " : "", is_open ? doubt : "");
}

static SwoopFinding judge(const SwoopLimit *limit, const SwoopStackUse *use, const char *doubt)
{
    double value = !limit->in_bytes              ? swoop_stack_use_share(use)
                   : use->used != SWOOP_NO_BYTES ? (double)use->used
                                                 : NAN;
    double most_bytes = limit->in_bytes ? limit->most : limit->most * (double)use->size;
    if (!use->exact || isnan(value))
        doubt = use->note != NULL ? use->note : "It could not be read.";
    gboolean is_over = !isnan(value) && (double)use->used > most_bytes + ROUNDING;
    SwoopVerdict verdict = use->overflowed || is_over ? SWOOP_VERDICT_EXCEEDED
                           : doubt != NULL            ? SWOOP_VERDICT_UNDECIDED
                                                      : SWOOP_VERDICT_WITHIN;
    return (SwoopFinding){SWOOP_LIMIT_STACK,
                          .most = limit->most,
                          .found = {value, value, doubt != NULL ? NAN : value},
                          .verdict = verdict,
                          .name = use->thread,
                          .sentence = describe(limit, use, verdict, doubt)};
}

gboolean swoop_judge_stacks(const SwoopLimit *limit, const GArray *limits, SwoopSession *session,
                            const SwoopProfile *profile, GArray *findings, GError **error)
{
    const GArray *uses = swoop_session_stack_use(session);
    if (!swoop_profile_check_build_trust(profile, error) ||
        !swoop_stack_uses_check_name(uses, is_general(limit) ? SWOOP_MAIN_STACK : limit->function,
                                     error))
        return FALSE;
    if (g_strcmp0(limit->function, EVERY_THREAD) == 0 && uses->len == 1)
        return swoop_fail(
            error, SWOOP_ERROR_FAILED,
            "The recording has no thread's stack. For the main stack, name " SWOOP_MAIN_STACK
            " in the limit, or give it no name.");

    g_autofree char *doubt = find_doubt(profile);
    SWOOP_FOR_ARRAY (const SwoopStackUse, use, uses) {
        if (!applies(limit, limits, use))
            continue;
        SwoopFinding finding = judge(limit, use, doubt);
        g_array_append_val(findings, finding);
    }
    const char *missing = swoop_session_warning(session, SWOOP_WARNING_STACKS_INCOMPLETE);
    if (missing != NULL && is_general(limit)) {
        SwoopFinding finding = {
            SWOOP_LIMIT_STACK,
            .most = limit->most,
            .found = {NAN, NAN, NAN},
            .verdict = SWOOP_VERDICT_UNDECIDED,
            .name = EVERY_THREAD,
            .sentence = g_strconcat(missing, " [" SWOOP_WARNING_STACKS_INCOMPLETE "]", NULL)};
        g_array_append_val(findings, finding);
    }
    return TRUE;
}
