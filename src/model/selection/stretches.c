#include "model/selection/stretches.h"

#include "model/session/session-private.h"

#define CHUNKS_PER_PART 16

typedef struct {
    guint index;
    GArray *chosen; /* SwoopRange, rising and apart; NULL until it is used */
} Loaded;

typedef enum {
    PART_UNREAD,
    PART_EMPTY,
    PART_HAS_SOME,
} PartState;

struct SwoopStretches {
    const SwoopSelection *selection;
    SwoopRange range;
    GArray *bounds; /* gint64: where each part begins, and the last one ends */
    PartState *states;
    SwoopStretchTotals totals; /* of the parts that have been read */

    /* The latest first. With two, records that are a little out of order cost nothing. */
    Loaded loaded[2];
    SwoopRange last_around;
    gboolean last_held;
};

void swoop_stretch_totals_add(SwoopStretchTotals *self, const SwoopStretchTotals *more)
{
    self->length_ns += more->length_ns;
    self->stretches += more->stretches;
    self->runs += more->runs;
    for (guint i = 0; i < SWOOP_MAX_CONDITIONS; i++) {
        self->flips[i].held += more->flips[i].held;
        self->flips[i].ends += more->flips[i].ends;
        self->flips[i].lapses += more->flips[i].lapses;
    }
}

static GArray *ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(SwoopRange));
}

static SwoopRange overlap(SwoopRange a, SwoopRange b)
{
    return (SwoopRange){MAX(a.from_ns, b.from_ns), MIN(a.until_ns, b.until_ns)};
}

/* One that begins before the last has ended becomes a part of that. */
static void append(GArray *ranges, SwoopRange range)
{
    SwoopRange *last = ranges->len > 0 ? &g_array_index(ranges, SwoopRange, ranges->len - 1) : NULL;
    if (range.until_ns <= range.from_ns)
        return;
    if (last != NULL && range.from_ns <= last->until_ns)
        last->until_ns = MAX(last->until_ns, range.until_ns);
    else
        g_array_append_val(ranges, range);
}

/* Takes both. */
static GArray *intersect(GArray *left, GArray *right)
{
    GArray *both = ranges_new();
    for (guint i = 0, j = 0; i < left->len && j < right->len;) {
        SwoopRange a = g_array_index(left, SwoopRange, i), b = g_array_index(right, SwoopRange, j);
        append(both, overlap(a, b));
        ++*(a.until_ns < b.until_ns ? &i : &j);
    }
    g_array_unref(left);
    g_array_unref(right);
    return both;
}

/* The index of the first that ends after the time. */
static guint search(const GArray *ranges, gint64 time_ns)
{
    guint low = 0, high = ranges->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(ranges, SwoopRange, middle).until_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    const SwoopSelection *selection;
    const SwoopCondition *condition;
    SwoopRange part;
    GArray *found;
    SwoopFlips *flips;
    SwoopReading last;
    gboolean last_held, has_just_ended;
} Test;

static void count_flips(Test *self, const SwoopReading *reading, gboolean holds)
{
    gboolean counts = reading->kind == SWOOP_READING_POLLED &&
                      reading->time_ns >= self->part.from_ns &&
                      reading->time_ns < self->part.until_ns;
    self->flips->held += counts && holds;
    self->flips->lapses += counts && holds && self->has_just_ended;
    self->has_just_ended =
        counts && !holds && self->last_held && self->last.kind == SWOOP_READING_POLLED;
    self->flips->ends += self->has_just_ended;
}

static void test_reading(const SwoopReading *reading, gpointer data)
{
    Test *self = data;
    if (!swoop_query_filter_passes_span(self->selection->filter, 0, reading->core))
        return;
    gboolean holds = reading->kind != SWOOP_READING_UNKNOWN &&
                     swoop_condition_holds(self->condition, reading->value);
    if (self->last_held && (holds || self->last.kind == SWOOP_READING_TRACED))
        append(self->found,
               overlap(self->part, (SwoopRange){self->last.time_ns, reading->time_ns}));
    if (holds && reading->kind == SWOOP_READING_POLLED)
        append(self->found,
               overlap(self->part, (SwoopRange){reading->time_ns, reading->time_ns + 1}));
    count_flips(self, reading, holds);
    self->last = *reading;
    self->last_held = holds;
}

