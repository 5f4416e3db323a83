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

typedef struct {
    char *lane; /* both are fit to show */
    char *name;
    guint32 thread;
    guint64 count;             /* with those whose duration is not known */
    SwoopDurations own;        /* less what went to others, such as nested handlers */
    SwoopDurations waited;     /* from submission to beginning */
    gint64 longest_elapsed_ns; /* from beginning to end; 0 without durations */

    /* Set only in the rows of SwoopEvents. */
    gboolean count_is_lower_bound; /* and so is its rate: some may have been lost */
    gboolean total_is_lower_bound; /* that, or some took a time that is not known */
} SwoopSpanTotal;

typedef struct {
    GPtrArray *totals; /* SwoopSpanTotal, one for each lane, name and thread */
    GHashTable *index; /* its keys are their SwoopSpanKind */
    gint64 longest_ns; /* of any span */
    gint64 longest_wait_ns;
    gboolean overfull; /* it lacks some kinds */
} SwoopSpanTally;

SwoopSpanTally *swoop_span_tally_new(void);
void swoop_span_tally_free(SwoopSpanTally *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSpanTally, swoop_span_tally_free)

void swoop_span_tally_add(SwoopSpanTally *self, const SwoopSpan *span);

/* From its beginning to its end, or SWOOP_NO_TIME. */
gint64 swoop_span_elapsed_ns(const SwoopSpan *span);

/* For tables whose keys begin with a SwoopSpanKind. It borrows its strings. */
typedef struct {
    const char *lane;
    const char *name;
    guint32 thread;
} SwoopSpanKind;

guint swoop_span_kind_hash(gconstpointer data);
gboolean swoop_span_kind_equal(gconstpointer left, gconstpointer right);

/* Its lane on the timeline: a thread's time slices go by thread alone, other spans by name alone.
 */
SwoopSpanKind swoop_span_lane(const SwoopSpan *span);
