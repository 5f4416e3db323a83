#include "model/selection/chosen-samples.h"

#include <math.h>

#include "model/selection/running-sum.h"
#include "model/selection/sharpness.h"
#include "model/session/session-private.h"

typedef struct {
    SwoopTally *tally;
    SwoopSampling *sampling;
    SwoopWeights weigher; /* a sample's weight depends on its neighbours, chosen or not */
    guint64 missing[SWOOP_MAX_CORES]; /* whether in the stretches or not */
    guint64 overflows;                /* likewise */
    SwoopRange last_stretch;          /* that had a sample */
    gint64 shift_ns;                  /* from a sample's time to the one that its scatter goes by */
} Sums;

static gpointer sums_new(const SwoopSelection *selection)
{
    Sums *self = SWOOP_NEW(Sums, swoop_tally_new(), swoop_sampling_new(selection->filter->session));
    swoop_weights_init(&self->weigher);
    return self;
}

static gpointer sums_copy(gconstpointer data)
{
    const Sums *self = data;
    Sums *copy = g_memdup2(self, sizeof *self);
    copy->tally = swoop_tally_copy(self->tally);
    copy->sampling = swoop_sampling_copy(self->sampling);
    swoop_weights_copy(&copy->weigher, &self->weigher);
    return copy;
}

static void sums_free(gpointer data)
{
    Sums *self = data;
    g_clear_pointer(&self->tally, swoop_tally_free);
    g_clear_pointer(&self->sampling, swoop_sampling_unref);
    swoop_weights_clear(&self->weigher);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sums, sums_free)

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

static void sums_add(gpointer sums, const SwoopSelection *selection, SwoopStretches *stretches,
                     SwoopRange range)
{
    Sums *self = sums;
    SwoopSession *session = selection->filter->session;
    Pass pass = {self, session, stretches, range};
    if (swoop_session_is_host_paced(session))
        swoop_weights_start(&self->weigher);
    swoop_store_read_marks(session->store, range, take_mark, &pass);
    swoop_store_read_samples(session->store, swoop_keys_count(session->keys), range,
                             &(SwoopSampleReader){weigh, NULL, G_MAXINT64, &pass, has_chosen});
    swoop_weights_finish(&self->weigher, keep_chosen, &pass);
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
    static const SwoopSumOps ops = {sums_new, sums_copy, sums_free, sums_add};
    SwoopRunningSum all = swoop_session_sum_stretches(session, query, &ops, error);
    g_autoptr(Sums) sums = all.sums;
    if (sums == NULL)
        return NULL;
    SwoopRange range = all.selection->range;
    SwoopSubset subset = {
        .part = (double)all.totals.length_ns / (double)MAX(range.until_ns - range.from_ns, 1),
        .uneven = swoop_weights_are_uneven(
            &sums->weigher, swoop_mode_has(session->settings.mode, SWOOP_TRAIT_HALTS))};
    if (!swoop_selection_check_samples(all.selection, &all.totals, &subset.misplaced, error))
        return NULL;
    charge_missing(sums, subset.part);
    return SWOOP_NEW(SwoopChosenSamples, g_steal_pointer(&sums->tally),
                     g_steal_pointer(&sums->sampling), subset, all.totals.length_ns,
                     all.totals.runs);
}

void swoop_chosen_samples_free(SwoopChosenSamples *self)
{
    swoop_tally_free(self->tally);
    swoop_sampling_unref(self->sampling);
    g_free(self);
}
