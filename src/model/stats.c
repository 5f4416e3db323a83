#include "model/stats.h"

#include <math.h>

#define Z_95 1.959963984540054

SwoopShare swoop_share(guint64 part, guint64 total)
{
    return swoop_share_in_bursts(part, total, 1);
}

SwoopShare swoop_share_in_bursts(guint64 part, guint64 total, guint64 burst)
{
    if (total == 0)
        return (SwoopShare){NAN, NAN, NAN};

    double n = (double)total / MAX(burst, 1), p = (double)part / total, z2_n = Z_95 * Z_95 / n;
    double centre = (p + z2_n / 2) / (1 + z2_n);
    double margin = Z_95 * sqrt((p * (1 - p) + z2_n / 4) / n) / (1 + z2_n);
    return (SwoopShare){p, CLAMP(centre - margin, 0, p), CLAMP(centre + margin, p, 1)};
}
