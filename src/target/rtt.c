#include "target/rtt.h"

#include <string.h>

#include "base/arrays.h"

#define RING_WORDS 6
#define WRITE_OFFSET 12
#define READ_OFFSET 16
#define LARGEST_RING (16U << 20)
#define BLOCK_WORDS 256 /* after each such block, its room is given back to the firmware */

SwoopRtt *swoop_rtt_new(SwoopCore *core, guint32 address)
{
    return SWOOP_NEW(SwoopRtt, core, .address = address, .address_is_given = address != 0,
                     .resets = core->resets);
}

static gboolean give_way(const SwoopRtt *self, GError **error)
{
    return self->share.between == NULL || self->share.between(self->share.data, error);
}

gboolean swoop_rtt_read_words(SwoopRtt *self, guint32 address, guint32 *words, gsize count,
                              gboolean *readable, GError **error)
{
    *readable = TRUE;
    for (gsize at = 0, part; at < count && *readable; at += part) {
        part = MIN(count - at, MAX(self->share.words, 1));
        if (!swoop_core_try_read(self->core, address + 4 * at, words + at, part, readable, error) ||
            !give_way(self, error))
            return FALSE;
    }
    return TRUE;
}

/* `size` is at most 4 * BLOCK_WORDS. */
static gboolean read_bytes(SwoopRtt *self, guint32 address, guint8 *bytes, gsize size,
                           gboolean *readable, GError **error)
{
    guint32 words[BLOCK_WORDS + 1] = {0};
    gsize skew = address % 4;
    if (!swoop_rtt_read_words(self, address - skew, words, (skew + size + 3) / 4, readable, error))
        return FALSE;
    for (gsize i = 0; i < size && *readable; i++)
        bytes[i] = words[(skew + i) / 4] >> (skew + i) % 4 * 8;
    return TRUE;
}

gboolean swoop_rtt_is_header(const guint32 *words)
{
    /* "SEGGER RTT", and a NUL */
    return words[0] == SWOOP_RTT_FIRST_WORD && words[1] == 0x52205245 &&
           (words[2] & 0xFFFFFF) == 0x5454 && words[4] >= 1 && words[4] <= SWOOP_RTT_MAX_RINGS &&
           words[5] <= SWOOP_RTT_MAX_RINGS;
}

static gboolean take_ring(SwoopRtt *self, SwoopRttRing *ring, gboolean up, guint32 descriptor,
                          const guint32 *words, GError **error)
{
    SwoopRttRing now = {.name_address = words[0],
                        .buffer = words[1],
                        .size = words[2],
                        .write_offset = words[3],
                        .read_offset = words[4],
                        .descriptor = descriptor,
                        .stored_offset = words[up ? 4 : 3]};
    if (now.buffer == 0 || now.size < 2 || now.size > LARGEST_RING ||
        now.buffer > G_MAXUINT32 - now.size || now.write_offset >= now.size ||
        now.read_offset >= now.size) {
        *ring = (SwoopRttRing){0};
        return TRUE;
    }

    /* If the link broke while an offset was being stored, the target may have either value. */
    guint32 ours = up ? ring->read_offset : ring->write_offset;
    gboolean moved = now.stored_offset != ours && now.stored_offset != ring->stored_offset;
    gboolean same = ring->descriptor == descriptor && ring->name_address == now.name_address &&
                    ring->buffer == now.buffer && ring->size == now.size;
    now.fresh = !same || ring->fresh || (moved && now.stored_offset == 0);
    now.taken = same && (ring->taken || (moved && now.stored_offset != 0));
    if (up && same && !moved)
        now.read_offset = ours;

    gboolean readable;
    if (same)
        memcpy(now.name, ring->name, sizeof now.name);
    else if (now.name_address != 0 && !read_bytes(self, now.name_address, (guint8 *)now.name,
                                                  sizeof now.name - 1, &readable, error))
        return FALSE;
    *ring = now;
    return TRUE;
}

static void forget(SwoopRtt *self)
{
    self->present = FALSE;
    memset(self->up, 0, sizeof self->up);
    memset(self->down, 0, sizeof self->down);
}