static GArray *find_while(const SwoopSelection *selection, guint number, SwoopRange part,
                          SwoopStretchTotals *totals)
{
    SwoopStore *store = selection->filter->session->store;
    Test test = {selection, &selection->conditions[number], part, ranges_new(),
                 &totals->flips[number]};
    const char *name = test.condition->variable->name;
    swoop_store_read_variable(store, name, swoop_store_widen_to_readings(store, name, part),
                              test_reading, &test);
    if (test.last_held && test.last.kind == SWOOP_READING_TRACED)
        append(test.found, overlap(part, (SwoopRange){test.last.time_ns, part.until_ns}));
    return test.found;
}

typedef struct {
    const SwoopSelection *selection;
    GArray *runs;
} Search;

static gboolean may_have_runs(const SwoopTrackSummary *summary, gpointer data)
{
    const SwoopSelection *selection = ((Search *)data)->selection;
    const SwoopQuery *query = &selection->filter->query;
    return (query->ordinary || summary->longest_ns >= query->longer_than_ns) &&
           swoop_selection_names(selection, &summary->kind);
}

static void take_run(const SwoopSpan *span, gpointer data)
{
    Search *self = data;
    SwoopSpanKind kind = swoop_span_kind(span);
    if (swoop_selection_takes_run(self->selection, swoop_span_times(span).least_ns) &&
        swoop_selection_names(self->selection, &kind))
        g_array_append_vals(self->runs, &(SwoopRange){span->begin_ns, span->end_ns}, 1);
}

SWOOP_DEFINE_ORDER(compare_beginnings, SwoopRange, from_ns)

/* Takes `allowed`, and gives as much of it as lies in the runs. */
static GArray *find_during(const SwoopSelection *selection, GArray *allowed, SwoopRange part,
                           SwoopStretchTotals *totals)
{
    g_autoptr(GArray) runs = ranges_new();
    swoop_store_read_tracks(selection->filter->session->store, part,
                            &(SwoopTrackReader){.span = take_run,
                                                .data = &(Search){selection, runs},
                                                .overlapping = TRUE,
                                                .wants = may_have_runs});
    g_array_sort(runs, compare_beginnings);
    GArray *merged = ranges_new();
    SWOOP_FOR_ARRAY (const SwoopRange, run, runs) {
        append(merged, *run);
        gint64 begin_ns = run->until_ns > selection->range.from_ns
                              ? MAX(run->from_ns, selection->range.from_ns)
                              : run->from_ns;
        guint at = search(allowed, begin_ns);
        totals->runs +=
            at < allowed->len && g_array_index(allowed, SwoopRange, at).from_ns <= begin_ns;
    }
    return intersect(allowed, merged);
}

static GArray *read_part(const SwoopSelection *selection, SwoopRange part,
                         SwoopStretchTotals *totals)
{
    GArray *chosen = ranges_new();
    append(chosen, part);
    for (guint i = 0; i < selection->condition_count; i++)
        chosen = intersect(chosen, find_while(selection, i, part, totals));
    if (selection->filter->query.during != NULL && chosen->len > 0)
        chosen = find_during(selection, chosen, part, totals);
    SWOOP_FOR_ARRAY (const SwoopRange, stretch, chosen) {
        totals->length_ns += stretch->until_ns - stretch->from_ns;
        totals->stretches += stretch->until_ns < part.until_ns; /* else the next part has its end */
    }
    return chosen;
}

SwoopStretches *swoop_stretches_new(const SwoopSelection *selection, SwoopRange range)
{
    GArray *bounds =
        swoop_store_cut_by_tracks(selection->filter->session->store, range, CHUNKS_PER_PART);
    return SWOOP_NEW(SwoopStretches, selection, range, bounds, g_new0(PartState, bounds->len));
}

void swoop_stretches_free(SwoopStretches *self)
{
    for (gsize i = 0; i < G_N_ELEMENTS(self->loaded); i++)
        g_clear_pointer(&self->loaded[i].chosen, g_array_unref);
    g_array_unref(self->bounds);
    g_free(self->states);
    g_free(self);
}

