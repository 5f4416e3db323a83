#include "model/statistics/stats.h"

#include <math.h>

#define LEAST_FREEDOM 2

SwoopEstimate swoop_estimate_binomial(guint64 part, guint64 total)
{
    return (SwoopEstimate){total > 0 ? (double)part / (double)total : NAN,
                           {{INFINITY, INFINITY}, {INFINITY, INFINITY}},
                           (double)total};
}

/* The square of the quantile of Student's t that matches `z`, by Wallace's approximation. */
static double t_squared(double z, double freedom)
{
    if (isinf(freedom))
        return z * z;
    freedom = MAX(freedom, LEAST_FREEDOM);
    return freedom * expm1(z * z / (freedom - 0.5));
}

double swoop_estimate_samples(const SwoopEstimate *self, double z)
{
    double samples = 1;
    for (gsize i = 0; i < G_N_ELEMENTS(self->measured); i++)
        samples = MAX(samples,
                      self->measured[i].samples * z * z / t_squared(z, self->measured[i].freedom));
    return MIN(samples, self->most);
}

SwoopShare swoop_estimate_allow_for_loss(const SwoopEstimate *self, SwoopShare share)
{
    return (SwoopShare){share.value, MAX(share.low - self->lost * share.low - self->misplaced, 0),
                        MIN(share.high + self->lost * (1 - share.high) + self->misplaced, 1)};
}

SwoopShare swoop_estimate_share(const SwoopEstimate *self)
{
    if (isnan(self->value))
        return (SwoopShare){NAN, NAN, NAN};

    double n = swoop_estimate_samples(self, SWOOP_Z_95), p = self->value;
    double z2_n = SWOOP_Z_95 * SWOOP_Z_95 / n;
    double centre = (p + z2_n / 2) / (1 + z2_n);
    double margin = SWOOP_Z_95 * sqrt((p * (1 - p) + z2_n / 4) / n) / (1 + z2_n);

    /* Of very few samples, Wilson's bound is too bold: one alone would rule out a share of 20%. */
    double least_for_all = pow(0.05, 1 / n);
    double low = MIN(centre - margin, least_for_all),
           high = MAX(centre + margin, 1 - least_for_all);
    return swoop_estimate_allow_for_loss(self,
                                         (SwoopShare){p, CLAMP(low, 0, p), CLAMP(high, p, 1)});
}

SwoopShare swoop_share(guint64 part, guint64 total)
{
    SwoopEstimate estimate = swoop_estimate_binomial(part, total);
    return swoop_estimate_share(&estimate);
}
