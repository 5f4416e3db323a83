#include "model/timeline/bins.h"

#include <string.h>

#include "model/session/session-private.h"
#include "model/timeline/run-tally.h"

#define MAX_SHIFT 51 /* the end of the last bin still fits into a time */
#define FOLLOW_STEP (SWOOP_BIN_COUNT / 8)

typedef struct {
    gboolean known;
    SwoopBinRow *rows[3]; /* ends at the first NULL */
} Target;

static SwoopBinRow *new_row(SwoopBins *self)
{
    SwoopBinRow *row = g_new0(SwoopBinRow, 1);
    g_ptr_array_add(self->rows, row);
    return row;
}

static void pair_free(gpointer data)
{
    SwoopBinPair *pair = data;
    g_free((char *)pair->kind.lane);
    g_free((char *)pair->kind.name);
    g_free(pair);
}

static GHashTable *new_pairs(void)
{
    return g_hash_table_new_full(swoop_span_kind_hash, swoop_span_kind_equal, pair_free, NULL);
}

SwoopBins *swoop_bins_new(SwoopQueryFilter *filter, SwoopSelection *selection,
                          SwoopBinsGrowth growth, guint shift, gint64 first)
{
    SwoopBins *self = SWOOP_NEW(
        SwoopBins, filter, growth, MIN(shift, MAX_SHIFT), first,
        .functions = g_hash_table_new(NULL, NULL), .threads = g_hash_table_new(NULL, NULL),
        .spans = new_pairs(), .counters = new_pairs(),
        .variables = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .selection = selection, .rows = g_ptr_array_new_with_free_func(g_free),
        .targets = g_array_new(FALSE, TRUE, sizeof(Target)));
    if (selection != NULL)
        g_ptr_array_add(filter->session->changes, &self->changes);
    self->chosen = new_row(self);
    self->sleep = new_row(self);
    self->idle = new_row(self);
    self->busy = new_row(self);
    self->left_out = new_row(self);
    for (guint kind = 0; kind < SWOOP_N_MARK_KINDS; kind++)
        self->marks[kind] = new_row(self);
    return self;
}

void swoop_bins_free(SwoopBins *self)
{
    g_ptr_array_remove(self->filter->session->changes, &self->changes);
    g_clear_pointer(&self->selection, swoop_selection_free);
    g_hash_table_unref(self->variables);
    swoop_query_filter_free(self->filter);
    g_hash_table_unref(self->functions);
    g_hash_table_unref(self->threads);
    g_hash_table_unref(self->spans);
    g_hash_table_unref(self->counters);
    g_ptr_array_unref(self->rows);
    g_array_unref(self->targets);
    g_free(self);
}

SwoopRange swoop_bins_range(const SwoopBins *self)
{
    return (SwoopRange){self->first << self->shift, (self->first + SWOOP_BIN_COUNT) << self->shift};
}

static void widen(SwoopBins *self)
{
    for (guint i = 0; i < self->rows->len; i++) {
        double *at = ((SwoopBinRow *)self->rows->pdata[i])->at;
        for (gsize bin = 0; bin < SWOOP_BIN_COUNT; bin++)
            at[bin] = bin < SWOOP_BIN_COUNT / 2 ? at[2 * bin] + at[2 * bin + 1] : 0;
    }
    SWOOP_FOR_TABLE (unused, values, self->variables)
        swoop_value_bins_widen(values);
    self->shift++;
}

static void slide(SwoopBins *self, gint64 bins)
{
    gsize dropped = MIN(bins, SWOOP_BIN_COUNT), kept = SWOOP_BIN_COUNT - dropped;
    for (guint i = 0; i < self->rows->len; i++) {
        double *at = ((SwoopBinRow *)self->rows->pdata[i])->at;
        memmove(at, at + dropped, kept * sizeof *at);
        memset(at + kept, 0, dropped * sizeof *at);
    }
    SWOOP_FOR_TABLE (unused, values, self->variables)
        swoop_value_bins_slide(values, dropped);
    self->first += bins;
}

void swoop_bins_reach(SwoopBins *self, gint64 time_ns)
{
    if (time_ns < 0 || time_ns >> MAX_SHIFT >= SWOOP_BIN_COUNT)
        return;
    while (self->growth == SWOOP_BINS_WIDEN && time_ns >> self->shift >= SWOOP_BIN_COUNT)
        widen(self);
    gint64 past = (time_ns >> self->shift) - self->first - SWOOP_BIN_COUNT;
    if (self->growth == SWOOP_BINS_FOLLOW && past >= 0)
        slide(self, past + FOLLOW_STEP);
}

