/* SwoopDb: a session file's SQLite connection.
 *
 * The first error sticks: later calls do nothing, so a run of statements needs one test at its end.
 *
 * Threading: belongs to its session's thread.
 */
#pragma once

#include <gio/gio.h>

#include "base/error.h"

typedef struct SwoopDb SwoopDb;
typedef struct sqlite3_stmt SwoopCursor;

/* `path` may be "" for a temporary file that nobody else sees. `name` is what errors call it. */
SwoopDb *swoop_db_open(const char *path, const char *name, gboolean writable);
void swoop_db_free(SwoopDb *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopDb, swoop_db_free)

gboolean swoop_db_failed(const SwoopDb *self);
gboolean swoop_db_check(const SwoopDb *self, GError **error);

/* Records that the file's content makes no sense; `what` names the part. */
void swoop_db_damaged(SwoopDb *self, const char *what);
void swoop_db_set_cancellable(SwoopDb *self, GCancellable *cancellable);

void swoop_db_exec(SwoopDb *self, const char *sql);
void swoop_db_begin(SwoopDb *self); /* unless a transaction is open */

/* A reader in another program can hold a commit off. Unless `must`, the transaction then stays open
 * for the next try. After an error it is rolled back. Returns whether all is on disk. */
gboolean swoop_db_commit(SwoopDb *self, gboolean must);

/* Gives up the open transaction, and with it the error, so that the file can be read. */
void swoop_db_roll_back(SwoopDb *self);

/* Make it fail with this error, or as a locked file does, unless it has already. */
void swoop_db_fail(SwoopDb *self, const GError *error);
void swoop_db_fail_locked(SwoopDb *self);

/* While it is guarded, it holds the lock that keeps other writers out, and touches the file only to
 * commit. */
void swoop_db_guard(SwoopDb *self);
void swoop_db_unguard(SwoopDb *self);

/* `types` has a letter for each parameter: i gint64; t gint64, NULL if SWOOP_NO_TIME; d double,
 * NULL if NAN; s a string or NULL; b a GBytes or NULL. Statements are kept by the address of `sql`.
 */
void swoop_db_run(SwoopDb *self, const char *sql, const char *types, ...);
SwoopCursor *swoop_db_query(SwoopDb *self, const char *sql, const char *types, ...);
gint64 swoop_db_number(SwoopDb *self, const char *sql);

/* Like swoop_db_run(). A guarded one also keeps the statement until it is committed, even after an
 * error, so that it can be replayed into another file. */
void swoop_db_record(SwoopDb *self, const char *sql, const char *types, ...);
void swoop_db_replay(SwoopDb *self, const SwoopDb *from);

/* Takes as many `numbers` as `sql` has parameters. */
void swoop_db_run_numbers(SwoopDb *self, const char *sql, const gint64 *numbers);

/* Run a cursor until this returns FALSE, which it does after any error. */
gboolean swoop_db_next(SwoopDb *self, SwoopCursor *cursor);

gint64 swoop_cursor_int(SwoopCursor *cursor, int column);
gint64 swoop_cursor_time(SwoopCursor *cursor, int column);
double swoop_cursor_double(SwoopCursor *cursor, int column);
const char *swoop_cursor_text(SwoopCursor *cursor, int column); /* "" for NULL */
GBytes *swoop_cursor_bytes(SwoopCursor *cursor, int column);    /* a copy, or NULL */

/* Copies the rows of `select` in `from` through `insert`. */
void swoop_db_copy(SwoopDb *self, SwoopDb *from, const char *select, const char *insert);

/* A column of a key. A value past `most` marks the file as damaged, and gives 0. */
guint64 swoop_cursor_up_to(SwoopDb *db, SwoopCursor *row, int column, guint64 most);

/* A time, or SWOOP_NO_TIME. One past SWOOP_MAX_TIME_NS marks the file as damaged. */
gint64 swoop_cursor_instant(SwoopDb *db, SwoopCursor *row, int column);
