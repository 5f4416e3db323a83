/* SwoopKeyCache: finds the keys of sample packets, which is the decoder's hottest work.
 *
 * Threading: belongs to its session's thread.
 */
#pragma once

#include "model/records/keys.h"
#include "swo/itm/packet.h"

typedef struct SwoopKeyCache SwoopKeyCache;

SwoopKeyCache *swoop_key_cache_new(SwoopKeys *keys);
void swoop_key_cache_free(SwoopKeyCache *self);

static inline gboolean swoop_packet_is_sample(const SwoopPacket *packet)
{
    return packet->kind <= SWOOP_PACKET_PROHIBITED;
}

/* Writes the key of every `step`th packet to `keys`, until one is no sample or `count` are done,
 * and returns how many were. `context` has the core, the thread and the exception. */
gsize swoop_key_cache_look_up(SwoopKeyCache *self, SwoopKey context, const SwoopPacket *packets,
                              gsize count, gsize step, guint32 *keys);
