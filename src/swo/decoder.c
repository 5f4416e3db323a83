#include "swo/decoder.h"

#include "swo/collector.h"
#include "swo/survey.h"

#define PIECE_BYTES (32 << 10) /* small enough that a piece's records stay in the cache */

typedef struct {
    guint64 end; /* the stream's length after it */
    gint64 host_ns;
} Arrival;

/* The probe may still hold bytes from before a read when it has passed on those of its slice. */
#define PUSHES_AROUND_A_READ 2

typedef struct {
    guint32 pointer;
    guint64 upsets; /* the watch's, from before the read */
    guint pushes_left;
    guint64 due; /* the stream's length by which all around the read is decoded; 0 for none */
} Suggestion;

struct SwoopSwoDecoder {
    Suggestion suggestion;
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

    guint count;
    const SwoopCode *code = swoop_program_code(swoop_session_program(session), &count);
    for (guint i = 0; i < count; i++)
        swoop_stream_expect_code(self->stream, code[i].address, code[i].size);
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

void swoop_swo_decoder_watch(SwoopSwoDecoder *self, guint comparator, guint size,
                             const guint32 *pointer)
{
    SwoopWatch *watch = swoop_collector_watch(self->collector);
    swoop_watch_forget(watch);
    watch->comparator = comparator;
    watch->size = size;
    if (pointer != NULL)
        swoop_watch_set_pointer(watch, *pointer);
}

void swoop_swo_decoder_suggest_thread(SwoopSwoDecoder *self, guint32 pointer)
{
    const SwoopWatch *watch = swoop_collector_watch(self->collector);
    if (watch->size != 0 && (self->suggestion.due == 0 || self->suggestion.upsets != watch->upsets))
        self->suggestion = (Suggestion){pointer, watch->upsets, PUSHES_AROUND_A_READ, G_MAXUINT64};
}

void swoop_swo_decoder_set_thread_id(SwoopSwoDecoder *self, guint32 pointer, guint32 id)
{
    swoop_watch_set_id(swoop_collector_watch(self->collector), pointer, id);
}

static void weigh_suggestion(SwoopSwoDecoder *self)
{
    Suggestion *suggestion = &self->suggestion;
    SwoopWatch *watch = swoop_collector_watch(self->collector);
    if (suggestion->pushes_left > 0 && --suggestion->pushes_left == 0)
        suggestion->due = self->length + SWOOP_SURVEY_BYTES;
    if (suggestion->due == 0 || self->length < suggestion->due)
        return;
    if (watch->thread == 0 && watch->upsets == suggestion->upsets)
        swoop_watch_set_pointer(watch, suggestion->pointer);
    suggestion->due = 0;
}

void swoop_swo_decoder_push(SwoopSwoDecoder *self, const guint8 *bytes, gsize length,
                            gint64 host_ns)
{
    self->length += length;
    if (host_ns != SWOOP_NO_TIME) {
        g_array_append_val(self->arrivals, ((Arrival){self->length, host_ns}));
        swoop_stream_push(self->stream, bytes, length);
        swoop_collector_commit(self->collector, arrival_of(self, SWOOP_ITM_LOOKAHEAD), FALSE);
        weigh_suggestion(self);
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

SwoopStreamHealth swoop_swo_decoder_health(const SwoopSwoDecoder *self)
{
    return swoop_stream_health(self->stream);
}
