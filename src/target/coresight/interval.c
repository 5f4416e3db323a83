#include "target/coresight/interval.h"

#include <math.h>

#include "probe/error.h"

/* How far from the wanted interval it is worth going to avoid a lock, as a factor. */
#define REACH 3.0

/* The DWT counts up to 16 taps, of 64 or of 1024 cycles. */
guint32 swoop_interval_at_least(double cycles)
{
    guint tap = cycles <= 1024 ? 64 : 1024;
    return (guint32)CLAMP(ceil(cycles / tap), 1, 16) * tap;
}

gboolean swoop_interval_check(guint64 cycles, GError **error)
{
    guint32 above = swoop_interval_at_least((double)cycles);
    if (above == cycles)
        return TRUE;
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_BAD_SPEC,
                            "The core cannot sample every %" G_GUINT64_FORMAT
                            " cycles. It takes multiples of 64 up to 1024, and of 1024 up to "
                            "16384: try %u.",
                            cycles, above);
}

guint32 swoop_interval_phases(guint32 cycles, guint32 tick_cycles)
{
    if (tick_cycles == 0)
        return G_MAXUINT32;
    guint32 divisor = tick_cycles;
    while (cycles != 0) {
        guint32 rest = divisor % cycles;
        divisor = cycles;
        cycles = rest;
    }
    return tick_cycles / divisor;
}

static guint32 phases_that_count(guint32 cycles, guint32 period_cycles)
{
    return MIN(swoop_interval_phases(cycles, period_cycles), SWOOP_ENOUGH_PHASES);
}

/* Timers' periods are nearly always made of twos, threes and fives. */
static gboolean is_unlike_timers(guint32 cycles)
{
    guint32 taps = cycles / (cycles <= 1024 ? 64 : 1024);
    return taps % 2 != 0 && taps % 3 != 0 && taps % 5 != 0 && taps > 1;
}

guint32 swoop_interval_choose(double densest, double wanted, guint32 tick_cycles)
{
    guint32 ideal = swoop_interval_at_least(MAX(densest, wanted)), best = ideal, best_phases = 0;
    double best_distance = 0;
    guint32 other_period = wanted == 0 ? SWOOP_LONGEST_INTERVAL : 0;
    for (guint32 cycles = swoop_interval_at_least(densest);;
         cycles = swoop_interval_at_least(cycles + 1)) {
        /* The tick counts for most. Other periods are unknown, but often a power of two. */
        guint32 phases = phases_that_count(cycles, tick_cycles) * (SWOOP_ENOUGH_PHASES + 1) +
                         phases_that_count(cycles, other_period);
        phases += tick_cycles == 0 && wanted == 0 && is_unlike_timers(cycles);
        double distance = (double)MAX(cycles, ideal) / MIN(cycles, ideal);
        if (distance <= REACH &&
            (phases > best_phases || (phases == best_phases && distance < best_distance))) {
            best = cycles;
            best_phases = phases;
            best_distance = distance;
        }
        if (cycles == SWOOP_LONGEST_INTERVAL)
            return best;
    }
}