static guint part_count(const SwoopStretches *self)
{
    return self->bounds->len - 1;
}

static SwoopRange part_at(const SwoopStretches *self, guint index)
{
    return (SwoopRange){g_array_index(self->bounds, gint64, index),
                        g_array_index(self->bounds, gint64, index + 1)};
}

static guint part_with(const SwoopStretches *self, gint64 time_ns)
{
    guint low = 0, high = part_count(self);
    while (low < high) {
        guint middle = (low + high) / 2;
        if (part_at(self, middle).until_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* NULL if nothing in it is chosen. */
static const GArray *load(SwoopStretches *self, guint index)
{
    if (self->states[index] == PART_EMPTY)
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(self->loaded); i++)
        if (self->loaded[i].chosen != NULL && self->loaded[i].index == index)
            return self->loaded[i].chosen;

    SwoopStretchTotals totals = {0};
    g_autoptr(GArray) chosen = read_part(self->selection, part_at(self, index), &totals);
    if (self->states[index] == PART_UNREAD)
        swoop_stretch_totals_add(&self->totals, &totals);
    self->states[index] = chosen->len > 0 ? PART_HAS_SOME : PART_EMPTY;
    if (chosen->len == 0)
        return NULL;
    g_clear_pointer(&self->loaded[1].chosen, g_array_unref);
    self->loaded[1] = self->loaded[0];
    self->loaded[0] = (Loaded){index, g_steal_pointer(&chosen)};
    return self->loaded[0].chosen;
}

static gboolean look_up(SwoopStretches *self, gint64 time_ns, SwoopRange *around)
{
    if (time_ns < self->range.from_ns || time_ns >= self->range.until_ns) {
        *around = time_ns < self->range.from_ns ? (SwoopRange){G_MININT64, self->range.from_ns}
                                                : (SwoopRange){self->range.until_ns, G_MAXINT64};
        return FALSE;
    }
    guint index = part_with(self, time_ns);
    *around = part_at(self, index);
    const GArray *chosen = load(self, index);
    if (chosen == NULL)
        return FALSE;
    guint at = search(chosen, time_ns);
    if (at < chosen->len && g_array_index(chosen, SwoopRange, at).from_ns <= time_ns) {
        *around = g_array_index(chosen, SwoopRange, at);
        return TRUE;
    }
    if (at > 0)
        around->from_ns = g_array_index(chosen, SwoopRange, at - 1).until_ns;
    if (at < chosen->len)
        around->until_ns = g_array_index(chosen, SwoopRange, at).from_ns;
    return FALSE;
}

gboolean swoop_stretches_hold(SwoopStretches *self, gint64 time_ns, SwoopRange *around)
{
    if (time_ns < self->last_around.from_ns || time_ns >= self->last_around.until_ns)
        self->last_held = look_up(self, time_ns, &self->last_around);
    if (around != NULL)
        *around = self->last_around;
    return self->last_held;
}

gboolean swoop_stretches_first(SwoopStretches *self, SwoopRange range, SwoopRange *found)
{
    for (SwoopRange around; range.from_ns < range.until_ns; range.from_ns = around.until_ns)
        if (swoop_stretches_hold(self, range.from_ns, &around)) {
            *found = overlap(range, around);
            return TRUE;
        }
    return FALSE;
}

gint64 swoop_stretches_prepare(SwoopStretches *self, gint64 time_ns)
{
    guint index = part_with(self, time_ns);
    if (index == part_count(self))
        return G_MAXINT64;
    load(self, index);
    return part_at(self, index).until_ns;
}

gboolean swoop_stretches_next_part(SwoopStretches *self, guint *index, SwoopRange *part)
{
    while (*index < part_count(self)) {
        const GArray *chosen = load(self, (*index)++);
        if (chosen == NULL)
            continue;
        *part = (SwoopRange){g_array_index(chosen, SwoopRange, 0).from_ns,
                             g_array_index(chosen, SwoopRange, chosen->len - 1).until_ns};
        return TRUE;
    }
    return FALSE;
}

SwoopStretchTotals swoop_stretches_totals(SwoopStretches *self)
{
    for (guint index = 0; index < part_count(self); index++)
        if (self->states[index] == PART_UNREAD)
            load(self, index);
    return self->totals;
}
