#include "model/store/db.h"

#include <errno.h>
#include <sqlite3.h>
#include <string.h>

#include "base/output.h"
#include "model/records/record.h"

#define BUSY_TIMEOUT_MS 10000
#define BRIEF_BUSY_TIMEOUT_MS 100

#define MOST_PARAMETERS 15

/* A statement with its parameters. One that is kept owns them. */
typedef struct {
    const char *sql;
    const char *types;
    union {
        gint64 integer;
        double real;
        const char *text;
        GBytes *bytes;
    } values[MOST_PARAMETERS];
} Call;

struct SwoopDb {
    sqlite3 *connection;
    char *name;
    gboolean writable;
    GHashTable *statements; /* by the address of their SQL */
    GArray *uncommitted;    /* Call, while it is guarded; else NULL */
    GCancellable *cancellable;
    GError *error;
};

void swoop_db_damaged(SwoopDb *self, const char *what)
{
    if (self->error == NULL)
        swoop_fail(&self->error, SWOOP_ERROR_DAMAGED, "%s is damaged (%s). Get another copy of it.",
                   self->name, what);
}

void swoop_db_fail(SwoopDb *self, const GError *error)
{
    if (self->error == NULL)
        self->error = g_error_copy(error);
}

void swoop_db_fail_locked(SwoopDb *self)
{
    if (self->error == NULL)
        swoop_fail(&self->error, SWOOP_ERROR_BUSY, "%s is locked by another program.%s", self->name,
                   self->uncommitted != NULL ? "" : " Close it there and try again.");
}

/* Returns whether `status` is a success. */
static gboolean note(SwoopDb *self, int status)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return TRUE;
    if (self->error != NULL ||
        g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
        return FALSE;

    int code = sqlite3_system_errno(self->connection);
    const char *reason = sqlite3_errmsg(self->connection);
    if (code == 0) /* SQLite forgets a failed write's errno once it has rolled back */
        sqlite3_file_control(self->connection, "main", SQLITE_FCNTL_LAST_ERRNO, &code);

    switch (status & 0xFF) {
    case SQLITE_FULL:
        swoop_output_fail(&self->error, self->name, ENOSPC);
        break;
    case SQLITE_BUSY:
        swoop_db_fail_locked(self);
        break;
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
        if (self->writable)
            swoop_output_fail(&self->error, self->name,
                              code != 0                      ? code
                              : status == SQLITE_IOERR_WRITE ? EFBIG
                                                             : EIO);
        else
            swoop_fail(&self->error, SWOOP_ERROR_FAILED, "Cannot read %s: %s.", self->name,
                       code != 0 ? g_strerror(code) : reason);
        break;
    default:
        swoop_db_damaged(self, reason);
    }
    return FALSE;
}

static int on_progress(void *data)
{
    return g_cancellable_is_cancelled(((SwoopDb *)data)->cancellable);
}

/* A session may come from a stranger, so nothing in it may run: no view, trigger or module. */
static void harden(SwoopDb *self)
{
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_drop_modules(self->connection, NULL);
    sqlite3_limit(self->connection, SQLITE_LIMIT_SQL_LENGTH, 100000);
    sqlite3_limit(self->connection, SQLITE_LIMIT_ATTACHED, 0);
    swoop_db_exec(self, "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0");
}

static void finalize_statement(gpointer statement)
{
    sqlite3_finalize(statement);
}

SwoopDb *swoop_db_open(const char *path, const char *name, gboolean writable)
{
    SwoopDb *self = g_new0(SwoopDb, 1);
    self->name = g_strdup(name);
    self->writable = writable;
    self->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize_statement);

    /* An absolute path cannot be taken for a "file:" URI or for ":memory:". */
    g_autofree char *absolute =
        path[0] != '\0' ? g_canonicalize_filename(path, NULL) : g_strdup("");
    int flags = writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    if (note(self,
             sqlite3_open_v2(absolute, &self->connection, flags | SQLITE_OPEN_NOMUTEX, NULL))) {
        sqlite3_extended_result_codes(self->connection, TRUE);
        sqlite3_busy_timeout(self->connection, BUSY_TIMEOUT_MS);
        sqlite3_progress_handler(self->connection, 1000, on_progress, self);
        harden(self);
    }
    return self;
}

void swoop_db_free(SwoopDb *self)
{
    g_clear_pointer(&self->uncommitted, g_array_unref);
    g_hash_table_unref(self->statements);
    sqlite3_close(self->connection);
    g_clear_object(&self->cancellable);
    g_clear_error(&self->error);
    g_free(self->name);
    g_free(self);
}

gboolean swoop_db_failed(const SwoopDb *self)
{
    return self->error != NULL;
}

gboolean swoop_db_check(const SwoopDb *self, GError **error)
{
    return swoop_pass_on(error, self->error);
}

