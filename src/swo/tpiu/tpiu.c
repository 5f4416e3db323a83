#include "swo/tpiu/tpiu.h"

#include <string.h>

#define EVEN_LOW_BITS G_GUINT64_CONSTANT(0x0001000100010001)

SwoopTpiu swoop_tpiu_start(guint skip, guint8 id)
{
    return (SwoopTpiu){.fill = (SWOOP_TPIU_FRAME_BYTES - skip) % SWOOP_TPIU_FRAME_BYTES,
                       .id = id,
                       .partial = skip > 0};
}

static void put(SwoopTpiuFrame *frame, guint8 id, guint8 byte)
{
    frame->ids[frame->count] = id;
    frame->data[frame->count++] = byte;
}

static void unpack(SwoopTpiu *self, SwoopTpiuFrame *frame)
{
    const guint8 *bytes = self->bytes;
    frame->opens_with_source = bytes[0] & 1 && bytes[0] >> 1 != SWOOP_TPIU_ID_NULL;
    for (guint at = 0; at < SWOOP_TPIU_FRAME_BYTES; at += 2) {
        guint8 extra = bytes[15] >> (at / 2) & 1;
        guint8 next_byte_id = self->id;
        if (bytes[at] & 1) {
            self->id = frame->named[frame->named_count++] = bytes[at] >> 1;
            if (!extra)
                next_byte_id = self->id;
        } else {
            put(frame, self->id, bytes[at] | extra);
        }
        if (at < 14)
            put(frame, next_byte_id, bytes[at + 1]);
    }
}

gsize swoop_tpiu_next(SwoopTpiu *self, const guint8 *bytes, gsize length, SwoopTpiuFrame *frame)
{
    *frame = (SwoopTpiuFrame){0};
    gsize at = 0;
    while (at < length) {
        if (bytes[at] == 0xFF && self->fill % 2 == 0) {
            if (length - at >= 2 && bytes[at + 1] == 0x7F) {
                at += 2;
                continue;
            }
            if (length - at < 4)
                break;
            frame->synced = bytes[at + 1] == 0xFF && bytes[at + 2] == 0xFF && bytes[at + 3] == 0x7F;
            frame->slipped = !frame->synced || (self->fill != 0 && !self->partial);
            if (frame->synced)
                *self = swoop_tpiu_start(0, self->id);
            return at + (frame->synced ? 4 : 1);
        }

        self->bytes[self->fill++] = bytes[at++];
        if (self->fill == SWOOP_TPIU_FRAME_BYTES) {
            if (!self->partial)
                unpack(self, frame);
            self->fill = 0;
            self->partial = FALSE;
            break;
        }
    }
    return at;
}

/* Four bits, each moved to the lowest of its halfword. */
static inline guint64 spread(guint64 bits)
{
    return bits * G_GUINT64_CONSTANT(0x0000200040008001) & EVEN_LOW_BITS;
}

gsize swoop_tpiu_take_plain(const SwoopTpiu *self, const guint8 *bytes, gsize length, guint8 *data,
                            gsize *count)
{
    const guint8 own_id = self->id << 1 | 1;
    const gsize most = self->fill == 0 ? length / SWOOP_TPIU_FRAME_BYTES : 0;
    gsize frames = 0, filled = 0;
    for (; frames < most; frames++, bytes += SWOOP_TPIU_FRAME_BYTES) {
        guint64 halves[2];
        memcpy(halves, bytes, sizeof halves);
        guint64 low = GUINT64_FROM_LE(halves[0]), high = GUINT64_FROM_LE(halves[1]);
        guint named = bytes[0] == own_id;
        if (((low ^ named) | high) & EVEN_LOW_BITS)
            break;
        low = GUINT64_TO_LE((low | spread(bytes[15] & 0xF)) >> 8 * named);
        high = GUINT64_TO_LE(high | spread(bytes[15] >> 4));
        memcpy(data + filled, &low, sizeof low);
        memcpy(data + filled + sizeof low - named, &high, sizeof high);
        filled += SWOOP_TPIU_FRAME_BYTES - 1 - named;
    }
    *count = filled;
    return frames;
}