/* SWOOP_BIN_COUNT or more if the time lies in none. */
static inline guint64 bin_at(SwoopBins *self, gint64 time_ns)
{
    if (time_ns < 0)
        return SWOOP_BIN_COUNT;
    if ((time_ns >> self->shift) - self->first >= SWOOP_BIN_COUNT)
        swoop_bins_reach(self, time_ns);
    return (guint64)((time_ns >> self->shift) - self->first);
}

static SwoopBinRow *row_in(SwoopBins *self, GHashTable *table, gconstpointer key)
{
    SwoopBinRow *row = g_hash_table_lookup(table, key);
    if (row == NULL && key != NULL && g_hash_table_size(table) >= SWOOP_MAX_BIN_ROWS)
        return row_in(self, table, NULL);
    if (row == NULL)
        g_hash_table_insert(table, (gpointer)key, row = new_row(self));
    return row;
}

static Target find_target(SwoopBins *self, guint32 id)
{
    const SwoopQueryFilter *filter = self->filter;
    const SwoopKey *key = swoop_keys_get(filter->session->keys, id);
    if (key->activity == SWOOP_ACTIVITY_UNAVAILABLE || !swoop_query_filter_passes(filter, key))
        return (Target){TRUE};
    if (!swoop_query_filter_passes_thread(filter, key->thread))
        return (Target){TRUE, {self->left_out}};

    SwoopBinRow *thread =
        key->thread != 0 ? row_in(self, self->threads, GUINT_TO_POINTER(key->thread)) : NULL;
    if (key->activity == SWOOP_ACTIVITY_SLEEP)
        return (Target){TRUE, {self->sleep, thread}};
    if (filter->query.idle == NULL)
        id = swoop_key_groups_leader(filter->session->groups, id);
    SwoopResolved resolved =
        swoop_resolver_get(filter->session->resolver, id, key->address,
                           filter->query.idle != NULL ? SWOOP_DETAIL_LINES : SWOOP_DETAIL_NAMES);
    if (swoop_query_filter_is_idle(filter, key, &resolved))
        return (Target){TRUE, {self->idle, thread}};
    return (Target){TRUE, {self->busy, row_in(self, self->functions, resolved.function), thread}};
}

static inline void add_to_key(SwoopBins *self, guint32 id, guint64 bin, double samples,
                              gboolean chosen)
{
    if (id >= self->targets->len)
        g_array_set_size(self->targets, id + 1);
    Target *target = &g_array_index(self->targets, Target, id);
    if (!target->known)
        *target = find_target(self, id);
    if (!chosen) {
        self->left_out->at[bin] += target->rows[0] != NULL ? samples : 0;
        return;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(target->rows) && target->rows[i] != NULL; i++)
        target->rows[i]->at[bin] += samples;
}

void swoop_bins_add_sample(SwoopBins *self, const SwoopSamples *samples, gsize index,
                           gboolean chosen)
{
    guint64 bin = bin_at(self, samples->times_ns[index]);
    if (bin < SWOOP_BIN_COUNT)
        add_to_key(self, samples->keys[index], bin,
                   samples->weights != NULL ? (double)samples->weights[index] : 1, chosen);
}

void swoop_bins_add_samples(const SwoopSamples *samples, gpointer bins)
{
    SwoopBins *self = bins;
    for (gsize i = 0; self->selection == NULL && i < samples->count; i++)
        swoop_bins_add_sample(self, samples, i, TRUE);
}

static void empty_from(SwoopBinRow *row, gsize bin)
{
    memset(row->at + bin, 0, (SWOOP_BIN_COUNT - bin) * sizeof *row->at);
}

gint64 swoop_bins_forget_samples(SwoopBins *self, gint64 from_ns)
{
    gint64 bin = CLAMP((MAX(from_ns, 0) >> self->shift) - self->first, 0, SWOOP_BIN_COUNT);
    SwoopBinRow *rows[] = {self->sleep, self->idle, self->busy, self->left_out, self->chosen};
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
        empty_from(rows[i], bin);
    SWOOP_FOR_TABLE (function, row, self->functions)
        empty_from(row, bin);
    SWOOP_FOR_TABLE (thread, row, self->threads)
        empty_from(row, bin);
    return (self->first + bin) << self->shift;
}

