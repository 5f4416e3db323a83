/* SwoopBars: the classes of a histogram, gathered into bars along a logarithmic axis. */
#pragma once

#include "model/records/durations.h"

/* Runs that take more than the one and less than the other, as in a SwoopQuery: 0 is no limit. */
typedef struct {
    gint64 longer_than_ns, shorter_than_ns;
} SwoopTimeLimits;

gboolean swoop_time_limits_hold(SwoopTimeLimits limits, gint64 ns);

typedef struct {
    guint64 count;
    gint64 least_ns, longest_ns; /* none of its runs is shorter, or longer */
} SwoopBar;

#define SWOOP_MOST_BARS 256

typedef struct {
    SwoopBar at[SWOOP_MOST_BARS];
    guint count;
    guint64 tallest;
    double from_ns, until_ns; /* the ends of the axis */
} SwoopBars;

/* `classes` has SwoopDurationClass, shortest first. The axis also takes in `also_ns`, unless 0. */
void swoop_bars_fill(SwoopBars *self, const GArray *classes, guint count, gint64 also_ns);

/* Where a time lies, in bars from the left end. */
double swoop_bars_place(const SwoopBars *self, gint64 ns);

/* The next bar with runs, going by a `step` of 1 or -1 from `bar`; or -1. */
int swoop_bars_next(const SwoopBars *self, int bar, int step);

/* Round limits that keep just the runs of these bars, and leave an end open if no run lies beyond
 * it. Fails if the bars have no runs. */
gboolean swoop_bars_limits(const SwoopBars *self, int first, int last, SwoopTimeLimits *limits);
