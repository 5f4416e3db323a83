#include "swo/tpiu.h"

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
