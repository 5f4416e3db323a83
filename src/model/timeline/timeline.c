#include "model/timeline/timeline.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "model/timeline/events.h"
#include "model/timeline/session-bins.h"

#define SAMPLES_PER_COLUMN 48 /* fewer make the chart more noise than picture */
#define MIN_COLUMNS 8
#define MAX_COLUMNS 200
#define MAX_EXACT_MARKS 400
#define MAX_EXACT_SPANS 6000 /* so many are read one by one, to be drawn and pointed at */

/* The bins that a timeline shows, which it calls slices. */
typedef struct {
    const SwoopBins *bins;
    guint first;
    guint count;
    guint slices_per_column;
    SwoopRange range;
} Slices;

typedef struct {
    const Slices *slices;
    GArray *tracks;
    GHashTable *by_kind; /* each track's index plus one, by its SwoopSpanKind */
} Builder;

static double slice_sum(const Slices *slices, const SwoopBinRow *row, guint first, guint count)
{
    double sum = 0;
    for (guint i = first; i < MIN(first + count, slices->count); i++)
        sum += row->at[slices->first + i];
    return sum;
}

static double samples_in(const Slices *slices, guint first, guint count)
{
    const SwoopBins *bins = slices->bins;
    return slice_sum(slices, bins->busy, first, count) +
           slice_sum(slices, bins->idle, first, count) +
           slice_sum(slices, bins->sleep, first, count) +
           slice_sum(slices, bins->left_out, first, count);
}

/* For each column, a row's part of all samples. */
static float *slice_shares(const Slices *slices, const SwoopBinRow *row)
{
    guint step = slices->slices_per_column, count = (slices->count + step - 1) / step;
    float *shares = g_new(float, count);
    for (guint column = 0; column < count; column++) {
        double all = samples_in(slices, column * step, step);
        shares[column] = all > 0 ? (float)(slice_sum(slices, row, column * step, step) / all) : NAN;
    }
    return shares;
}

static void track_clear(gpointer data)
{
    SwoopTrack *track = data;
    g_free(track->group);
    g_free(track->name);
    g_free(track->values);
    g_free(track->missed);
    g_free(track->spreads);
    if (track->kind == SWOOP_TRACK_VARIABLE)
        swoop_variable_clear(&track->variable);
    g_clear_pointer(&track->spans, g_array_unref);
}

static void add_misses(const Slices *slices, SwoopTrack *track, const SwoopBinPair *pair)
{
    if (pair == NULL || pair->missed == NULL)
        return;
    track->deadline_ns = pair->deadline_ns;
    track->missed = g_new(gboolean, slices->count);
    for (guint slice = 0; slice < slices->count; slice++)
        track->missed[slice] = slice_sum(slices, pair->missed, slice, 1) > 0;
}

static void add_track(Builder *self, SwoopTrack track, const SwoopSpanKind *kind)
{
    if (kind != NULL)
        add_misses(self->slices, &track, g_hash_table_lookup(self->slices->bins->spans, kind));
    g_array_append_val(self->tracks, track);
    if (kind != NULL)
        g_hash_table_insert(self->by_kind, g_memdup2(kind, sizeof *kind),
                            GUINT_TO_POINTER(self->tracks->len));
}

static float *time_taken(const Slices *slices, const SwoopBinPair *pair)
{
    float *values = g_new(float, slices->count);
    for (guint slice = 0; slice < slices->count; slice++) {
        double part = ldexp(slice_sum(slices, pair->sum, slice, 1), -(int)slices->bins->shift);
        gboolean any = part > 0 || slice_sum(slices, pair->count, slice, 1) > 0;
        values[slice] = any ? (float)MIN(part, 1) : NAN;
    }
    return values;
}

static float *share_of_samples(const Slices *slices, const SwoopBinRow *row)
{
    g_autofree float *shares = row != NULL ? slice_shares(slices, row) : NULL;
    float *values = g_new(float, slices->count);
    for (guint slice = 0; slice < slices->count; slice++) {
        float share = shares != NULL ? shares[slice / slices->slices_per_column] : 0;
        values[slice] = share > 0 ? share : NAN;
    }
    return values;
}