static gboolean take_rings(SwoopRtt *self, const guint32 *words, GError **error)
{
    for (guint i = 0; i < self->up_count + self->down_count; i++) {
        gboolean up = i < self->up_count;
        guint at = SWOOP_RTT_HEADER_WORDS + i * RING_WORDS;
        if (!take_ring(self, up ? &self->up[i] : &self->down[i - self->up_count], up,
                       self->address + 4 * at, words + at, error))
            return FALSE;
    }
    return TRUE;
}

gboolean swoop_rtt_look(SwoopRtt *self, GError **error)
{
    if (self->resets != self->core->resets)
        forget(self);
    self->resets = self->core->resets;

    guint32 words[SWOOP_RTT_HEADER_WORDS + 2 * SWOOP_RTT_MAX_RINGS * RING_WORDS] = {0};
    gboolean known = self->present, readable = FALSE;
    guint rings = known ? self->up_count + self->down_count : 0;
    gint64 began_us = g_get_monotonic_time();
    if (self->address != 0 &&
        !swoop_rtt_read_words(self, self->address, words,
                              SWOOP_RTT_HEADER_WORDS + rings * RING_WORDS, &readable, error))
        return FALSE;
    gboolean valid = readable && swoop_rtt_is_header(words) &&
                     (!known || (words[4] == self->up_count && words[5] == self->down_count));
    if (valid && !known &&
        !swoop_rtt_read_words(self, self->address + 4 * SWOOP_RTT_HEADER_WORDS,
                              words + SWOOP_RTT_HEADER_WORDS,
                              (gsize)(words[4] + words[5]) * RING_WORDS, &valid, error))
        return FALSE;
    if (!valid) {
        forget(self);
        return TRUE;
    }
    self->look_began_us = began_us;
    self->look_ended_us = g_get_monotonic_time();
    self->up_count = words[4];
    self->down_count = words[5];
    self->present = TRUE;
    return take_rings(self, words, error);
}

guint32 swoop_rtt_backlog(const SwoopRttRing *ring)
{
    return ring->size > 0 ? (ring->write_offset + ring->size - ring->read_offset) % ring->size : 0;
}

/* After a reset, the RAM that was read may be anything's, and must not be written. */
static gboolean check_for_reset(SwoopRtt *self, GError **error)
{
    if (!swoop_core_read_status(self->core, 1, error))
        return FALSE;
    if (self->resets != self->core->resets)
        forget(self);
    return give_way(self, error);
}

static gboolean store_offset(SwoopRtt *self, SwoopRttRing *ring, guint field, guint32 offset,
                             GError **error)
{
    if (!swoop_core_write(self->core, ring->descriptor + field, offset, error))
        return FALSE;
    ring->stored_offset = offset;
    return give_way(self, error);
}

gboolean swoop_rtt_read(SwoopRtt *self, SwoopRttRing *ring, guint32 most, GByteArray *bytes,
                        GError **error)
{
    guint32 left = MIN(swoop_rtt_backlog(ring), most);
    while (left > 0 || ring->stored_offset != ring->read_offset) {
        guint8 block[4 * BLOCK_WORDS];
        guint32 size = MIN(left, ring->size - ring->read_offset);
        gboolean readable = TRUE;
        if (bytes != NULL)
            size = MIN(size, sizeof block - (ring->buffer + ring->read_offset) % 4);
        if ((bytes != NULL &&
             !read_bytes(self, ring->buffer + ring->read_offset, block, size, &readable, error)) ||
            !check_for_reset(self, error))
            return FALSE;
        if (!self->present || !readable)
            return TRUE;
        if (bytes != NULL)
            g_byte_array_append(bytes, block, size);
        self->bytes_read += size;
        left -= size;
        ring->read_offset = (ring->read_offset + size) % ring->size;
        if (!store_offset(self, ring, READ_OFFSET, ring->read_offset, error))
            return FALSE;
    }
    return TRUE;
}

gboolean swoop_rtt_write(SwoopRtt *self, SwoopRttRing *ring, guint8 byte, gboolean *written,
                         GError **error)
{
    *written = FALSE;
    if (!check_for_reset(self, error))
        return FALSE;
    if (swoop_rtt_backlog(ring) + 1 >= ring->size)
        return TRUE;
    if (!swoop_core_write_byte(self->core, ring->buffer + ring->write_offset, byte, error) ||
        !give_way(self, error))
        return FALSE;
    ring->write_offset = (ring->write_offset + 1) % ring->size;
    return *written = store_offset(self, ring, WRITE_OFFSET, ring->write_offset, error);
}
