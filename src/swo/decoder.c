#include "swo/decoder.h"

#include "swo/records/collector.h"

#define PIECE_BYTES (32 << 10) /* small enough that a piece's records stay in the cache */

typedef struct {
    guint64 end; /* the stream's length after it */
    gint64 host_ns;
} Arrival;

struct SwoopSwoDecoder {
    SwoopStream *stream;
    SwoopCollector *collector;
    guint64 length;
    GArray *arrivals; /* of the bytes that may not have been decoded yet */
};

SwoopSwoDecoder *swoop_swo_decoder_new(SwoopSession *session)
{
    SwoopSwoDecoder *self = g_new0(SwoopSwoDecoder, 1);
    self->collector = swoop_collector_new(session);
    self->stream = swoop_stream_new(swoop_collector_add, self->collector);
    self->arrivals = g_array_new(FALSE, FALSE, sizeof(Arrival));

    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(swoop_session_program(session)))
        swoop_stream_expect_code(self->stream, code->address, code->size);
    return self;
}

void swoop_swo_decoder_free(SwoopSwoDecoder *self)
{
    swoop_stream_free(self->stream);
    swoop_collector_free(self->collector);
    g_array_unref(self->arrivals);
    g_free(self);
}

/* When the byte `lag` before the stream's end arrived. On a slow link, that is long ago. */
static gint64 arrival_of(SwoopSwoDecoder *self, guint64 lag)
{
    if (self->arrivals->len == 0)
        return SWOOP_NO_TIME;
    guint past = 0;
    while (past + 1 < self->arrivals->len &&
           g_array_index(self->arrivals, Arrival, past).end + lag < self->length)
        past++;
    g_array_remove_range(self->arrivals, 0, past);
    return g_array_index(self->arrivals, Arrival, 0).host_ns;
}

void swoop_swo_decoder_push(SwoopSwoDecoder *self, const guint8 *bytes, gsize length,
                            gint64 host_ns)
{
    self->length += length;
    if (host_ns != SWOOP_NO_TIME) {
        g_array_append_val(self->arrivals, ((Arrival){self->length, host_ns}));
        swoop_stream_push(self->stream, bytes, length);
        swoop_collector_commit(self->collector, arrival_of(self, SWOOP_ITM_LOOKAHEAD), FALSE);
        return;
    }
    for (gsize at = 0; at < length; at += PIECE_BYTES) {
        swoop_stream_push(self->stream, bytes + at, MIN(length - at, PIECE_BYTES));
        swoop_collector_commit(self->collector, SWOOP_NO_TIME, FALSE);
    }
}

void swoop_swo_decoder_finish(SwoopSwoDecoder *self)
{
    swoop_stream_finish(self->stream);
    swoop_collector_commit(self->collector, arrival_of(self, 0), TRUE);
}

void swoop_swo_decoder_skip(SwoopSwoDecoder *self, guint32 count)
{
    swoop_stream_skip(self->stream, count);
    swoop_swo_decoder_finish(self);
}

SwoopStreamHealth swoop_swo_decoder_health(const SwoopSwoDecoder *self)
{
    return swoop_stream_health(self->stream);
}