/* Thread switches say more than samples do, where they were traced. */
static void add_threads(Builder *self, SwoopSession *session)
{
    const SwoopBins *bins = self->slices->bins;
    g_autoptr(GArray) threads = swoop_session_threads(session);
    SWOOP_FOR_ARRAY (const SwoopThreadInfo, thread, threads) {
        if (thread->id == 0 || !swoop_query_filter_passes_thread(bins->filter, thread->id))
            continue;
        SwoopSpanKind kind = {SWOOP_LANE_THREADS, "", thread->id};
        const SwoopBinPair *slices = g_hash_table_lookup(bins->spans, &kind);
        const SwoopBinRow *samples =
            g_hash_table_lookup(bins->threads, GUINT_TO_POINTER(thread->id));
        add_track(self,
                  (SwoopTrack){SWOOP_TRACK_THREAD, g_strdup(SWOOP_LANE_THREADS),
                               g_strdup(thread->name), thread->id, thread->idle,
                               slices != NULL ? time_taken(self->slices, slices)
                                              : share_of_samples(self->slices, samples)},
                  &kind);
    }
}

static int compare_kinds(gconstpointer left, gconstpointer right)
{
    const SwoopSpanKind *a = left, *b = right;
    int order = strcmp(a->lane, b->lane);
    return order != 0 ? order : strcmp(a->name, b->name);
}

static gboolean was_asked_for(const char *lane)
{
    return g_str_equal(lane, SWOOP_LANE_FUNCTIONS) || g_str_equal(lane, SWOOP_LANE_MARKERS);
}

/* Every kind of the session has a lane, so that lanes stay in place while the window moves. */
static void add_spans(Builder *self, const SwoopSpanTally *totals, gboolean asked_for)
{
    g_autoptr(GList) kinds = g_list_sort(g_hash_table_get_keys(totals->index), compare_kinds);
    for (const GList *link = kinds; link != NULL; link = link->next) {
        SwoopSpanKind kind = *(const SwoopSpanKind *)link->data;
        gboolean chosen =
            swoop_query_filter_passes_span(self->slices->bins->filter, kind.thread, kind.core);
        kind.thread = kind.core = 0;
        if (!chosen || was_asked_for(kind.lane) != asked_for ||
            g_str_equal(kind.lane, SWOOP_LANE_THREADS) ||
            g_hash_table_contains(self->by_kind, &kind))
            continue;
        const SwoopBinPair *pair = g_hash_table_lookup(self->slices->bins->spans, &kind);
        add_track(self,
                  (SwoopTrack){SWOOP_TRACK_SPANS, swoop_clean_text(kind.lane, -1, FALSE),
                               swoop_clean_text(kind.name, -1, FALSE),
                               .values = pair != NULL ? time_taken(self->slices, pair)
                                                      : share_of_samples(self->slices, NULL)},
                  &kind);
    }
}

static void add_counters(Builder *self)
{
    const Slices *slices = self->slices;
    g_autoptr(GList) pairs =
        g_list_sort(g_hash_table_get_keys(slices->bins->counters), compare_kinds);
    for (const GList *link = pairs; link != NULL; link = link->next) {
        const SwoopBinPair *pair = link->data;
        SwoopTrack track = {SWOOP_TRACK_COUNTER, g_strdup("Counters"),
                            swoop_clean_text(pair->kind.name, -1, FALSE),
                            .values = g_new(float, slices->count)};
        for (guint slice = 0; slice < slices->count; slice++) {
            double readings = slice_sum(slices, pair->count, slice, 1);
            track.values[slice] =
                readings > 0 ? (float)(slice_sum(slices, pair->sum, slice, 1) / readings) : NAN;
        }
        add_track(self, track, NULL);
    }
}

