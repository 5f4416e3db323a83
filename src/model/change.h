/* Whether a share has changed by more than sampling noise. docs/comparing.md gives the method. */
#pragma once

#include "model/stats.h"

/* So many samples out of so many, of which `burst` count as one independent sample (0 is 1). */
typedef struct {
    guint64 part;
    guint64 total; /* above 0 */
    guint64 burst;
} SwoopCount;

typedef struct {
    double before;
    double after;
    SwoopShare difference; /* after less before, with its interval */
    gboolean significant;  /* the interval leaves out 0 */
} SwoopChange;

/* The width, in standard deviations, at which this many intervals all hold 95 times in 100. */
double swoop_critical_z(guint intervals);

/* Unlike Wilson's, this interval holds far out in the tails, and for a handful of samples. */
SwoopShare swoop_count_interval(SwoopCount count, double z);

SwoopChange swoop_change(SwoopCount before, SwoopCount after, double z);
