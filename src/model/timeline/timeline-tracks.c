/* The timeline's lanes: threads, then spans, then counters. */
#include <math.h>
#include <string.h>

#include "model/timeline/events.h"
#include "model/timeline/timeline-private.h"

/* So many spans are read one by one, so that each can be drawn and pointed at. */
#define MAX_EXACT_SPANS 6000

/* A span that began before the window is looked for only this many windows back. */
#define MAX_LOOK_BACK 4096

typedef struct {
    const SwoopCut *cut;
    GArray *tracks;
    GHashTable *by_kind; /* each track's index plus one, by its SwoopSpanKind */
} Builder;

static void track_clear(gpointer data)
{
    SwoopTrack *track = data;
    g_free(track->group);
    g_free(track->name);
    g_free(track->values);
    g_clear_pointer(&track->spans, g_array_unref);
}

static void add_track(Builder *self, SwoopTrack track, const SwoopSpanKind *kind)
{
    g_array_append_val(self->tracks, track);
    if (kind != NULL)
        g_hash_table_insert(self->by_kind, g_memdup2(kind, sizeof *kind),
                            GUINT_TO_POINTER(self->tracks->len));
}

static float *time_taken(const SwoopCut *cut, const SwoopBinPair *pair)
{
    float *values = g_new(float, cut->count);
    for (guint slice = 0; slice < cut->count; slice++) {
        double part = ldexp(swoop_cut_sum(cut, pair->sum, slice, 1), -(int)cut->bins->shift);
        gboolean any = part > 0 || swoop_cut_sum(cut, pair->count, slice, 1) > 0;
        values[slice] = any ? (float)MIN(part, 1) : NAN;
    }
    return values;
}

static float *share_of_samples(const SwoopCut *cut, const SwoopBinRow *row)
{
    g_autofree float *shares = row != NULL ? swoop_cut_shares(cut, row) : NULL;
    float *values = g_new(float, cut->count);
    for (guint slice = 0; slice < cut->count; slice++) {
        float share = shares != NULL ? shares[slice / cut->slices_per_column] : 0;
        values[slice] = share > 0 ? share : NAN;
    }
    return values;
}

/* Switches say more than samples do, where they were traced. */
static void add_threads(Builder *self, SwoopSession *session)
{
    const SwoopBins *bins = self->cut->bins;
    g_autoptr(GArray) threads = swoop_session_threads(session);
    for (guint i = 0; i < threads->len; i++) {
        const SwoopThreadInfo *thread = &g_array_index(threads, SwoopThreadInfo, i);
        if (thread->id == 0 || !swoop_sieve_passes_thread(bins->sieve, thread->id))
            continue;
        SwoopSpanKind kind = {SWOOP_LANE_THREADS, "", thread->id};
        const SwoopBinPair *slices = g_hash_table_lookup(bins->spans, &kind);
        const SwoopBinRow *samples =
            g_hash_table_lookup(bins->threads, GUINT_TO_POINTER(thread->id));
        add_track(self,
                  (SwoopTrack){SWOOP_TRACK_THREAD, g_strdup(SWOOP_LANE_THREADS),
                               g_strdup(thread->name), thread->id, thread->idle,
                               slices != NULL ? time_taken(self->cut, slices)
                                              : share_of_samples(self->cut, samples)},
                  &kind);
    }
}

static int compare_kinds(gconstpointer left, gconstpointer right)
{
    const SwoopSpanKind *a = left, *b = right;
    int order = strcmp(a->lane, b->lane);
    return order != 0 ? order : strcmp(a->name, b->name);
}

