#include "swo/records/counters.h"

#define PERIOD_NS (50 * SWOOP_NS_PER_MS)
#define EVENTS_PER_WRAP 256
#define PACKETS_PER_LOSS 50 /* with more losses a period has no value, rather than a low one */
#define MOST_EMPTY_PERIODS 1200

static const char *const names[SWOOP_DWT_COUNTERS] = {
    "CPI", "Exception overhead", "Sleep", "Load and store", "Folded instructions",
};

void swoop_dwt_counters_pass_time(SwoopDwtCounters *self, SwoopSession *session, gint64 time_ns)
{
    if (!self->counting || time_ns == SWOOP_NO_TIME)
        return;
    double cycles = swoop_session_settings(session)->clock_hz * (PERIOD_NS / 1e9);
    for (guint periods = 0; self->counting && time_ns - self->began_ns >= PERIOD_NS; periods++) {
        for (guint i = 0; i < SWOOP_DWT_COUNTERS; i++)
            if (self->seen >> i & 1 && self->losses * (guint64)PACKETS_PER_LOSS <= self->packets)
                swoop_session_add_counter(
                    session,
                    &(SwoopCounter){names[i], self->began_ns,
                                    MIN(self->wraps[i] / cycles * EVENTS_PER_WRAP, 1), self->core});
        *self = (SwoopDwtCounters){self->seen, periods < MOST_EMPTY_PERIODS,
                                   self->began_ns + PERIOD_NS, .core = self->core};
    }
}

void swoop_dwt_counters_add(SwoopDwtCounters *self, SwoopSession *session, const SwoopEvent *event)
{
    swoop_dwt_counters_pass_time(self, session, event->time_ns);
    if (event->packet.kind != SWOOP_PACKET_COUNTER) {
        self->losses += event->packet.kind == SWOOP_PACKET_DAMAGE ? event->packet.value : 1;
        return;
    }
    guint wrapped = event->packet.value & ((1U << SWOOP_DWT_COUNTERS) - 1);
    if (wrapped == 0 || event->time_ns == SWOOP_NO_TIME ||
        swoop_session_settings(session)->clock_hz == 0)
        return;
    if (!self->counting)
        *self = (SwoopDwtCounters){self->seen, TRUE, event->time_ns, .core = self->core};
    self->seen |= wrapped;
    self->packets++;
    for (guint i = 0; i < SWOOP_DWT_COUNTERS; i++)
        self->wraps[i] += wrapped >> i & 1;
}
