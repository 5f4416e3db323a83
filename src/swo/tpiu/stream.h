/* SwoopStream: SWO bytes in, each core's packets out.
 *
 * It finds out from the data whether they are TPIU-framed, and looks again whenever decoding goes
 * wrong. Each core's packets are the same wherever the stream is cut into pushes. An unframed
 * stream has trace id 0, which also carries the damage that belongs to no one source.
 *
 * Threading: belongs to one thread. It does no I/O.
 */
#pragma once

#include "swo/itm/itm.h"

typedef struct SwoopStream SwoopStream;

typedef struct {
    guint64 bytes;
    guint64 good_bytes; /* in packets, or in the sound frames around them */
    guint64 bare_bytes; /* those of them that were in no frame */
    gboolean framed;
} SwoopStreamHealth;

SwoopStream *swoop_stream_new(SwoopPacketsFunc on_packets, gpointer user_data);
void swoop_stream_free(SwoopStream *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopStream, swoop_stream_free)

/* Says where code is known to lie, which helps to tell samples from noise. Call it first. */
void swoop_stream_expect_code(SwoopStream *self, guint64 address, guint64 size);

void swoop_stream_push(SwoopStream *self, const guint8 *bytes, gsize length);

/* Decodes what was held back. Bytes pushed afterwards are taken not to follow on. */
void swoop_stream_finish(SwoopStream *self);

/* The same, and takes so many more bytes to have been damaged. */
void swoop_stream_skip(SwoopStream *self, guint32 count);

SwoopStreamHealth swoop_stream_health(const SwoopStream *self);
