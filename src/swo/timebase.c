#include "swo/timebase.h"

/* More than a probe and a busy host delay the bytes by; less than a viewer would notice. */
#define DRIFT_NS (200 * SWOOP_NS_PER_MS)
#define LATEST_NS 9e18

void swoop_timebase_set_pace(SwoopTimebase *self, guint64 clock_hz, guint64 interval_cycles)
{
    self->tick_ns = clock_hz > 0 ? 1e9 / clock_hz : 0;
    self->period_ns = clock_hz > 0 ? 1e9 * interval_cycles / clock_hz : 0;
}

static inline gint64 whole(double ns)
{
    return (gint64)(MIN(ns, LATEST_NS) + 0.5);
}

gint64 swoop_timebase_assign(SwoopTimebase *self, gint64 *times, gsize count, gboolean stamped,
                             gboolean after_loss, gint64 host_ns)
{
    stamped = stamped && self->tick_ns > 0;
    double unit_ns = stamped ? self->tick_ns : self->period_ns;
    if (unit_ns == 0 && host_ns == SWOOP_NO_TIME)
        return SWOOP_NO_TIME;

    guint64 units = stamped ? 0 : count;
    for (gsize i = 0; stamped && i < count; i++)
        units += times[i];

    /* Counting from a base, rather than adding up steps, keeps rounding errors from growing. */
    if (unit_ns != self->unit_ns) {
        self->base_ns += self->counted * self->unit_ns;
        self->counted = 0;
    }
    double start_ns = self->base_ns + self->counted * unit_ns;
    double lead_ns = host_ns == SWOOP_NO_TIME ? 0 : start_ns + units * unit_ns - host_ns;
    if (host_ns != SWOOP_NO_TIME && units > 0 &&
        (unit_ns == 0 || after_loss || ABS(lead_ns) > DRIFT_NS)) {
        self->base_ns = start_ns;
        self->counted = 0;
        if (unit_ns > 0 && lead_ns < -DRIFT_NS) /* the stream paused */
            self->base_ns -= lead_ns;
        else /* stretch or squeeze these samples to end at the host's time */
            unit_ns = MAX((host_ns - start_ns) / units, unit_ns / 2);
    }
    self->unit_ns = unit_ns;

    for (gsize i = 0; i < count; i++) {
        self->counted += stamped ? times[i] : 0;
        times[i] = whole(self->base_ns + self->counted * unit_ns);
        self->counted += !stamped;
    }
    return whole(self->base_ns + self->counted * unit_ns) + stamped;
}
