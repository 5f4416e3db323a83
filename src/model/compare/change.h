/* Whether a share has changed by more than sampling noise. docs/comparing.md gives the method. */
#pragma once

#include "model/statistics/stats.h"

typedef struct {
    double before;
    double after;
    SwoopShare difference; /* after less before, with its interval */
    gboolean significant;  /* the interval leaves out 0 */
} SwoopChange;

/* The width, in standard deviations, at which this many intervals all hold 95 times in 100. */
double swoop_critical_z(guint intervals);

/* Unlike Wilson's, this interval holds far out in the tails, and for a handful of samples. */
SwoopShare swoop_estimate_interval(SwoopEstimate estimate, double z);

/* Both must have samples. */
SwoopChange swoop_change(SwoopEstimate before, SwoopEstimate after, double z);
