#include "model/store/track-chunk.h"

#include <string.h>

#include "model/store/blob.h"
#include "model/store/number-stream.h"

#define FULL_TEXT_BYTES (1 << 20)
#define MOST_BYTES (SWOOP_MAX_ARGUMENTS_BYTES + 4 * FULL_TEXT_BYTES)

/* Like values lie side by side, where they compress best. */
enum {
    KINDS,
    BEGINNINGS,
    LENGTHS,
    PAUSES,
    WAITS,
    ARGUMENTS,
    VALUES,
    DOUBTS,
    PERIODS,
    READING_KINDS,
    BITS,
    N_COLUMNS
};

/* A span's doubts are its slack, above these bits. */
enum {
    OWN_IS_UNKNOWN = 1,
    FOLLOWS_UNSEEN = 2,
    INCLUDES_INTERRUPTS = 4,
    SLACK_SHIFT = 3
};

/* What the next record of a kind is coded against. */
typedef struct {
    gint64 begin_ns;
    guint64 bits;
} Last;

typedef struct {
    SwoopSpanKind kind;
    guint index;
} Kind;

typedef struct {
    SwoopSpan span;
    SwoopTrackValue value;
    const Kind *kind;
} Record;

struct SwoopTrackChunk {
    GArray *records;
    GHashTable *kinds; /* a set of Kind */
    GStringChunk *texts;
    gsize argument_bytes;
};

SwoopTrackChunk *swoop_track_chunk_new(void)
{
    SwoopTrackChunk *self = g_rc_box_new(SwoopTrackChunk);
    *self = (SwoopTrackChunk){
        g_array_new(FALSE, FALSE, sizeof(Record)),
        g_hash_table_new_full(swoop_span_kind_hash, swoop_span_kind_equal, g_free, NULL),
        g_string_chunk_new(1024)};
    return self;
}

SwoopTrackChunk *swoop_track_chunk_ref(SwoopTrackChunk *self)
{
    return g_rc_box_acquire(self);
}

static void chunk_clear(gpointer data)
{
    SwoopTrackChunk *self = data;
    g_array_unref(self->records);
    g_hash_table_unref(self->kinds);
    g_string_chunk_free(self->texts);
}

void swoop_track_chunk_unref(SwoopTrackChunk *self)
{
    g_rc_box_release_full(self, chunk_clear);
}

gboolean swoop_track_chunk_add(SwoopTrackChunk *self, const SwoopSpan *span, SwoopTrackValue value)
{
    Kind wanted = {swoop_span_kind(span), g_hash_table_size(self->kinds)};
    Record record = {*span, value, g_hash_table_lookup(self->kinds, &wanted)};
    if (record.kind == NULL) {
        wanted.kind.lane = g_string_chunk_insert(self->texts, wanted.kind.lane);
        wanted.kind.name = g_string_chunk_insert(self->texts, wanted.kind.name);
        Kind *kind = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(self->kinds, kind);
        record.kind = kind;
    }
    record.span.lane = record.kind->kind.lane;
    record.span.name = record.kind->kind.name;
    if (span->arguments != NULL) {
        record.span.arguments = g_string_chunk_insert(self->texts, span->arguments);
        self->argument_bytes += strlen(span->arguments);
    }
    g_array_append_val(self->records, record);
    return self->records->len < SWOOP_TRACK_CHUNK_RECORDS &&
           g_hash_table_size(self->kinds) < SWOOP_TRACK_CHUNK_KINDS &&
           self->argument_bytes < FULL_TEXT_BYTES;
}

guint swoop_track_chunk_length(const SwoopTrackChunk *self)
{
    return self->records->len;
}

