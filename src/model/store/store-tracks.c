/* A store's spans and series: chunks of them, and a summary of each kind in each chunk. */
#include <math.h>

#include "model/store/store.h"
#include "model/store/track-details.h"

#define CHUNK_COLUMNS "id, first_ns, end_ns, records"
#define SUMMARY_COLUMNS                                                                            \
    "chunk, number, core, lane, name, thread, count, first_ns, last_ns, end_ns, total, min, max,"  \
    " details"
#define INSERT_CHUNK "INSERT INTO track_chunks VALUES (?, ?, ?, ?)"

static void summary_clear(gpointer summary)
{
    swoop_runs_clear(&((SwoopTrackSummary *)summary)->runs);
}

static GArray *summaries_new(void)
{
    return swoop_array_new(sizeof(SwoopTrackSummary), summary_clear);
}

static void insert_summaries(SwoopDb *db, gint64 chunk, const GArray *summaries)
{
    for (guint i = 0; i < summaries->len; i++) {
        const SwoopTrackSummary *it = &g_array_index(summaries, SwoopTrackSummary, i);
        gboolean series = it->numbers > 0, timed = it->runs.own.count > 0;
        g_autoptr(GBytes) details = swoop_track_details_encode(it);
        swoop_db_record(
            db, "INSERT INTO track_summaries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            "iiissiitttdddb", chunk, (gint64)i, (gint64)it->kind.core, it->kind.lane, it->kind.name,
            (gint64)it->kind.thread, (gint64)it->count, it->first_ns, it->last_ns, it->end_ns,
            series ? it->sum : it->runs.own.total_ns,
            series  ? it->min
            : timed ? (double)it->runs.own.min_ns
                    : NAN,
            series  ? it->max
            : timed ? (double)it->runs.own.max_ns
                    : NAN,
            details);
    }
}

static void insert_chunk(SwoopStore *self, guint first)
{
    if (swoop_db_failed(self->db) && !self->live)
        return;
    g_autoptr(GArray) summaries = summaries_new();
    g_autoptr(GBytes) records = swoop_track_chunk_encode(self->open_tracks, first, summaries);
    gint64 first_ns = G_MAXINT64, end_ns = SWOOP_NO_TIME, id = self->tracks.next_id++;
    SWOOP_FOR_ARRAY (const SwoopTrackSummary, it, summaries) {
        first_ns = MIN(first_ns, it->first_ns);
        end_ns = MAX(end_ns, it->end_ns);
    }
    swoop_db_record(self->db, INSERT_CHUNK, "ittb", id, first_ns, end_ns, records);
    insert_summaries(self->db, id, summaries);
}

void swoop_store_write_tracks(SwoopStore *self, gboolean seal)
{
    SwoopChunkLog *log = &self->tracks;
    guint length = swoop_track_chunk_length(self->open_tracks);
    if (length == (seal ? 0 : log->written))
        return;
    seal = seal || log->next_id - log->first_id >= SWOOP_MAX_SMALL_CHUNKS;
    if (seal) {
        swoop_db_record(self->db, "DELETE FROM track_chunks WHERE id >= ?", "i", log->first_id);
        swoop_db_record(self->db, "DELETE FROM track_summaries WHERE chunk >= ?", "i",
                        log->first_id);
        *log = (SwoopChunkLog){log->first_id, log->first_id};
    }
    insert_chunk(self, log->written);
    log->written = length;
    if (!seal)
        return;
    *log = (SwoopChunkLog){log->next_id, log->next_id};
    swoop_track_chunk_unref(self->open_tracks);
    self->open_tracks = swoop_track_chunk_new();
}

void swoop_store_add_span(SwoopStore *self, const SwoopSpan *span)
{
    if (!swoop_track_chunk_add(self->open_tracks, span, (SwoopTrackValue){0}))
        swoop_store_write_tracks(self, TRUE);
}

void swoop_store_add_counter(SwoopStore *self, const SwoopCounter *counter)
{
    SwoopSpan span = {SWOOP_LANE_SERIES, counter->name, counter->time_ns, SWOOP_NO_TIME,
                      .core = counter->core};
    if (isfinite(counter->value) &&
        !swoop_track_chunk_add(self->open_tracks, &span, (SwoopTrackValue){counter->value}))
        swoop_store_write_tracks(self, TRUE);
}

void swoop_store_add_reading(SwoopStore *self, const SwoopReading *reading, double number)
{
    SwoopSpan span = {SWOOP_LANE_VARIABLES, reading->name, reading->time_ns, SWOOP_NO_TIME,
                      .core = reading->core};
    if (!swoop_track_chunk_add(self->open_tracks, &span,
                               (SwoopTrackValue){number, reading->value, reading->kind}))
        swoop_store_write_tracks(self, TRUE);
}

