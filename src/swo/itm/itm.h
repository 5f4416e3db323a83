/* SwoopItm: turns one core's bytes into packets that can be believed.
 *
 * It needs no sync packet. Anything unfamiliar is accepted only if the bytes after it parse well,
 * and else skipped as damage. Each decision looks at the same SWOOP_ITM_LOOKAHEAD bytes however the
 * stream was cut, so the last that many stay undecided until more come or the stream ends.
 *
 * Threading: belongs to one thread. It does no I/O.
 */
#pragma once

#include "swo/itm/evidence.h"

#define SWOOP_ITM_LOOKAHEAD 256
#define SWOOP_ITM_BATCH 2048

typedef void (*SwoopPacketsFunc)(guint trace_id, const SwoopPacket *packets, gsize count,
                                 gpointer user_data);

typedef struct {
    SwoopItmPriors priors;
    guint trace_id;
    SwoopPacketsFunc on_packets;
    gpointer user_data;

    gboolean locked;
    gboolean settled;     /* the last packet was a familiar one */
    gboolean interrupted; /* bytes have been skipped or lost */
    guint pc_remains;     /* how many of the next bytes were surely part of a refused sample */
    guint page;           /* of stimulus ports */
    guint skipped;        /* bytes not yet reported as damage */
    guint distrust;       /* rises with skipped bytes, and falls slowly with decoded ones */
    guint64 since_skip;   /* bytes decoded since one was last skipped */
    guint64 good_bytes;   /* in packets, padding apart */
    guint64 bad_bytes;
    guint64 joined_at; /* their sum at the last break */

    SwoopPacket batch[SWOOP_ITM_BATCH];
    gsize batch_count;
} SwoopItm;

/* Free with g_free(). */
SwoopItm *swoop_itm_new(const SwoopItmPriors *priors, guint trace_id, SwoopPacketsFunc on_packets,
                        gpointer user_data);

/* Returns how many bytes it used; offer the rest again with what follows them. It stops early,
 * setting `*stumbled`, after skipping a byte, so that the caller can doubt the framing. With
 * `at_end` nothing follows, and a packet that is cut short is dropped. */
gsize swoop_itm_decode(SwoopItm *self, const guint8 *bytes, gsize length, gboolean at_end,
                       gboolean *stumbled);

/* Decodes and hands on the packets that start before `limit`. Within the last bytes it goes on for
 * as long as no later byte could change its decision. Returns how many bytes it used. */
gsize swoop_itm_decode_early(SwoopItm *self, const guint8 *bytes, gsize length, gsize limit);

/* Hands on the packets decoded so far. */
void swoop_itm_flush(SwoopItm *self);

/* Says that the next byte does not follow on from the last. */
void swoop_itm_break(SwoopItm *self);
