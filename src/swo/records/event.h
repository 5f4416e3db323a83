/* A packet that is no sample, with its time. */
#pragma once

#include "model/records/record.h"
#include "swo/itm/packet.h"

typedef struct {
    SwoopPacket packet;
    gint64 time_ns; /* the nearest that is known, or SWOOP_NO_TIME */
    guint64 ticks;  /* by the stream's timestamps, from its start */
    gboolean exact; /* `ticks` is when it happened, so it may begin or end a duration */
    gsize before;   /* the index of the next sample */
} SwoopEvent;

/* Whether packets may be missing here. */
static inline gboolean swoop_packet_is_loss(const SwoopPacket *packet)
{
    return packet->kind == SWOOP_PACKET_OVERFLOW || packet->kind == SWOOP_PACKET_DAMAGE ||
           packet->kind == SWOOP_PACKET_BREAK;
}