static void add_variable(Builder *self, const SwoopVariableInfo *variable)
{
    const Slices *slices = self->slices;
    const SwoopBins *bins = slices->bins;
    const SwoopValueBins *values = g_hash_table_lookup(bins->variables, variable->name);
    gint64 newest = variable->last_ns < 0 ? -1 : (variable->last_ns >> bins->shift) - bins->first;
    SwoopTrack track = {SWOOP_TRACK_VARIABLE, g_strdup(SWOOP_LANE_VARIABLES),
                        g_strdup(variable->name), .variable = swoop_variable_copy(variable),
                        .spreads = values != NULL ? swoop_value_bins_cut(values, slices->first,
                                                                         slices->count, newest)
                                                  : g_new0(SwoopValueSpread, slices->count)};
    for (guint slice = 0; slice < slices->count; slice++)
        swoop_value_spread_merge(&track.extremes, variable->type, &track.spreads[slice]);
    add_track(self, track, NULL);
}

static void add_variables(Builder *self, const SwoopSession *session)
{
    SWOOP_FOR_POINTERS (const SwoopVariableInfo, variable, session->variables)
        if (swoop_query_filter_passes_span(self->slices->bins->filter, 0, MAX(variable->core, 0)))
            add_variable(self, variable);
}

static void add_exact_span(const SwoopSpan *span, gpointer data)
{
    Builder *self = data;
    SwoopSpanKind kind = swoop_span_lane(swoop_span_kind(span));
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->by_kind, &kind));
    if (number == 0 || span->begin_ns - span->waited_ns >= self->slices->range.until_ns ||
        !swoop_query_filter_passes_span(self->slices->bins->filter, span->thread, span->core))
        return;
    SwoopTrack *track = &g_array_index(self->tracks, SwoopTrack, number - 1);
    if (track->spans == NULL)
        track->spans = swoop_span_list_new();
    swoop_span_list_add(track->spans, span);
}

static gboolean is_chosen(const SwoopTrackSummary *summary, gpointer self)
{
    return swoop_query_filter_passes_span(((Builder *)self)->slices->bins->filter,
                                          summary->kind.thread, summary->kind.core);
}

static void add_exact_spans(Builder *self, SwoopSession *session, const SwoopSpanTally *totals)
{
    const Slices *slices = self->slices;
    double count = 0;
    SWOOP_FOR_TABLE (pair, unused, slices->bins->spans)
        count += slice_sum(slices, ((SwoopBinPair *)pair)->count, 0, slices->count);
    if (count > MAX_EXACT_SPANS || totals->totals->len == 0)
        return;
    SwoopRange range = {slices->range.from_ns, slices->range.until_ns + totals->longest_wait_ns};
    swoop_store_read_tracks(
        session->store, range,
        &(SwoopTrackReader){add_exact_span, NULL, self, TRUE, .wants = is_chosen});
}

/* An array of SwoopTrack. It reads from the store. */
static GArray *slice_tracks(const Slices *slices, SwoopSession *session)
{
    g_autoptr(GHashTable) by_kind =
        g_hash_table_new_full(swoop_span_kind_hash, swoop_span_kind_equal, g_free, NULL);
    Builder self = {slices, swoop_array_new(sizeof(SwoopTrack), track_clear), by_kind};
    const SwoopSpanTally *totals = session->span_totals;
    add_spans(&self, totals, TRUE); /* what the user chose to record comes first */
    add_variables(&self, session);
    add_threads(&self, session);
    add_spans(&self, totals, FALSE);
    add_counters(&self);
    add_exact_spans(&self, session, totals);
    return self.tracks;
}

/* A power of two, so that columns stay where they are while the window moves. */
static guint slices_per_column(const Slices *slices)
{
    double samples = samples_in(slices, 0, slices->count);
    guint each = 1;
    while (slices->count / each > MAX_COLUMNS ||
           (samples * each < (double)SAMPLES_PER_COLUMN * slices->count &&
            slices->count / each >= 2 * MIN_COLUMNS))
        each *= 2;
    return each;
}

