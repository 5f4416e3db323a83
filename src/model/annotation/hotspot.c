#include "model/annotation/hotspot.h"

#include "model/annotation/heat.h"

#define MAX_SCANNED_BYTES (1 << 20)

typedef struct {
    SwoopHotspot spot;
    double weight;
} Match;

static int compare_lines(const Match *a, const Match *b)
{
    SwoopLocation left = a->spot.location, right = b->spot.location;
    if (left.line != right.line)
        return left.line < right.line ? -1 : 1;
    return g_strcmp0(left.file, right.file);
}

static int compare_matches(gconstpointer left, gconstpointer right)
{
    const Match *a = left, *b = right;
    int order = compare_lines(a, b);
    return order != 0 ? order : (int)a->spot.function->index - (int)b->spot.function->index;
}

/* Narrows `*first` and `*end` to the run of equal matches that has the most samples. */
static void keep_hottest_run(const Match **first, const Match **end,
                             int (*compare)(const Match *, const Match *))
{
    const Match *last = *end;
    double most = 0;
    for (const Match *run = *first, *next; run < last; run = next) {
        double weight = 0;
        for (next = run; next < last && compare(run, next) == 0; next++)
            weight += next->weight;
        if (weight > most) {
            most = weight;
            *first = run;
            *end = next;
        }
    }
}

static int compare_owners(const Match *a, const Match *b)
{
    return a->spot.function != b->spot.function;
}

static SwoopHotspot hottest(GArray *matches)
{
    if (matches->len == 0)
        return (SwoopHotspot){0};
    g_array_sort(matches, compare_matches);
    const Match *first = &g_array_index(matches, Match, 0), *end = first + matches->len;
    keep_hottest_run(&first, &end, compare_lines);
    keep_hottest_run(&first, &end, compare_owners);
    return first->spot;
}

static gboolean lies_within(SwoopLocation at, SwoopLocation within)
{
    return at.file != NULL && at.line > 0 && (within.line == 0 || at.line == within.line) &&
           (within.file == NULL || swoop_same_source(at.file, within.file));
}

static SwoopHotspot find(const SwoopProfile *profile, SwoopHotspot within, const char *name,
                         guint levels)
{
    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(Match));
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        if (within.function != NULL && site->resolved.function != within.function)
            continue;
        for (guint level = 0; level < MIN(site->resolved.depth, levels); level++) {
            const SwoopFrame *frame = &site->resolved.frames[level];
            Match match = {{site->resolved.function, frame->at}, site->weight};
            if (lies_within(frame->at, within.location) &&
                (name == NULL || g_strcmp0(frame->name, name) == 0))
                g_array_append_val(matches, match);
        }
    }
    return hottest(matches);
}

SwoopHotspot swoop_hotspot_find(const SwoopProfile *profile, SwoopHotspot within, const char *name)
{
    return find(profile, within, name, 1);
}

/* With `or_later`, a line without code is the function's if a later line of the function has code.
 */
static SwoopHotspot search_code(SwoopProgram *program, const SwoopFunction *function,
                                SwoopLocation line, gboolean or_later)
{
    for (guint64 offset = 0; function != NULL && offset < MIN(function->size, MAX_SCANNED_BYTES);
         offset += 2) {
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        guint depth = swoop_program_frames_at(program, function->address + offset, frames);
        for (guint level = 0; level < depth; level++) {
            SwoopLocation at = frames[level].at;
            if ((at.line == line.line || (or_later && level == depth - 1 && at.line > line.line)) &&
                swoop_same_source(at.file, line.file))
                return (SwoopHotspot){function, {at.file, line.line}};
        }
    }
    return (SwoopHotspot){0};
}

static const SwoopFunction *defined_before(SwoopProgram *program, SwoopLocation line)
{
    const SwoopFunction *nearest = NULL;
    guint nearest_line = 0;
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program)) {
        SwoopLocation at = swoop_program_definition(program, function);
        if (at.line > nearest_line && at.line <= line.line &&
            swoop_same_source(at.file, line.file)) {
            nearest = function;
            nearest_line = at.line;
        }
    }
    return nearest;
}

SwoopHotspot swoop_hotspot_of_line(const SwoopProfile *profile, SwoopLocation line,
                                   const SwoopFunction *preferred)
{
    SwoopHotspot spot = search_code(profile->program, preferred, line, FALSE);
    if (spot.function == NULL)
        spot = find(profile, (SwoopHotspot){.location = line}, NULL, SWOOP_MAX_INLINE_DEPTH);
    if (spot.function == NULL)
        spot = search_code(profile->program, defined_before(profile->program, line), line, TRUE);
    return spot;
}