static gboolean read_figures(SwoopTrackSummary *self, SwoopCursor *row)
{
    double total = swoop_cursor_double(row, 10), min = swoop_cursor_double(row, 11),
           max = swoop_cursor_double(row, 12);
    const gint64 longest_ns = SWOOP_MAX_TIME_NS;
    double most_ns = 2.0 * longest_ns;
    if (swoop_is_series(self->kind.lane) || swoop_is_variables(self->kind.lane)) {
        self->numbers = self->count;
        self->sum = total;
        self->min = min;
        self->max = max;
        return isfinite(min) && isfinite(max);
    }
    return min >= 0 && min <= max && max <= most_ns && total >= 0 &&
           total <= most_ns * SWOOP_TRACK_CHUNK_RECORDS;
}

/* Their strings go into `texts`. An interrupt has the name that the session's ELF gives it. */
static void read_summaries(SwoopStore *self, gint64 chunk, gboolean with_classes, GArray *summaries,
                           GStringChunk *texts)
{
    SwoopDb *db = self->db;
    g_array_set_size(summaries, 0);
    g_string_chunk_clear(texts);
    SwoopCursor *row = swoop_db_query(
        db, "SELECT " SUMMARY_COLUMNS " FROM track_summaries WHERE chunk = ? ORDER BY number", "i",
        chunk);
    while (swoop_db_next(db, row)) {
        const char *lane = swoop_cursor_text(row, 3), *name = swoop_cursor_text(row, 4);
        const char *renamed =
            self->handler_renames != NULL && g_str_equal(lane, SWOOP_LANE_INTERRUPTS)
                ? g_hash_table_lookup(self->handler_renames, name)
                : NULL;
        SwoopTrackSummary it = {{g_string_chunk_insert(texts, lane),
                                 g_string_chunk_insert(texts, renamed != NULL ? renamed : name),
                                 (guint32)swoop_cursor_int(row, 5),
                                 swoop_cursor_up_to(db, row, 2, SWOOP_MAX_CORES - 1)},
                                swoop_cursor_up_to(db, row, 6, SWOOP_TRACK_CHUNK_RECORDS),
                                swoop_cursor_instant(db, row, 7),
                                swoop_cursor_instant(db, row, 8),
                                swoop_cursor_instant(db, row, 9)};
        g_autoptr(GBytes) details = swoop_cursor_bytes(row, 13);
        if (swoop_cursor_int(row, 1) == summaries->len &&
            summaries->len < SWOOP_TRACK_CHUNK_KINDS && it.first_ns <= it.last_ns &&
            it.last_ns <= it.end_ns && read_figures(&it, row) &&
            swoop_track_details_decode(&it, details, with_classes)) {
            g_array_append_val(summaries, it);
        } else {
            summary_clear(&it);
            swoop_db_damaged(db, "a summary of events is not sound");
        }
    }
}

typedef struct {
    const SwoopTrackReader *reader;
    gint64 from_ns, until_ns;
    gboolean is_whole; /* only then do records without a time count */
} Reading;

static gboolean reaches_in(const Reading *self, gint64 first_ns, gint64 last_ns, gint64 end_ns)
{
    return self->is_whole || (last_ns != SWOOP_NO_TIME && first_ns < self->until_ns &&
                              (self->reader->overlapping ? end_ns : last_ns) >= self->from_ns);
}

static gboolean takes_lane(const SwoopTrackReader *reader, const char *lane)
{
    return swoop_is_series(lane)      ? reader->counter != NULL
           : swoop_is_variables(lane) ? reader->reading != NULL
                                      : reader->span != NULL;
}

static void give_record(const SwoopSpan *span, SwoopTrackValue value, gpointer data)
{
    const Reading *self = data;
    const SwoopTrackReader *reader = self->reader;
    if (!reaches_in(self, span->begin_ns, span->begin_ns, MAX(span->begin_ns, span->end_ns)) ||
        !takes_lane(reader, span->lane))
        return;
    if (swoop_is_series(span->lane))
        reader->counter(&(SwoopCounter){span->name, span->begin_ns, value.number, span->core},
                        reader->data);
    else if (swoop_is_variables(span->lane))
        reader->reading(
            &(SwoopReading){span->name, span->begin_ns, value.kind, value.bits, span->core},
            reader->data);
    else
        reader->span(span, reader->data);
}

