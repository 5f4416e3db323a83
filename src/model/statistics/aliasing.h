/* SwoopAliasing: tells from the samples whether a fixed interval is locked to the firmware's
 * period.
 *
 * Such samples fall on the same few points of the period for ever, so their sequence repeats, or
 * never changes. It is examined in excerpts.
 */
#pragma once

#include "model/session/key-groups.h"

#define SWOOP_EXCERPT_SAMPLES 8192

/* So many points of the firmware's period are as good as all of them. */
#define SWOOP_UNLOCKED_PHASES 200

typedef struct {
    double examined; /* samples */
    double locked;
    double over_phases; /* the locked samples, each divided by the phases of its excerpt */
    double asleep;      /* since the core last woke */
} SwoopExcerptTotals;

/* Starts zeroed. */
typedef struct {
    guint32 keys[SWOOP_EXCERPT_SAMPLES];
    guint count;
    guint64 excerpts;
    guint8 core; /* of the first sample; the others are left out */
    SwoopExcerptTotals totals;
} SwoopAliasing;

typedef struct {
    double share;  /* of the samples; 0 if the interval is not locked */
    double phases; /* the points of the period that are sampled */
} SwoopLock;

void swoop_aliasing_add(SwoopAliasing *self, const SwoopSamples *samples, const SwoopKeys *keys,
                        SwoopKeyGroups *groups);

SwoopLock swoop_aliasing_lock(const SwoopAliasing *self, const SwoopKeys *keys,
                              SwoopKeyGroups *groups);
