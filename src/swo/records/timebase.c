#include "swo/records/timebase.h"

/* More than a probe and a busy host delay the bytes by; less than a viewer would notice. */
#define DRIFT_NS (200 * SWOOP_NS_PER_MS)
#define LASTING_NS (2 * SWOOP_NS_PER_S)
#define SLEW 0.01        /* more than a measured clock is off by */
#define MOST_EXCESS 0.03 /* more than an RC oscillator wanders */
#define MOST_SQUEEZE 0.75
#define FOLLOW_JUMP_NS 2e6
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

/* Counting from a base, rather than adding up steps, keeps rounding errors from growing. */
static void set_unit(SwoopTimebase *self, double unit_ns)
{
    if (unit_ns != self->unit_ns) {
        self->base_ns += self->counted * self->unit_ns;
        self->counted = 0;
    }
    self->unit_ns = unit_ns;
}

/* Returns the scale for the next `length_ns`, which end by `host_ns`. Bytes may arrive late but
 * never early, so the greatest of the last few leads is the truest. */
static double follow(SwoopTimebase *self, double length_ns, gboolean after_loss, gint64 host_ns)
{
    double *leads_ns = self->leads_ns, scale = 1 - self->excess;
    double lead_ns = self->base_ns + self->counted * self->unit_ns + length_ns * scale - host_ns;
    gboolean anew = after_loss || lead_ns < -DRIFT_NS;
    double error_ns = lead_ns;
    for (guint i = SWOOP_TIMEBASE_LEADS; i-- > 0;) {
        leads_ns[i] = anew || i == 0 ? lead_ns : leads_ns[i - 1];
        error_ns = MAX(error_ns, leads_ns[i]);
    }

    double change_ns = error_ns;
    if (error_ns < -FOLLOW_JUMP_NS) {
        self->base_ns -= error_ns;
    } else {
        gboolean far = error_ns > FOLLOW_JUMP_NS;
        double share = error_ns / length_ns;
        double squeeze = far ? MIN(share, MOST_SQUEEZE) : CLAMP(share / 2, -SLEW, SLEW);
        if (!far && !anew)
            self->excess = CLAMP(self->excess + squeeze / 5, -MOST_EXCESS, MOST_EXCESS);
        scale -= squeeze;
        change_ns = squeeze * length_ns;
    }
    for (guint i = 0; i < SWOOP_TIMEBASE_LEADS; i++)
        leads_ns[i] -= change_ns;
    return scale;
}

gint64 swoop_timebase_assign(SwoopTimebase *self, gint64 *times, gsize count, gboolean after_loss,
                             gint64 host_ns)
{
    double unit_ns = self->period_ns;
    if (unit_ns == 0 && host_ns == SWOOP_NO_TIME)
        return SWOOP_NO_TIME;

    gboolean follows = self->follows_host && host_ns != SWOOP_NO_TIME && count > 0 && unit_ns > 0;
    if (follows)
        unit_ns *= follow(self, count * unit_ns, after_loss, host_ns);
    set_unit(self, unit_ns);
    double start_ns = self->base_ns + self->counted * unit_ns;
    double lead_ns = host_ns == SWOOP_NO_TIME ? 0 : start_ns + count * unit_ns - host_ns;
    if (host_ns != SWOOP_NO_TIME && count > 0 && !follows &&
        (unit_ns == 0 || after_loss || ABS(lead_ns) > DRIFT_NS)) {
        if (unit_ns > 0 && lead_ns < -DRIFT_NS) /* the stream paused */
            self->base_ns -= lead_ns;
        else /* stretch or squeeze these samples to end at the host's time */
            set_unit(self, unit_ns = MAX((host_ns - start_ns) / count, unit_ns / 2));
    }

    double base_ns = self->base_ns;
    guint64 counted = self->counted;
    for (gsize i = 0; i < count; i++)
        times[i] = whole(base_ns + (gint64)(counted + i) * unit_ns);
    self->counted += count;
    return swoop_timebase_ago(self, 0);
}

/* A late host catches up, whereas a stream that paused stays behind. Returns by how much it has
 * been behind all along, once that has lasted; else 0. */
static double lasting_lag(SwoopTimebase *self, double lag_ns, gint64 host_ns)
{
    if (lag_ns <= DRIFT_NS / 2.0)
        return self->least_lag_ns = 0;
    if (self->least_lag_ns == 0)
        self->lagging_since_ns = host_ns;
    self->least_lag_ns = self->least_lag_ns == 0 ? lag_ns : MIN(self->least_lag_ns, lag_ns);
    return host_ns - self->lagging_since_ns >= LASTING_NS ? self->least_lag_ns : 0;
}

/* Handlers are drawn to this scale, so it is only ever bent slightly. */
void swoop_timebase_advance(SwoopTimebase *self, guint64 ticks, gboolean after_loss, gint64 host_ns)
{
    if (self->follows_host && host_ns != SWOOP_NO_TIME && ticks > 0) {
        set_unit(self, self->tick_ns * follow(self, ticks * self->tick_ns, after_loss, host_ns));
        self->counted += ticks;
        return;
    }
    double slew = 0;
    if (host_ns != SWOOP_NO_TIME && ticks > 0) {
        double lag_ns =
            host_ns - (self->base_ns + self->counted * self->unit_ns + ticks * self->tick_ns);
        double lasting_ns = lasting_lag(self, lag_ns, host_ns);
        if (after_loss ? lag_ns > 0 : lasting_ns > DRIFT_NS) {
            self->base_ns += after_loss ? lag_ns : lasting_ns;
            self->least_lag_ns = 0;
        } else {
            slew = lasting_ns > 0 ? SLEW : lag_ns < -DRIFT_NS / 2.0 ? -SLEW : 0;
        }
    }
    set_unit(self, self->tick_ns * (1 + slew));
    self->counted += ticks;
}

static inline gint64 ago(const SwoopTimebase *self, guint64 ticks)
{
    return whole(self->base_ns +
                 (gint64)(self->counted - MIN(ticks, self->counted)) * self->unit_ns);
}

gint64 swoop_timebase_ago(const SwoopTimebase *self, guint64 ticks)
{
    return ago(self, ticks);
}

void swoop_timebase_convert(const SwoopTimebase *self, gint64 *ticks, gsize count, guint64 last)
{
    const SwoopTimebase copy = *self; /* which the stores cannot change */
    for (gsize i = 0; i < count; i++)
        ticks[i] = ago(&copy, last - ticks[i]);
}