static gboolean is_wanted(const Reading *self, const SwoopTrackSummary *it)
{
    const SwoopTrackReader *reader = self->reader;
    return reaches_in(self, it->first_ns, it->last_ns, it->end_ns) &&
           takes_lane(reader, it->kind.lane) &&
           (reader->wants == NULL || reader->wants(it, reader->data));
}

/* Whether the summary can stand for the records. */
static gboolean suffices(const Reading *self, const SwoopTrackSummary *it)
{
    gint64 coarse_ns = self->reader->coarse_ns;
    if (self->reader->suffices != NULL && !self->reader->suffices(it, self->reader->data))
        return FALSE;
    if (self->is_whole && coarse_ns == G_MAXINT64)
        return TRUE;
    return it->first_ns >= self->from_ns && it->last_ns < self->until_ns &&
           it->first_ns != SWOOP_NO_TIME && it->end_ns - it->first_ns < coarse_ns;
}

static void read_chunk(SwoopStore *self, const Reading *reading, gint64 id, const GArray *summaries)
{
    gboolean must_decode = FALSE;
    SWOOP_FOR_ARRAY (const SwoopTrackSummary, it, summaries)
        must_decode |= is_wanted(reading, it) && !suffices(reading, it);
    if (!must_decode) {
        SWOOP_FOR_ARRAY (const SwoopTrackSummary, it, summaries)
            if (is_wanted(reading, it))
                reading->reader->summary(it, reading->reader->data);
        return;
    }
    SwoopCursor *row =
        swoop_db_query(self->db, "SELECT records FROM track_chunks WHERE id = ?", "i", id);
    while (swoop_db_next(self->db, row)) {
        g_autoptr(GBytes) records = swoop_cursor_bytes(row, 0);
        if (!swoop_track_chunk_decode(records, summaries, give_record, (gpointer)reading))
            swoop_db_damaged(self->db, "a chunk of events does not decode");
    }
}

void swoop_store_read_tracks(SwoopStore *self, SwoopRange range, const SwoopTrackReader *reader)
{
    Reading reading = {reader, range.from_ns,
                       range.until_ns != SWOOP_NO_TIME ? range.until_ns : G_MAXINT64,
                       range.from_ns == SWOOP_NO_TIME && range.until_ns == SWOOP_NO_TIME};
    g_autoptr(GArray) summaries = summaries_new();
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    SwoopCursor *row =
        swoop_db_query(self->db,
                       "SELECT id, first_ns FROM track_chunks"
                       " WHERE ? OR (end_ns >= ? AND (first_ns ISNULL OR first_ns < ?))"
                       " ORDER BY CASE WHEN ? THEN id END, first_ns, end_ns, id",
                       "iiii", (gint64)reading.is_whole, reading.from_ns, reading.until_ns,
                       (gint64)(reader->reading != NULL && reader->reached == NULL));
    while (swoop_db_next(self->db, row)) {
        if (reader->reached != NULL)
            reader->reached(swoop_cursor_instant(self->db, row, 1), reader->data);
        read_summaries(self, swoop_cursor_int(row, 0), reader->with_classes, summaries, texts);
        read_chunk(self, &reading, swoop_cursor_int(row, 0), summaries);
    }
}

static void tally_span(const SwoopSpan *span, gpointer tally)
{
    swoop_span_tally_add(tally, span);
}

static void tally_summary(const SwoopTrackSummary *summary, gpointer tally)
{
    swoop_span_tally_add_summary(tally, summary);
}

SwoopTrackReader swoop_tallying_reader(SwoopSpanTally *tally)
{
    return (SwoopTrackReader){tally_span, .data = tally, .summary = tally_summary,
                              .coarse_ns = G_MAXINT64, .with_classes = TRUE};
}

SwoopSpanTally *swoop_store_tally_spans(SwoopStore *self, SwoopRange range)
{
    SwoopSpanTally *tally = swoop_span_tally_new();
    SwoopTrackReader reader = swoop_tallying_reader(tally);
    swoop_store_read_tracks(self, range, &reader);
    return tally;
}

void swoop_store_copy_tracks(SwoopStore *self, SwoopStore *from)
{
    g_autoptr(GArray) summaries = summaries_new();
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    SwoopCursor *row = swoop_db_query(from->db, "SELECT id FROM track_chunks", "");
    while (swoop_db_next(from->db, row)) {
        read_summaries(from, swoop_cursor_int(row, 0), TRUE, summaries, texts);
        insert_summaries(self->db, swoop_cursor_int(row, 0), summaries);
    }
    swoop_db_copy(self->db, from->db, "SELECT " CHUNK_COLUMNS " FROM track_chunks", INSERT_CHUNK);
}
