/* A session's variables: their types and totals, in memory and in its file. */
#include <math.h>

#include "base/text.h"
#include "model/session/session-private.h"

#define MOST_READINGS (G_MAXINT64 / 2)

static SwoopVariableInfo *declare(SwoopSession *self, const char *name, const SwoopValueType *type)
{
    SwoopVariableInfo *variable =
        SWOOP_NEW(SwoopVariableInfo, swoop_clean_text(name, -1, FALSE), swoop_value_type_ref(type),
                  .last_ns = SWOOP_NO_TIME, .last_kind = SWOOP_READING_UNKNOWN);
    g_ptr_array_add(self->variables, variable);
    g_hash_table_insert(self->variables_by_name, variable->name, variable);
    self->has_events = TRUE;
    return variable;
}

static SwoopVariableInfo *find(const SwoopSession *self, const char *name)
{
    SwoopVariableInfo *variable = g_hash_table_lookup(self->variables_by_name, name);
    if (variable != NULL)
        return variable;
    g_autofree char *clean = swoop_clean_text(name, -1, FALSE);
    return g_hash_table_lookup(self->variables_by_name, clean);
}

void swoop_session_declare_variable(SwoopSession *self, const char *name,
                                    const SwoopValueType *type)
{
    if (find(self, name) == NULL)
        declare(self, name, type);
}

const GPtrArray *swoop_session_variables(const SwoopSession *self)
{
    return self->variables;
}

void swoop_session_add_reading(SwoopSession *self, const SwoopReading *reading)
{
    SwoopVariableInfo *variable = find(self, reading->name);
    g_return_if_fail(variable != NULL);
    SwoopReading cut = *reading;
    cut.name = variable->name;
    cut.value = swoop_value_cut(variable->type, reading->value);

    /* The trace's clock and the host's may disagree where one way of reading follows the other. */
    if (swoop_value_totals_count(&variable->totals) > 0 && variable->core == (int)cut.core &&
        cut.time_ns != SWOOP_NO_TIME)
        cut.time_ns = MAX(cut.time_ns, variable->last_ns);

    if (swoop_value_totals_count(&variable->totals) == 0)
        variable->core = (int)cut.core;
    else if (cut.kind != SWOOP_READING_UNKNOWN && variable->core != (int)cut.core)
        variable->core = SWOOP_SEVERAL_CORES;
    swoop_value_totals_add(&variable->totals, variable->type, &cut);

    /* What held after a polled reading is known only from the next. */
    swoop_session_note_change(self, variable->last_kind == SWOOP_READING_POLLED ? variable->last_ns
                                                                                : cut.time_ns);
    variable->last_ns = cut.time_ns;
    variable->last_kind = cut.kind;
    if (self->store != NULL)
        swoop_store_add_reading(self->store, &cut, swoop_value_number(variable->type, cut.value));
    if (self->listener != NULL)
        self->listener_ops->add_reading(&cut, self->listener);
}

void swoop_session_write_variables(SwoopSession *self, SwoopStore *store)
{
    for (guint id = 0; id < self->variables->len; id++) {
        const SwoopVariableInfo *it = self->variables->pdata[id];
        const SwoopValueTotals *totals = &it->totals;
        swoop_db_run(store->db,
                     "INSERT OR REPLACE INTO variables"
                     " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     "issiiiiidiiiti", (gint64)id, it->name, it->type->name,
                     (gint64)it->type->encoding, (gint64)it->type->bits, (gint64)it->core,
                     (gint64)totals->traced, (gint64)totals->polled,
                     swoop_value_totals_mean(totals), (gint64)totals->min, (gint64)totals->max,
                     (gint64)totals->last, it->last_ns, (gint64)it->last_kind);
        if (id < store->variables_written)
            continue;
        SWOOP_FOR_ARRAY (const SwoopEnumerator, enumerator, it->type->enumerators)
            swoop_db_run(store->db, "INSERT INTO enumerators VALUES (?, ?, ?)", "isi", (gint64)id,
                         enumerator->name, (gint64)enumerator->value);
    }
    store->variables_written = self->variables->len;
}

static void read_totals(SwoopVariableInfo *variable, SwoopDb *db, SwoopCursor *row)
{
    const SwoopValueType *type = variable->type;
    SwoopValueTotals *totals = &variable->totals;
    variable->core = swoop_cursor_int(row, 5) == SWOOP_SEVERAL_CORES
                         ? SWOOP_SEVERAL_CORES
                         : (int)swoop_cursor_up_to(db, row, 5, SWOOP_MAX_CORES - 1);
    totals->traced = swoop_cursor_up_to(db, row, 6, MOST_READINGS);
    totals->polled = swoop_cursor_up_to(db, row, 7, MOST_READINGS);
    guint64 count = swoop_value_totals_count(totals);
    double mean = swoop_cursor_time(row, 8) != SWOOP_NO_TIME ? swoop_cursor_double(row, 8) : NAN;
    totals->sum = count > 0 ? mean * (long double)count : 0;
    totals->min = swoop_value_cut(type, swoop_cursor_int(row, 9));
    totals->max = swoop_value_cut(type, swoop_cursor_int(row, 10));
    totals->last = swoop_value_cut(type, swoop_cursor_int(row, 11));
    variable->last_ns = swoop_cursor_instant(db, row, 12);
    variable->last_kind = swoop_cursor_up_to(db, row, 13, SWOOP_READING_UNKNOWN);
}

static void read_variable(SwoopSession *self, SwoopDb *db, SwoopCursor *row)
{
    SwoopEncoding encoding = swoop_cursor_up_to(db, row, 3, SWOOP_N_ENCODINGS - 1);
    gint64 bits = swoop_cursor_int(row, 4);
    gboolean fits =
        encoding == SWOOP_ENCODING_FLOAT ? bits == 32 || bits == 64 : bits >= 1 && bits <= 64;
    if (!fits || swoop_cursor_int(row, 0) != self->variables->len ||
        find(self, swoop_cursor_text(row, 1)) != NULL) {
        swoop_db_damaged(db, "its list of variables is not sound");
        return;
    }
    g_autoptr(SwoopValueType) type =
        swoop_value_type_new(swoop_cursor_text(row, 2), encoding, (guint)bits);
    read_totals(declare(self, swoop_cursor_text(row, 1), type), db, row);
}

void swoop_session_read_variables(SwoopSession *self, SwoopDb *db)
{
    if (swoop_db_number(db, "SELECT count(*) FROM sqlite_schema WHERE name = 'variables'") == 0)
        return;
    SwoopCursor *row =
        swoop_db_query(db,
                       "SELECT id, name, type, encoding, bits, core, traced, polled, mean, min,"
                       " max, last, last_ns, last_kind FROM variables ORDER BY id",
                       "");
    while (swoop_db_next(db, row))
        read_variable(self, db, row);

    row = swoop_db_query(db, "SELECT variable, name, value FROM enumerators ORDER BY rowid", "");
    while (swoop_db_next(db, row)) {
        guint64 id = swoop_cursor_int(row, 0);
        if (id < self->variables->len)
            swoop_value_type_add_enumerator(((SwoopVariableInfo *)self->variables->pdata[id])->type,
                                            swoop_cursor_text(row, 1), swoop_cursor_int(row, 2));
        else
            swoop_db_damaged(db, "an enumerator has no variable");
    }
}
