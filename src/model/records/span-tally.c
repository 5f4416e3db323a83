#include "model/records/span-tally.h"

#include <math.h>

#include "base/text.h"

typedef struct {
    SwoopSpanKind kind; /* with strings of its own, as they came */
    SwoopSpanTotal total;
} Entry;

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
    swoop_runs_clear(&entry->total.runs);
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

SwoopSpanTotal *swoop_span_tally_find(const SwoopSpanTally *self, SwoopSpanKind kind)
{
    Entry *entry = g_hash_table_lookup(self->index, &kind);
    return entry != NULL ? &entry->total : NULL;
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

SwoopSpanTally *swoop_span_tally_copy(const SwoopSpanTally *self)
{
    SwoopSpanTally *copy = swoop_span_tally_new();
    SWOOP_FOR_TABLE (key, unused, self->index) {
        const Entry *entry = key;
        SwoopSpanTotal *total = total_of(copy, entry->kind);
        total->count = entry->total.count;
        total->misses = entry->total.misses;
        swoop_runs_merge(&total->runs, &entry->total.runs);
    }
    copy->longest_wait_ns = self->longest_wait_ns;
    copy->overfull = self->overfull;
    return copy;
}

void swoop_span_tally_add(SwoopSpanTally *self, const SwoopSpan *span)
{
    SwoopSpanTotal *total = total_of(self, swoop_span_kind(span));
    if (total == NULL)
        return;
    total->count++;
    self->longest_wait_ns = MAX(self->longest_wait_ns, span->waited_ns);
    swoop_runs_add(&total->runs, span);
    if (total->misses.deadline_ns > 0)
        swoop_misses_add(&total->misses, span);
}

void swoop_span_tally_add_summary(SwoopSpanTally *self, const SwoopTrackSummary *summary)
{
    SwoopSpanTotal *total = total_of(self, summary->kind);
    if (total == NULL)
        return;
    total->count += summary->count;
    self->longest_wait_ns = MAX(self->longest_wait_ns, summary->runs.waited.max_ns);
    swoop_runs_merge(&total->runs, &summary->runs);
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
    swoop_runs_add(&self->runs, span);
    gint64 elapsed_ns = swoop_span_elapsed_ns(span);
    if (elapsed_ns == SWOOP_NO_TIME)
        return;
    self->elapsed_ns += (double)elapsed_ns;
    self->longest_ns = MAX(self->longest_ns, elapsed_ns);
}

SwoopSpanKind swoop_span_lane(SwoopSpanKind kind)
{
    return g_str_equal(kind.lane, SWOOP_LANE_THREADS) ? (SwoopSpanKind){kind.lane, "", kind.thread}
                                                      : (SwoopSpanKind){kind.lane, kind.name};
}
