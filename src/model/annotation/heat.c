#include "model/annotation/heat.h"

#include <stdlib.h>

#define HOT_DIVISOR 20

SWOOP_DEFINE_ORDER(compare_lines, SwoopLineHeat, line)

static GArray *merge_equal_lines(GArray *heat)
{
    g_array_sort(heat, compare_lines);
    guint kept = 0;
    for (guint i = 0; i < heat->len; i++) {
        SwoopLineHeat next = g_array_index(heat, SwoopLineHeat, i);
        SwoopLineHeat *last = kept > 0 ? &g_array_index(heat, SwoopLineHeat, kept - 1) : NULL;
        if (last != NULL && last->line == next.line) {
            last->own += next.own;
            last->inlined += next.inlined;
            last->called += next.called;
            last->weight += next.weight;
        } else {
            g_array_index(heat, SwoopLineHeat, kept++) = next;
        }
    }
    return g_array_set_size(heat, kept);
}

gboolean swoop_same_source(const char *a, const char *b)
{
    return a != NULL && (a == b || g_strcmp0(a, b) == 0);
}

/* Recursion, a macro or a one-line function can put one line into a stack twice. The lines of the
 * present site stand from `first` on. */
static void add_once(GArray *heat, guint first, SwoopLineHeat line)
{
    for (guint i = first; i < heat->len; i++)
        if (g_array_index(heat, SwoopLineHeat, i).line == line.line)
            return;
    if (line.line > 0)
        g_array_append_val(heat, line);
}

typedef enum {
    OUTERMOST, /* of the inline chain */
    INLINE_CHAIN,
    STACK,
} Reach;

static GArray *collect(const SwoopProfile *profile, const char *file, const SwoopFunction *function,
                       Reach reach)
{
    GArray *heat = g_array_new(FALSE, FALSE, sizeof(SwoopLineHeat));
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        const SwoopResolved *resolved = &site->resolved;
        if (function != NULL && resolved->function != function)
            continue;
        guint first = heat->len;
        for (guint level = reach == OUTERMOST ? MAX(resolved->depth, 1) - 1 : 0;
             level < resolved->depth; level++) {
            SwoopLocation at = resolved->frames[level].at;
            if (swoop_same_source(at.file, file))
                add_once(heat, first,
                         (SwoopLineHeat){at.line, level == 0 ? site->samples : 0,
                                         level == 0 ? 0 : site->samples, .weight = site->weight});
        }
        for (const SwoopCaller *caller = reach == STACK ? site->caller : NULL; caller != NULL;
             caller = caller->caller)
            for (guint level = 0; level < caller->resolved.depth; level++) {
                SwoopLocation at = caller->resolved.frames[level].at;
                if (swoop_same_source(at.file, file))
                    add_once(
                        heat, first,
                        (SwoopLineHeat){at.line, .called = site->samples, .weight = site->weight});
            }
    }
    return merge_equal_lines(heat);
}

GArray *swoop_heat_of_file(const SwoopProfile *profile, const char *file,
                           const SwoopFunction *function)
{
    return collect(profile, file, function, INLINE_CHAIN);
}

GArray *swoop_heat_with_calls(const SwoopProfile *profile, const char *file)
{
    GArray *heat = collect(profile, file, NULL, STACK);
    if (profile->ordinary == NULL)
        return heat;
    g_autoptr(GArray) ordinary = collect(profile->ordinary, file, NULL, STACK);
    SWOOP_FOR_ARRAY (SwoopLineHeat, line, heat) {
        const SwoopLineHeat *other = swoop_heat_find(ordinary, line->line);
        line->ordinary_share =
            swoop_profile_fraction(profile->ordinary, other != NULL ? other->weight : 0);
    }
    return heat;
}

guint64 swoop_line_heat_total(const SwoopLineHeat *heat)
{
    return heat->own + heat->inlined + heat->called;
}

const SwoopLineHeat *swoop_heat_find(GArray *heat, guint line)
{
    if (heat->len == 0)
        return NULL;
    return bsearch(&(SwoopLineHeat){.line = line}, heat->data, heat->len, sizeof(SwoopLineHeat),
                   compare_lines);
}

/* Where the function is defined; for assembly, which DWARF gives no definition, where its lines
 * are. */
static SwoopLocation home_of(const SwoopProfile *profile, const SwoopFunction *function)
{
    SwoopLocation home = {0};
    for (guint i = 0; i < profile->sites->len && home.file == NULL; i++) {
        const SwoopResolved *resolved = &g_array_index(profile->sites, SwoopSite, i).resolved;
        if (resolved->function != function)
            continue;
        home = resolved->defined;
        if (home.file == NULL && resolved->depth > 0)
            home = resolved->frames[resolved->depth - 1].at;
    }
    return home;
}

const SwoopLineHeat *swoop_heat_peak(GArray *heat)
{
    const SwoopLineHeat *peak = NULL;
    SWOOP_FOR_ARRAY (const SwoopLineHeat, line, heat)
        if (peak == NULL || line->weight > peak->weight)
            peak = line;
    return peak;
}

guint swoop_heat_next_hot(GArray *heat, guint from, gboolean forwards)
{
    const SwoopLineHeat *peak = swoop_heat_peak(heat);
    guint first = 0;
    for (guint i = 0; i < heat->len; i++) {
        const SwoopLineHeat *line =
            &g_array_index(heat, SwoopLineHeat, forwards ? i : heat->len - 1 - i);
        if (line->weight * HOT_DIVISOR < peak->weight)
            continue;
        if (forwards ? line->line > from : line->line < from)
            return line->line;
        first = first != 0 ? first : line->line;
    }
    return first;
}

static guint hottest_of(GArray *heat, guint otherwise)
{
    const SwoopLineHeat *peak = swoop_heat_peak(heat);
    return peak != NULL ? peak->line : otherwise;
}

static SwoopLocation hottest_call(const SwoopProfile *profile, const SwoopFunction *function)
{
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(SwoopLineHeat));
    const char *file = NULL;
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        for (const SwoopCaller *caller = site->caller; caller != NULL; caller = caller->caller) {
            if (caller->resolved.function != function || caller->resolved.depth == 0)
                continue;
            SwoopLocation at = caller->resolved.frames[caller->resolved.depth - 1].at;
            file = file != NULL ? file : at.file;
            if (at.file == file)
                g_array_append_vals(
                    calls, &(SwoopLineHeat){at.line, site->samples, .weight = site->weight}, 1);
        }
    }
    return (SwoopLocation){file, hottest_of(merge_equal_lines(calls), 0)};
}

SwoopLocation swoop_heat_hottest_line(const SwoopProfile *profile, const SwoopFunction *function)
{
    SwoopLocation hottest = home_of(profile, function);
    if (hottest.file == NULL)
        return hottest_call(profile, function);

    g_autoptr(GArray) heat = collect(profile, hottest.file, function, OUTERMOST);
    return (SwoopLocation){hottest.file, hottest_of(heat, hottest.line)};
}
