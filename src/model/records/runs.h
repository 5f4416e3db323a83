/* SwoopRuns: the statistics of some runs, which can be merged. docs/runs.md defines them.
 *
 * All zeros is an empty one.
 */
#pragma once

#include "model/records/durations.h"

/* What is known of one run's time. Each is SWOOP_NO_TIME if nothing is. */
typedef struct {
    gint64 own_ns;
    gint64 least_ns, most_ns; /* elapsed; the same if that is exact */
} SwoopRunTimes;

SwoopRunTimes swoop_span_times(const SwoopSpan *span);

/* From its beginning to its end, or SWOOP_NO_TIME. */
gint64 swoop_span_elapsed_ns(const SwoopSpan *span);

typedef struct {
    guint64 count;
    double mean_ns;
    double squares; /* the sum of the squared differences from the mean */
    gint64 min_ns, max_ns;
} SwoopPeriods;

typedef struct {
    SwoopDurations own;     /* less what went to others, such as nested handlers */
    SwoopDurations elapsed; /* those that are exact */
    SwoopDurations waited;  /* from submission to beginning */
    SwoopPeriods periods;

    guint64 bounded;          /* how many have slack */
    gint64 least_ns, most_ns; /* the longest of those took this much */
    gint64 own_most_ns;       /* no own time that is unknown is longer, but for those of: */
    guint64 untimed;          /* the runs with no time at all */

    gboolean includes_interrupts; /* some of the own times do */
    gboolean has_unseen;
    gint64 unseen_until_ns; /* the last beginning of a run that follows unseen ones */
} SwoopRuns;

void swoop_runs_clear(SwoopRuns *self);
void swoop_runs_add(SwoopRuns *self, const SwoopSpan *span);
void swoop_runs_merge(SwoopRuns *self, const SwoopRuns *more);

/* The longest elapsed time that a run is known to have reached, or SWOOP_NO_TIME. */
gint64 swoop_runs_longest_ns(const SwoopRuns *self);

/* How some runs stand to a deadline. */
typedef struct {
    gint64 deadline_ns; /* 0 for none */
    guint64 over;
    guint64 undecided;
    gint64 first_undecided_ns; /* when that one began; it may be SWOOP_NO_TIME */
} SwoopMisses;

void swoop_misses_add(SwoopMisses *self, const SwoopSpan *span);
void swoop_misses_merge(SwoopMisses *self, const SwoopMisses *more);

/* Fails, and adds nothing, if only the runs themselves can tell. */
gboolean swoop_misses_add_runs(SwoopMisses *self, const SwoopRuns *runs);
