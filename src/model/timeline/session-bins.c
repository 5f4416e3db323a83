/* Keeps a session's bins fit for the window that is asked for, reading records only when it must.
 */
#include "model/timeline/session-bins.h"

#include <math.h>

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

/* A summary does not tell where a float was not finite. */
static gboolean shows_all(const SwoopTrackSummary *summary, gpointer bins)
{
    if (!swoop_is_variables(summary->kind.lane) || summary->numbers == summary->count)
        return TRUE;
    const SwoopVariableInfo *variable = g_hash_table_lookup(
        ((SwoopBins *)bins)->filter->session->variables_by_name, summary->kind.name);
    return variable == NULL || isfinite(swoop_value_totals_mean(&variable->totals));
}

static gint64 coarse_ns_of(const SwoopBins *bins)
{
    return (gint64)COARSE_BINS << bins->shift;
}

static void add_earlier_values(SwoopSession *self, SwoopBins *bins, gint64 from_ns)
{
    for (guint i = 0; from_ns > 0 && i < MIN(self->variables->len, SWOOP_MAX_PLOTS); i++) {
        const SwoopVariableInfo *variable = self->variables->pdata[i];
        SwoopReading reading = swoop_store_reading_before(self->store, variable->name, from_ns);
        reading.name = variable->name;
        swoop_bins_add_reading(&reading, bins);
    }
}

static const SwoopListenerOps listener_ops = {
    swoop_bins_add_samples, swoop_bins_add_mark,    swoop_bins_add_span,
    swoop_bins_add_counter, swoop_bins_add_reading, (GDestroyNotify)swoop_bins_free};

static gboolean fill(SwoopSession *self, SwoopBins *bins, GError **error)
{
    if (swoop_session_span_totals(self, error) == NULL)
        return FALSE;
    gint64 coarse_ns = coarse_ns_of(bins);
    SwoopRange range = swoop_bins_range(bins);
    if (bins->growth != SWOOP_BINS_FIXED)
        range.until_ns = G_MAXINT64;

    swoop_session_begin_reading(self);
    if (bins->selection == NULL)
        swoop_store_read_samples(
            self->store, swoop_keys_count(self->keys), range,
            &(SwoopSampleReader){swoop_bins_add_samples, swoop_bins_spread, coarse_ns, bins});
    swoop_store_read_marks(self->store, range, swoop_bins_add_mark, bins);
    add_earlier_values(self, bins, range.from_ns);
    swoop_store_read_tracks(self->store, range,
                            &(SwoopTrackReader){swoop_bins_add_span, swoop_bins_add_counter, bins,
                                                TRUE, swoop_bins_spread_track, coarse_ns, is_chosen,
                                                .reading = swoop_bins_add_reading,
                                                .suffices = shows_all});
    return swoop_session_end_reading(self, error);
}

static gboolean answers(const SwoopBins *bins, const SwoopQueryFilter *filter,
                        const SwoopSelection *selection)
{
    SWOOP_FOR_TABLE (key, unused, bins->spans) {
        const SwoopBinPair *pair = key;
        if (pair->deadline_ns != swoop_bins_deadline(bins, &pair->kind))
            return FALSE;
    }
    return swoop_query_filter_equal(bins->filter, filter) &&
           (selection == NULL || bins->selection == NULL
                ? selection == bins->selection
                : swoop_selection_equal(bins->selection, selection));
}

static SwoopBins *find_bins(SwoopSession *self, const SwoopQuery *query, SwoopRange window,
                            SwoopBinsGrowth growth, GError **error)
{
    g_autoptr(SwoopQueryFilter) filter = swoop_query_filter_new(self, query);
    g_autoptr(SwoopSelection) selection = NULL;
    if (swoop_query_has_stretches(query) &&
        (selection = swoop_selection_new(self, query, error)) == NULL)
        return NULL;
    gint64 length_ns = window.until_ns - window.from_ns;
    guint shift = shift_for(length_ns, growth == SWOOP_BINS_WIDEN ? SWOOP_BIN_COUNT : WINDOW_BINS);
    SwoopBins *bins = self->listener_ops == &listener_ops ? self->listener : NULL;
    if (bins != NULL && bins->growth == growth && answers(bins, filter, selection)) {
        swoop_bins_reach(bins, window.until_ns - 1);
        if ((growth == SWOOP_BINS_WIDEN || bins->shift == shift) && covers(bins, window))
            return bins;
    }

    gint64 spare = (SWOOP_BIN_COUNT - (length_ns >> shift)) / 2 - 1;
    gint64 first = growth == SWOOP_BINS_WIDEN ? 0 : MAX((window.from_ns >> shift) - spare, 0);
    swoop_session_set_listener(self, &listener_ops,
                               swoop_bins_new(g_steal_pointer(&filter), g_steal_pointer(&selection),
                                              growth, shift, first));
    if (!fill(self, self->listener, error))
        swoop_session_set_listener(self, NULL, NULL);
    return self->listener;
}

const SwoopBins *swoop_session_bins(SwoopSession *self, const SwoopQuery *query, SwoopRange window,
                                    SwoopBinsGrowth growth, GError **error)
{
    SwoopBins *bins = find_bins(self, query, window, growth, error);
    if (bins == NULL || bins->selection == NULL)
        return bins;
    swoop_session_begin_reading(self);
    swoop_bins_refill_chosen(bins, coarse_ns_of(bins));
    if (!swoop_session_end_reading(self, error))
        swoop_session_set_listener(self, NULL, NULL);
    return self->listener;
}
