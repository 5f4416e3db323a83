/* SwoopSwoDecoder: a file's or a stream's SWO bytes in, a session's records out.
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

/* `host_ns` is when the bytes arrived, or SWOOP_NO_TIME if they come from a file. */
void swoop_swo_decoder_push(SwoopSwoDecoder *self, const guint8 *bytes, gsize length,
                            gint64 host_ns);

/* Decodes what was held back. Bytes pushed afterwards are taken not to follow on. */
void swoop_swo_decoder_finish(SwoopSwoDecoder *self);

/* The same, and takes so many more bytes to have been damaged. */
void swoop_swo_decoder_skip(SwoopSwoDecoder *self, guint32 count);

SwoopStreamHealth swoop_swo_decoder_health(const SwoopSwoDecoder *self);
