#include "model/heat.h"

#include <stdlib.h>

#include "model/rows.h"

static int compare_lines(gconstpointer left, gconstpointer right)
{
    const SwoopLineHeat *a = left, *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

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
        } else {
            g_array_index(heat, SwoopLineHeat, kept++) = next;
        }
    }
    return g_array_set_size(heat, kept);
}

/* A macro or a one-line function can put one line into an inline chain twice. */
static gboolean seen_further_in(const SwoopFrame *frames, guint level)
{
    for (guint i = 0; i < level; i++)
        if (frames[i].at.file == frames[level].at.file &&
            frames[i].at.line == frames[level].at.line)
            return TRUE;
    return FALSE;
}

/* Counts each site at every level of its inline chain, or only at the outermost. */
static GArray *collect(const SwoopProfile *profile, const char *file, const SwoopFunction *function,
                       gboolean outermost_only)
{
    GArray *heat = g_array_new(FALSE, FALSE, sizeof(SwoopLineHeat));
    for (guint i = 0; i < profile->sites->len; i++) {
        const SwoopSite *site = &g_array_index(profile->sites, SwoopSite, i);
        const SwoopResolved *resolved = &site->resolved;
        if (resolved->depth == 0 || (function != NULL && resolved->function != function))
            continue;
        for (guint level = outermost_only ? resolved->depth - 1 : 0; level < resolved->depth;
             level++) {
            SwoopLocation at = resolved->frames[level].at;
            if (at.file != file || at.line == 0 ||
                (!outermost_only && seen_further_in(resolved->frames, level)))
                continue;
            SwoopLineHeat line = {at.line, level == 0 ? site->samples : 0,
                                  level == 0 ? 0 : site->samples};
            g_array_append_val(heat, line);
        }
    }
    return merge_equal_lines(heat);
}

GArray *swoop_heat_of_file(const SwoopProfile *profile, const char *file,
                           const SwoopFunction *function)
{
    return collect(profile, file, function, FALSE);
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

static guint hottest_of(GArray *heat, guint otherwise)
{
    guint hottest = otherwise;
    guint64 most = 0;
    for (guint i = 0; i < heat->len; i++) {
        const SwoopLineHeat *line = &g_array_index(heat, SwoopLineHeat, i);
        if (line->own + line->inlined > most) {
            most = line->own + line->inlined;
            hottest = line->line;
        }
    }
    return hottest;
}

static SwoopLocation hottest_call(const SwoopProfile *profile, const SwoopFunction *function)
{
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(SwoopLineHeat));
    const char *file = NULL;
    for (guint i = 0; i < profile->sites->len; i++) {
        const SwoopSite *site = &g_array_index(profile->sites, SwoopSite, i);
        for (const SwoopCaller *caller = site->caller; caller != NULL; caller = caller->caller) {
            if (caller->resolved.function != function || caller->resolved.depth == 0)
                continue;
            SwoopLocation at = caller->resolved.frames[caller->resolved.depth - 1].at;
            file = file != NULL ? file : at.file;
            if (at.file == file)
                g_array_append_vals(calls, &(SwoopLineHeat){at.line, site->samples}, 1);
        }
    }
    return (SwoopLocation){file, hottest_of(merge_equal_lines(calls), 0)};
}

SwoopLocation swoop_heat_hottest_line(const SwoopProfile *profile, const SwoopFunction *function)
{
    SwoopLocation hottest = home_of(profile, function);
    if (hottest.file == NULL)
        return hottest_call(profile, function);

    g_autoptr(GArray) heat = collect(profile, hottest.file, function, TRUE);
    return (SwoopLocation){hottest.file, hottest_of(heat, hottest.line)};
}

SwoopLocation swoop_heat_hottest_inlined_line(const SwoopProfile *profile,
                                              const SwoopFunction *function, const char *name)
{
    g_autoptr(GArray) lines = swoop_profile_rows_within(profile, SWOOP_BY_LINE, function);
    for (guint i = 0; i < lines->len; i++) {
        const SwoopRow *line = &g_array_index(lines, SwoopRow, i);
        if (g_str_equal(line->name, name) && line->location.line > 0)
            return line->location;
    }
    return swoop_heat_hottest_line(profile, function);
}
