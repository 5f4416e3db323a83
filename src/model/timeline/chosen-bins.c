/* The samples of bins whose query has stretches. Whether a sample is chosen shows only once its run
 * has ended, so they are not taken as they arrive, but read back from where something has changed.
 */
#include "model/timeline/session-bins.h"

typedef struct {
    SwoopBins *bins;
    SwoopStretches *stretches;
    SwoopRange range;
} Refill;

static void sort_samples(const SwoopSamples *samples, gpointer data)
{
    const Refill *self = data;
    for (gsize i = 0; i < samples->count; i++) {
        gint64 time_ns = samples->times_ns[i];
        if (time_ns >= self->range.from_ns && time_ns < self->range.until_ns)
            swoop_bins_add_sample(self->bins, samples, i,
                                  swoop_stretches_hold(self->stretches, time_ns, NULL));
    }
}

static void spread_others(const SwoopTally *tally, SwoopRange covered, gpointer data)
{
    const Refill *self = data;
    swoop_bins_spread_left_out(self->bins, tally, covered, self->range);
}

static gboolean has_chosen(SwoopRange covered, gpointer data)
{
    return swoop_stretches_first(((Refill *)data)->stretches, covered, &covered);
}

void swoop_bins_refill_chosen(SwoopBins *bins, gint64 coarse_ns)
{
    SwoopSession *session = bins->filter->session;
    swoop_bins_reach(bins, session->end_ns - 1);
    SwoopRange range = {swoop_bins_forget_samples(bins, bins->changes.since_ns),
                        MIN(swoop_bins_range(bins).until_ns, session->end_ns)};
    bins->changes = swoop_selection_changes(bins->selection);
    bins->changes.since_ns = range.until_ns;
    if (range.until_ns <= range.from_ns)
        return;

    g_autoptr(SwoopStretches) stretches = swoop_stretches_new(bins->selection, range);
    swoop_store_read_samples(session->store, swoop_keys_count(session->keys), range,
                             &(SwoopSampleReader){sort_samples, spread_others, coarse_ns,
                                                  &(Refill){bins, stretches, range}, has_chosen});
    for (SwoopRange found; swoop_stretches_first(stretches, range, &found);
         range.from_ns = found.until_ns)
        swoop_bins_add_stretch(bins, found);
}