static Slices cut_out(const SwoopBins *bins, SwoopRange window)
{
    gint64 first = CLAMP((window.from_ns >> bins->shift) - bins->first, 0, SWOOP_BIN_COUNT - 1);
    gint64 last =
        CLAMP(((window.until_ns - 1) >> bins->shift) - bins->first, first, SWOOP_BIN_COUNT - 1);
    Slices slices = {bins, (guint)first, (guint)(last - first + 1)};
    slices.slices_per_column = slices_per_column(&slices);
    guint before = MIN((bins->first + first) % slices.slices_per_column, first);
    slices.first -= before;
    slices.count += before;
    slices.range.from_ns = (bins->first + slices.first) << bins->shift;
    slices.range.until_ns = (bins->first + last + 1) << bins->shift;
    return slices;
}

typedef struct {
    const SwoopFunction *function;
    const SwoopBinRow *row;
    double samples;
} Candidate;

static int compare_candidates(gconstpointer left, gconstpointer right)
{
    const Candidate *a = left, *b = right;
    if (a->samples != b->samples)
        return a->samples > b->samples ? -1 : 1;
    return a->function->index < b->function->index ? -1 : 1;
}

static void add_series(SwoopTimeline *self, const Slices *slices, guint top)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    SWOOP_FOR_TABLE (function, row, slices->bins->functions) {
        Candidate candidate = {function, row, slice_sum(slices, row, 0, slices->count)};
        if (function != NULL && candidate.samples > 0)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);

    SwoopSeries rest = {NULL, g_memdup2(self->load, self->column_count * sizeof(float))};
    for (guint i = 0; i < MIN(candidates->len, top); i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        SwoopSeries series = {candidate->function, slice_shares(slices, candidate->row)};
        for (guint column = 0; column < self->column_count; column++)
            if (!isnan(series.shares[column]))
                rest.shares[column] = MAX(rest.shares[column] - series.shares[column], 0);
        g_array_append_val(self->series, series);
    }
    g_array_append_val(self->series, rest);
}

typedef struct {
    const SwoopQueryFilter *filter;
    GArray *marks;
} MarkList;

static void add_exact_mark(const SwoopMark *mark, gpointer data)
{
    MarkList *list = data;
    if (!swoop_query_filter_passes_mark(list->filter, mark) || swoop_mark_is_moment(mark->kind))
        return;
    SwoopTimelineMark copy = {mark->kind, mark->time_ns, 1,
                              mark->text[0] != '\0' ? swoop_clean_text(mark->text, -1, FALSE)
                                                    : NULL};
    g_array_append_val(list->marks, copy);
}

static void add_marks(SwoopTimeline *self, const Slices *slices, SwoopSession *session)
{
    self->moments = g_array_new(FALSE, FALSE, sizeof(SwoopMoment));
    SWOOP_FOR_ARRAY (const SwoopMoment, moment, session->moments)
        if (moment->time_ns >= slices->range.from_ns && moment->time_ns < slices->range.until_ns)
            g_array_append_vals(self->moments, moment, 1);

    double count = 0;
    for (guint kind = 0; kind < SWOOP_N_MARK_KINDS; kind++)
        count += slice_sum(slices, slices->bins->marks[kind], 0, slices->count);
    if (count <= MAX_EXACT_MARKS) {
        swoop_store_read_marks(session->store, slices->range, add_exact_mark,
                               &(MarkList){slices->bins->filter, self->marks});
        return;
    }
    for (guint slice = 0; slice < slices->count; slice++)
        for (guint kind = 0; kind < SWOOP_N_MARK_KINDS; kind++) {
            SwoopTimelineMark mark = {
                kind, self->from_ns + slice * self->slice_ns,
                (guint64)slice_sum(slices, slices->bins->marks[kind], slice, 1)};
            if (mark.marks > 0 && !swoop_mark_is_moment(kind))
                g_array_append_val(self->marks, mark);
        }
}

