/* Makes SWO bytes for the tests, and gathers what a stream decodes from them. */
#pragma once

#include "swo/tpiu/stream.h"
#include "swo/tpiu/tpiu.h"

#define WIRE_SLEEP 1 /* stands for a sleep sample among PCs */
#define WIRE_FLASH 0x08000000
#define WIRE_FLASH_BYTES 0x4000

#define wire_put(wire, ...)                                                                        \
    g_byte_array_append(wire, (const guint8[]){__VA_ARGS__}, sizeof((const guint8[]){__VA_ARGS__}))

void wire_put_word(GByteArray *wire, guint8 header, guint32 value);
void wire_put_noise(GByteArray *wire, GRand *rand, guint count);

/* Random samples, noted in `truth`. If `busy`, other packets come between them. */
void wire_put_samples(GByteArray *wire, GArray *truth, GRand *rand, guint count, guint32 base,
                      gboolean busy);

/* Frames the sources, taking up to `burst` bytes from each in turn. Their ids start at 1. */
GByteArray *wire_frame(GByteArray **sources, guint count, GRand *rand, guint burst);

typedef struct {
    GArray *packets[SWOOP_TPIU_IDS]; /* SwoopPacket */
    GArray *samples[SWOOP_TPIU_IDS]; /* guint32 */
    guint64 kinds[SWOOP_N_PACKET_KINDS];
    SwoopStreamHealth health;
} Decoded;

/* Pushes `piece` bytes at a time. `with_elf` tells the stream where WIRE_FLASH is. */
Decoded *wire_decode(const guint8 *bytes, gsize length, gsize piece, gboolean with_elf);
void decoded_free(Decoded *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoded, decoded_free)

/* Asserts that `samples` is `truth` with at most `most_lost` left out, and nothing else. */
void assert_drawn_from(GArray *samples, GArray *truth, guint most_lost);
void assert_same_packets(const Decoded *a, const Decoded *b);