void swoop_db_set_cancellable(SwoopDb *self, GCancellable *cancellable)
{
    g_set_object(&self->cancellable, cancellable);
}

void swoop_db_exec(SwoopDb *self, const char *sql)
{
    if (self->error == NULL)
        note(self, sqlite3_exec(self->connection, sql, NULL, NULL, NULL));
}

void swoop_db_begin(SwoopDb *self)
{
    if (self->error == NULL && sqlite3_get_autocommit(self->connection))
        swoop_db_exec(self, self->uncommitted != NULL ? "BEGIN IMMEDIATE" : "BEGIN");
}

gboolean swoop_db_commit(SwoopDb *self, gboolean must)
{
    if (self->connection == NULL || sqlite3_get_autocommit(self->connection))
        return self->error == NULL;
    int status = SQLITE_ERROR;
    if (self->error == NULL) {
        sqlite3_busy_timeout(self->connection, must ? BUSY_TIMEOUT_MS : BRIEF_BUSY_TIMEOUT_MS);
        status = sqlite3_exec(self->connection, "COMMIT", NULL, NULL, NULL);
        if (must || (status & 0xFF) != SQLITE_BUSY)
            note(self, status);
        sqlite3_busy_timeout(self->connection, BUSY_TIMEOUT_MS);
    }
    if (self->error != NULL)
        sqlite3_exec(self->connection, "ROLLBACK", NULL, NULL, NULL);
    if (status == SQLITE_OK && self->uncommitted != NULL) {
        g_array_set_size(self->uncommitted, 0);
        swoop_db_begin(self);
    }
    return status == SQLITE_OK;
}

void swoop_db_roll_back(SwoopDb *self)
{
    if (self->connection != NULL && !sqlite3_get_autocommit(self->connection))
        sqlite3_exec(self->connection, "ROLLBACK", NULL, NULL, NULL);
    g_clear_error(&self->error);
}

static void clear_call(gpointer data)
{
    Call *call = data;
    for (guint i = 0; call->types[i] != '\0'; i++) {
        if (call->types[i] == 's')
            g_free((char *)call->values[i].text);
        else if (call->types[i] == 'b')
            g_clear_pointer(&call->values[i].bytes, g_bytes_unref);
    }
}

void swoop_db_guard(SwoopDb *self)
{
    self->uncommitted = swoop_array_new(sizeof(Call), clear_call);
    swoop_db_exec(self, "PRAGMA cache_spill = OFF");
    swoop_db_begin(self);
}

void swoop_db_unguard(SwoopDb *self)
{
    if (self->uncommitted == NULL)
        return;
    g_clear_pointer(&self->uncommitted, g_array_unref);
    swoop_db_roll_back(self); /* of a transaction that only held the lock */
}

static sqlite3_stmt *prepare(SwoopDb *self, const char *sql)
{
    if (self->error != NULL)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(self->statements, sql);
    if (statement == NULL &&
        note(self, sqlite3_prepare_v2(self->connection, sql, -1, &statement, NULL)))
        g_hash_table_insert(self->statements, (gpointer)sql, statement);
    return statement;
}

static int bind_bytes(sqlite3_stmt *statement, int index, GBytes *bytes)
{
    if (bytes == NULL)
        return sqlite3_bind_null(statement, index);
    return sqlite3_bind_blob64(statement, index, g_bytes_get_data(bytes, NULL),
                               g_bytes_get_size(bytes), SQLITE_STATIC);
}

static Call gather(const char *sql, const char *types, va_list args)
{
    Call call = {sql, types};
    g_assert(strlen(types) <= MOST_PARAMETERS);
    for (guint i = 0; types[i] != '\0'; i++) {
        if (types[i] == 'd')
            call.values[i].real = va_arg(args, double);
        else if (types[i] == 's')
            call.values[i].text = va_arg(args, const char *);
        else if (types[i] == 'b')
            call.values[i].bytes = va_arg(args, GBytes *);
        else
            call.values[i].integer = va_arg(args, gint64);
    }
    return call;
}

static sqlite3_stmt *bind(SwoopDb *self, const Call *call)
{
    sqlite3_stmt *statement = prepare(self, call->sql);
    for (int i = 0; statement != NULL && call->types[i] != '\0'; i++) {
        char type = call->types[i];
        if (type == 'd')
            note(self, sqlite3_bind_double(statement, i + 1, call->values[i].real));
        else if (type == 's')
            note(self,
                 sqlite3_bind_text(statement, i + 1, call->values[i].text, -1, SQLITE_STATIC));
        else if (type == 'b')
            note(self, bind_bytes(statement, i + 1, call->values[i].bytes));
        else if (type == 't' && call->values[i].integer == SWOOP_NO_TIME)
            note(self, sqlite3_bind_null(statement, i + 1));
        else
            note(self, sqlite3_bind_int64(statement, i + 1, call->values[i].integer));
    }
    return statement;
}

