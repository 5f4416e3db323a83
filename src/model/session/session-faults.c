/* A session's faults, in memory and in its file. */
#include "model/session/session-private.h"

const GArray *swoop_session_faults(const SwoopSession *self)
{
    return self->faults;
}

void swoop_session_set_fault(SwoopSession *self, guint number, const SwoopFault *fault)
{
    if (number < self->faults->len)
        g_array_index(self->faults, SwoopFault, number) = *fault;
    else if (self->faults->len < SWOOP_MAX_FAULTS)
        g_array_append_vals(self->faults, fault, 1);
    self->faults_changed = TRUE;
}

static void write_fault(SwoopDb *db, gint64 id, const SwoopFault *fault)
{
    const guint32 *status = fault->status.bits, *earlier = fault->earlier.bits;
    swoop_db_run(db, "INSERT INTO faults VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 "itiiiiiiiiiiiii", id, fault->time_ns, (gint64)fault->exception,
                 (gint64)fault->flags, (gint64)fault->thread, (gint64)fault->instruction,
                 (gint64)fault->mmfar, (gint64)fault->bfar, (gint64)fault->sfar,
                 (gint64)status[SWOOP_CFSR], (gint64)status[SWOOP_HFSR], (gint64)status[SWOOP_SFSR],
                 (gint64)earlier[SWOOP_CFSR], (gint64)earlier[SWOOP_HFSR],
                 (gint64)earlier[SWOOP_SFSR]);
    for (guint i = 0; i < SWOOP_N_FAULT_REGISTERS; i++)
        if (fault->known >> i & 1)
            swoop_db_run(db, "INSERT INTO fault_registers VALUES (?, ?, ?)", "iii", id, (gint64)i,
                         (gint64)fault->registers[i]);
    for (guint i = 0; i < fault->depth; i++)
        swoop_db_run(db, "INSERT INTO fault_frames VALUES (?, ?, ?)", "iii", id,
                     (gint64)fault->frames[i].address, (gint64)fault->frames[i].is_return);
}

void swoop_session_write_faults(SwoopSession *self, SwoopDb *db)
{
    swoop_db_run(db, "DELETE FROM faults", "");
    swoop_db_run(db, "DELETE FROM fault_registers", "");
    swoop_db_run(db, "DELETE FROM fault_frames", "");
    for (guint i = 0; i < self->faults->len; i++)
        write_fault(db, i, &g_array_index(self->faults, SwoopFault, i));
    self->faults_changed = FALSE;
}

static guint32 word_at(SwoopDb *db, SwoopCursor *row, int column)
{
    return swoop_cursor_up_to(db, row, column, G_MAXUINT32);
}

static void read_fault(SwoopSession *self, SwoopDb *db, SwoopCursor *row)
{
    SwoopFault fault = {
        .time_ns = swoop_cursor_instant(db, row, 1),
        .exception = swoop_cursor_up_to(db, row, 2, SWOOP_SECUREFAULT),
        .flags = word_at(db, row, 3) & SWOOP_FAULT_ALL_FLAGS,
        .thread = word_at(db, row, 4),
        .instruction = word_at(db, row, 5),
        .mmfar = word_at(db, row, 6),
        .bfar = word_at(db, row, 7),
        .sfar = word_at(db, row, 8),
    };
    for (int i = 0; i < SWOOP_N_FAULT_STATUS; i++) {
        fault.status.bits[i] = word_at(db, row, 9 + i);
        fault.earlier.bits[i] = word_at(db, row, 9 + SWOOP_N_FAULT_STATUS + i);
    }
    if (swoop_cursor_int(row, 0) != self->faults->len || self->faults->len == SWOOP_MAX_FAULTS)
        swoop_db_damaged(db, "its list of faults is not sound");
    else
        g_array_append_val(self->faults, fault);
}

static SwoopFault *fault_of(SwoopSession *self, SwoopDb *db, SwoopCursor *row)
{
    guint64 id = swoop_cursor_int(row, 0);
    if (id < self->faults->len)
        return &g_array_index(self->faults, SwoopFault, id);
    swoop_db_damaged(db, "a register or a frame belongs to no fault");
    return NULL;
}

void swoop_session_read_faults(SwoopSession *self, SwoopDb *db)
{
    if (swoop_db_number(db, "SELECT count(*) FROM sqlite_schema WHERE name = 'faults'") == 0)
        return;
    SwoopCursor *row = swoop_db_query(
        db,
        "SELECT id, time_ns, exception, flags, thread, instruction, mmfar, bfar, sfar, cfsr, hfsr,"
        " sfsr, earlier_cfsr, earlier_hfsr, earlier_sfsr FROM faults ORDER BY id",
        "");
    while (swoop_db_next(db, row))
        read_fault(self, db, row);

    row = swoop_db_query(db, "SELECT fault, number, value FROM fault_registers", "");
    for (SwoopFault *fault; swoop_db_next(db, row);) {
        guint number = swoop_cursor_up_to(db, row, 1, SWOOP_N_FAULT_REGISTERS - 1);
        if ((fault = fault_of(self, db, row)) == NULL)
            continue;
        fault->registers[number] = word_at(db, row, 2);
        fault->known |= 1U << number;
    }

    row =
        swoop_db_query(db, "SELECT fault, address, is_return FROM fault_frames ORDER BY rowid", "");
    for (SwoopFault *fault; swoop_db_next(db, row);) {
        if ((fault = fault_of(self, db, row)) != NULL && fault->depth < SWOOP_MAX_FAULT_FRAMES)
            fault->frames[fault->depth++] =
                (SwoopFaultFrame){word_at(db, row, 1), swoop_cursor_int(row, 2) != 0};
    }
}
