#include "model/timeline/timeline.h"

#include <math.h>

#include "model/timeline/session-bins.h"
#include "model/timeline/timeline-private.h"

#define SAMPLES_PER_COLUMN 48 /* fewer make the chart more noise than picture */
#define MIN_COLUMNS 8
#define MAX_COLUMNS 200
#define MAX_EXACT_MARKS 400

double swoop_cut_sum(const SwoopCut *cut, const SwoopBinRow *row, guint first, guint count)
{
    double sum = 0;
    for (guint i = first; i < MIN(first + count, cut->count); i++)
        sum += row->at[cut->first + i];
    return sum;
}

static double samples_in(const SwoopCut *cut, guint first, guint count)
{
    const SwoopBins *bins = cut->bins;
    return swoop_cut_sum(cut, bins->busy, first, count) +
           swoop_cut_sum(cut, bins->idle, first, count) +
           swoop_cut_sum(cut, bins->sleep, first, count) +
           swoop_cut_sum(cut, bins->other_threads, first, count);
}

/* A power of two, so that columns stay where they are while the window moves. */
static guint slices_per_column(const SwoopCut *cut)
{
    double samples = samples_in(cut, 0, cut->count);
    guint slices = 1;
    while (cut->count / slices > MAX_COLUMNS ||
           (samples * slices < (double)SAMPLES_PER_COLUMN * cut->count &&
            cut->count / slices >= 2 * MIN_COLUMNS))
        slices *= 2;
    return slices;
}

static SwoopCut cut_out(const SwoopBins *bins, SwoopRange window)
{
    gint64 first = CLAMP((window.from_ns >> bins->shift) - bins->first, 0, SWOOP_BIN_COUNT - 1);
    gint64 last =
        CLAMP(((window.until_ns - 1) >> bins->shift) - bins->first, first, SWOOP_BIN_COUNT - 1);
    SwoopCut cut = {bins, (guint)first, (guint)(last - first + 1)};
    cut.slices_per_column = slices_per_column(&cut);
    guint before = MIN((bins->first + first) % cut.slices_per_column, first);
    cut.first -= before;
    cut.count += before;
    cut.range.from_ns = (bins->first + cut.first) << bins->shift;
    cut.range.until_ns = (bins->first + last + 1) << bins->shift;
    return cut;
}

float *swoop_cut_shares(const SwoopCut *cut, const SwoopBinRow *row)
{
    guint step = cut->slices_per_column, count = (cut->count + step - 1) / step;
    float *shares = g_new(float, count);
    for (guint column = 0; column < count; column++) {
        double all = samples_in(cut, column * step, step);
        shares[column] =
            all > 0 ? (float)(swoop_cut_sum(cut, row, column * step, step) / all) : NAN;
    }
    return shares;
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

static void add_series(SwoopTimeline *self, const SwoopCut *cut, guint top)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    GHashTableIter iter;
    gpointer function, row;
    g_hash_table_iter_init(&iter, cut->bins->functions);
    while (g_hash_table_iter_next(&iter, &function, &row)) {
        Candidate candidate = {function, row, swoop_cut_sum(cut, row, 0, cut->count)};
        if (function != NULL && candidate.samples > 0)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);

    SwoopSeries rest = {NULL, g_memdup2(self->load, self->column_count * sizeof(float))};
    for (guint i = 0; i < MIN(candidates->len, top); i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        SwoopSeries series = {candidate->function, swoop_cut_shares(cut, candidate->row)};
        for (guint column = 0; column < self->column_count; column++)
            if (!isnan(series.shares[column]))
                rest.shares[column] = MAX(rest.shares[column] - series.shares[column], 0);
        g_array_append_val(self->series, series);
    }
    g_array_append_val(self->series, rest);
}

typedef struct {
    const SwoopSieve *sieve;
    GArray *marks;
} MarkList;

static void add_exact_mark(const SwoopMark *mark, gpointer data)
{
    MarkList *list = data;
    if (!swoop_sieve_passes_mark(list->sieve, mark))
        return;
    SwoopTimelineMark copy = {mark->kind, mark->time_ns, 1,
                              mark->text[0] != '\0' ? swoop_clean_text(mark->text, -1, FALSE)
                                                    : NULL};
    g_array_append_val(list->marks, copy);
}

static void add_marks(SwoopTimeline *self, const SwoopCut *cut, SwoopSession *session)
{
    double count = 0;
    for (guint kind = 0; kind < SWOOP_N_MARK_KINDS; kind++)
        count += swoop_cut_sum(cut, cut->bins->marks[kind], 0, cut->count);
    if (count <= MAX_EXACT_MARKS) {
        swoop_store_read_marks(session->store, cut->range, add_exact_mark,
                               &(MarkList){cut->bins->sieve, self->marks});
        return;
    }
    for (guint slice = 0; slice < cut->count; slice++)
        for (guint kind = 0; kind < SWOOP_N_MARK_KINDS; kind++) {
            SwoopTimelineMark mark = {
                kind, self->from_ns + slice * self->slice_ns,
                (guint64)swoop_cut_sum(cut, cut->bins->marks[kind], slice, 1)};
            if (mark.marks > 0)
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
    guint lanes = g_hash_table_size(bins->counters) + g_hash_table_size(bins->spans);
    for (guint i = 0; i < bins->sieve->threads->len; i++)
        lanes += swoop_sieve_passes_thread(
            bins->sieve, g_array_index(bins->sieve->threads, SwoopThreadInfo, i).id);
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

    SwoopCut cut = cut_out(bins, range);
    g_autoptr(SwoopTimeline) self = g_new0(SwoopTimeline, 1);
    self->from_ns = cut.range.from_ns;
    self->slice_ns = G_GINT64_CONSTANT(1) << bins->shift;
    self->slice_count = cut.count;
    self->column_ns = self->slice_ns * cut.slices_per_column;
    self->column_count = (cut.count + cut.slices_per_column - 1) / cut.slices_per_column;
    self->load = swoop_cut_shares(&cut, bins->busy);
    self->series = g_array_new(FALSE, FALSE, sizeof(SwoopSeries));
    g_array_set_clear_func(self->series, series_clear);
    self->marks = g_array_new(FALSE, FALSE, sizeof(SwoopTimelineMark));
    g_array_set_clear_func(self->marks, mark_clear);
    add_series(self, &cut, top);

    swoop_session_begin_reading(session);
    add_marks(self, &cut, session);
    self->tracks = swoop_cut_tracks(&cut, session);
    return swoop_session_end_reading(session, error) ? g_steal_pointer(&self) : NULL;
}

void swoop_timeline_free(SwoopTimeline *self)
{
    g_free(self->load);
    g_array_unref(self->series);
    g_array_unref(self->tracks);
    g_array_unref(self->marks);
    g_free(self);
}
