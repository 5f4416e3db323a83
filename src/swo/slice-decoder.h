/* SwoopSliceDecoder: the unframed SWO of a board that Swoop has set up, decoded a slice at a time.
 *
 * It gives the same packets as a SwoopStream, but sooner: the end of a slice waits for more bytes
 * only from an unfamiliar packet on. Threading: belongs to one thread. It does no I/O.
 */
#pragma once

#include "model/session/session.h"
#include "swo/itm/itm.h"

typedef struct SwoopSliceDecoder SwoopSliceDecoder;

/* What a comparator watches had this value at some moment between two places in a slice. */
typedef struct {
    guint32 value;
    guint from, until;
    guint comparator;
} SwoopSighting;

typedef struct {
    const GArray *packets; /* SwoopPacket; valid until the next call */
    guint held_bytes;      /* that wait for the next slice */
    guint held_samples;    /* these two are guesses at what those bytes hold */
    guint held_damage;
    guint64 damaged_bytes;
} SwoopDecodedSlice;

SwoopSliceDecoder *swoop_slice_decoder_new(SwoopProgram *program);
void swoop_slice_decoder_free(SwoopSliceDecoder *self);

/* Puts a packet of Swoop's own at an offset in the next slice, or beyond its end. Offsets rise. */
void swoop_slice_decoder_note(SwoopSliceDecoder *self, guint offset, SwoopPacket note);

/* `sightings` come with offsets in `bytes`, rising. They are left with the numbers of packets, but
 * for those that were not reached. One with no write or loss in it adds a SWOOP_PACKET_SEEN.
 * `overruns` are the offsets (guint) at which bytes may be missing. After the `last` slice, no byte
 * is held. */
SwoopDecodedSlice swoop_slice_decoder_read(SwoopSliceDecoder *self, const GByteArray *bytes,
                                           GArray *sightings, const GArray *overruns,
                                           gboolean last);

/* For when the last slice's overruns prove to be real: reads it again, with a SWOOP_PACKET_BREAK
 * at each, so that no packet is made of bytes from both sides. */
SwoopDecodedSlice swoop_slice_decoder_cut(SwoopSliceDecoder *self, const GByteArray *bytes,
                                          const GArray *overruns, gboolean last);

/* After a slice of garbage: forgets what it has learnt and holds. */
void swoop_slice_decoder_restart(SwoopSliceDecoder *self);
