/* Makes a file of format 1 or 2 read like today's. All that it lacks goes into temporary tables,
 * which SQLite finds first, so the file itself is only read. No other code knows the old formats.
 */
#include <string.h>

#include "model/records/warning.h"
#include "model/store/schema.h"
#include "model/store/store.h"

#define SELECT_SPANS(later_columns)                                                                \
    "SELECT lane, name, begin_ns, end_ns, arguments, " later_columns ", rowid FROM spans"
#define OF_EVENTS " WHERE lane IS '" SWOOP_LANE_EVENTS "'"
#define OF_TRACE " WHERE lane IS NOT '" SWOOP_LANE_EVENTS "'"
#define OF_THREADS " FROM spans WHERE lane IS '" SWOOP_LANE_THREADS "'"

/* Gaps, overflows, damage, resets and missing samples; for events also the start of a section. */
#define TRACE_BREAKS "SELECT count(*) FROM marks WHERE kind IN (0, 1, 2, 3, 8)"
#define EVENT_BREAKS                                                                               \
    "SELECT (SELECT count(*) FROM marks WHERE kind IN (0, 3, 4)) + count(*) FROM warnings"         \
    " WHERE code IN ('" SWOOP_WARNING_EVENTS_LOST "', '" SWOOP_WARNING_DAMAGED "')"

typedef struct {
    SwoopSpanKind kind;
    gint64 start_ns; /* or SWOOP_NO_TIME if it is not certain */
} Last;

typedef struct {
    gboolean has_breaks;
    gint64 first_slice, last_slice; /* rowids of those that the recording's ends cut */
    GHashTable *last;               /* a set of Last */
    GStringChunk *texts;
} Move;

/* Old files do not say which slices a loss touched. */
static void doubt_slice(const Move *self, gint64 rowid, SwoopSpan *span)
{
    if (!self->has_breaks && rowid != self->first_slice && rowid != self->last_slice)
        return;
    span->slack_ns = SWOOP_ENDLESS_SLACK_NS;
    span->own_is_unknown = TRUE;
    span->follows_unseen = self->has_breaks;
}

static void derive_period(Move *self, gboolean start_is_certain, SwoopSpan *span)
{
    SwoopSpanKind kind = swoop_span_kind(span);
    Last *last = g_hash_table_lookup(self->last, &kind);
    if (last == NULL && g_hash_table_size(self->last) == SWOOP_MAX_SPAN_KINDS)
        return;
    if (last == NULL) {
        kind.lane = g_string_chunk_insert(self->texts, kind.lane);
        kind.name = g_string_chunk_insert(self->texts, kind.name);
        g_hash_table_add(self->last, last = SWOOP_NEW(Last, kind, SWOOP_NO_TIME));
    }
    gint64 start_ns = start_is_certain && span->begin_ns != SWOOP_NO_TIME
                          ? span->begin_ns - span->waited_ns
                          : SWOOP_NO_TIME;
    if (start_ns != SWOOP_NO_TIME && last->start_ns != SWOOP_NO_TIME &&
        start_ns - last->start_ns < SWOOP_MAX_TIME_NS)
        span->period_ns = MAX(start_ns - last->start_ns, 0);
    last->start_ns = start_ns;
}

static void add_what_it_lacks(Move *self, gint64 rowid, SwoopSpan *span)
{
    gboolean is_slice = g_str_equal(span->lane, SWOOP_LANE_THREADS);
    if (is_slice)
        doubt_slice(self, rowid, span);
    if (!self->has_breaks)
        derive_period(self,
                      is_slice ? rowid != self->first_slice
                               : span->end_ns != SWOOP_NO_TIME ||
                                     g_str_equal(span->lane, SWOOP_LANE_EVENTS),
                      span);
}

static void move_spans(SwoopStore *self, const char *select, const char *count_breaks)
{
    SwoopDb *db = self->db;
    g_autoptr(GHashTable) last =
        g_hash_table_new_full(swoop_span_kind_hash, swoop_span_kind_equal, g_free, NULL);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    Move move = {swoop_db_number(db, count_breaks) > 0,
                 swoop_db_number(db, "SELECT min(rowid)" OF_THREADS),
                 swoop_db_number(db, "SELECT max(rowid)" OF_THREADS), last, texts};
    for (SwoopCursor *row = swoop_db_query(db, select, ""); swoop_db_next(db, row);) {
        const char *arguments = swoop_cursor_text(row, 4);
        gint64 paused_ns = swoop_cursor_instant(db, row, 6),
               waited_ns = swoop_cursor_instant(db, row, 7);
        if (strlen(arguments) > SWOOP_MAX_ARGUMENTS_BYTES)
            swoop_db_damaged(db, "an event's arguments are past the limit of 16 MiB");
        SwoopSpan span = {swoop_cursor_text(row, 0),
                          swoop_cursor_text(row, 1),
                          swoop_cursor_instant(db, row, 2),
                          swoop_cursor_instant(db, row, 3),
                          arguments,
                          (guint32)swoop_cursor_int(row, 5),
                          MAX(paused_ns, 0),
                          waited_ns >= 0,
                          MAX(waited_ns, 0)};
        add_what_it_lacks(&move, swoop_cursor_int(row, 8), &span);
        swoop_store_add_span(self, &span);
    }
}

void swoop_store_migrate(SwoopStore *self)
{
    SwoopDb *db = self->db;
    gint64 version = swoop_db_number(db, "PRAGMA user_version");
    if (version >= SWOOP_FORMAT_VERSION) {
        swoop_schema_add_temporary(db, version);
        return;
    }
    swoop_db_begin(db);
    swoop_schema_add_temporary(db, version);
    /* An event was written when its fate was known, so only sorting gives them in order. */
    if (version < 2) {
        move_spans(self, SELECT_SPANS("0, 0, NULL") OF_TRACE, TRACE_BREAKS);
        move_spans(self, SELECT_SPANS("0, 0, NULL") OF_EVENTS " ORDER BY begin_ns", EVENT_BREAKS);
    } else {
        move_spans(self, SELECT_SPANS("thread, paused_ns, waited_ns") OF_TRACE, TRACE_BREAKS);
        move_spans(self,
                   SELECT_SPANS("thread, paused_ns, waited_ns") OF_EVENTS
                   " ORDER BY begin_ns - ifnull(waited_ns, 0)",
                   EVENT_BREAKS);
    }
    swoop_store_write_tracks(self, TRUE);
    SwoopCursor *row = swoop_db_query(db, "SELECT name, time_ns, value FROM counters", "");
    while (swoop_db_next(db, row))
        swoop_store_add_counter(self, &(SwoopCounter){swoop_cursor_text(row, 0),
                                                      swoop_cursor_instant(db, row, 1),
                                                      swoop_cursor_double(row, 2)});
    swoop_store_write_tracks(self, TRUE);
    swoop_db_commit(db, TRUE);
}