static void series_clear(gpointer series)
{
    g_free(((SwoopSeries *)series)->shares);
}

static void mark_clear(gpointer mark)
{
    g_free(((SwoopTimelineMark *)mark)->text);
}

static gboolean check_lanes(const SwoopBins *bins, GError **error)
{
    if (bins->filter->session->variables->len > SWOOP_MAX_PLOTS)
        return swoop_fail(error, SWOOP_ERROR_TOO_LARGE,
                          "The timeline is past the limit of 1,024 variables.");
    guint lanes = g_hash_table_size(bins->counters) + g_hash_table_size(bins->spans);
    SWOOP_FOR_ARRAY (const SwoopThreadInfo, thread, bins->filter->threads)
        lanes += swoop_query_filter_passes_thread(bins->filter, thread->id);
    return MAX(lanes, g_hash_table_size(bins->threads)) < SWOOP_MAX_BIN_ROWS ||
           swoop_fail(error, SWOOP_ERROR_TOO_LARGE,
                      "The timeline is past the limit of 8,192 threads, events and counters. "
                      "Choose some of the threads.");
}

SwoopTimeline *swoop_timeline_new(SwoopSession *session, const SwoopQuery *query,
                                  SwoopTimeWindow window, guint top, GError **error)
{
    if (!swoop_session_check_time(session, error))
        return NULL;
    g_return_val_if_fail(session->store != NULL, NULL);
    SwoopBinsGrowth growth = window.length_ns <= 0              ? SWOOP_BINS_WIDEN
                             : window.until_ns == SWOOP_NO_TIME ? SWOOP_BINS_FOLLOW
                                                                : SWOOP_BINS_FIXED;
    gint64 until_ns = window.until_ns == SWOOP_NO_TIME ? session->end_ns : window.until_ns;
    SwoopRange range = {0, CLAMP(until_ns, 1, SWOOP_MAX_TIME_NS)};
    if (window.length_ns > 0) {
        range.until_ns = MAX(range.until_ns, MIN(window.length_ns, SWOOP_MAX_TIME_NS));
        range.from_ns = MAX(range.until_ns - window.length_ns, 0);
    }
    const SwoopBins *bins = swoop_session_bins(session, query, range, growth, error);
    if (bins == NULL || !check_lanes(bins, error))
        return NULL;

    Slices slices = cut_out(bins, range);
    g_autoptr(SwoopTimeline) self = g_new0(SwoopTimeline, 1);
    self->from_ns = slices.range.from_ns;
    self->slice_ns = G_GINT64_CONSTANT(1) << bins->shift;
    self->slice_count = slices.count;
    self->column_ns = self->slice_ns * slices.slices_per_column;
    self->column_count = (slices.count + slices.slices_per_column - 1) / slices.slices_per_column;
    self->load = slice_shares(&slices, bins->busy);
    self->series = swoop_array_new(sizeof(SwoopSeries), series_clear);
    self->marks = swoop_array_new(sizeof(SwoopTimelineMark), mark_clear);
    add_series(self, &slices, top);
    self->chosen = bins->selection != NULL ? g_new(float, slices.count) : NULL;
    for (guint slice = 0; self->chosen != NULL && slice < slices.count; slice++)
        self->chosen[slice] =
            (float)(slice_sum(&slices, bins->chosen, slice, 1) / (double)self->slice_ns);

    swoop_session_begin_reading(session);
    add_marks(self, &slices, session);
    self->tracks = slice_tracks(&slices, session);
    return swoop_session_end_reading(session, error) ? g_steal_pointer(&self) : NULL;
}

void swoop_timeline_free(SwoopTimeline *self)
{
    g_free(self->load);
    g_free(self->chosen);
    g_array_unref(self->series);
    g_array_unref(self->tracks);
    g_array_unref(self->marks);
    g_array_unref(self->moments);
    g_free(self);
}
