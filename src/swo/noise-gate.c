#include "swo/noise-gate.h"

#define PIECE_BYTES 256
#define SHORTEST_STRIDE 2048
#define LONGEST_STRIDE (2 << 20)
#define STRIDES_PER_NOISE 4 /* a stride is at most this part of the noise so far */
#define LONGEST_BLOCK (64 << 10)

struct SwoopNoiseGate {
    SwoopSwoDecoder *decoder;

    /* While the bytes are trace, they go through in blocks, after each of which that is checked. */
    gsize block_bytes;
    gsize block_left;
    guint64 good_before_block;

    /* Otherwise they are held until there are enough to try the next piece. */
    GByteArray *held;
    gsize wanted;
    guint64 noise_bytes;
};

/* Noise mostly parses, but seldom as anything that means something. */
typedef struct {
    gsize damaged_bytes;
    gsize meaningful_bytes;
    gsize samples;
} Tally;

static gboolean is_text(const SwoopPacket *packet)
{
    return packet->size == 1 && (g_ascii_isprint(packet->value) || g_ascii_isspace(packet->value));
}

static void count_packets(guint trace_id, const SwoopPacket *packets, gsize count, gpointer data)
{
    Tally *tally = data;
    for (const SwoopPacket *packet = packets; packet < packets + count; packet++) {
        if (packet->kind == SWOOP_PACKET_DAMAGE)
            tally->damaged_bytes += packet->value;
        else if (packet->kind == SWOOP_PACKET_PC || packet->kind == SWOOP_PACKET_SLEEP)
            tally->samples++;
        else if (packet->kind == SWOOP_PACKET_EXCEPTION || packet->kind == SWOOP_PACKET_COUNTER ||
                 (packet->kind == SWOOP_PACKET_STIMULUS && is_text(packet)))
            tally->meaningful_bytes += 1 + packet->size;
    }
}

static gboolean is_noise(const guint8 *piece)
{
    Tally tally = {0};
    g_autoptr(SwoopStream) stream = swoop_stream_new(count_packets, &tally);
    swoop_stream_push(stream, piece, PIECE_BYTES);
    swoop_stream_finish(stream);
    return tally.damaged_bytes >= PIECE_BYTES / 32 && tally.samples < PIECE_BYTES / 64 &&
           tally.meaningful_bytes < PIECE_BYTES / 4;
}

SwoopNoiseGate *swoop_noise_gate_new(SwoopSwoDecoder *decoder)
{
    return SWOOP_NEW(SwoopNoiseGate, decoder, .held = g_byte_array_new(), .wanted = PIECE_BYTES);
}

void swoop_noise_gate_free(SwoopNoiseGate *self)
{
    g_byte_array_unref(self->held);
    g_free(self);
}

static void skip_held(SwoopNoiseGate *self, gsize count)
{
    if (count > 0)
        swoop_swo_decoder_skip(self->decoder, count);
    g_byte_array_remove_range(self->held, 0, count);
    self->noise_bytes += count;
}

static void start_block(SwoopNoiseGate *self, gsize bytes)
{
    self->block_bytes = self->block_left = bytes;
    self->good_before_block = swoop_swo_decoder_health(self->decoder).good_bytes;
}

/* Finds the last noisy piece by bisection, and passes on everything from there. */
static void open_gate(SwoopNoiseGate *self)
{
    gsize noisy = 0, sound = MAX(self->held->len, PIECE_BYTES) - PIECE_BYTES;
    while (sound - noisy > PIECE_BYTES) {
        gsize middle = (noisy + sound) / 2;
        *(is_noise(self->held->data + middle) ? &noisy : &sound) = middle;
    }
    skip_held(self, noisy);
    if (self->held->len > 0)
        swoop_swo_decoder_push(self->decoder, self->held->data, self->held->len, SWOOP_NO_TIME);
    g_byte_array_set_size(self->held, 0);
    self->wanted = self->noise_bytes = 0;
    start_block(self, SHORTEST_STRIDE);
}

static gboolean ends_in_noise(const GByteArray *held)
{
    return held->len >= PIECE_BYTES && is_noise(held->data + held->len - PIECE_BYTES);
}

static gsize hold(SwoopNoiseGate *self, const guint8 *bytes, gsize length)
{
    length = MIN(length, self->wanted - self->held->len);
    if (g_byte_array_append(self->held, bytes, length)->len < self->wanted)
        return length;
    if (!ends_in_noise(self->held)) {
        open_gate(self);
        return length;
    }
    skip_held(self, self->held->len - PIECE_BYTES);
    self->wanted = CLAMP(self->noise_bytes / STRIDES_PER_NOISE, SHORTEST_STRIDE, LONGEST_STRIDE);
    return length;
}

static gsize pass(SwoopNoiseGate *self, const guint8 *bytes, gsize length)
{
    length = MIN(length, self->block_left);
    swoop_swo_decoder_push(self->decoder, bytes, length, SWOOP_NO_TIME);
    if ((self->block_left -= length) > 0)
        return length;
    guint64 good = swoop_swo_decoder_health(self->decoder).good_bytes - self->good_before_block;
    if (good * 8 < self->block_bytes * 7)
        self->wanted = PIECE_BYTES;
    else
        start_block(self, MIN(2 * self->block_bytes, LONGEST_BLOCK));
    return length;
}

void swoop_noise_gate_push(SwoopNoiseGate *self, const guint8 *bytes, gsize length)
{
    for (gsize at = 0; at < length;)
        at += (self->wanted > 0 ? hold : pass)(self, bytes + at, length - at);
}

void swoop_noise_gate_flush(SwoopNoiseGate *self)
{
    if (self->noise_bytes > 0 && ends_in_noise(self->held))
        skip_held(self, self->held->len);
    open_gate(self);
}
