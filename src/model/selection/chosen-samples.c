#include "model/selection/chosen-samples.h"

#include <math.h>

#include "model/selection/sharpness.h"
#include "model/session/session-private.h"

#define MOST_REMEMBERED 4              /* chosen and ordinary runs, on both sides of a comparison */
#define LATEST_NS (2 * SWOOP_NS_PER_S) /* records seldom arrive later than this */
#define LEAST_STEP_NS (4 * SWOOP_NS_PER_S) /* each step ends a block of weights */

/* Of the time from the start of a selection's range to `until_ns`. */
typedef struct {
    gint64 until_ns;
    SwoopTally *tally;
    SwoopSampling *sampling;
    SwoopWeights weigher; /* a sample's weight depends on its neighbours, chosen or not */
    SwoopStretchTotals totals;
    guint64 missing[SWOOP_MAX_CORES]; /* anywhere in that time */
    guint64 overflows;                /* likewise */
    SwoopRange last_stretch;          /* that had a sample */
    gint64 shift_ns;                  /* from a sample's time to the one that its scatter goes by */
} Sums;

typedef struct {
    SwoopSelection *selection;
    SwoopChanges changes;
    gint64 lag_ns; /* by which `settled` stays behind a recording */
    Sums settled;
} Memory;

static Sums sums_new(const SwoopSelection *selection)
{
    Sums self = {selection->range.from_ns, swoop_tally_new(),
                 swoop_sampling_new(selection->filter->session)};
    swoop_weights_init(&self.weigher);
    return self;
}

static Sums sums_copy(const Sums *self)
{
    Sums copy = *self;
    copy.tally = swoop_tally_copy(self->tally);
    copy.sampling = swoop_sampling_copy(self->sampling);
    swoop_weights_copy(&copy.weigher, &self->weigher);
    return copy;
}

static void sums_clear(Sums *self)
{
    g_clear_pointer(&self->tally, swoop_tally_free);
    g_clear_pointer(&self->sampling, swoop_sampling_unref);
    swoop_weights_clear(&self->weigher);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sums, sums_clear)

typedef struct {
    Sums *sums;
    SwoopSession *session;
    SwoopStretches *stretches;
    SwoopRange range;
} Pass;

/* Runs that recur in step with the scatter's windows would always meet the same point of their
 * sine, perhaps its zero. So each pause between two is made to look up to half as long again, or
 * half as short, by a hash of its end. */
static void enter_stretch(Sums *self, SwoopRange stretch)
{
    if (stretch.until_ns <= self->last_stretch.until_ns)
        return;
    guint64 bits = (guint64)stretch.from_ns * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    double pause_ns = (double)(stretch.from_ns - self->last_stretch.until_ns);
    self->shift_ns += llround(pause_ns * ((double)(bits >> 11) * 0x1p-53 - 0.5));
    self->last_stretch = stretch;
}

/* The samples at the front that lie in a range, or that lie outside it. */
static SwoopSamples leading(SwoopSamples samples, SwoopRange range, gboolean inside)
{
    gsize count = 1;
    while (count < samples.count && (samples.times_ns[count] >= range.from_ns &&
                                     samples.times_ns[count] < range.until_ns) == inside)
        count++;
    samples.count = count;
    return samples;
}

static void keep_chosen(const SwoopSamples *samples, double weight, gpointer data)
{
    Pass *self = data;
    for (SwoopSamples rest = *samples, some; rest.count > 0;
         rest = swoop_samples_skip(&rest, some.count)) {
        SwoopRange around;
        gboolean chosen = swoop_stretches_hold(self->stretches, rest.times_ns[0], &around);
        some = leading(rest, around, TRUE);
        if (!chosen)
            continue;
        enter_stretch(self->sums, around);
        swoop_tally_add(self->sums->tally, &some, swoop_keys_count(self->session->keys));
        swoop_sampling_add_weighed(self->sums->sampling, &some, weight, self->sums->shift_ns);
    }
}

static void weigh(const SwoopSamples *samples, gpointer data)
{
    Pass *self = data;
    for (SwoopSamples rest = *samples, some; rest.count > 0;
         rest = swoop_samples_skip(&rest, some.count)) {
        gboolean inside =
            rest.times_ns[0] >= self->range.from_ns && rest.times_ns[0] < self->range.until_ns;
        some = leading(rest, self->range, inside);
        if (inside)
            swoop_weights_add(&self->sums->weigher, &some, keep_chosen, self);
    }
}

static gboolean has_chosen(SwoopRange covered, gpointer data)
{
    Pass *self = data;
    if (swoop_stretches_first(self->stretches, covered, &(SwoopRange){0}))
        return TRUE;
    swoop_weights_finish(&self->sums->weigher, keep_chosen, self); /* as before a gap */
    return FALSE;
}

static void take_mark(const SwoopMark *mark, gpointer data)
{
    Pass *self = data;
    Sums *sums = self->sums;
    swoop_weights_add_mark(&sums->weigher, mark);
    sums->overflows += mark->kind == SWOOP_MARK_OVERFLOW ? mark->count : 0;
    if (mark->kind == SWOOP_MARK_MISSING)
        sums->missing[mark->core] += mark->count;
    else if (mark->kind != SWOOP_MARK_TEXT &&
             swoop_stretches_hold(self->stretches, mark->time_ns, NULL))
        sums->tally->marks[mark->core][mark->kind] += swoop_mark_weight(mark);
}

