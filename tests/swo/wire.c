#include "wire.h"

#include <string.h>

void wire_put_word(GByteArray *wire, guint8 header, guint32 value)
{
    wire_put(wire, header, value, value >> 8, value >> 16, value >> 24);
}

void wire_put_noise(GByteArray *wire, GRand *rand, guint count)
{
    for (guint i = 0; i < count; i++)
        wire_put(wire, g_rand_int(rand));
}

static void put_other(GByteArray *wire, GRand *rand, guint32 base)
{
    switch (g_rand_int_range(rand, 0, 8)) {
    case 0:
        wire_put(wire, 0x01, g_rand_int_range(rand, ' ', '~'));
        break;
    case 1:
        wire_put(wire, 0x0E, 0x0F, 0x10, 0x0E, 0x0F, 0x20, 0x0E, 0x00, 0x30);
        break;
    case 2:
        wire_put(wire, 0xC0, g_rand_int(rand) | 0x80, g_rand_int_range(rand, 1, 0x80));
        break;
    case 3:
        wire_put_word(wire, 0x47, base + 2 * g_rand_int_range(rand, 0, WIRE_FLASH_BYTES / 2));
        wire_put_word(wire, 0x8F, g_rand_int(rand));
        break;
    default:
        break;
    }
}

void wire_put_samples(GByteArray *wire, GArray *truth, GRand *rand, guint count, guint32 base,
                      gboolean busy)
{
    for (guint i = 0; i < count; i++) {
        guint32 pc = base + 2 * g_rand_int_range(rand, 1, WIRE_FLASH_BYTES / 2);
        if (g_rand_int_range(rand, 0, 5) == 0) {
            pc = WIRE_SLEEP;
            wire_put(wire, 0x15, 0x00);
        } else {
            wire_put_word(wire, 0x17, pc);
        }
        g_array_append_val(truth, pc);
        if (busy)
            put_other(wire, rand, base);
    }
}

typedef struct {
    guint8 id;
    guint8 byte;
} Item;

static GArray *interleave(GByteArray **sources, guint count, GRand *rand, guint burst)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(Item));
    guint taken[SWOOP_TPIU_IDS] = {0};
    for (guint before = G_MAXUINT; before != items->len;) {
        before = items->len;
        for (guint i = 0; i < count; i++)
            for (int n = g_rand_int_range(rand, 2, (int)burst + 1);
                 n > 0 && taken[i] < sources[i]->len; n--)
                g_array_append_val(items, ((Item){i + 1, sources[i]->data[taken[i]++]}));
    }
    return items;
}

GByteArray *wire_frame(GByteArray **sources, guint count, GRand *rand, guint burst)
{
    g_autoptr(GArray) items = interleave(sources, count, rand, burst);
    guint real = items->len;
    for (guint i = 0; i < 2 * SWOOP_TPIU_FRAME_BYTES; i++)
        g_array_append_val(items, ((Item){0}));

    GByteArray *wire = g_byte_array_new();
    const Item *item = (Item *)(void *)items->data, *end = item + real;
    for (guint8 id = 0; item < end;) {
        guint8 frame[SWOOP_TPIU_FRAME_BYTES] = {0};
        for (guint at = 0; at < SWOOP_TPIU_FRAME_BYTES; at += 2) {
            if (item->id != id) {
                id = item->id;
                frame[at] = id << 1 | 1;
            } else if (at < 14 && item[1].id != id) { /* the switch applies after the next byte */
                id = item[1].id;
                frame[at] = id << 1 | 1;
                frame[15] |= 1 << (at / 2);
            } else {
                frame[at] = item->byte & 0xFE;
                frame[15] |= (item++->byte & 1) << (at / 2);
            }
            if (at < 14)
                frame[at + 1] = item++->byte;
        }
        g_byte_array_append(wire, frame, sizeof frame);
    }
    return wire;
}

static void on_packets(guint trace_id, const SwoopPacket *packets, gsize count, gpointer data)
{
    Decoded *self = data;
    g_array_append_vals(self->packets[trace_id], packets, count);
    for (gsize i = 0; i < count; i++) {
        self->kinds[packets[i].kind]++;
        guint32 sample = packets[i].kind == SWOOP_PACKET_PC ? packets[i].value : WIRE_SLEEP;
        if (packets[i].kind == SWOOP_PACKET_PC || packets[i].kind == SWOOP_PACKET_SLEEP)
            g_array_append_val(self->samples[trace_id], sample);
    }
}

Decoded *wire_decode(const guint8 *bytes, gsize length, gsize piece, gboolean with_elf)
{
    Decoded *self = g_new0(Decoded, 1);
    for (guint id = 0; id < SWOOP_TPIU_IDS; id++) {
        self->packets[id] = g_array_new(FALSE, FALSE, sizeof(SwoopPacket));
        self->samples[id] = g_array_new(FALSE, FALSE, sizeof(guint32));
    }
    g_autoptr(SwoopStream) stream = swoop_stream_new(on_packets, self);
    if (with_elf)
        swoop_stream_expect_code(stream, WIRE_FLASH, WIRE_FLASH_BYTES);
    for (gsize at = 0; at < length; at += MIN(piece, length - at))
        swoop_stream_push(stream, bytes + at, MIN(piece, length - at));
    swoop_stream_finish(stream);
    self->health = swoop_stream_health(stream);
    return self;
}

void decoded_free(Decoded *self)
{
    for (guint id = 0; id < SWOOP_TPIU_IDS; id++) {
        g_array_unref(self->packets[id]);
        g_array_unref(self->samples[id]);
    }
    g_free(self);
}

void assert_drawn_from(GArray *samples, GArray *truth, guint most_lost)
{
    guint next = 0;
    for (guint i = 0; i < samples->len; i++, next++) {
        guint32 sample = g_array_index(samples, guint32, i);
        while (next < truth->len && g_array_index(truth, guint32, next) != sample)
            next++;
        if (next == truth->len)
            g_error("sample %u of %u, 0x%08x, was never sent", i, samples->len, sample);
    }
    g_assert_cmpuint(truth->len - samples->len, <=, most_lost);
}

void assert_same_packets(const Decoded *a, const Decoded *b)
{
    for (guint id = 0; id < SWOOP_TPIU_IDS; id++)
        g_assert_cmpmem(a->packets[id]->data, a->packets[id]->len * sizeof(SwoopPacket),
                        b->packets[id]->data, b->packets[id]->len * sizeof(SwoopPacket));
}
