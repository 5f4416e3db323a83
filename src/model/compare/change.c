#include "model/compare/change.h"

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

static SwoopShare interval_of_arrived(const SwoopEstimate *estimate, double z)
{
    double total = swoop_estimate_samples(estimate, z), share = estimate->value;
    return (SwoopShare){share, lower_bound(share * total, total, z),
                        1 - lower_bound((1 - share) * total, total, z)};
}

SwoopShare swoop_estimate_interval(SwoopEstimate estimate, double z)
{
    return swoop_estimate_allow_for_loss(&estimate, interval_of_arrived(&estimate, z));
}

/* Newcombe's way of joining two intervals, which lets the sessions differ in size. Loss is a bias
 * and not noise, so its allowances add up. */
SwoopChange swoop_change(SwoopEstimate before, SwoopEstimate after, double z)
{
    SwoopShare a = interval_of_arrived(&before, z), b = interval_of_arrived(&after, z);
    SwoopShare wide_a = swoop_estimate_allow_for_loss(&before, a);
    SwoopShare wide_b = swoop_estimate_allow_for_loss(&after, b);
    double below =
        hypot(b.value - b.low, a.high - a.value) + (b.low - wide_b.low) + (wide_a.high - a.high);
    double above =
        hypot(b.high - b.value, a.value - a.low) + (wide_b.high - b.high) + (a.low - wide_a.low);
    double value = b.value - a.value;
    SwoopShare difference = {value, value - below, value + above};
    return (SwoopChange){a.value, b.value, difference, difference.low > 0 || difference.high < 0};
}