/* Every kind of the session has a lane, so that lanes stay in place while the window moves. */
static void add_spans(Builder *self, const SwoopSpanTally *totals)
{
    g_autoptr(GList) kinds = g_list_sort(g_hash_table_get_keys(totals->index), compare_kinds);
    for (const GList *link = kinds; link != NULL; link = link->next) {
        SwoopSpanKind kind = *(const SwoopSpanKind *)link->data;
        gboolean chosen = swoop_sieve_passes_span(self->cut->bins->sieve, kind.thread);
        kind.thread = 0;
        if (!chosen || g_str_equal(kind.lane, SWOOP_LANE_THREADS) ||
            g_hash_table_contains(self->by_kind, &kind))
            continue;
        const SwoopBinPair *pair = g_hash_table_lookup(self->cut->bins->spans, &kind);
        add_track(self,
                  (SwoopTrack){SWOOP_TRACK_SPANS, swoop_clean_text(kind.lane, -1, FALSE),
                               swoop_clean_text(kind.name, -1, FALSE),
                               .values = pair != NULL ? time_taken(self->cut, pair)
                                                      : share_of_samples(self->cut, NULL)},
                  &kind);
    }
}

static void add_counters(Builder *self)
{
    const SwoopCut *cut = self->cut;
    g_autoptr(GList) pairs = g_list_sort(g_hash_table_get_keys(cut->bins->counters), compare_kinds);
    for (const GList *link = pairs; link != NULL; link = link->next) {
        const SwoopBinPair *pair = link->data;
        SwoopTrack track = {SWOOP_TRACK_COUNTER, g_strdup("Counters"),
                            swoop_clean_text(pair->kind.name, -1, FALSE),
                            .values = g_new(float, cut->count)};
        for (guint slice = 0; slice < cut->count; slice++) {
            double readings = swoop_cut_sum(cut, pair->count, slice, 1);
            track.values[slice] =
                readings > 0 ? (float)(swoop_cut_sum(cut, pair->sum, slice, 1) / readings) : NAN;
        }
        add_track(self, track, NULL);
    }
}

static void add_exact_span(const SwoopSpan *span, gpointer data)
{
    Builder *self = data;
    SwoopSpanKind kind = swoop_span_lane(span);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->by_kind, &kind));
    if (number == 0 || MAX(span->begin_ns, span->end_ns) < self->cut->range.from_ns ||
        span->begin_ns - span->waited_ns >= self->cut->range.until_ns ||
        !swoop_sieve_passes_span(self->cut->bins->sieve, span->thread))
        return;
    SwoopTrack *track = &g_array_index(self->tracks, SwoopTrack, number - 1);
    if (track->spans == NULL)
        track->spans = swoop_span_list_new();
    swoop_span_list_add(track->spans, span);
}

static void add_exact_spans(Builder *self, SwoopSession *session, const SwoopSpanTally *totals)
{
    const SwoopCut *cut = self->cut;
    double count = 0;
    GHashTableIter iter;
    gpointer pair;
    for (g_hash_table_iter_init(&iter, cut->bins->spans);
         g_hash_table_iter_next(&iter, &pair, NULL);)
        count += swoop_cut_sum(cut, ((SwoopBinPair *)pair)->count, 0, cut->count);
    if (count > MAX_EXACT_SPANS || totals->totals->len == 0)
        return;
    gint64 length_ns = cut->range.until_ns - cut->range.from_ns;
    gint64 back_ns = totals->longest_ns / MAX_LOOK_BACK < length_ns ? totals->longest_ns
                                                                    : length_ns * MAX_LOOK_BACK;
    SwoopRange range = {cut->range.from_ns - back_ns,
                        cut->range.until_ns + totals->longest_wait_ns};
    swoop_store_read_spans(session->store, range, add_exact_span, self);
}

GArray *swoop_cut_tracks(const SwoopCut *cut, SwoopSession *session)
{
    g_autoptr(GHashTable) by_kind =
        g_hash_table_new_full(swoop_span_kind_hash, swoop_span_kind_equal, g_free, NULL);
    Builder self = {cut, g_array_new(FALSE, FALSE, sizeof(SwoopTrack)), by_kind};
    g_array_set_clear_func(self.tracks, track_clear);
    const SwoopSpanTally *totals = session->span_totals; /* the bins have had them read */
    add_threads(&self, session);
    add_spans(&self, totals);
    add_counters(&self);
    add_exact_spans(&self, session, totals);
    return self.tracks;
}
