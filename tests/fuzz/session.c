/* The session reader. Damaged bytes would only exercise SQLite and zstd, so an input is a list of
 * edits to the cells of a sound session, and to the unpacked bytes of its blobs.
 */
#include <sqlite3.h>

#include "fuzz/fuzz.h"
#include "model/file/session-file.h"
#include "model/session/deadlines.h"
#include "model/store/blob.h"

#define MOST_EDITS 24
#define MS SWOOP_NS_PER_MS
#define TO_FORMAT_2                                                                                \
    "PRAGMA user_version = 2; CREATE TABLE spans AS SELECT lane, name, first_ns AS begin_ns, "     \
    "end_ns,"                                                                                      \
    " '{}' AS arguments, thread, 0 AS paused_ns, 5 AS waited_ns FROM track_summaries;"             \
    "CREATE TABLE counters AS SELECT name, first_ns AS time_ns, max AS value FROM "                \
    "track_summaries;"                                                                             \
    "DROP TABLE track_chunks; DROP TABLE track_summaries; DROP TABLE flash;"                       \
    "DROP TABLE faults; DROP TABLE fault_registers; DROP TABLE fault_frames;"                      \
    "DROP TABLE variables; DROP TABLE enumerators; DROP TABLE stack_use"

static guint64 some_address(guint number)
{
    SwoopProgram *program = fuzz_program();
    return swoop_program_function(program, number * 7 % swoop_program_function_count(program))
               ->address +
           2;
}

static void add_samples(SwoopSession *session, gint64 from_ns, gboolean weighted)
{
    SwoopKeys *keys = swoop_session_keys(session);
    guint32 ids[8], callers = swoop_keys_intern_frame(keys, 0, SWOOP_FRAME_CUT);
    gint64 times_ns[8];
    guint64 weights[8];
    for (guint i = 0; i < 8; i++) {
        callers = swoop_keys_intern_frame(keys, i % 3 > 0 ? callers : 0, some_address(i % 4));
        SwoopKey key = {some_address(i), callers, i % 3, i % 2 * 16, i == 7, i == 2, i % 3, i / 6};
        ids[i] = swoop_keys_intern(keys, &key);
        times_ns[i] = from_ns + i * MS;
        weights[i] = i + 1;
    }
    swoop_session_add_samples(session,
                              &(SwoopSamples){8, ids, times_ns, weighted ? weights : NULL});
}

static void add_stack_use(SwoopSession *session)
{
    g_autoptr(GArray) uses = swoop_stack_uses_new();
    swoop_stack_uses_add(uses,
                         &(SwoopStackUse){SWOOP_MAIN_STACK, 0, 0x2001F000, 4096, SWOOP_NO_BYTES,
                                          SWOOP_NO_BYTES, .note = "No fill."});
    swoop_stack_uses_add(uses, &(SwoopStackUse){"job", 0x20000100, 0x20000200, 512, 80, 432, TRUE});
    swoop_session_set_stack_use(session, uses);
}

static void add_variables(SwoopSession *session)
{
    g_autoptr(SwoopValueType) state = swoop_value_type_new("enum e", SWOOP_ENCODING_SIGNED, 8);
    g_autoptr(SwoopValueType) real = swoop_value_type_new("float", SWOOP_ENCODING_FLOAT, 32);
    swoop_value_type_add_enumerator(state, "ON", 1);
    swoop_value_type_add_enumerator(state, "BROKEN", G_MAXUINT64);
    swoop_session_declare_variable(session, "state", state);
    swoop_session_declare_variable(session, "gain", real);
    swoop_session_add_span(session, &(SwoopSpan){SWOOP_LANE_FUNCTIONS, "job", MS, 40 * MS});
    for (guint i = 0; i < 8; i++) {
        gint64 time_ns = i * (2 * MS);
        swoop_session_add_reading(session, &(SwoopReading){"state", time_ns, i % 3, i / 3});
        swoop_session_add_reading(session,
                                  &(SwoopReading){"gain", time_ns, i / 4, 0x7F700000 + (i << 19)});
    }
}

static void add_faults(SwoopSession *session)
{
    SwoopFault fault = {12 * MS,
                        SWOOP_HARDFAULT,
                        SWOOP_FAULT_HAS_STATUS | SWOOP_FAULT_INSPECTED,
                        .status = {{0x8200, 1U << 30}},
                        .bfar = 4,
                        .thread = 2,
                        .known = 0x7F00F,
                        .instruction = 0x681B,
                        .depth = 2,
                        .frames = {{some_address(1)}, {some_address(2), TRUE}}};
    fault.registers[SWOOP_FAULT_XPSR] = 1U << 24;
    swoop_session_set_fault(session, 0, &fault);
    swoop_session_set_fault(session, 1, &(SwoopFault){SWOOP_NO_TIME, 0, SWOOP_FAULT_LOCKED_UP});
    swoop_session_add_warning(session, "fault", "The core took a HardFault.");
}

