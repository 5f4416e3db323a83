#include "model/change.h"

#include <math.h>

#define LEVEL 0.05
#define HALVINGS 48

double swoop_critical_z(guint intervals)
{
    double low = 0, high = 40, tails = LEVEL / MAX(intervals, 1); /* Bonferroni */
    for (guint i = 0; i < HALVINGS; i++) {
        double z = (low + high) / 2;
        *(erfc(z / G_SQRT2) > tails ? &low : &high) = z;
    }
    return high;
}

/* The least share from which `part` of `total` is no more than `z` away, by the likelihood ratio.
 * Counts are whole, so half a sample is given away, which makes it nearly the exact bound. */
static double lower_bound(double part, double total, double z)
{
    if (part <= 0)
        return 0;
    double seen = (part - MIN(0.5, part / 2)) / total, low = 0, high = seen;
    for (guint i = 0; i < HALVINGS; i++) {
        double share = (low + high) / 2;
        double divergence = seen * log(seen / share) + (1 - seen) * (log1p(-seen) - log1p(-share));
        *(2 * total * divergence <= z * z ? &high : &low) = share;
    }
    return high;
}

SwoopShare swoop_count_interval(SwoopCount count, double z)
{
    double burst = (double)MAX(count.burst, 1), total = (double)count.total / burst;
    return (SwoopShare){(double)count.part / (double)count.total,
                        lower_bound((double)count.part / burst, total, z),
                        1 - lower_bound((double)(count.total - count.part) / burst, total, z)};
}

/* Newcombe's way of joining two intervals, which lets the sessions differ in size. */
SwoopChange swoop_change(SwoopCount before, SwoopCount after, double z)
{
    SwoopShare a = swoop_count_interval(before, z), b = swoop_count_interval(after, z);
    double value = b.value - a.value;
    SwoopShare difference = {value, value - hypot(b.value - b.low, a.high - a.value),
                             value + hypot(b.high - b.value, a.value - a.low)};
    return (SwoopChange){a.value, b.value, difference, difference.low > 0 || difference.high < 0};
}
