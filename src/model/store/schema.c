#include "model/store/schema.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/units.h"

#define HEADER_BYTES 100
#define OPTIONAL G_MAXINT /* a file of any version may lack the table */

static const char magic[] = "SQLite format 3";

static const struct {
    int since; /* the first version of the format that has it */
    const char *name;
    const char *rest;
} tables[] = {
    {1, "meta", "(name TEXT PRIMARY KEY, value) WITHOUT ROWID"},
    {1, "functions",
     "(core INTEGER, function TEXT, address INTEGER, file TEXT, line INTEGER,"
     " isr INTEGER, samples INTEGER)"},
    {1, "totals",
     "(core INTEGER PRIMARY KEY, samples INTEGER, sleep INTEGER, outside_elf INTEGER,"
     " unavailable INTEGER)"},
    {1, "warnings", "(code TEXT, message TEXT)"},
    {1, "keys",
     "(id INTEGER PRIMARY KEY, activity INTEGER, address INTEGER, callers INTEGER,"
     " thread INTEGER, thread_state INTEGER, exception INTEGER, core INTEGER,"
     " event INTEGER)"},
    {1, "frames", "(id INTEGER PRIMARY KEY, address INTEGER, caller INTEGER)"},
    {1, "chunks",
     "(id INTEGER PRIMARY KEY, first_ns INTEGER, last_ns INTEGER, samples INTEGER,"
     " counts BLOB, keys BLOB, times BLOB, weights BLOB)"},
    {1, "marks",
     "(time_ns INTEGER, kind INTEGER, core INTEGER, count INTEGER, text TEXT);"
     "CREATE INDEX marks_by_time ON marks (time_ns)"},
    {1, "images",
     "(id INTEGER PRIMARY KEY, path TEXT, offset INTEGER, mtime_us INTEGER,"
     " content BLOB, debug_content BLOB)"},
    {1, "sources", "(path TEXT PRIMARY KEY, changed INTEGER, content BLOB)"},
    {2, "threads", "(id INTEGER PRIMARY KEY, name TEXT, entry INTEGER, idle INTEGER)"},
    {2, "events", "(id INTEGER PRIMARY KEY, name TEXT)"},
    {2, "symbols", "(address INTEGER, size INTEGER, name TEXT)"},
    {2, "figures", "(scope TEXT, name TEXT, value INTEGER)"},
    {3, "warning_times", "(warning INTEGER PRIMARY KEY, from_ns INTEGER, until_ns INTEGER)"},
    {3, "faults",
     "(id INTEGER PRIMARY KEY, time_ns INTEGER, exception INTEGER, flags INTEGER, thread INTEGER,"
     " instruction INTEGER, mmfar INTEGER, bfar INTEGER, sfar INTEGER, cfsr INTEGER, hfsr INTEGER,"
     " sfsr INTEGER, earlier_cfsr INTEGER, earlier_hfsr INTEGER, earlier_sfsr INTEGER)"},
    {3, "fault_registers", "(fault INTEGER, number INTEGER, value INTEGER)"},
    {3, "fault_frames", "(fault INTEGER, address INTEGER, is_return INTEGER)"},
    {3, "flash", "(address INTEGER PRIMARY KEY, content BLOB)"},
    {3, "track_chunks",
     "(id INTEGER PRIMARY KEY, first_ns INTEGER, end_ns INTEGER, records BLOB);"
     "CREATE INDEX track_chunks_by_time ON track_chunks (first_ns, end_ns)"},
    {3, "track_summaries",
     "(chunk INTEGER, number INTEGER, core INTEGER, lane TEXT, name TEXT,"
     " thread INTEGER, count INTEGER, first_ns INTEGER, last_ns INTEGER,"
     " end_ns INTEGER, total REAL, min REAL, max REAL, details BLOB,"
     " PRIMARY KEY (chunk, number)) WITHOUT ROWID"},
    {OPTIONAL, "stack_use",
     "(thread TEXT, block INTEGER, low INTEGER, size INTEGER, used INTEGER, free INTEGER,"
     " exact INTEGER, overflowed INTEGER, note TEXT)"},
    {3, "variables",
     "(id INTEGER PRIMARY KEY, name TEXT, type TEXT, encoding INTEGER, bits INTEGER,"
     " core INTEGER, traced INTEGER, polled INTEGER, mean REAL, min INTEGER, max INTEGER,"
     " last INTEGER, last_ns INTEGER, last_kind INTEGER)"},
    {3, "enumerators", "(variable INTEGER, name TEXT, value INTEGER)"},
};

static void create_table(SwoopDb *db, const char *schema, gsize index)
{
    g_autofree char *sql =
        g_strdup_printf("CREATE TABLE %s.%s %s", schema, tables[index].name, tables[index].rest);
    swoop_db_exec(db, sql);
}

void swoop_schema_create(SwoopDb *db)
{
    swoop_db_begin(db);
    swoop_db_exec(db, "PRAGMA application_id = " G_STRINGIFY(SWOOP_APPLICATION_ID));
    swoop_db_exec(db, "PRAGMA user_version = " G_STRINGIFY(SWOOP_FORMAT_VERSION));
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        create_table(db, "main", i);
}

