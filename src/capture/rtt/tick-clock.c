#include "capture/rtt/tick-clock.h"

#define DRIFT_PPM 500 /* a calibrated RC oscillator's */
#define CREEP_PPM 1000
#define CLOSE_ENOUGH_NS 100000
#define JUMP_NS (2 * SWOOP_NS_PER_MS)
#define SURE_NS (100 * SWOOP_NS_PER_MS)
#define SETTLE_NS (500 * SWOOP_NS_PER_MS)
#define MEASURE_NS (2 * SWOOP_NS_PER_S)

static gint64 ns_of(const SwoopTickClock *self, gint64 ticks)
{
    gint64 hz = (gint64)self->hz, most_s = SWOOP_MAX_TIME_NS / SWOOP_NS_PER_S;
    return CLAMP(ticks / hz, -most_s, most_s) * SWOOP_NS_PER_S +
           (ticks % hz * SWOOP_NS_PER_S + hz / 2) / hz;
}

/* The host's clock tells how often the counter has wrapped, however long the silence was. */
static gint64 unwrap(const SwoopTickClock *self, guint32 stamp, gint64 by_ns)
{
    gint64 expected = self->ticks + (gint64)((by_ns - self->seen_ns) / 1e9 * self->hz);
    return expected + (gint32)(stamp - (guint32)expected);
}

gint64 swoop_tick_clock_read(const SwoopTickClock *self, guint32 stamp, gint64 by_ns)
{
    return ns_of(self, unwrap(self, stamp, by_ns));
}

/* The upper bound is certain. The lower one is not: a thread may be preempted between taking a
 * stamp and writing it. So late batches are believed only once they have lasted, or if they are
 * very late. */
static void narrow(SwoopTickClock *self, gint64 low_ns, gint64 high_ns)
{
    self->doubts = low_ns > self->high_ns ? self->doubts + 1 : 0;
    self->doubted_ns = self->doubts > 1 ? self->doubted_ns : self->seen_ns;
    if (self->seen_ns - self->doubted_ns > SURE_NS || low_ns - self->high_ns > SURE_NS ||
        high_ns < self->low_ns) {
        self->low_ns = low_ns;
        self->high_ns = high_ns;
        self->doubts = 0;
    } else if (self->doubts == 0) {
        self->low_ns = MAX(self->low_ns, low_ns);
        self->high_ns = MIN(self->high_ns, high_ns);
    }
}

void swoop_tick_clock_observe(SwoopTickClock *self, guint32 first, guint32 last, gint64 after_ns,
                              gint64 by_ns)
{
    gboolean is_first = !self->is_set;
    if (is_first)
        *self = (SwoopTickClock){self->hz, TRUE, .ticks = last, by_ns, last, by_ns};
    gint64 high_ns = by_ns - swoop_tick_clock_read(self, last, by_ns);
    gint64 low_ns = after_ns == SWOOP_NO_TIME
                        ? high_ns
                        : MIN(after_ns - swoop_tick_clock_read(self, first + 1, by_ns), high_ns);
    gint64 elapsed_ms = (by_ns - self->seen_ns + SWOOP_NS_PER_MS / 2) / SWOOP_NS_PER_MS;
    self->ticks = unwrap(self, last, by_ns);
    self->seen_ns = by_ns;

    self->low_ns = is_first ? low_ns : self->low_ns - elapsed_ms * DRIFT_PPM;
    self->high_ns = is_first ? high_ns : self->high_ns + elapsed_ms * DRIFT_PPM;
    narrow(self, low_ns, high_ns);

    gint64 error_ns = self->low_ns + (self->high_ns - self->low_ns) / 2 - self->offset_ns;
    gboolean is_outside = self->offset_ns < self->low_ns || self->offset_ns > self->high_ns;
    if (!swoop_tick_clock_has_settled(self, by_ns) || (is_outside && ABS(error_ns) > JUMP_NS))
        self->offset_ns += error_ns;
    else if (ABS(error_ns) > CLOSE_ENOUGH_NS)
        self->offset_ns += CLAMP(error_ns, -elapsed_ms * CREEP_PPM, elapsed_ms * CREEP_PPM);
}

gboolean swoop_tick_clock_has_settled(const SwoopTickClock *self, gint64 now_ns)
{
    return self->is_set && now_ns - self->first_seen_ns >= SETTLE_NS;
}

double swoop_tick_clock_measured_hz(const SwoopTickClock *self)
{
    gint64 elapsed_ns = self->seen_ns - self->first_seen_ns;
    gint64 ticks = self->ticks - self->first_ticks;
    gboolean long_enough =
        elapsed_ns >= SURE_NS && MAX(elapsed_ns, ns_of(self, ticks)) >= MEASURE_NS;
    return long_enough ? ticks * 1e9 / elapsed_ns : 0;
}
