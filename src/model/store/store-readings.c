/* Reading one variable from a store, and finding where in it to begin and end. */
#include "model/store/store.h"

typedef struct {
    const char *name;
    SwoopReadingFunc func;
    gpointer data;
} Reader;

static gboolean is_named(const SwoopTrackSummary *summary, gpointer data)
{
    return g_str_equal(summary->kind.name, ((Reader *)data)->name);
}

static void give_reading(const SwoopReading *reading, gpointer data)
{
    const Reader *self = data;
    if (g_str_equal(reading->name, self->name))
        self->func(reading, self->data);
}

void swoop_store_read_variable(SwoopStore *self, const char *name, SwoopRange range,
                               SwoopReadingFunc func, gpointer data)
{
    swoop_store_read_tracks(self, range,
                            &(SwoopTrackReader){.data = &(Reader){name, func, data},
                                                .wants = is_named,
                                                .reading = give_reading});
}

/* A variable's readings lie in chunks of rising ids, so each search ends at its first match. Within
 * a chunk that spans the edge, only the first and the last reading are known. */
SwoopRange swoop_store_widen_to_readings(SwoopStore *self, const char *name, SwoopRange range)
{
    SwoopDb *db = self->db;
    SwoopRange wide = range;
    SwoopCursor *row = swoop_db_query(
        db,
        "SELECT CASE WHEN last_ns < ?1 THEN last_ns ELSE first_ns END FROM track_summaries"
        " WHERE chunk <= (SELECT max(+id) FROM track_chunks WHERE first_ns < ?1)"
        " AND lane = '" SWOOP_LANE_VARIABLES "' AND name = ?2 AND first_ns < ?1"
        " ORDER BY chunk DESC LIMIT 1",
        "is", range.from_ns, name);
    while (swoop_db_next(db, row))
        wide.from_ns = MIN(wide.from_ns, swoop_cursor_instant(db, row, 0));
    row = swoop_db_query(
        db,
        "SELECT CASE WHEN first_ns >= ?1 THEN first_ns ELSE last_ns END FROM track_summaries"
        " WHERE chunk >= (SELECT min(+id) FROM track_chunks WHERE end_ns >= ?1)"
        " AND lane = '" SWOOP_LANE_VARIABLES "' AND name = ?2 AND last_ns >= ?1"
        " ORDER BY chunk LIMIT 1",
        "is", range.until_ns, name);
    while (swoop_db_next(db, row))
        wide.until_ns = MAX(wide.until_ns, swoop_cursor_instant(db, row, 0) + 1);
    return wide;
}

static void keep_reading(const SwoopReading *reading, gpointer last)
{
    *(SwoopReading *)last = *reading;
}

SwoopReading swoop_store_reading_before(SwoopStore *self, const char *name, gint64 time_ns)
{
    SwoopReading last = {.time_ns = SWOOP_NO_TIME, .kind = SWOOP_READING_UNKNOWN};
    SwoopRange range = swoop_store_widen_to_readings(self, name, (SwoopRange){time_ns, time_ns});
    if (range.from_ns < time_ns)
        swoop_store_read_variable(self, name, (SwoopRange){range.from_ns, time_ns}, keep_reading,
                                  &last);
    last.name = NULL;
    return last;
}

GArray *swoop_store_cut_by_tracks(SwoopStore *self, SwoopRange range, guint chunks)
{
    GArray *bounds = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_array_append_val(bounds, range.from_ns);
    SwoopCursor *row = swoop_db_query(
        self->db, "SELECT end_ns FROM track_chunks WHERE end_ns > ? AND end_ns < ? ORDER BY end_ns",
        "ii", range.from_ns, range.until_ns);
    for (guint count = 1; swoop_db_next(self->db, row); count++) {
        gint64 end_ns = swoop_cursor_int(row, 0);
        if (count % chunks == 0 && end_ns > g_array_index(bounds, gint64, bounds->len - 1) &&
            end_ns < range.until_ns)
            g_array_append_val(bounds, end_ns);
    }
    if (range.until_ns > range.from_ns)
        g_array_append_val(bounds, range.until_ns);
    return bounds;
}