/* Steps through the bins that a range overlaps. Start with `*bin` at -1. */
static gboolean next_overlap(const SwoopBins *self, SwoopRange range, gint64 *bin, double *ns)
{
    *bin = MAX(*bin + 1, (MAX(range.from_ns, 0) >> self->shift) - self->first);
    if (*bin >= SWOOP_BIN_COUNT)
        return FALSE;
    gint64 from_ns = (self->first + *bin) << self->shift;
    gint64 until_ns = from_ns + (G_GINT64_CONSTANT(1) << self->shift);
    *ns = (double)(MIN(until_ns, range.until_ns) - MAX(from_ns, range.from_ns));
    return *ns > 0;
}

static void spread_samples(SwoopBins *self, const SwoopTally *tally, SwoopRange covered,
                           SwoopRange within, gboolean chosen)
{
    double ns, whole_ns = (double)(covered.until_ns - covered.from_ns);
    SwoopRange part = {MAX(covered.from_ns, within.from_ns),
                       MIN(covered.until_ns, within.until_ns)};
    for (gint64 bin = -1; next_overlap(self, part, &bin, &ns);)
        for (guint32 id = 0; id < tally->samples->len; id++)
            if (swoop_tally_get(tally, id) > 0)
                add_to_key(self, id, bin, (double)swoop_tally_get(tally, id) * ns / whole_ns,
                           chosen);
}

void swoop_bins_spread(const SwoopTally *tally, SwoopRange covered, gpointer bins)
{
    swoop_bins_reach(bins, covered.until_ns - 1);
    spread_samples(bins, tally, covered, covered, TRUE);
}

void swoop_bins_spread_left_out(SwoopBins *self, const SwoopTally *tally, SwoopRange covered,
                                SwoopRange within)
{
    spread_samples(self, tally, covered, within, FALSE);
}

void swoop_bins_add_stretch(SwoopBins *self, SwoopRange stretch)
{
    double ns;
    for (gint64 bin = -1; next_overlap(self, stretch, &bin, &ns);)
        self->chosen->at[bin] += ns;
}

gint64 swoop_bins_deadline(const SwoopBins *self, const SwoopSpanKind *kind)
{
    const char *name = swoop_run_name(self->filter, kind->lane, kind->name, kind->thread);
    return name != NULL ? swoop_session_deadline(self->filter->session, name) : 0;
}

/* NULL if there is no room for another. */
static SwoopBinPair *pair_in(SwoopBins *self, GHashTable *pairs, SwoopSpanKind kind)
{
    SwoopBinPair *pair = g_hash_table_lookup(pairs, &kind);
    if (pair == NULL && g_hash_table_size(pairs) < SWOOP_MAX_BIN_ROWS) {
        pair = SWOOP_NEW(SwoopBinPair, {g_strdup(kind.lane), g_strdup(kind.name), kind.thread});
        pair->sum = new_row(self);
        pair->count = new_row(self);
        pair->deadline_ns = pairs == self->spans ? swoop_bins_deadline(self, &kind) : 0;
        pair->missed = pair->deadline_ns > 0 ? new_row(self) : NULL;
        g_hash_table_add(pairs, pair);
    }
    return pair;
}

void swoop_bins_add_span(const SwoopSpan *span, gpointer bins)
{
    SwoopBins *self = bins;
    if (span->begin_ns == SWOOP_NO_TIME ||
        !swoop_query_filter_passes_span(self->filter, span->thread, span->core))
        return;
    SwoopBinPair *pair = pair_in(self, self->spans, swoop_span_lane(swoop_span_kind(span)));
    if (pair == NULL)
        return;
    swoop_bins_reach(self, span->end_ns);
    guint64 first = bin_at(self, span->begin_ns);
    if (first < SWOOP_BIN_COUNT)
        pair->count->at[first]++;
    if (first < SWOOP_BIN_COUNT && pair->missed != NULL)
        pair->missed->at[first] += swoop_span_times(span).least_ns > pair->deadline_ns;
    if (swoop_span_elapsed_ns(span) == SWOOP_NO_TIME)
        return;
    double ns;
    SwoopRange range = {span->begin_ns, span->end_ns};
    for (gint64 bin = -1; next_overlap(self, range, &bin, &ns);)
        pair->sum->at[bin] += ns;
}