/* `step_ns` is the time from the last beginning of its kind, which a period usually is. */
static void put_span(GString **columns, const SwoopSpan *span, gint64 last_ns, gint64 step_ns)
{
    swoop_stream_put(columns[DOUBTS], (guint64)CLAMP(span->slack_ns, 0, SWOOP_ENDLESS_SLACK_NS)
                                              << SLACK_SHIFT |
                                          (span->own_is_unknown ? OWN_IS_UNKNOWN : 0) |
                                          (span->follows_unseen ? FOLLOWS_UNSEEN : 0) |
                                          (span->includes_interrupts ? INCLUDES_INTERRUPTS : 0));
    swoop_stream_put(columns[PERIODS],
                     span->period_ns > 0 ? swoop_zigzag(span->period_ns - step_ns) + 1 : 0);
    swoop_stream_put(columns[LENGTHS],
                     span->end_ns != SWOOP_NO_TIME ? swoop_zigzag(span->end_ns - last_ns) + 1 : 0);
    swoop_stream_put(columns[PAUSES], MAX(span->paused_ns, 0));
    swoop_stream_put(columns[WAITS], span->was_submitted ? MAX(span->waited_ns, 0) + 1 : 0);
    if (span->arguments != NULL)
        g_string_append(columns[ARGUMENTS], span->arguments);
    g_string_append_c(columns[ARGUMENTS], '\0');
}

static void put_record(GString **columns, const Record *record, guint number, Last *last)
{
    const SwoopSpan *span = &record->span;
    gboolean timed = span->begin_ns != SWOOP_NO_TIME;
    gint64 step_ns = timed ? span->begin_ns - last->begin_ns : 0;
    swoop_stream_put(columns[KINDS], 2 * number + !timed);
    if (timed)
        swoop_stream_put(columns[BEGINNINGS], swoop_zigzag(step_ns));
    last->begin_ns += step_ns;
    if (swoop_is_series(span->lane)) {
        swoop_stream_put_real(columns[VALUES], record->value.number);
    } else if (swoop_is_variables(span->lane)) {
        swoop_stream_put(columns[READING_KINDS], record->value.kind);
        swoop_stream_put(columns[BITS], swoop_zigzag(record->value.bits - last->bits));
        last->bits = record->value.bits;
    } else {
        put_span(columns, span, last->begin_ns, step_ns);
    }
}

GBytes *swoop_track_chunk_encode(const SwoopTrackChunk *self, guint first, GArray *summaries)
{
    GString *columns[N_COLUMNS];
    for (guint i = 0; i < N_COLUMNS; i++)
        columns[i] = g_string_new(NULL);
    guint numbers[SWOOP_TRACK_CHUNK_KINDS] = {0}; /* plus 1 */
    Last last[SWOOP_TRACK_CHUNK_KINDS] = {0};
    for (guint i = first; i < self->records->len; i++) {
        const Record *record = &g_array_index(self->records, Record, i);
        guint *number = &numbers[record->kind->index];
        if (*number == 0)
            *number =
                g_array_append_vals(summaries, &(SwoopTrackSummary){record->kind->kind}, 1)->len;
        swoop_track_summary_add(&g_array_index(summaries, SwoopTrackSummary, *number - 1),
                                &record->span, record->value);
        put_record(columns, record, *number - 1, &last[*number - 1]);
    }

    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < N_COLUMNS; i++) {
        swoop_stream_put(all, columns[i]->len);
        g_string_append_len(all, columns[i]->str, (gssize)columns[i]->len);
        g_string_free(columns[i], TRUE);
    }
    return swoop_blob_pack(all->str, all->len);
}

static inline gint64 time_after(SwoopNumberStream *self, gint64 time_ns, guint64 coded)
{
    gint64 sum_ns = (gint64)(time_ns + swoop_unzigzag(coded));
    *self->sound &= sum_ns > -SWOOP_MAX_TIME_NS && sum_ns < SWOOP_MAX_TIME_NS;
    return sum_ns;
}