static void sum_until(Sums *self, const SwoopSelection *selection, gint64 until_ns)
{
    SwoopSession *session = selection->filter->session;
    SwoopRange range = {self->until_ns, until_ns};
    if (range.until_ns <= range.from_ns)
        return;
    g_autoptr(SwoopStretches) stretches = swoop_stretches_new(selection, range);
    Pass pass = {self, session, stretches, range};
    if (swoop_mode_has(session->settings.mode, SWOOP_TRAIT_HOST_PACED))
        swoop_weights_start(&self->weigher);
    swoop_store_read_marks(session->store, range, take_mark, &pass);
    swoop_store_read_samples(session->store, swoop_keys_count(session->keys), range,
                             &(SwoopSampleReader){weigh, NULL, G_MAXINT64, &pass, has_chosen});
    swoop_weights_finish(&self->weigher, keep_chosen, &pass);
    SwoopStretchTotals totals = swoop_stretches_totals(stretches);
    swoop_stretch_totals_add(&self->totals, &totals);
    self->until_ns = until_ns;
}

static void memory_free(gpointer data)
{
    Memory *self = data;
    g_ptr_array_remove(self->selection->filter->session->changes, &self->changes);
    sums_clear(&self->settled);
    swoop_selection_free(self->selection);
    g_free(self);
}

/* Takes the selection. The result is the first of the session's. */
static Memory *recall(SwoopSession *session, SwoopSelection *selection)
{
    if (session->chosen_samples == NULL)
        session->chosen_samples = g_ptr_array_new_with_free_func(memory_free);
    GPtrArray *all = session->chosen_samples;
    Memory *self = NULL;
    for (guint i = 0; i < all->len && self == NULL; i++) {
        const Memory *it = all->pdata[i];
        if (it->selection->range.from_ns == selection->range.from_ns &&
            it->settled.until_ns <= selection->range.until_ns &&
            swoop_selection_equal(it->selection, selection))
            self = g_ptr_array_steal_index(all, i);
    }
    if (self == NULL) {
        self = SWOOP_NEW(Memory, NULL, {G_MAXINT64}, LATEST_NS, sums_new(selection));
        g_ptr_array_add(session->changes, &self->changes);
    } else {
        swoop_selection_free(self->selection);
    }
    self->selection = selection;
    if (self->changes.since_ns < self->settled.until_ns) { /* a long run has ended, for one */
        self->lag_ns = MAX(self->lag_ns, 2 * (session->end_ns - MAX(self->changes.since_ns, 0)));
        sums_clear(&self->settled);
        self->settled = sums_new(selection);
    }
    self->changes = (SwoopChanges){G_MAXINT64, selection->filter->query.during, selection->thread};
    g_ptr_array_insert(all, 0, self);
    if (all->len > MOST_REMEMBERED)
        g_ptr_array_remove_index(all, MOST_REMEMBERED);
    return self;
}

/* Missing samples are counted for a whole slice of the trace, which is longer than most runs. The
 * stretches are charged by their part of the time, or of the overflows if that is more. */
static void charge_missing(Sums *self, double part_of_time)
{
    double overflows = (double)swoop_tally_marks(self->tally, 0, SWOOP_MARK_OVERFLOW);
    double part = MAX(part_of_time, overflows / (double)MAX(self->overflows, 1));
    for (guint core = 0; core < SWOOP_MAX_CORES; core++)
        self->tally->marks[core][SWOOP_MARK_MISSING] =
            (guint64)ceil(MIN((double)self->missing[core] * part, 0x1p53));
}

SwoopChosenSamples *swoop_chosen_samples_new(SwoopSession *session, const SwoopQuery *query,
                                             GError **error)
{
    SwoopSelection *selection = swoop_selection_new(session, query, error);
    if (selection == NULL)
        return NULL;
    Memory *memory = recall(session, selection);
    SwoopRange range = selection->range;
    gint64 settled_ns = session->end_ns - memory->lag_ns;
    gboolean grows = swoop_session_totals_before_recent(session) != NULL;

    swoop_session_begin_reading(session);
    if (!grows || range.until_ns <= settled_ns)
        sum_until(&memory->settled, selection, range.until_ns);
    else if (settled_ns >= memory->settled.until_ns + LEAST_STEP_NS)
        sum_until(&memory->settled, selection, settled_ns);
    g_auto(Sums) sums = sums_copy(&memory->settled);
    sum_until(&sums, selection, range.until_ns);
    if (!swoop_session_end_reading(session, error)) {
        g_ptr_array_remove_index(session->chosen_samples, 0);
        return NULL;
    }

    SwoopSubset subset = {
        .part = (double)sums.totals.length_ns / (double)MAX(range.until_ns - range.from_ns, 1),
        .uneven = swoop_weights_are_uneven(
            &sums.weigher, swoop_mode_has(session->settings.mode, SWOOP_TRAIT_HALTS))};
    if (!swoop_selection_check_samples(selection, &sums.totals, &subset.misplaced, error))
        return NULL;
    charge_missing(&sums, subset.part);
    return SWOOP_NEW(SwoopChosenSamples, g_steal_pointer(&sums.tally),
                     g_steal_pointer(&sums.sampling), subset, sums.totals.length_ns,
                     sums.totals.runs);
}

void swoop_chosen_samples_free(SwoopChosenSamples *self)
{
    swoop_tally_free(self->tally);
    swoop_sampling_unref(self->sampling);
    g_free(self);
}
