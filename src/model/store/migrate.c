/* Makes a file of format 1 or 2 read like today's. All that it lacks goes into temporary tables,
 * which SQLite finds first, so the file itself is only read. No other code knows the old formats.
 */
#include <string.h>

#include "model/store/schema.h"
#include "model/store/store.h"

#define SELECT_SPANS(later_columns)                                                                \
    "SELECT lane, name, begin_ns, end_ns, arguments, " later_columns " FROM spans"

static void move_spans(SwoopStore *self, const char *select)
{
    SwoopDb *db = self->db;
    for (SwoopCursor *row = swoop_db_query(db, select, ""); swoop_db_next(db, row);) {
        const char *arguments = swoop_cursor_text(row, 4);
        gint64 paused_ns = swoop_cursor_instant(db, row, 6),
               waited_ns = swoop_cursor_instant(db, row, 7);
        if (strlen(arguments) > SWOOP_MAX_ARGUMENTS_BYTES)
            swoop_db_damaged(db, "an event's arguments are past the limit of 16 MiB");
        swoop_store_add_span(
            self, &(SwoopSpan){swoop_cursor_text(row, 0), swoop_cursor_text(row, 1),
                               swoop_cursor_instant(db, row, 2), swoop_cursor_instant(db, row, 3),
                               arguments, (guint32)swoop_cursor_int(row, 5), MAX(paused_ns, 0),
                               waited_ns >= 0, MAX(waited_ns, 0)});
    }
}

void swoop_store_migrate(SwoopStore *self)
{
    SwoopDb *db = self->db;
    gint64 version = swoop_db_number(db, "PRAGMA user_version");
    if (version >= SWOOP_FORMAT_VERSION)
        return;
    swoop_db_begin(db);
    swoop_schema_add_temporary(db, version);
    move_spans(self, version < 2 ? SELECT_SPANS("0, 0, NULL")
                                 : SELECT_SPANS("thread, paused_ns, waited_ns"));
    swoop_store_write_tracks(self, TRUE);
    SwoopCursor *row = swoop_db_query(db, "SELECT name, time_ns, value FROM counters", "");
    while (swoop_db_next(db, row))
        swoop_store_add_counter(self, &(SwoopCounter){swoop_cursor_text(row, 0),
                                                      swoop_cursor_instant(db, row, 1),
                                                      swoop_cursor_double(row, 2)});
    swoop_store_write_tracks(self, TRUE);
    swoop_db_commit(db, TRUE);
}