static void take_span(SwoopNumberStream *columns, gint64 last_ns, gint64 step_ns, SwoopSpan *span)
{
    guint64 doubts = swoop_stream_take(&columns[DOUBTS],
                                       ((guint64)(SWOOP_ENDLESS_SLACK_NS + 1) << SLACK_SHIFT) - 1);
    span->slack_ns = (gint64)(doubts >> SLACK_SHIFT);
    span->own_is_unknown = (doubts & OWN_IS_UNKNOWN) != 0;
    span->follows_unseen = (doubts & FOLLOWS_UNSEEN) != 0;
    span->includes_interrupts = (doubts & INCLUDES_INTERRUPTS) != 0;
    guint64 period = swoop_stream_take(&columns[PERIODS], G_MAXUINT64);
    if (period > 0)
        span->period_ns = time_after(&columns[PERIODS], step_ns, period - 1);
    *columns->sound &= span->period_ns >= 0;

    guint64 length = swoop_stream_take(&columns[LENGTHS], G_MAXUINT64);
    guint64 wait = swoop_stream_take(&columns[WAITS], SWOOP_MAX_TIME_NS);
    if (length > 0)
        span->end_ns = time_after(&columns[LENGTHS], last_ns, length - 1);
    span->paused_ns = (gint64)swoop_stream_take(&columns[PAUSES], SWOOP_MAX_TIME_NS);
    span->was_submitted = wait > 0;
    span->waited_ns = (gint64)wait - span->was_submitted;

    SwoopNumberStream *text = &columns[ARGUMENTS];
    const guint8 *end = text->at < text->end && text->at[0] == '\0'
                            ? text->at
                            : memchr(text->at, '\0', text->end - text->at);
    *text->sound &= end != NULL;
    if (end == NULL)
        return;
    span->arguments = end > text->at ? (const char *)text->at : NULL;
    text->at = end + 1;
}

/* Fills in `span`, which has its lane. */
static SwoopTrackValue take_record(SwoopNumberStream *columns, gboolean timed, Last *last,
                                   SwoopSpan *span)
{
    gint64 before_ns = last->begin_ns;
    if (timed) {
        gint64 begin_ns = time_after(&columns[BEGINNINGS], before_ns,
                                     swoop_stream_take(&columns[BEGINNINGS], G_MAXUINT64));
        span->begin_ns = last->begin_ns = *columns->sound ? begin_ns : 0;
    }
    if (swoop_is_series(span->lane))
        return (SwoopTrackValue){swoop_stream_take_real(&columns[VALUES])};
    if (swoop_is_variables(span->lane)) {
        last->bits += swoop_unzigzag(swoop_stream_take(&columns[BITS], G_MAXUINT64));
        return (SwoopTrackValue){0, last->bits,
                                 swoop_stream_take(&columns[READING_KINDS], SWOOP_READING_UNKNOWN)};
    }
    take_span(columns, last->begin_ns, last->begin_ns - before_ns, span);
    return (SwoopTrackValue){0};
}

gboolean swoop_track_chunk_decode(GBytes *blob, const GArray *summaries, SwoopTrackFunc func,
                                  gpointer data)
{
    g_autoptr(GBytes) bytes = summaries->len > 0 ? swoop_blob_unpack_bytes(blob, MOST_BYTES) : NULL;
    if (bytes == NULL || g_bytes_get_size(bytes) == 0)
        return FALSE;
    gboolean sound = TRUE;
    const guint8 *start = g_bytes_get_data(bytes, NULL);
    SwoopNumberStream all = {start, start + g_bytes_get_size(bytes), &sound}, columns[N_COLUMNS];
    for (guint i = 0; i < N_COLUMNS; i++) {
        guint64 size = swoop_stream_take(&all, MOST_BYTES);
        if (size > (guint64)(all.end - all.at))
            return FALSE;
        columns[i] = (SwoopNumberStream){all.at, all.at + size, &sound};
        all.at += size;
    }

    Last last[SWOOP_TRACK_CHUNK_KINDS] = {0};
    for (guint count = 0; sound && columns[KINDS].at < columns[KINDS].end; count++) {
        guint64 code = swoop_stream_take(&columns[KINDS], 2 * summaries->len - 1),
                number = code / 2;
        const SwoopSpanKind *kind = &g_array_index(summaries, SwoopTrackSummary, number).kind;
        SwoopSpan span = {
            kind->lane,        kind->name, SWOOP_NO_TIME, SWOOP_NO_TIME, .thread = kind->thread,
            .core = kind->core};
        SwoopTrackValue value = take_record(columns, code % 2 == 0, &last[number], &span);
        sound &= count < SWOOP_TRACK_CHUNK_RECORDS;
        if (sound)
            func(&span, value, data);
    }
    return sound;
}
