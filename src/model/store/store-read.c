/* Reading samples and marks back from a store. The file may be a stranger's, so every value is
 * checked. */
#include "model/store/store.h"

#define SELECT_MARKS "SELECT time_ns, kind, core, count, text FROM marks"

static gboolean is_whole(SwoopRange range)
{
    return range.from_ns == SWOOP_NO_TIME && range.until_ns == SWOOP_NO_TIME;
}

static gint64 end_of(SwoopRange range)
{
    return range.until_ns == SWOOP_NO_TIME ? G_MAXINT64 : range.until_ns;
}

/* Records without a time lie only in the whole session, and no index finds them. */
static SwoopCursor *select_range(SwoopStore *self, const char *all, const char *some,
                                 SwoopRange range)
{
    return is_whole(range) ? swoop_db_query(self->db, all, "")
                           : swoop_db_query(self->db, some, "ii", range.from_ns, end_of(range));
}

static SwoopCursor *select_chunks(SwoopStore *self, SwoopRange range)
{
    return select_range(self,
                        "SELECT id, first_ns, last_ns, counts, samples FROM chunks ORDER BY id",
                        "SELECT id, first_ns, last_ns, counts, samples FROM chunks"
                        " WHERE last_ns >= ? AND first_ns < ? ORDER BY id",
                        range);
}

static void check_chunk(SwoopStore *self, gboolean sound)
{
    if (!sound)
        swoop_db_damaged(self->db, "a chunk of samples does not decode");
}

static void add_counts(SwoopStore *self, SwoopCursor *row, guint32 key_count, SwoopTally *tally)
{
    g_autoptr(GBytes) counts = swoop_cursor_bytes(row, 3);
    check_chunk(self, swoop_chunk_add_counts(counts, key_count, tally));
}

/* Whether sums of the counts stay exact as doubles, and far from wrapping. */
static gboolean add_up(const guint64 *counts, gsize length)
{
    guint64 left = G_GUINT64_CONSTANT(1) << 53;
    for (gsize i = 0; i < length; left -= counts[i++])
        if (counts[i] > left)
            return FALSE;
    return TRUE;
}

/* The samples of the chunk at a cursor, or none if it is damaged. */
static SwoopSamples decode(SwoopStore *self, SwoopCursor *at, guint32 key_count, SwoopChunk *chunk)
{
    gint64 id = swoop_cursor_int(at, 0);
    gboolean timed = swoop_cursor_time(at, 1) != SWOOP_NO_TIME;
    g_auto(SwoopChunkBlobs) blobs = {0};
    SwoopCursor *row =
        swoop_db_query(self->db, "SELECT keys, times, weights FROM chunks WHERE id = ?", "i", id);
    while (swoop_db_next(self->db, row)) {
        swoop_chunk_blobs_clear(&blobs);
        blobs = (SwoopChunkBlobs){NULL, swoop_cursor_bytes(row, 0), swoop_cursor_bytes(row, 1),
                                  swoop_cursor_bytes(row, 2)};
    }
    gboolean sound = (blobs.times != NULL) == timed &&
                     swoop_chunk_decode(chunk, &blobs, key_count) &&
                     add_up((void *)chunk->weights->data, chunk->weights->len);
    check_chunk(self, sound);
    return sound ? swoop_chunk_samples(chunk, 0) : (SwoopSamples){0};
}

typedef struct {
    SwoopTally *tally;
    SwoopSampling *sampling;
} Sums;

static void sum_mark(const SwoopMark *mark, gpointer data)
{
    const Sums *sums = data;
    sums->tally->marks[mark->core][mark->kind] += swoop_mark_weight(mark);
    swoop_sampling_add_mark(sums->sampling, mark);
}

static gboolean lies_in(const SwoopSamples *samples, gsize index, SwoopRange range)
{
    return samples->times_ns[index] >= range.from_ns && samples->times_ns[index] < end_of(range);
}

static void sum_those_in_range(const Sums *sums, SwoopSamples rest, guint32 key_count,
                               SwoopRange range)
{
    while (rest.count > 0 && rest.times_ns != NULL) {
        gboolean inside = lies_in(&rest, 0, range);
        SwoopSamples run = rest;
        for (run.count = 1; run.count < rest.count && lies_in(&rest, run.count, range) == inside;)
            run.count++;
        if (inside) {
            swoop_tally_add(sums->tally, &run, key_count);
            swoop_sampling_add_samples(sums->sampling, &run);
        }
        rest = swoop_samples_skip(&rest, run.count);
    }
}