gboolean swoop_db_next(SwoopDb *self, SwoopCursor *cursor)
{
    if (self->error == NULL &&
        !g_cancellable_set_error_if_cancelled(self->cancellable, &self->error)) {
        int status = sqlite3_step(cursor);
        if (status == SQLITE_ROW)
            return TRUE;
        note(self, status);
    }
    sqlite3_reset(cursor);
    return FALSE;
}

static void run(SwoopDb *self, const Call *call)
{
    swoop_db_begin(self);
    swoop_db_next(self, bind(self, call));
}

void swoop_db_run(SwoopDb *self, const char *sql, const char *types, ...)
{
    va_list args;
    va_start(args, types);
    Call call = gather(sql, types, args);
    va_end(args);
    run(self, &call);
}

void swoop_db_record(SwoopDb *self, const char *sql, const char *types, ...)
{
    va_list args;
    va_start(args, types);
    Call call = gather(sql, types, args);
    va_end(args);
    run(self, &call);
    if (self->uncommitted == NULL)
        return;
    for (guint i = 0; types[i] != '\0'; i++) {
        if (types[i] == 's')
            call.values[i].text = g_strdup(call.values[i].text);
        else if (types[i] == 'b' && call.values[i].bytes != NULL)
            g_bytes_ref(call.values[i].bytes);
    }
    g_array_append_val(self->uncommitted, call);
}

void swoop_db_replay(SwoopDb *self, const SwoopDb *from)
{
    for (guint i = 0; i < from->uncommitted->len; i++)
        run(self, &g_array_index(from->uncommitted, Call, i));
}

void swoop_db_run_numbers(SwoopDb *self, const char *sql, const gint64 *numbers)
{
    swoop_db_begin(self);
    sqlite3_stmt *statement = prepare(self, sql);
    for (int i = 0, count = sqlite3_bind_parameter_count(statement); i < count; i++)
        note(self, sqlite3_bind_int64(statement, i + 1, numbers[i]));
    swoop_db_next(self, statement);
}

SwoopCursor *swoop_db_query(SwoopDb *self, const char *sql, const char *types, ...)
{
    va_list args;
    va_start(args, types);
    Call call = gather(sql, types, args);
    va_end(args);
    return bind(self, &call);
}

gint64 swoop_db_number(SwoopDb *self, const char *sql)
{
    gint64 number = 0;
    for (SwoopCursor *row = prepare(self, sql); swoop_db_next(self, row);)
        number = swoop_cursor_int(row, 0);
    return number;
}

gint64 swoop_cursor_int(SwoopCursor *cursor, int column)
{
    return sqlite3_column_int64(cursor, column);
}

gint64 swoop_cursor_time(SwoopCursor *cursor, int column)
{
    return sqlite3_column_type(cursor, column) == SQLITE_NULL
               ? SWOOP_NO_TIME
               : sqlite3_column_int64(cursor, column);
}

double swoop_cursor_double(SwoopCursor *cursor, int column)
{
    return sqlite3_column_double(cursor, column);
}

const char *swoop_cursor_text(SwoopCursor *cursor, int column)
{
    const unsigned char *text = sqlite3_column_text(cursor, column);
    return text != NULL ? (const char *)text : "";
}

GBytes *swoop_cursor_bytes(SwoopCursor *cursor, int column)
{
    const void *data = sqlite3_column_blob(cursor, column);
    return data != NULL ? g_bytes_new(data, sqlite3_column_bytes(cursor, column)) : NULL;
}

void swoop_db_copy(SwoopDb *self, SwoopDb *from, const char *select, const char *insert)
{
    swoop_db_begin(self);
    sqlite3_stmt *target = prepare(self, insert);
    for (SwoopCursor *row = prepare(from, select); swoop_db_next(from, row);) {
        if (self->error != NULL)
            continue;
        for (int column = 0; column < sqlite3_column_count(row); column++)
            note(self, sqlite3_bind_value(target, column + 1, sqlite3_column_value(row, column)));
        swoop_db_next(self, target);
    }
    if (self->error == NULL)
        self->error = g_steal_pointer(&from->error);
}

guint64 swoop_cursor_up_to(SwoopDb *db, SwoopCursor *row, int column, guint64 most)
{
    guint64 value = swoop_cursor_int(row, column);
    if (value <= most)
        return value;
    swoop_db_damaged(db, "a key is out of range");
    return 0;
}

gint64 swoop_cursor_instant(SwoopDb *db, SwoopCursor *row, int column)
{
    gint64 time_ns = swoop_cursor_time(row, column);
    if (time_ns == SWOOP_NO_TIME || (time_ns > -SWOOP_MAX_TIME_NS && time_ns < SWOOP_MAX_TIME_NS))
        return time_ns;
    swoop_db_damaged(db, "a time is out of range");
    return SWOOP_NO_TIME;
}
