/* SwoopNoiseGate: passes a file's bytes to a decoder, but steps over long stretches of noise.
 *
 * The decoder weighs every byte of noise as the possible start of a packet, which takes hundreds of
 * times as long as reading trace. At a wrong baud rate that is the whole file. So in noise only a
 * short piece is tried, ever more seldom, and what lies between two noisy pieces counts as damage.
 *
 * Ownership: borrows the decoder. Threading: belongs to the decoder's thread.
 */
#pragma once

#include "swo/decoder.h"

typedef struct SwoopNoiseGate SwoopNoiseGate;

SwoopNoiseGate *swoop_noise_gate_new(SwoopSwoDecoder *decoder);
void swoop_noise_gate_free(SwoopNoiseGate *self);

void swoop_noise_gate_push(SwoopNoiseGate *self, const guint8 *bytes, gsize length);

/* Passes on or skips what it has held back. */
void swoop_noise_gate_flush(SwoopNoiseGate *self);
