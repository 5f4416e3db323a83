/* Shares and their intervals. docs/intervals.md gives the method. */
#pragma once

#include <glib.h>

#define SWOOP_Z_95 1.959963984540054

typedef struct {
    double value; /* NAN when the total is 0 */
    double low;   /* the 95 % interval */
    double high;
} SwoopShare;

typedef struct {
    double samples; /* the independent ones that would scatter as much; may be infinite */
    double freedom; /* the degrees of freedom of that measurement; may be infinite */
} SwoopPrecision;

/* A share, and how well it is known. */
typedef struct {
    double value; /* NAN without samples */

    /* The best measurement, and one with more degrees of freedom for the far tails. */
    SwoopPrecision measured[2];
    double most;      /* the independent samples beyond which neither is believed */
    double lost;      /* the share of the samples that were due and did not arrive */
    double misplaced; /* the share that may have been taken outside the chosen time */
} SwoopEstimate;

SwoopEstimate swoop_estimate_binomial(guint64 part, guint64 total);

/* The count to use for an interval of `z` standard deviations, with Student's allowance. */
double swoop_estimate_samples(const SwoopEstimate *self, double z);

/* Widens an interval of the samples that arrived, so that it holds wherever the lost ones lay,
 * and whichever were misplaced. */
SwoopShare swoop_estimate_allow_for_loss(const SwoopEstimate *self, SwoopShare share);

/* Wilson's 95 % interval, with both allowances. */
SwoopShare swoop_estimate_share(const SwoopEstimate *self);

/* The same, for independent samples. */
SwoopShare swoop_share(guint64 part, guint64 total);
