/* SwoopEstimator: turns a part of a profile's samples into a share with its precision.
 *
 * Threading: made on the session's thread, and then immutable.
 */
#pragma once

#include "model/statistics/sampling.h"
#include "model/statistics/stats.h"

/* Some samples. Their weight is in proportion to the time that they stand for, and at a steady rate
 * it is their count. */
typedef struct {
    guint64 samples;
    double weight;
    SwoopScatter *scatter; /* or NULL */
} SwoopPart;

/* A sum starts zeroed, and owns its scatter. */
void swoop_part_add(SwoopPart *sum, const SwoopPart *more);
void swoop_part_clear(SwoopPart *sum);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopPart, swoop_part_clear)

typedef struct {
    guint64 windows[SWOOP_SCATTER_SCALES];
    guint finest;         /* the first scale whose windows outlast the sampler's errors */
    gboolean randomised;  /* so that the samples may be better than independent ones */
    gboolean uneven;      /* whether weights differ from counts */
    double efficiency;    /* independent samples for each sample, in a typical share */
    guint64 lost;         /* samples */
    double pause_samples; /* how many would fit between two polled bursts */
    SwoopLock lock;
    double misplaced; /* as in SwoopEstimate */
} SwoopEstimator;

/* `tally` and `sampling`, which is settled, are of a time of that length. The efficiency is then
 * the sampler's worst, until swoop_estimator_calibrate(). */
SwoopEstimator swoop_estimator_make(const SwoopSampling *sampling, const SwoopTally *tally,
                                    gint64 length_ns, int core);

/* Of samples that were picked by stretches of time. */
typedef struct {
    double part; /* of the range's time */
    gboolean uneven;
    double misplaced;
} SwoopSubset;

/* After it was made from the sampling of such a subset. */
void swoop_estimator_narrow(SwoopEstimator *self, const SwoopSampling *sampling,
                            const SwoopSubset *subset, int core);

/* Takes the efficiency from an array of SwoopPart that add up to `whole`. */
void swoop_estimator_calibrate(SwoopEstimator *self, const GArray *parts, const SwoopPart *whole);

SwoopEstimate swoop_estimator_apply(const SwoopEstimator *self, const SwoopPart *part,
                                    const SwoopPart *whole);

/* How many independent samples are worth as much as so many of these. */
double swoop_estimator_effective(const SwoopEstimator *self, guint64 samples);
