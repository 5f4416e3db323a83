/* Reading a session's records back from its store, for a range of time. */
#include "model/session/session-private.h"

void swoop_session_read_keys(SwoopSession *self, SwoopDb *db)
{
    SwoopCursor *row =
        swoop_db_query(db, "SELECT id, address, caller FROM frames WHERE id > ? ORDER BY id", "i",
                       (gint64)swoop_keys_frame_count(self->keys));
    while (swoop_db_next(db, row)) {
        /* A caller comes before its callees, which rules out loops. */
        guint32 caller = swoop_cursor_up_to(db, row, 2, swoop_keys_frame_count(self->keys));
        if (swoop_keys_intern_frame(self->keys, caller, swoop_cursor_int(row, 1)) !=
            swoop_cursor_int(row, 0))
            swoop_db_damaged(db, "a stack frame is missing");
        else if (swoop_keys_frame_depth(self->keys, swoop_cursor_int(row, 0)) >
                 SWOOP_MAX_STACK_DEPTH + 1)
            swoop_db_damaged(db, "a stack is past the limit of 1,024 frames");
    }

    row = swoop_db_query(db,
                         "SELECT id, activity, address, callers, thread, thread_state, exception,"
                         " core, event FROM keys WHERE id >= ? ORDER BY id",
                         "i", (gint64)swoop_keys_count(self->keys));
    while (swoop_db_next(db, row)) {
        SwoopKey key = {
            .activity = swoop_cursor_up_to(db, row, 1, SWOOP_ACTIVITY_UNAVAILABLE),
            .address = swoop_cursor_int(row, 2),
            .callers = swoop_cursor_up_to(db, row, 3, swoop_keys_frame_count(self->keys)),
            .thread = swoop_cursor_up_to(db, row, 4, G_MAXUINT32),
            .thread_state = swoop_cursor_up_to(db, row, 5, G_MAXUINT8),
            .exception = swoop_cursor_up_to(db, row, 6, G_MAXUINT16),
            .core = swoop_cursor_up_to(db, row, 7, SWOOP_MAX_CORES - 1),
            .event = swoop_cursor_up_to(db, row, 8, G_MAXUINT16),
        };
        if (swoop_keys_append(self->keys, &key) != swoop_cursor_int(row, 0))
            swoop_db_damaged(db, "a key is missing");
    }
}

void swoop_session_begin_reading(SwoopSession *self)
{
    swoop_db_begin(self->store->db);
    swoop_store_write_records(self->store, swoop_keys_count(self->keys), FALSE);
    if (self->interrupted) /* another program may have recorded more since it was opened */
        swoop_session_read_keys(self, self->store->db);
}

gboolean swoop_session_end_reading(SwoopSession *self, GError **error)
{
    /* A recording's chunks must wait for their keys, which the next flush writes. */
    if (self->store->read_only || self->store->finished)
        swoop_db_commit(self->store->db, TRUE);
    return swoop_db_check(self->store->db, error);
}

gboolean swoop_session_check_time(const SwoopSession *self, GError **error)
{
    return self->end_ns != SWOOP_NO_TIME ||
           swoop_fail(error, SWOOP_ERROR_NO_TIME,
                      "These samples have no times, so a time range cannot be chosen. A raw "
                      "capture gets them from --clock and --interval.");
}

SwoopTally *swoop_session_tally_range(SwoopSession *self, gint64 from_ns, gint64 until_ns,
                                      GError **error)
{
    if (!swoop_session_check_time(self, error))
        return NULL;
    g_return_val_if_fail(self->store != NULL, NULL);
    if (self->interrupted)
        until_ns = until_ns == SWOOP_NO_TIME ? self->end_ns : MIN(until_ns, self->end_ns);
    if (self->last_range.tally != NULL && self->last_range.from_ns == from_ns &&
        self->last_range.until_ns == until_ns)
        return swoop_tally_copy(self->last_range.tally);

    g_clear_pointer(&self->last_range.tally, swoop_tally_free);
    g_clear_pointer(&self->last_range.sampling, swoop_sampling_unref);
    self->last_range.sampling = swoop_sampling_new(self);
    swoop_session_begin_reading(self);
    g_autoptr(SwoopTally) tally =
        swoop_store_tally(self->store, swoop_keys_count(self->keys),
                          (SwoopRange){from_ns, until_ns}, self->last_range.sampling);
    if (!swoop_session_end_reading(self, error))
        return NULL;
    self->last_range.from_ns = from_ns;
    self->last_range.until_ns = until_ns;
    self->last_range.tally = swoop_tally_copy(tally);
    return g_steal_pointer(&tally);
}