SwoopTally *swoop_store_tally(SwoopStore *self, guint32 key_count, SwoopRange range,
                              SwoopSampling *sampling)
{
    Sums sums = {swoop_tally_new(), sampling};
    swoop_store_read_marks(self, range, sum_mark, &sums);
    g_auto(SwoopChunk) chunk;
    swoop_chunk_init(&chunk);
    for (SwoopCursor *row = select_chunks(self, range); swoop_db_next(self->db, row);) {
        SwoopRange covered = {swoop_cursor_instant(self->db, row, 1),
                              swoop_cursor_instant(self->db, row, 2) + 1};
        if (covered.from_ns < range.from_ns || covered.until_ns > end_of(range)) {
            sum_those_in_range(&sums, decode(self, row, key_count, &chunk), key_count, range);
            continue;
        }
        add_counts(self, row, key_count, sums.tally);
        if (swoop_sampling_skip(sampling, swoop_cursor_int(row, 4), covered))
            continue;
        SwoopSamples samples = decode(self, row, key_count, &chunk);
        swoop_sampling_add_samples(sampling, &samples);
    }
    check_chunk(self, add_up((void *)sums.tally->samples->data, sums.tally->samples->len));
    return sums.tally;
}

void swoop_store_read_samples(SwoopStore *self, guint32 key_count, SwoopRange range,
                              const SwoopSampleReader *reader)
{
    g_auto(SwoopChunk) chunk;
    swoop_chunk_init(&chunk);
    for (SwoopCursor *row = select_chunks(self, range); swoop_db_next(self->db, row);) {
        gint64 first_ns = swoop_cursor_instant(self->db, row, 1),
               last_ns = swoop_cursor_instant(self->db, row, 2);
        if (first_ns == SWOOP_NO_TIME || last_ns < first_ns)
            continue;
        SwoopRange covered = {first_ns, last_ns + 1};
        if (last_ns - first_ns >= reader->coarse_ns ||
            (reader->needs != NULL && reader->needs(covered, reader->data))) {
            SwoopSamples samples = decode(self, row, key_count, &chunk);
            reader->samples(&samples, reader->data);
        } else if (reader->summed != NULL) {
            g_autoptr(SwoopTally) tally = swoop_tally_new();
            add_counts(self, row, key_count, tally);
            reader->summed(tally, covered, reader->data);
        }
    }
}

static void give_marks(SwoopStore *self, SwoopCursor *row, SwoopMarkFunc func, gpointer data)
{
    while (swoop_db_next(self->db, row)) {
        guint64 kind = swoop_cursor_int(row, 1), core = swoop_cursor_int(row, 2);
        if (core >= SWOOP_MAX_CORES || swoop_cursor_int(row, 3) < 0)
            swoop_db_damaged(self->db, "a mark is out of range");
        else if (kind < SWOOP_N_MARK_KINDS)
            func(&(SwoopMark){kind, swoop_cursor_instant(self->db, row, 0), core,
                              swoop_cursor_int(row, 3), swoop_cursor_text(row, 4)},
                 data);
    }
}

void swoop_store_read_marks(SwoopStore *self, SwoopRange range, SwoopMarkFunc func, gpointer data)
{
    give_marks(self,
               select_range(self, SELECT_MARKS,
                            SELECT_MARKS " WHERE time_ns >= ? AND time_ns < ? ORDER BY time_ns",
                            range),
               func, data);
}

gint64 swoop_store_read_text(SwoopStore *self, SwoopRange range, gint64 after, guint limit,
                             SwoopMarkFunc func, gpointer data)
{
    give_marks(self,
               swoop_db_query(self->db,
                              SELECT_MARKS " WHERE rowid IN (SELECT rowid FROM marks"
                                           " WHERE rowid > ? AND kind = ?"
                                           " AND (?3 ISNULL OR time_ns >= ?3)"
                                           " AND (?4 ISNULL OR time_ns < ?4)"
                                           " ORDER BY rowid DESC LIMIT ?5) ORDER BY rowid",
                              "iitti", after, (gint64)SWOOP_MARK_TEXT, range.from_ns,
                              range.until_ns, (gint64)limit),
               func, data);
    return swoop_db_number(self->db, "SELECT max(rowid) FROM marks");
}
