/* A session's stack use, and its table in the file. */
#include "model/session/session-private.h"

const GArray *swoop_session_stack_use(const SwoopSession *self)
{
    return self->stack_use;
}

void swoop_session_set_stack_use(SwoopSession *self, GArray *uses)
{
    g_array_ref(uses);
    g_array_unref(self->stack_use);
    self->stack_use = uses;
}

void swoop_session_doubt_stack_use(SwoopSession *self)
{
    swoop_stack_uses_doubt(self->stack_use);
}

static gint64 or_null(gint64 number, gint64 unknown)
{
    return number != unknown ? number : SWOOP_NO_TIME;
}

void swoop_session_write_stack_use(SwoopSession *self, SwoopDb *db)
{
    if (self->stack_use->len == 0)
        return;
    swoop_db_run(db, "DELETE FROM stack_use", "");
    SWOOP_FOR_ARRAY (const SwoopStackUse, use, self->stack_use)
        swoop_db_run(db, "INSERT INTO stack_use VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", "stttttiis",
                     use->thread, or_null(use->block, 0), or_null(use->low, 0),
                     or_null(use->size, SWOOP_NO_BYTES), or_null(use->used, SWOOP_NO_BYTES),
                     or_null(use->free, SWOOP_NO_BYTES), (gint64)use->exact,
                     (gint64)use->overflowed, use->note);
}

static gint64 read_bytes(SwoopDb *db, SwoopCursor *row, int column)
{
    return swoop_cursor_time(row, column) == SWOOP_NO_TIME
               ? SWOOP_NO_BYTES
               : (gint64)swoop_cursor_up_to(db, row, column, G_MAXUINT32);
}

void swoop_session_read_stack_use(SwoopSession *self, SwoopDb *db)
{
    SwoopCursor *row =
        swoop_db_query(db,
                       "SELECT thread, block, low, size, used, free, exact, overflowed, note"
                       " FROM stack_use ORDER BY rowid LIMIT ?",
                       "i", (gint64)SWOOP_MAX_STACKS);
    while (swoop_db_next(db, row))
        swoop_stack_uses_add(
            self->stack_use,
            &(SwoopStackUse){
                (char *)swoop_cursor_text(row, 0), swoop_cursor_up_to(db, row, 1, G_MAXUINT32),
                swoop_cursor_up_to(db, row, 2, G_MAXUINT32), read_bytes(db, row, 3),
                read_bytes(db, row, 4), read_bytes(db, row, 5), swoop_cursor_int(row, 6) != 0,
                swoop_cursor_int(row, 7) != 0, (char *)swoop_cursor_text(row, 8)});
    if (self->interrupted)
        swoop_stack_uses_doubt(self->stack_use);
}