static void make_session(const char *path)
{
    g_autoptr(SwoopSession) session = swoop_session_new(fuzz_program());
    g_assert_true(swoop_session_create_file(session, path, SWOOP_SAVE_REPLACE, NULL));
    swoop_session_set_settings(session, &(SwoopSettings){"stacks", "probe", "chip", "notes", 1024,
                                                         1000000, .expected_samples = 40});
    swoop_session_set_symbols(
        session, &(SwoopPlainSymbol){SWOOP_MADE_UP_ADDRESSES, SWOOP_MADE_UP_ADDRESSES + 4, "f"}, 1);
    swoop_session_set_thread(session, &(SwoopThread){1, "idle", .idle = TRUE});
    swoop_session_set_thread(session, &(SwoopThread){2, .entry = some_address(1)});
    swoop_session_set_event(session, 1, "misses");
    swoop_session_add_target_count(session, "CPU 0", "attempts", 3);
    swoop_session_add_warning(session, "rate", "A warning.");
    add_samples(session, 0, FALSE);
    add_samples(session, 8 * MS, TRUE);
    static const char *const lanes[] = {SWOOP_LANE_INTERRUPTS, SWOOP_LANE_EVENTS,
                                        SWOOP_LANE_THREADS};
    for (guint i = 0; i < SWOOP_N_MARK_KINDS; i++) {
        gint64 time_ns = (1 + 2 * i) * MS;
        swoop_session_add_mark(session, &(SwoopMark){i, time_ns, 0, 1, "text"});
        swoop_session_add_span(session,
                               &(SwoopSpan){lanes[i % 3], lanes[i % 2], time_ns, time_ns + 3 * MS,
                                            "{\"a\":[1,2.5],\"b\":\"c\"}", i % 3, 1000, i == 1,
                                            i == 1 ? MS : 0, .slack_ns = i % 4 == 3 ? MS : 0,
                                            .own_is_unknown = i % 4 == 2, .period_ns = i / 3 * MS,
                                            .follows_unseen = i == 4});
        swoop_session_add_span(session, &(SwoopSpan){SWOOP_LANE_FUNCTIONS, "f", time_ns,
                                                     time_ns + (i + 1) * MS / 8, .paused_ns = i % 2,
                                                     .period_ns = 2 * MS});
        swoop_session_add_counter(session, &(SwoopCounter){lanes[i % 2], time_ns, 0.25});
    }
    swoop_deadlines_set(swoop_session_deadlines(session), "f", MS / 2);
    swoop_deadlines_set(swoop_session_deadlines(session), SWOOP_LANE_EVENTS, 3 * MS);
    add_variables(session);
    add_stack_use(session);
    add_faults(session);
    swoop_session_extend(session, 16 * MS);
    g_assert_true(swoop_session_finish(session, NULL));
}

static GBytes *sound_session(void)
{
    static GBytes *bytes;
    if (bytes == NULL) {
        make_session(fuzz_path("sound.swoop"));
        g_autoptr(GFile) file = g_file_new_for_path(fuzz_path("sound.swoop"));
        bytes = g_file_load_bytes(file, NULL, NULL, NULL);
    }
    return bytes;
}

/* Takes `sql`. NULL if it does not compile. */
static sqlite3_stmt *prepare(sqlite3 *db, char *sql)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    g_free(sql);
    return statement;
}

/* One of the values that `select` gives, or NULL. */
static GBytes *pick(sqlite3 *db, char *select, guint choice)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    sqlite3_stmt *row = prepare(db, select);
    while (sqlite3_step(row) == SQLITE_ROW) {
        const void *value = sqlite3_column_blob(row, 0);
        g_ptr_array_add(values, g_bytes_new(value, sqlite3_column_bytes(row, 0)));
    }
    sqlite3_finalize(row);
    return values->len > 0 ? g_bytes_ref(values->pdata[choice % values->len]) : NULL;
}

static char *pick_name(sqlite3 *db, char *select, FuzzInput *input)
{
    g_autoptr(GBytes) name = pick(db, select, fuzz_number(input, 1));
    return fuzz_text((FuzzInput){g_bytes_get_data(name, NULL), g_bytes_get_size(name)});
}

