/* SwoopSpanTally: how often each kind of span occurred, and how long it took. */
#pragma once

#include "model/records/record.h"

#define SWOOP_MAX_SPAN_KINDS 32768 /* each takes 3 KiB */
#define SWOOP_DURATION_STEPS_PER_OCTAVE 4
#define SWOOP_DURATION_BUCKETS (48 * SWOOP_DURATION_STEPS_PER_OCTAVE)

typedef struct {
    guint64 count;
    double total_ns;
    gint64 min_ns; /* these mean nothing while `count` is 0 */
    gint64 max_ns;
    guint64 buckets[SWOOP_DURATION_BUCKETS];
} SwoopDurations;

void swoop_durations_add(SwoopDurations *self, gint64 ns);
void swoop_durations_merge(SwoopDurations *self, const SwoopDurations *more);

/* The shortest duration that falls into a bucket. */
double swoop_duration_bucket_ns(guint bucket);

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

    SwoopDurations own, waited; /* as in SwoopSpanTotal */
    double elapsed_ns;          /* from beginnings to ends, in all */
    gint64 longest_ns;          /* and at most */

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
    guint64 count;             /* with those whose duration is not known */
    SwoopDurations own;        /* less what went to others, such as nested handlers */
    SwoopDurations waited;     /* from submission to beginning */
    gint64 longest_elapsed_ns; /* from beginning to end; 0 without durations */

    /* Set only in the rows of SwoopEvents. */
    gboolean count_is_lower_bound; /* and so is its rate: some may have been lost */
    gboolean total_is_lower_bound; /* that, or some took a time that is not known */
} SwoopSpanTotal;

typedef struct {
    GPtrArray *totals; /* SwoopSpanTotal, one for each kind */
    GHashTable *index; /* its keys are their SwoopSpanKind */
    gint64 longest_wait_ns;
    gboolean overfull; /* it lacks some kinds */
} SwoopSpanTally;

SwoopSpanTally *swoop_span_tally_new(void);
void swoop_span_tally_free(SwoopSpanTally *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSpanTally, swoop_span_tally_free)

void swoop_span_tally_add(SwoopSpanTally *self, const SwoopSpan *span);
void swoop_span_tally_add_summary(SwoopSpanTally *self, const SwoopTrackSummary *summary);

/* From its beginning to its end, or SWOOP_NO_TIME. */
gint64 swoop_span_elapsed_ns(const SwoopSpan *span);

/* Its lane on the timeline: a thread's time slices go by thread alone, other spans by name alone.
 */
SwoopSpanKind swoop_span_lane(SwoopSpanKind kind);