void swoop_schema_add_temporary(SwoopDb *db, gint64 version)
{
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++) {
        gboolean needed = tables[i].since > MAX(version, 1);
        SwoopCursor *row =
            swoop_db_query(db, "SELECT 1 FROM sqlite_schema WHERE name = ?", "s", tables[i].name);
        while (swoop_db_next(db, row))
            needed = FALSE;
        if (needed)
            create_table(db, "temp", i);
    }
}

gboolean swoop_schema_sniff(const guint8 *head, gsize size)
{
    /* Half of the magic is enough to call a file a truncated database. */
    return size >= sizeof magic / 2 && memcmp(head, magic, MIN(size, sizeof magic)) == 0;
}

static gboolean fail_truncated(const char *path, guint64 size, GError **error)
{
    return swoop_fail(error, SWOOP_ERROR_TRUNCATED,
                      "%s is truncated: it ends after %s bytes. Copy or download it again.", path,
                      swoop_format_count(size).text);
}

/* Reads the header directly, so that SQLite never touches a file that is not ours, and because it
 * calls a short file corrupt or, if only part of a page is gone, does not notice. */
static gboolean check_header(const char *path, gboolean check_size, GError **error)
{
    guint8 header[HEADER_BYTES];
    FILE *file = g_fopen(path, "rbe");
    if (file == NULL)
        return swoop_fail(error, SWOOP_ERROR_FAILED, "Cannot open %s: %s.", path,
                          g_strerror(errno));
    gsize length = fread(header, 1, sizeof header, file);
    guint64 size = fseeko(file, 0, SEEK_END) == 0 ? ftello(file) : 0;
    fclose(file);

    if (swoop_schema_sniff(header, length) && length < sizeof header)
        return fail_truncated(path, length, error);
    if (!swoop_schema_sniff(header, length))
        return swoop_fail(error, SWOOP_ERROR_FOREIGN, "%s is not a Swoop session.", path);
    if (swoop_read_number(header + 68, 4, TRUE) != SWOOP_APPLICATION_ID)
        return swoop_fail(error, SWOOP_ERROR_FOREIGN,
                          "%s is not a Swoop session: it is another program's SQLite "
                          "database.",
                          path);
    guint32 version = swoop_read_number(header + 60, 4, TRUE);
    if (version > SWOOP_FORMAT_VERSION)
        return swoop_fail(error, SWOOP_ERROR_NEWER,
                          "%s was saved by a newer Swoop (format version %u; this one reads "
                          "up to %d). Update Swoop to open it.",
                          path, version, SWOOP_FORMAT_VERSION);
    guint64 page_size = header[16] << 8 | header[17] << 16;
    if (check_size && size < page_size * swoop_read_number(header + 28, 4, TRUE))
        return fail_truncated(path, size, error);
    return TRUE;
}

/* A computed column would run the file's own SQL for every row that is read. */
static void refuse_computed_columns(SwoopDb *db)
{
    if (swoop_db_number(db,
                        "SELECT count(*) FROM sqlite_schema AS t, pragma_table_xinfo(t.name) AS c"
                        " WHERE t.type = 'table' AND c.hidden") > 0)
        swoop_db_damaged(db, "a table has a computed column");
}

/* Reading with write access rolls back a dead writer's journal, and leaves a live writer's alone.
 */
static void recover(const char *path, const char *journal)
{
    g_autoptr(SwoopDb) db = swoop_db_open(path, path, TRUE);
    swoop_db_number(db, "PRAGMA schema_version");
    swoop_db_exec(db, "PRAGMA busy_timeout = 0; BEGIN IMMEDIATE");
    if (!swoop_db_failed(db) && g_access(path, W_OK) == 0)
        g_unlink(journal); /* SQLite ignores one whose writer died before it changed the file */
}

SwoopDb *swoop_schema_open(const char *path, GError **error)
{
    if (!check_header(path, FALSE, error))
        return NULL;
    g_autofree char *journal = swoop_schema_journal_path(path);
    if (g_file_test(journal, G_FILE_TEST_EXISTS))
        recover(path, journal);

    g_autoptr(SwoopDb) db = swoop_db_open(path, path, FALSE);
    refuse_computed_columns(db);

    /* With a journal, a commit may be under way, and the size says nothing. */
    gboolean unsettled = g_file_test(journal, G_FILE_TEST_EXISTS);
    if (!unsettled && !check_header(path, TRUE, NULL) &&
        !g_file_test(journal, G_FILE_TEST_EXISTS) && !check_header(path, TRUE, error))
        return NULL;
    if (swoop_db_check(db, error))
        return g_steal_pointer(&db);
    if (unsettled)
        g_prefix_error(error, "The recording was interrupted, and recovering it needs write "
                              "access. Copy it with its -journal file to a writable folder. ");
    return NULL;
}

char *swoop_schema_journal_path(const char *path)
{
    char *real = realpath(path, NULL);
    char *journal = g_strconcat(real != NULL ? real : path, "-journal", NULL);
    free(real);
    return journal;
}
