/* A packet that is no sample, with its time. */
#pragma once

#include <math.h>

#include "model/records/record.h"
#include "swo/itm/packet.h"

typedef struct {
    SwoopPacket packet;
    gint64 time_ns;   /* the nearest that is known, or SWOOP_NO_TIME */
    guint64 ticks;    /* by the stream's timestamps, from its start; it happened no later */
    guint64 earliest; /* and no earlier than this */
    gboolean stamped; /* the stream has timestamps and a known clock, so those two count */
    gsize before;     /* the index of the next sample */
} SwoopEvent;

/* Whether packets may be missing here. */
static inline gboolean swoop_packet_is_loss(const SwoopPacket *packet)
{
    return packet->kind == SWOOP_PACKET_OVERFLOW || packet->kind == SWOOP_PACKET_DAMAGE ||
           packet->kind == SWOOP_PACKET_BREAK;
}

static inline gboolean swoop_event_is_exact(const SwoopEvent *self)
{
    return self->stamped && self->earliest == self->ticks;
}

/* The fewest ticks that can lie between two events. */
static inline guint64 swoop_events_least_apart(const SwoopEvent *first, const SwoopEvent *second)
{
    return MAX(second->earliest, first->ticks) - first->ticks;
}

static inline gint64 swoop_ticks_ns(guint64 ticks, guint64 clock_hz)
{
    const gint64 most_ns = SWOOP_MAX_TIME_NS;
    return llround(MIN((double)ticks * 1e9 / (double)clock_hz, (double)most_ns));
}

/* Gives a span the least and the most time that the two events allow, or no end without timestamps.
 * That comes from the ticks, since times are sometimes pulled towards the host's clock. */
static inline void swoop_span_set_bounds(SwoopSpan *span, const SwoopEvent *begin,
                                         const SwoopEvent *end, guint64 clock_hz)
{
    span->begin_ns = begin->time_ns;
    span->end_ns = SWOOP_NO_TIME;
    if (!begin->stamped || !end->stamped)
        return;
    guint64 least = swoop_events_least_apart(begin, end);
    span->end_ns = span->begin_ns + swoop_ticks_ns(least, clock_hz);
    if (swoop_event_is_exact(begin) && swoop_event_is_exact(end))
        return;
    span->slack_ns =
        MAX(swoop_ticks_ns(MAX(end->ticks, begin->earliest + least) - begin->earliest - least,
                           clock_hz),
            1);
    span->own_is_unknown = TRUE;
}

/* The same for a run that was still going on when the trace broke off, at `cut`. */
static inline void swoop_span_set_cut(SwoopSpan *span, const SwoopEvent *begin,
                                      const SwoopEvent *cut, guint64 clock_hz)
{
    swoop_span_set_bounds(span, begin, cut, clock_hz);
    span->slack_ns = SWOOP_CUT_SLACK_NS;
    span->own_is_unknown = TRUE;
}

/* The last exact beginning of some kind of run. Zeros stand for none. */
typedef struct {
    guint64 ticks;
    guint stretch; /* in which it lay, plus 1 */
} SwoopPeriod;

/* Takes the next beginning, and returns the time since the last, or 0. `stretch` counts the losses
 * so far. */
static inline gint64 swoop_period_take(SwoopPeriod *self, const SwoopEvent *begin, guint stretch,
                                       guint64 clock_hz)
{
    SwoopPeriod last = *self;
    *self = (SwoopPeriod){begin->ticks, swoop_event_is_exact(begin) ? stretch + 1 : 0};
    return self->stretch != 0 && self->stretch == last.stretch
               ? swoop_ticks_ns(self->ticks - last.ticks, clock_hz)
               : 0;
}
