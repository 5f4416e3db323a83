#include "model/records/span-tally.h"

#include <math.h>

#include "base/text.h"

typedef struct {
    SwoopSpanKind kind; /* with strings of its own, as they came */
    SwoopSpanTotal total;
} Entry;

void swoop_durations_add(SwoopDurations *self, gint64 ns)
{
    self->min_ns = self->count == 0 ? ns : MIN(self->min_ns, ns);
    self->max_ns = MAX(self->max_ns, ns);
    self->total_ns += (double)ns;
    self->count++;
    guint bucket = (guint)(log2((double)MAX(ns, 1)) * SWOOP_DURATION_STEPS_PER_OCTAVE);
    self->buckets[MIN(bucket, SWOOP_DURATION_BUCKETS - 1)]++;
}

void swoop_durations_merge(SwoopDurations *self, const SwoopDurations *more)
{
    if (more->count == 0)
        return;
    self->min_ns = self->count == 0 ? more->min_ns : MIN(self->min_ns, more->min_ns);
    self->max_ns = MAX(self->max_ns, more->max_ns);
    self->total_ns += more->total_ns;
    self->count += more->count;
    for (guint i = 0; i < SWOOP_DURATION_BUCKETS; i++)
        self->buckets[i] += more->buckets[i];
}

double swoop_duration_bucket_ns(guint bucket)
{
    return exp2((double)bucket / SWOOP_DURATION_STEPS_PER_OCTAVE);
}

gint64 swoop_span_elapsed_ns(const SwoopSpan *span)
{
    return span->begin_ns != SWOOP_NO_TIME && span->end_ns >= span->begin_ns
               ? span->end_ns - span->begin_ns
               : SWOOP_NO_TIME;
}

SwoopSpanKind swoop_span_kind(const SwoopSpan *span)
{
    return (SwoopSpanKind){span->lane != NULL ? span->lane : "",
                           span->name != NULL ? span->name : "", span->thread, span->core};
}

guint swoop_span_kind_hash(gconstpointer data)
{
    const SwoopSpanKind *kind = data;
    return (g_str_hash(kind->lane) * 1000003 + g_str_hash(kind->name)) * 1000003 + kind->thread +
           kind->core;
}

gboolean swoop_span_kind_equal(gconstpointer left, gconstpointer right)
{
    const SwoopSpanKind *a = left, *b = right;
    return a->thread == b->thread && a->core == b->core && g_str_equal(a->name, b->name) &&
           g_str_equal(a->lane, b->lane);
}

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_free((char *)entry->kind.lane);
    g_free((char *)entry->kind.name);
    g_free(entry->total.lane);
    g_free(entry->total.name);
    g_free(entry);
}

SwoopSpanTally *swoop_span_tally_new(void)
{
    SwoopSpanTally *self = g_new0(SwoopSpanTally, 1);
    self->totals = g_ptr_array_new();
    self->index =
        g_hash_table_new_full(swoop_span_kind_hash, swoop_span_kind_equal, entry_free, NULL);
    return self;
}

void swoop_span_tally_free(SwoopSpanTally *self)
{
    g_ptr_array_unref(self->totals);
    g_hash_table_unref(self->index);
    g_free(self);
}

/* NULL if there is no room for another. */
static SwoopSpanTotal *total_of(SwoopSpanTally *self, SwoopSpanKind kind)
{
    Entry *entry = g_hash_table_lookup(self->index, &kind);
    if (entry == NULL && self->totals->len == SWOOP_MAX_SPAN_KINDS) {
        self->overfull = TRUE;
        return NULL;
    }
    if (entry == NULL) {
        entry = g_new0(Entry, 1);
        entry->kind =
            (SwoopSpanKind){g_strdup(kind.lane), g_strdup(kind.name), kind.thread, kind.core};
        entry->total.lane = swoop_clean_text(kind.lane, -1, FALSE);
        entry->total.name = swoop_clean_text(kind.name, -1, FALSE);
        entry->total.thread = kind.thread;
        entry->total.core = kind.core;
        g_hash_table_add(self->index, entry);
        g_ptr_array_add(self->totals, &entry->total);
    }
    return &entry->total;
}

void swoop_span_tally_add(SwoopSpanTally *self, const SwoopSpan *span)
{
    SwoopSpanTotal *total = total_of(self, swoop_span_kind(span));
    if (total == NULL)
        return;
    total->count++;
    self->longest_wait_ns = MAX(self->longest_wait_ns, span->waited_ns);
    if (span->was_submitted)
        swoop_durations_add(&total->waited, span->waited_ns);
    gint64 elapsed_ns = swoop_span_elapsed_ns(span);
    if (elapsed_ns == SWOOP_NO_TIME)
        return;
    swoop_durations_add(&total->own, MAX(elapsed_ns - span->paused_ns, 0));
    total->longest_elapsed_ns = MAX(total->longest_elapsed_ns, elapsed_ns);
}

void swoop_span_tally_add_summary(SwoopSpanTally *self, const SwoopTrackSummary *summary)
{
    SwoopSpanTotal *total = total_of(self, summary->kind);
    if (total == NULL)
        return;
    total->count += summary->count;
    total->longest_elapsed_ns = MAX(total->longest_elapsed_ns, summary->longest_ns);
    self->longest_wait_ns = MAX(self->longest_wait_ns, summary->waited.max_ns);
    swoop_durations_merge(&total->own, &summary->own);
    swoop_durations_merge(&total->waited, &summary->waited);
}

/* Integers too large for a double to tell apart are in the order of their bits. */
static void add_number(SwoopTrackSummary *self, SwoopTrackValue value)
{
    gboolean is_first = self->numbers++ == 0;
    self->sum += value.number;
    if (is_first || value.number < self->min ||
        (value.number == self->min && value.bits < self->min_bits)) {
        self->min = value.number;
        self->min_bits = value.bits;
    }
    if (is_first || value.number > self->max ||
        (value.number == self->max && value.bits > self->max_bits)) {
        self->max = value.number;
        self->max_bits = value.bits;
    }
}

void swoop_track_summary_add(SwoopTrackSummary *self, const SwoopSpan *span, SwoopTrackValue value)
{
    if (self->count++ == 0)
        self->first_ns = self->last_ns = self->end_ns = span->begin_ns;
    self->first_ns = MIN(self->first_ns, span->begin_ns);
    self->last_ns = MAX(self->last_ns, span->begin_ns);
    self->end_ns = MAX(self->end_ns, MAX(span->begin_ns, span->end_ns));
    if (swoop_is_series(span->lane) || swoop_is_variables(span->lane)) {
        self->last_bits = value.bits;
        self->last_kind = value.kind;
        if (value.kind != SWOOP_READING_UNKNOWN && isfinite(value.number))
            add_number(self, value);
        return;
    }
    if (span->was_submitted)
        swoop_durations_add(&self->waited, span->waited_ns);
    gint64 elapsed_ns = swoop_span_elapsed_ns(span);
    if (elapsed_ns == SWOOP_NO_TIME)
        return;
    swoop_durations_add(&self->own, MAX(elapsed_ns - span->paused_ns, 0));
    self->elapsed_ns += (double)elapsed_ns;
    self->longest_ns = MAX(self->longest_ns, elapsed_ns);
}

SwoopSpanKind swoop_span_lane(SwoopSpanKind kind)
{
    return g_str_equal(kind.lane, SWOOP_LANE_THREADS) ? (SwoopSpanKind){kind.lane, "", kind.thread}
                                                      : (SwoopSpanKind){kind.lane, kind.name};
}
