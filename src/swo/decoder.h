/* SwoopSwoDecoder: SWO bytes in, a session's records out.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "swo/tpiu/stream.h"

typedef struct SwoopSwoDecoder SwoopSwoDecoder;

SwoopSwoDecoder *swoop_swo_decoder_new(SwoopSession *session);
void swoop_swo_decoder_free(SwoopSwoDecoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSwoDecoder, swoop_swo_decoder_free)

/* Says that the TPIU's formatter is off. Call it first. */
void swoop_swo_decoder_expect_bare(SwoopSwoDecoder *self);

/* `host_ns` is when the bytes arrived, or SWOOP_NO_TIME if they come from a file. */
void swoop_swo_decoder_push(SwoopSwoDecoder *self, const guint8 *bytes, gsize length,
                            gint64 host_ns);

/* Decodes what was held back. Bytes pushed afterwards are taken not to follow on. */
void swoop_swo_decoder_finish(SwoopSwoDecoder *self);

/* The same, and takes so many more bytes to have been damaged. */
void swoop_swo_decoder_skip(SwoopSwoDecoder *self, guint32 count);

/* Says that a DWT comparator reports each write to the current-thread pointer, which has `size`
 * bytes. `pointer`, if not NULL, is its value as the next bytes begin. */
void swoop_swo_decoder_thread_tracker(SwoopSwoDecoder *self, guint comparator, guint size,
                                      const guint32 *pointer);

/* Gives a value that the pointer had at some moment between two offsets in the bytes that are
 * pushed next. If the thread is unknown there, and the stream shows no write or loss between them,
 * it is learnt from this. The ranges must rise and not overlap. */
void swoop_swo_decoder_suggest_thread(SwoopSwoDecoder *self, guint32 pointer, gsize from,
                                      gsize until);

/* Says which thread a pointer stands for from now on; see swoop_first_thread_id(). */
void swoop_swo_decoder_set_thread_id(SwoopSwoDecoder *self, guint32 pointer, guint32 id);

SwoopStreamHealth swoop_swo_decoder_health(const SwoopSwoDecoder *self);
