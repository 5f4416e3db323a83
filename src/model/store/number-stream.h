/* Writing and reading the numbers in the blobs of spans and readings. */
#pragma once

#include <math.h>
#include <string.h>

#include "model/store/varint.h"

static inline void swoop_stream_put(GString *out, guint64 value)
{
    guint8 bytes[SWOOP_MAX_VARINT_BYTES];
    for (const guint8 *at = bytes, *end = swoop_put_varint(bytes, value); at < end; at++)
        g_string_append_c(out, (char)*at);
}

/* With its bytes reversed, a round number is a small one. */
static inline void swoop_stream_put_real(GString *out, double value)
{
    guint64 bits;
    memcpy(&bits, &value, sizeof bits);
    swoop_stream_put(out, GUINT64_SWAP_LE_BE(bits));
}

/* What is left to read. Damage clears `*sound`, and reads as 0. */
typedef struct {
    const guint8 *at, *end;
    gboolean *sound;
} SwoopNumberStream;

static inline guint64 swoop_stream_take(SwoopNumberStream *self, guint64 most)
{
    guint64 value;
    if (G_LIKELY(swoop_take_varint(&self->at, self->end, &value) && value <= most))
        return value;
    *self->sound = FALSE;
    return 0;
}

static inline double swoop_stream_take_real(SwoopNumberStream *self)
{
    guint64 bits = swoop_stream_take(self, G_MAXUINT64);
    double value;
    bits = GUINT64_SWAP_LE_BE(bits);
    memcpy(&value, &bits, sizeof value);
    *self->sound &= isfinite(value) != 0;
    return value;
}