void swoop_bins_add_mark(const SwoopMark *mark, gpointer bins)
{
    SwoopBins *self = bins;
    guint64 bin = bin_at(self, mark->time_ns);
    if (bin < SWOOP_BIN_COUNT && swoop_query_filter_passes_mark(self->filter, mark))
        self->marks[mark->kind]->at[bin]++;
}

void swoop_bins_add_counter(const SwoopCounter *counter, gpointer bins)
{
    SwoopBins *self = bins;
    guint64 bin = bin_at(self, counter->time_ns);
    if (bin >= SWOOP_BIN_COUNT || !swoop_query_filter_passes_span(self->filter, 0, counter->core))
        return;
    SwoopBinPair *pair = pair_in(self, self->counters, (SwoopSpanKind){"", counter->name});
    if (pair == NULL)
        return;
    pair->sum->at[bin] += counter->value;
    pair->count->at[bin]++;
}

/* NULL if the session lacks the variable, or there is no room for another. */
static SwoopValueBins *values_of(SwoopBins *self, const char *name)
{
    SwoopValueBins *values = g_hash_table_lookup(self->variables, name);
    if (values != NULL || g_hash_table_size(self->variables) >= SWOOP_MAX_PLOTS)
        return values;
    const SwoopVariableInfo *variable =
        g_hash_table_lookup(self->filter->session->variables_by_name, name);
    if (variable == NULL)
        return NULL;
    values = g_new0(SwoopValueBins, 1);
    values->variable = variable;
    g_hash_table_insert(self->variables, variable->name, values);
    return values;
}

static gint64 number_of_bin(const SwoopBins *self, gint64 time_ns)
{
    return time_ns < 0 ? -1 : (time_ns >> self->shift) - self->first;
}

void swoop_bins_add_reading(const SwoopReading *reading, gpointer bins)
{
    SwoopBins *self = bins;
    if (reading->time_ns == SWOOP_NO_TIME ||
        !swoop_query_filter_passes_span(self->filter, 0, reading->core))
        return;
    SwoopValueBins *values = values_of(self, reading->name);
    swoop_bins_reach(self, reading->time_ns);
    if (values != NULL)
        swoop_value_bins_add(values, number_of_bin(self, reading->time_ns), reading);
}

static void spread_readings(SwoopBins *self, const SwoopTrackSummary *summary)
{
    SwoopValueBins *values = values_of(self, summary->kind.name);
    swoop_bins_reach(self, summary->last_ns);
    if (values != NULL)
        swoop_value_bins_add_summary(values, number_of_bin(self, summary->first_ns),
                                     number_of_bin(self, summary->last_ns), summary);
}

static void spread_over(const SwoopBins *self, SwoopBinRow *row, SwoopRange range, double amount)
{
    double ns, whole_ns = (double)(range.until_ns - range.from_ns);
    for (gint64 bin = -1; next_overlap(self, range, &bin, &ns);)
        row->at[bin] += amount * ns / whole_ns;
}

void swoop_bins_spread_track(const SwoopTrackSummary *summary, gpointer bins)
{
    SwoopBins *self = bins;
    SwoopSpanKind kind = summary->kind;
    if (swoop_is_variables(kind.lane)) {
        spread_readings(self, summary);
        return;
    }
    gboolean is_series = swoop_is_series(kind.lane);
    SwoopBinPair *pair = is_series ? pair_in(self, self->counters, (SwoopSpanKind){"", kind.name})
                                   : pair_in(self, self->spans, swoop_span_lane(kind));
    if (pair == NULL)
        return;
    swoop_bins_reach(self, summary->end_ns);
    SwoopRange beginnings = {summary->first_ns, summary->last_ns + 1};
    spread_over(self, pair->count, beginnings, (double)summary->count);
    if (pair->missed != NULL && swoop_runs_longest_ns(&summary->runs) > pair->deadline_ns)
        spread_over(self, pair->missed, beginnings, 1);
    if (is_series)
        spread_over(self, pair->sum, beginnings, summary->sum);
    else
        spread_over(self, pair->sum, (SwoopRange){summary->first_ns, summary->end_ns},
                    summary->elapsed_ns);
}
