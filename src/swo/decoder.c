#include "swo/decoder.h"

#include "swo/records/collector.h"

#define PIECE_BYTES (32 << 10) /* small enough that a piece's records stay in the cache */

typedef struct {
    guint64 end; /* the stream's length after it */
    gint64 host_ns;
} Arrival;

typedef struct {
    guint32 pointer;
    guint64 from; /* offsets in the stream */
    guint64 until;
    gboolean begun;
    guint64 upsets; /* the watch's, from before `from` */
} Suggestion;

struct SwoopSwoDecoder {
    SwoopSession *session;
    SwoopStream *stream;
    SwoopCollector *collector;
    guint64 length;
    GArray *arrivals; /* of the bytes that may not have been decoded yet */
    GQueue suggestions;
};

SwoopSwoDecoder *swoop_swo_decoder_new(SwoopSession *session)
{
    SwoopSwoDecoder *self = g_new0(SwoopSwoDecoder, 1);
    self->session = session;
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
    g_queue_clear_full(&self->suggestions, g_free);
    g_free(self);
}

void swoop_swo_decoder_expect_bare(SwoopSwoDecoder *self)
{
    swoop_stream_expect_bare(self->stream);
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

void swoop_swo_decoder_thread_tracker(SwoopSwoDecoder *self, guint comparator, guint size,
                                      const guint32 *pointer)
{
    SwoopThreadTracker *watch = swoop_collector_thread_tracker(self->collector);
    swoop_thread_tracker_forget(watch);
    watch->comparator = comparator;
    watch->size = size;
    if (pointer != NULL)
        swoop_thread_tracker_set_pointer(watch, *pointer);
}

void swoop_swo_decoder_suggest_thread(SwoopSwoDecoder *self, guint32 pointer, gsize from,
                                      gsize until)
{
    Suggestion suggestion = {pointer, self->length + from, self->length + until};
    g_queue_push_tail(&self->suggestions, g_memdup2(&suggestion, sizeof suggestion));
}

void swoop_swo_decoder_set_thread_id(SwoopSwoDecoder *self, guint32 pointer, guint32 id)
{
    swoop_thread_tracker_set_id(swoop_collector_thread_tracker(self->collector), pointer, id);
}

/* Returns how many bytes may be pushed before a suggestion needs another look. */
static gsize weigh_suggestions(SwoopSwoDecoder *self)
{
    const SwoopThreadTracker *watch = swoop_collector_thread_tracker(self->collector);
    SwoopStreamHealth health = swoop_stream_health(self->stream);
    for (Suggestion *next; (next = g_queue_peek_head(&self->suggestions)) != NULL;) {
        guint64 due = (next->begun ? next->until : next->from) + SWOOP_ITM_LOOKAHEAD - 1;
        if (health.bytes < due)
            return due - health.bytes;
        if (!next->begun) {
            /* If decoding is already past its start, what happened there is not known. */
            next->upsets = health.bytes == due ? watch->upsets : G_MAXUINT64;
            next->begun = TRUE;
            continue;
        }
        if (health.settled_bytes < next->until)
            return SWOOP_ITM_LOOKAHEAD;
        if (watch->size != 0 && watch->thread == 0 && watch->upsets == next->upsets)
            swoop_collector_learn_thread(self->collector, next->pointer);
        g_free(g_queue_pop_head(&self->suggestions));
    }
    return G_MAXSIZE;
}

static void push_live(SwoopSwoDecoder *self, const guint8 *bytes, gsize length)
{
    for (gsize at = 0, most = weigh_suggestions(self); at < length;
         most = weigh_suggestions(self)) {
        gsize size = MIN(length - at, most);
        swoop_stream_push(self->stream, bytes + at, size);
        at += size;
    }
}

/* Commits just as decoding reaches the end of each arrival, which makes its time exact. */
static void push_exactly(SwoopSwoDecoder *self, const guint8 *bytes, gsize length)
{
    guint past = 0;
    for (; past < self->arrivals->len; past++) {
        const Arrival *arrival = &g_array_index(self->arrivals, Arrival, past);
        guint64 due = arrival->end + SWOOP_ITM_LOOKAHEAD - 1, pushed = self->length - length;
        if (due > self->length)
            break;
        gsize part = MAX(due, pushed) - pushed;
        push_live(self, bytes, part);
        swoop_collector_commit(self->collector, arrival->host_ns, FALSE);
        bytes += part;
        length -= part;
    }
    g_array_remove_range(self->arrivals, 0, past);
    push_live(self, bytes, length);
}

void swoop_swo_decoder_push(SwoopSwoDecoder *self, const guint8 *bytes, gsize length,
                            gint64 host_ns)
{
    self->length += length;
    if (host_ns != SWOOP_NO_TIME) {
        g_array_append_val(self->arrivals, ((Arrival){self->length, host_ns}));
        const SwoopSettings *settings = swoop_session_settings(self->session);
        if (settings->follows_host || settings->grid_shifted != 0) {
            push_exactly(self, bytes, length);
        } else {
            push_live(self, bytes, length);
            swoop_collector_commit(self->collector, arrival_of(self, SWOOP_ITM_LOOKAHEAD), FALSE);
        }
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
    g_queue_clear_full(&self->suggestions, g_free);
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
