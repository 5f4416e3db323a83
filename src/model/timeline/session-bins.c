/* Keeps a session's bins fit for the window that is asked for, reading records only when it must.
 */
#include "model/timeline/session-bins.h"

/* A window is at most this many bins wide, which leaves room to pan. */
#define WINDOW_BINS (SWOOP_BIN_COUNT * 3 / 4)

/* A chunk that is no wider than this is spread evenly instead of being decoded. That bounds the
 * work for a window of any length, and costs at most a few pixels of sharpness. */
#define COARSE_BINS 4

static guint shift_for(gint64 length_ns, gint64 bins)
{
    guint shift = 0;
    while (length_ns >> shift >= bins)
        shift++;
    return shift;
}

static gboolean covers(const SwoopBins *bins, SwoopRange window)
{
    SwoopRange range = swoop_bins_range(bins);
    return range.from_ns <= window.from_ns && range.until_ns >= window.until_ns;
}

static gboolean is_chosen(const SwoopTrackSummary *summary, gpointer bins)
{
    return swoop_query_filter_passes_span(((SwoopBins *)bins)->filter, summary->kind.thread,
                                          summary->kind.core);
}

static const SwoopListenerOps listener_ops = {swoop_bins_add_samples,
                                              swoop_bins_add_mark,
                                              swoop_bins_add_span,
                                              swoop_bins_add_counter,
                                              NULL,
                                              (GDestroyNotify)swoop_bins_free};

static gboolean fill(SwoopSession *self, SwoopBins *bins, GError **error)
{
    if (swoop_session_span_totals(self, error) == NULL)
        return FALSE;
    gint64 coarse_ns = (gint64)COARSE_BINS << bins->shift;
    SwoopRange range = swoop_bins_range(bins);
    if (bins->growth != SWOOP_BINS_FIXED)
        range.until_ns = G_MAXINT64;

    swoop_session_begin_reading(self);
    swoop_store_read_samples(
        self->store, swoop_keys_count(self->keys), range,
        &(SwoopSampleReader){swoop_bins_add_samples, swoop_bins_spread, coarse_ns, bins});
    swoop_store_read_marks(self->store, range, swoop_bins_add_mark, bins);
    swoop_store_read_tracks(self->store, range,
                            &(SwoopTrackReader){swoop_bins_add_span, swoop_bins_add_counter, bins,
                                                TRUE, swoop_bins_spread_track, coarse_ns,
                                                is_chosen});
    return swoop_session_end_reading(self, error);
}

const SwoopBins *swoop_session_bins(SwoopSession *self, const SwoopQuery *query, SwoopRange window,
                                    SwoopBinsGrowth growth, GError **error)
{
    g_autoptr(SwoopQueryFilter) filter = swoop_query_filter_new(self, query);
    gint64 length_ns = window.until_ns - window.from_ns;
    guint shift = shift_for(length_ns, growth == SWOOP_BINS_WIDEN ? SWOOP_BIN_COUNT : WINDOW_BINS);
    SwoopBins *bins = self->listener_ops == &listener_ops ? self->listener : NULL;
    if (bins != NULL && bins->growth == growth && swoop_query_filter_equal(bins->filter, filter)) {
        swoop_bins_reach(bins, window.until_ns - 1);
        if ((growth == SWOOP_BINS_WIDEN || bins->shift == shift) && covers(bins, window))
            return bins;
    }

    gint64 spare = (SWOOP_BIN_COUNT - (length_ns >> shift)) / 2 - 1;
    gint64 first = growth == SWOOP_BINS_WIDEN ? 0 : MAX((window.from_ns >> shift) - spare, 0);
    swoop_session_set_listener(self, &listener_ops,
                               swoop_bins_new(g_steal_pointer(&filter), growth, shift, first));
    if (!fill(self, self->listener, error))
        swoop_session_set_listener(self, NULL, NULL);
    return self->listener;
}
