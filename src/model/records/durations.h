/* SwoopDurations: a sparse histogram of durations, fine enough for percentiles.
 *
 * A class is at most 0.4 % wide, and keeps the longest duration in it. All zeros is an empty one.
 */
#pragma once

#include "model/records/record.h"

typedef struct {
    guint64 count; /* 0 in a free slot */
    gint64 longest_ns;
} SwoopDurationClass;

typedef struct {
    guint64 count;
    double total_ns;
    gint64 min_ns; /* these two are 0 while `count` is */
    gint64 max_ns;

    /* A hash table. The store fills in a plain list with no free slot, which is quicker to read and
     * to merge, and which the first addition turns into a table. */
    SwoopDurationClass *slots;
    guint slot_count, class_count;
} SwoopDurations;

void swoop_durations_clear(SwoopDurations *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopDurations, swoop_durations_clear)

/* A negative duration counts as 0. */
void swoop_durations_add(SwoopDurations *self, gint64 ns);
void swoop_durations_merge(SwoopDurations *self, const SwoopDurations *more);

/* An array of SwoopDurationClass, shortest first. */
GArray *swoop_durations_classes(const SwoopDurations *self);

/* The shortest duration that would share a class with this one. */
gint64 swoop_duration_class_start_ns(gint64 ns);

/* Fails if `ns` may split a class. */
gboolean swoop_durations_count_over(const SwoopDurations *self, gint64 ns, guint64 *count);

/* In nanoseconds, and all NAN without durations. A percentile is the longest duration in the class
 * that holds its nearest rank: one that occurred, and never below the true percentile. */
typedef struct {
    double total, min, mean, p50, p99, max;
} SwoopDurationFigures;

SwoopDurationFigures swoop_durations_figures(const SwoopDurations *self);
