#include "model/statistics/estimator.h"

#include <math.h>
#include <string.h>

#include "model/session/session-private.h"
#include "model/statistics/losses.h"

/* A count that is worth up to this many independent samples is never taken to be steadier than
 * Poisson's. */
#define RARE_SAMPLES 10.0

/* The pause between two polled bursts lasts up to about this much of a burst. */
#define PAUSE_PER_BURST 0.25

void swoop_part_add(SwoopPart *sum, const SwoopPart *more)
{
    sum->samples += more->samples;
    sum->weight += more->weight;
    swoop_scatter_add(&sum->scatter, more->scatter);
}

void swoop_part_clear(SwoopPart *sum)
{
    g_clear_pointer(&sum->scatter, g_free);
}

static guint64 greatest_divisor(guint64 a, guint64 b)
{
    return b == 0 ? a : greatest_divisor(b, a % b);
}

/* Work of varying length hides a lock from the samples, but not from SysTick's period. */
static SwoopLock find_lock(const SwoopSampling *sampling, int core)
{
    SwoopSession *session = sampling->session;
    const SwoopSettings *settings = &session->settings;
    if (!swoop_settings_may_lock(settings))
        return (SwoopLock){0};
    SwoopLock lock = {0};
    if (core == sampling->aliasing.core)
        lock = swoop_aliasing_lock(&sampling->aliasing, session->keys, session->groups);
    if (lock.share > 0 || settings->tick_cycles == 0 || settings->interval_cycles == 0)
        return lock;
    guint64 phases =
        settings->tick_cycles / greatest_divisor(settings->tick_cycles, settings->interval_cycles);
    return phases < SWOOP_UNLOCKED_PHASES ? (SwoopLock){1, (double)phases} : lock;
}

SwoopEstimator swoop_estimator_make(const SwoopSampling *sampling, const SwoopTally *tally,
                                    gint64 length_ns, int core)
{
    const SwoopSettings *settings = &sampling->session->settings;
    SwoopLosses losses = swoop_session_losses(sampling->session, tally, length_ns, core);
    /* A boot is polled until its first gap. */
    gboolean host_paced = swoop_mode_has(settings->mode, SWOOP_TRAIT_HOST_PACED) ||
                          (swoop_tally_marks(tally, core, SWOOP_MARK_BOOT) > 0 &&
                           swoop_tally_marks(tally, core, SWOOP_MARK_GAP) == 0);

    /* The evenly spaced reads of bursts may keep in step with the firmware from first to last. No
     * scatter shows that error. */
    gboolean in_bursts = host_paced && settings->burst_samples > 1;
    SwoopEstimator self = {
        .finest = host_paced ? 0 : 1,
        .randomised = swoop_settings_randomised(settings) && !in_bursts,
        .uneven = swoop_weights_are_uneven(&sampling->weights,
                                           swoop_mode_has(settings->mode, SWOOP_TRAIT_HALTS)),
        .efficiency = 1 / (double)MAX(settings->burst_samples, 1),
        .lost = (guint64)MIN(ceil(losses.lost), (double)G_MAXINT64 / 2),
        .pause_samples =
            settings->burst_samples > 1 ? PAUSE_PER_BURST * (double)settings->burst_samples : 0,
        .lock = find_lock(sampling, core),
    };
    memcpy(self.windows, sampling->scatter.windows, sizeof self.windows);
    return self;
}

/* Whether the sampler is locked shows only among all of its samples, and a subset meets its part of
 * the points. A few runs cannot show that its samples are better than independent ones. */
void swoop_estimator_narrow(SwoopEstimator *self, const SwoopSampling *sampling,
                            const SwoopSubset *subset, int core)
{
    self->lock = find_lock(sampling->session->sampling, core);
    self->lock.phases = MAX(self->lock.phases * subset->part, 1);
    self->randomised = FALSE;
    self->uneven = subset->uneven && sampling->weights.weight > 0;
    self->misplaced = subset->misplaced;
}

/* The precision of the samples that were studied holds for the rest too. */
static gboolean measure(const SwoopEstimator *self, const SwoopPart *part, const SwoopPart *whole,
                        SwoopPrecision measured[2])
{
    if (!swoop_scatter_precision(part->scatter, whole->scatter, self->windows, self->finest,
                                 measured))
        return FALSE;
    for (guint i = 0; i < 2; i++)
        measured[i].samples *= (double)whole->samples / whole->scatter->samples;
    return TRUE;
}

void swoop_estimator_calibrate(SwoopEstimator *self, const GArray *parts, const SwoopPart *whole)
{
    double binomial = 0, measured = 0;
    SWOOP_FOR_ARRAY (const SwoopPart, part, parts) {
        SwoopPrecision precision[2];
        if (!measure(self, part, whole, precision) || precision->samples <= 0)
            continue;
        double share = part->weight / whole->weight;
        binomial += share * (1 - share) / (double)whole->samples;
        measured += share * (1 - share) / precision->samples;
    }
    if (binomial > 0)
        self->efficiency = measured > binomial ? binomial / measured : 1;
}

/* An error that is the same in every period does not shrink with more of them. */
static double limit_by_lock(const SwoopEstimator *self, double samples)
{
    const SwoopLock *lock = &self->lock;
    return lock->share > 0 ? MIN(samples, lock->phases / (lock->share * lock->share)) : samples;
}

double swoop_estimator_effective(const SwoopEstimator *self, guint64 samples)
{
    return limit_by_lock(self, MAX((double)samples * self->efficiency, MIN(samples, 1)));
}

/* Whether the part has at least half of its due among the samples that were studied. */
static gboolean is_represented(const SwoopPart *part, const SwoopPart *whole)
{
    return 2 * part->scatter->samples / whole->scatter->samples >=
           (double)part->samples / (double)whole->samples;
}

SwoopEstimate swoop_estimator_apply(const SwoopEstimator *self, const SwoopPart *part,
                                    const SwoopPart *whole)
{
    if (whole->samples == 0)
        return swoop_estimate_binomial(0, 0);
    double share = part->samples >= whole->samples ? 1 : CLAMP(part->weight / whole->weight, 0, 1);
    SwoopEstimate estimate = swoop_estimate_binomial(part->samples, whole->samples);
    estimate.value = share;
    estimate.most = swoop_estimator_effective(self, whole->samples);

    /* A few samples may be just the end of one long run, most of which fell between two bursts. */
    double lost = (double)self->lost +
                  (part->samples > 0 && part->samples < RARE_SAMPLES ? self->pause_samples : 0);
    estimate.lost = lost / (lost + (double)whole->samples);
    estimate.misplaced = self->misplaced;
    if (share == 0 || share == 1 || !measure(self, part, whole, estimate.measured))
        return estimate;

    double fewer = (double)(share < 0.5 ? part->samples : whole->samples - part->samples);
    double independent = fewer / MIN(share, 1 - share);
    if (is_represented(part, whole))
        estimate.most = limit_by_lock(
            self, self->randomised ? independent * MAX(fewer * self->efficiency / RARE_SAMPLES, 1)
                                   : independent);
    return estimate;
}