/* Replaces some of a blob's unpacked bytes, or some of a value that is not packed. */
static void bind_repacked(sqlite3_stmt *update, GBytes *old, FuzzInput *input)
{
    g_autoptr(GBytes) bytes =
        old != NULL ? swoop_blob_unpack(g_bytes_get_data(old, NULL), g_bytes_get_size(old), 1 << 20)
                    : NULL;
    g_autoptr(GString) content =
        bytes != NULL ? g_string_new_len(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
        : old != NULL ? g_string_new_len(g_bytes_get_data(old, NULL), g_bytes_get_size(old))
                      : g_string_new(NULL);
    gsize at = fuzz_number(input, 1) % (content->len + 1), sizes = fuzz_number(input, 1);
    FuzzInput fresh = fuzz_part(input, sizes % 16);
    g_string_erase(content, at, MIN(sizes / 16, content->len - at));
    g_string_insert_len(content, at, (const char *)fresh.bytes, fresh.size);
    g_autoptr(GBytes) packed = bytes != NULL || old == NULL || g_bytes_get_size(old) == 0
                                   ? swoop_blob_pack(content->str, content->len)
                                   : g_bytes_new(content->str, content->len);
    sqlite3_bind_blob(update, 1, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
                      SQLITE_TRANSIENT);
}

static void bind_text(sqlite3_stmt *update, FuzzInput *input, guint repeats)
{
    FuzzInput part = fuzz_part(input, fuzz_number(input, 1) % (repeats > 1 ? 4 : 40));
    g_autoptr(GString) text = g_string_new(NULL);
    while (repeats-- > 0)
        g_string_append_len(text, (const char *)part.bytes, part.size);
    sqlite3_bind_text(update, 1, text->str, text->len, SQLITE_TRANSIENT);
}

enum {
    INTEGER,
    REAL,
    NOTHING,
    TEXT,
    LONG_TEXT,
    REPACK,
    DELETE,
    REPEAT,
    LOOSEN,
    N_EDITS
};

static void edit(sqlite3 *db, FuzzInput *input)
{
    g_autofree char *table =
        pick_name(db, g_strdup("SELECT name FROM sqlite_schema WHERE type = 'table'"), input);
    g_autofree char *column =
        pick_name(db, g_strdup_printf("SELECT name FROM pragma_table_info('%s')", table), input);
    const char *key = g_str_equal(table, "meta")              ? "name"
                      : g_str_equal(table, "track_summaries") ? "number"
                                                              : "rowid";
    g_autofree char *where = g_strdup_printf(
        "WHERE %s = (SELECT %s FROM %s LIMIT 1 OFFSET %u %% (SELECT max(count(*), 1) FROM %s))",
        key, key, table, (guint)fuzz_number(input, 1), table);
    guint kind = fuzz_number(input, 1) % (N_EDITS + 4);

    if (kind >= DELETE && kind < N_EDITS) {
        g_autofree char *sql =
            kind == DELETE ? g_strdup_printf("DELETE FROM %s %s", table, where)
            : kind == REPEAT
                ? g_strdup_printf("INSERT INTO %s SELECT * FROM %s %s", table, table, where)
                : g_strdup_printf("CREATE TABLE loose AS SELECT * FROM %s; DROP TABLE %s;"
                                  "ALTER TABLE loose RENAME TO %s",
                                  table, table, table);
        sqlite3_exec(db, sql, NULL, NULL, NULL);
        return;
    }
    sqlite3_stmt *update =
        prepare(db, g_strdup_printf("UPDATE %s SET \"%s\" = ? %s", table, column, where));
    g_assert_nonnull(update);
    if (kind == REAL) {
        union {
            guint64 bits;
            double value;
        } number = {fuzz_number(input, 2) << 48};
        sqlite3_bind_double(update, 1, number.value);
    } else if (kind == TEXT || kind == LONG_TEXT) {
        bind_text(update, input, kind == TEXT ? 1 : 2000);
    } else if (kind == REPACK) {
        g_autoptr(GBytes) old =
            pick(db, g_strdup_printf("SELECT \"%s\" FROM %s %s", column, table, where), 0);
        bind_repacked(update, old, input);
    } else if (kind != NOTHING) {
        sqlite3_bind_int64(update, 1, fuzz_edge(input));
    }
    sqlite3_step(update);
    sqlite3_finalize(update);
}

static void write_edited(const char *path, guint version, FuzzInput input)
{
    GBytes *sound = sound_session();
    g_assert_true(g_file_set_contents_full(path, g_bytes_get_data(sound, NULL),
                                           g_bytes_get_size(sound), 0, 0600, NULL));
    sqlite3 *db;
    g_assert_cmpint(sqlite3_open(path, &db), ==, SQLITE_OK);
    sqlite3_exec(db, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN", NULL, NULL,
                 NULL);
    if (version < 3)
        sqlite3_exec(db, TO_FORMAT_2, NULL, NULL, NULL);
    if (version < 2)
        sqlite3_exec(db, "PRAGMA user_version = 1; DROP TABLE threads", NULL, NULL, NULL);
    for (guint i = 0; i < MOST_EDITS && input.size > 0; i++)
        edit(db, &input);
    g_assert_cmpint(sqlite3_exec(db, "COMMIT", NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(db);
}

static void run_session(const FuzzTarget *self, FuzzInput input)
{
    /* The stored image starts a DWARF reader, which is slow, so few inputs use it. */
    guint choice = fuzz_number(&input, 1) % 32;
    const char *path = fuzz_path("edited.swoop");
    write_edited(path, choice == 1 ? 1 : choice >= 28 ? 2 : 3, input);
    g_autoptr(GError) error = NULL;
    g_autoptr(SwoopSession) session =
        swoop_session_open(path, choice == 2 ? NULL : fuzz_program(), NULL, &error);
    g_assert_true((session == NULL) == (error != NULL));
    g_assert_true(session != NULL || input.size > 0);
    if (session != NULL)
        fuzz_query(session);
    if (session != NULL && choice == 3)
        swoop_session_save_as(session, fuzz_path("copy.swoop"), SWOOP_SAVE_REPLACE, NULL, NULL);
}

const FuzzTarget fuzz_session = {"session", run_session, fuzz_seed_edits, 60};
