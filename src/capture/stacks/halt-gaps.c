#include "capture/stacks/halt-gaps.h"

#include <math.h>

#define WORDS_PER_SIZE 64
#define USUAL_COUNT 4
#define MEMORY_HALTS 1024
#define SETTLING_HALTS 16
#define HEADROOM 1.2 /* for halts that take longer than the mean of their size */
#define TOLERANCE 0.1
#define GENTLE_HALTED_SHARE 0.05

/* The commonest timer periods divide it, so a part of the gap that is even over it leaves their
 * phase even, wherever the halt had left it. */
#define COMMON_PERIOD_US 1000.0

/* Means, so that a host that stalls now and then does not set the pace. */
static double longest_usual_us(const SwoopHaltGaps *self)
{
    double longest_us = 0;
    for (const SwoopHaltSize *size = self->sizes; size < self->sizes + SWOOP_HALT_SIZES; size++)
        if (size->count >= USUAL_COUNT && self->halts - size->latest < MEMORY_HALTS)
            longest_us = MAX(longest_us, size->total_us / size->count);
    return longest_us;
}

/* Unless it `must`, it keeps a distribution that is nearly right. Returns whether it did not. */
static gboolean choose(SwoopHaltGaps *self, gboolean must)
{
    double sampling_us = self->sampling_us / MAX(self->halts, 1);
    double least_us = HEADROOM * longest_usual_us(self);
    double mean_us = MAX(1e6 / self->rate_hz - sampling_us, least_us + COMMON_PERIOD_US);
    least_us = MAX(least_us, MIN(mean_us / 2, mean_us - COMMON_PERIOD_US));
    if (!must && fabs(mean_us - self->mean_us) < TOLERANCE * (mean_us + sampling_us) &&
        least_us < self->least_us * (1 + TOLERANCE))
        return FALSE;
    self->least_us = least_us;
    self->mean_us = mean_us;
    return TRUE;
}

gboolean swoop_halt_gaps_add(SwoopHaltGaps *self, gsize words, gint64 halted_us, gint64 sampling_us)
{
    SwoopHaltSize *size =
        &self->sizes[MIN((words + WORDS_PER_SIZE - 1) / WORDS_PER_SIZE, SWOOP_HALT_SIZES - 1)];
    size->count++;
    size->latest = ++self->halts;
    size->total_us += halted_us;
    self->halted_us += halted_us;
    self->sampling_us += sampling_us;
    self->last_halt_us = halted_us;
    gboolean settling = self->halts <= SETTLING_HALTS;
    return choose(self, settling) && !settling;
}

guint64 swoop_halt_gaps_gentle_rate(const SwoopHaltGaps *self)
{
    return MAX((guint64)(GENTLE_HALTED_SHARE * 1e6 * self->halts / MAX(self->halted_us, 1)), 1);
}

SwoopHaltGap swoop_halt_gaps_next(SwoopHaltGaps *self, guint64 rate_hz, const double chance[2])
{
    if (rate_hz != self->rate_hz) {
        self->rate_hz = rate_hz;
        choose(self, TRUE);
    }
    double rest_us = 2 * (self->mean_us - self->least_us) - COMMON_PERIOD_US;
    return (SwoopHaltGap){MAX((gint64)self->least_us, self->last_halt_us),
                          (gint64)(chance[0] * COMMON_PERIOD_US + chance[1] * rest_us)};
}
