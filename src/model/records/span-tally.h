/* SwoopSpanTally: how often each kind of span occurred, and how long it took. */
#pragma once

#include "model/records/runs.h"

#define SWOOP_MAX_SPAN_KINDS 32768

/* For tables whose keys begin with a SwoopSpanKind. It borrows its strings. */
typedef struct {
    const char *lane;
    const char *name;
    guint32 thread;
    guint core;
} SwoopSpanKind;

guint swoop_span_kind_hash(gconstpointer data);
gboolean swoop_span_kind_equal(gconstpointer left, gconstpointer right);

SwoopSpanKind swoop_span_kind(const SwoopSpan *span);

static inline gboolean swoop_is_series(const char *lane)
{
    return lane[0] == SWOOP_LANE_SERIES[0] && g_str_equal(lane, SWOOP_LANE_SERIES);
}

static inline gboolean swoop_is_variables(const char *lane)
{
    return lane[0] == SWOOP_LANE_VARIABLES[0] && g_str_equal(lane, SWOOP_LANE_VARIABLES);
}

/* What a counter's or a variable's record has besides a name and a time. */
typedef struct {
    double number; /* a variable's goes into summaries, but is not stored */
    guint64 bits;  /* these two are a variable's */
    SwoopReadingKind kind;
} SwoopTrackValue;

/* The spans of one kind in one chunk, or the readings of one counter or variable there. */
typedef struct {
    SwoopSpanKind kind;
    guint64 count;
    gint64 first_ns; /* the earliest beginning; SWOOP_NO_TIME if one of them has no time */
    gint64 last_ns;  /* the latest beginning */
    gint64 end_ns;   /* the latest beginning or end */

    SwoopRuns runs;    /* with their histograms' classes only if the reader asked for those */
    double elapsed_ns; /* from beginnings to ends, in all */
    gint64 longest_ns; /* and at most */

    /* Of a counter's values, or of the finite numbers of a variable's known readings. */
    guint64 numbers;
    double sum, min, max;
    guint64 min_bits, max_bits; /* a variable's, as in SwoopReading.value */
    guint64 last_bits;          /* with `last_kind`, its reading at `last_ns` */
    SwoopReadingKind last_kind;
} SwoopTrackSummary;

void swoop_track_summary_add(SwoopTrackSummary *self, const SwoopSpan *span, SwoopTrackValue value);

typedef struct {
    char *lane; /* both are fit to show */
    char *name;
    guint32 thread;
    guint core;
    guint64 count; /* with those whose duration is not known */
    SwoopRuns runs;
    SwoopMisses misses; /* kept up to date for the deadline that was last asked about */
} SwoopSpanTotal;

typedef struct {
    GPtrArray *totals; /* SwoopSpanTotal, one for each kind */
    GHashTable *index; /* its keys are their SwoopSpanKind */
    gint64 longest_wait_ns;
    gboolean overfull; /* it lacks some kinds */
} SwoopSpanTally;

SwoopSpanTally *swoop_span_tally_new(void);
SwoopSpanTally *swoop_span_tally_copy(const SwoopSpanTally *self);
void swoop_span_tally_free(SwoopSpanTally *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSpanTally, swoop_span_tally_free)

void swoop_span_tally_add(SwoopSpanTally *self, const SwoopSpan *span);
void swoop_span_tally_add_summary(SwoopSpanTally *self, const SwoopTrackSummary *summary);

/* NULL if there is none. */
SwoopSpanTotal *swoop_span_tally_find(const SwoopSpanTally *self, SwoopSpanKind kind);

/* Its lane on the timeline: a thread's time slices go by thread alone, other spans by name alone.
 */
SwoopSpanKind swoop_span_lane(SwoopSpanKind kind);
