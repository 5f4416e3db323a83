#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "base/output.h"
#include "model/file/session-file-private.h"
#include "model/profile/rows.h"
#include "model/records/warning.h"
#include "model/store/blob.h"

#define TEXT_FIELD(name)                                                                           \
    {                                                                                              \
#name, offsetof(SwoopSettings, name), G_SIZEOF_MEMBER(SwoopSettings, name)                 \
    }
#define NUMBER_FIELD(name)                                                                         \
    {                                                                                              \
#name, offsetof(SwoopSettings, name), 0                                                    \
    }
#define MOST_ROWS_EACH_WRITE 1000
#define LONG_SUMMARY_PERIOD_US (5 * G_USEC_PER_SEC)
#define SET_META "INSERT OR REPLACE INTO meta VALUES (?, ?)"

/* A statement costs more than a row, and a large program has keys by the hundred thousand. With
 * OR FAIL, SQLite keeps no journal for undoing a part of one; any error undoes the transaction. */
#define MANY_KEYS 16
#define KEY_COLUMNS 9
#define KEY_ROW "(?, ?, ?, ?, ?, ?, ?, ?, ?)"
#define FOUR(rows) rows ", " rows ", " rows ", " rows
#define INSERT_KEY "INSERT INTO keys VALUES " KEY_ROW
#define INSERT_MANY_KEYS "INSERT OR FAIL INTO keys VALUES " FOUR(FOUR(KEY_ROW))

const SwoopSettingField swoop_setting_fields[] = {
    TEXT_FIELD(mode),
    TEXT_FIELD(source),
    TEXT_FIELD(target),
    TEXT_FIELD(notes),
    TEXT_FIELD(core_state),
    NUMBER_FIELD(interval_cycles),
    NUMBER_FIELD(clock_hz),
    NUMBER_FIELD(clock_changed),
    NUMBER_FIELD(trace_clock_hz),
    NUMBER_FIELD(baud),
    NUMBER_FIELD(started_unix_us),
    NUMBER_FIELD(begin_ns),
    NUMBER_FIELD(swd_hz),
    NUMBER_FIELD(tick_cycles),
    NUMBER_FIELD(expected_samples),
    NUMBER_FIELD(burst_samples),
    NUMBER_FIELD(grid_shifted),
    NUMBER_FIELD(halted_ns),
    NUMBER_FIELD(halting_ns),
    {NULL, 0, 0},
};

static GBytes *pack(GBytes *bytes)
{
    if (bytes == NULL)
        return NULL;
    return swoop_blob_pack(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static void write_images(SwoopSession *self, SwoopDb *db)
{
    for (guint i = 0; i < swoop_program_image_count(self->program); i++) {
        gint64 offset;
        SwoopImage *image = swoop_program_image(self->program, i, &offset);
        g_autoptr(GBytes) content = pack(swoop_image_bytes(image));
        g_autoptr(GBytes) debug = pack(swoop_image_debug_bytes(image));
        swoop_db_run(db, "INSERT INTO images VALUES (?, ?, ?, ?, ?, ?)", "isiibb", (gint64)i,
                     swoop_image_path(image), offset, swoop_image_mtime_us(image), content, debug);
    }
}

static void write_idle_marks(const SwoopSession *self, SwoopDb *db)
{
    swoop_db_run(db, "DELETE FROM meta WHERE name GLOB '" SWOOP_META_IDLE "*'", "");
    for (char **mark = self->idle_marks; mark != NULL && *mark != NULL; mark++) {
        g_autofree char *name = g_strconcat(SWOOP_META_IDLE, *mark, NULL);
        swoop_db_run(db, SET_META, "si", name, (gint64)TRUE);
    }
}

static void write_deadlines(const SwoopSession *self, SwoopDb *db)
{
    swoop_db_run(db, "DELETE FROM meta WHERE name GLOB '" SWOOP_META_DEADLINE "*'", "");
    SWOOP_FOR_TABLE (name, deadline_ns, self->deadlines) {
        g_autofree char *key = g_strconcat(SWOOP_META_DEADLINE, name, NULL);
        if (*(gint64 *)deadline_ns > 0)
            swoop_db_run(db, SET_META, "si", key, *(gint64 *)deadline_ns);
    }
}

static void write_meta(SwoopSession *self, SwoopDb *db, gboolean complete)
{
    for (const SwoopSettingField *field = swoop_setting_fields; field->name != NULL; field++) {
        const char *text = G_STRUCT_MEMBER_P(&self->settings, field->offset);
        gint64 number =
            field->size == 0 ? G_STRUCT_MEMBER(gint64, &self->settings, field->offset) : 0;
        if (field->size > 0)
            swoop_db_run(db, SET_META, "ss", field->name, text[0] != '\0' ? text : NULL);
        else
            swoop_db_run(db, SET_META, "st", field->name, number != 0 ? number : SWOOP_NO_TIME);
    }
    swoop_db_run(db, SET_META, "ss", "written_by", "Swoop " SWOOP_VERSION);
    swoop_db_run(db, SET_META, "st", "end_ns", self->end_ns);
    swoop_db_run(db, SET_META, "si", "complete", (gint64)complete);
    write_idle_marks(self, db);
    write_deadlines(self, db);
    swoop_session_write_handlers(self, db);

    swoop_db_run(db, "DELETE FROM warnings", "");
    swoop_db_run(db, "DELETE FROM warning_times", "");
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, self->warnings) {
        swoop_db_run(db, "INSERT INTO warnings VALUES (?, ?)", "ss", warning->code,
                     warning->message);
        if (warning->during.from_ns != SWOOP_NO_TIME)
            swoop_db_run(db, "INSERT INTO warning_times VALUES (last_insert_rowid(), ?, ?)", "tt",
                         warning->during.from_ns, warning->during.until_ns);
    }
}

static void insert_keys(SwoopSession *self, SwoopStore *store, const char *sql, gsize count)
{
    gint64 numbers[MANY_KEYS * KEY_COLUMNS];
    for (gsize i = 0; i < count; i++, store->keys_written++) {
        const SwoopKey *key = swoop_keys_get(self->keys, store->keys_written);
        const gint64 row[KEY_COLUMNS] = {store->keys_written, key->activity, (gint64)key->address,
                                         key->callers,        key->thread,   key->thread_state,
                                         key->exception,      key->core,     key->event};
        memcpy(&numbers[i * KEY_COLUMNS], row, sizeof row);
    }
    swoop_db_run_numbers(store->db, sql, numbers);
}

static void write_new_keys(SwoopSession *self, SwoopStore *store)
{
    while (store->frames_written < swoop_keys_frame_count(self->keys)) {
        SwoopStackFrame frame = swoop_keys_get_frame(self->keys, ++store->frames_written);
        swoop_db_run(store->db, "INSERT INTO frames VALUES (?, ?, ?)", "iii",
                     (gint64)store->frames_written, (gint64)frame.address, (gint64)frame.caller);
    }
    while (swoop_keys_count(self->keys) - store->keys_written >= MANY_KEYS)
        insert_keys(self, store, INSERT_MANY_KEYS, MANY_KEYS);
    while (store->keys_written < swoop_keys_count(self->keys))
        insert_keys(self, store, INSERT_KEY, 1);
}

static void write_names(SwoopSession *self, SwoopDb *db)
{
    SWOOP_FOR_TABLE (unused, value, self->threads) {
        const SwoopThread *thread = value;
        swoop_db_run(db, "INSERT OR REPLACE INTO threads VALUES (?, ?, ?, ?)", "isii",
                     (gint64)thread->id, thread->name, (gint64)thread->entry, (gint64)thread->idle);
    }
    SWOOP_FOR_TABLE (id, value, self->events)
        swoop_db_run(db, "INSERT OR REPLACE INTO events VALUES (?, ?)", "is",
                     (gint64)GPOINTER_TO_UINT(id), value);
    self->names_changed = FALSE;
}

static void write_symbols(SwoopSession *self, SwoopDb *db)
{
    swoop_db_run(db, "DELETE FROM symbols", "");
    SWOOP_FOR_ARRAY (const SwoopPlainSymbol, symbol, self->symbols)
        swoop_db_run(db, "INSERT INTO symbols VALUES (?, ?, ?)", "iis", (gint64)symbol->start,
                     (gint64)(symbol->end - symbol->start), symbol->name);
    self->symbols_changed = FALSE;
}

static void write_target_counts(SwoopSession *self, SwoopDb *db)
{
    swoop_db_run(db, "DELETE FROM figures", "");
    SWOOP_FOR_ARRAY (const SwoopTargetCount, target_count, self->target_counts)
        swoop_db_run(db, "INSERT INTO figures VALUES (?, ?, ?)", "ssi", target_count->scope,
                     target_count->name, (gint64)target_count->value);
    self->target_counts_changed = FALSE;
}

static int compare_addresses(gconstpointer a, gconstpointer b)
{
    return SWOOP_COMPARE(*(const guint64 *)a, *(const guint64 *)b);
}

static GArray *addresses_without_sources(SwoopSession *self)
{
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(guint64));
    for (; self->keys_with_sources < swoop_keys_count(self->keys); self->keys_with_sources++) {
        const SwoopKey *key = swoop_keys_get(self->keys, self->keys_with_sources);
        if (key->activity == SWOOP_ACTIVITY_CODE)
            g_array_append_val(addresses, key->address);
    }
    while (self->frames_with_sources < swoop_keys_frame_count(self->keys)) {
        guint64 call = swoop_call_address(
            swoop_keys_get_frame(self->keys, ++self->frames_with_sources).address);
        g_array_append_val(addresses, call);
    }
    SWOOP_FOR_ARRAY (const SwoopFault, fault, self->faults)
        for (guint i = 0; i < fault->depth; i++) {
            guint64 address = fault->frames[i].address - (guint32)fault->frames[i].is_return;
            g_array_append_val(addresses, address);
        }
    g_array_sort(addresses, compare_addresses);
    return addresses;
}

/* In order, neighbours find their DWARF in the processor's cache, and mostly share their files. */
static void keep_new_sources(SwoopSession *self, guint mode)
{
    g_autoptr(GArray) addresses = addresses_without_sources(self);
    const char *last[SWOOP_MAX_INLINE_DEPTH + 1] = {0};
    for (guint i = 0; i < addresses->len; i++) {
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        guint64 address =
            swoop_program_unalias(self->program, g_array_index(addresses, guint64, i));
        guint depth = swoop_program_frames_at(self->program, address, frames);
        for (guint level = 0; depth > 0 && level <= depth; level++) {
            const char *file =
                level < depth ? frames[level].at.file : frames[depth - 1].defined.file;
            if (file != last[level])
                swoop_sources_keep(self->sources, last[level] = file, mode);
        }
    }
}

static void write_source(const char *path, GBytes *packed, gboolean changed, gpointer data)
{
    SwoopStore *store = data;
    if (g_hash_table_add(store->sources_written, g_strdup(path)))
        swoop_db_run(store->db, "INSERT OR REPLACE INTO sources VALUES (?, ?, ?)", "sib", path,
                     (gint64)changed, packed);
}

static void write_sources(SwoopSession *self, SwoopStore *store)
{
    swoop_sources_foreach_kept(self->sources, write_source, store);
    g_auto(GStrv) changed = swoop_sources_list_changed(self->sources);
    for (char **path = changed; *path != NULL; path++)
        swoop_db_run(store->db, "INSERT OR IGNORE INTO sources VALUES (?, 1, NULL)", "s", *path);
}

/* These two tables are for people with sqlite3. Swoop reads back only where functions are defined.
 */
static guint write_summary_of_core(SwoopSession *self, SwoopDb *db, int core)
{
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_DEFINITIONS);
    query.core = core;
    query.flat = query.no_saved_idle = TRUE;
    g_autoptr(SwoopProfile) profile = swoop_profile_new(self, &query, NULL);
    const SwoopCounts *counts = &profile->counts;
    swoop_db_run(db, "INSERT INTO totals VALUES (?, ?, ?, ?, ?)", "iiiii", (gint64)core,
                 (gint64)counts->samples, (gint64)counts->sleep, (gint64)counts->outside,
                 (gint64)counts->unavailable);

    g_autoptr(GArray) rows = swoop_profile_rows(profile, SWOOP_BY_FUNCTION);
    SWOOP_FOR_ARRAY (const SwoopRow, row, rows)
        swoop_db_run(db, "INSERT INTO functions VALUES (?, ?, ?, ?, ?, ?, ?)", "iststii",
                     (gint64)core, row->name,
                     row->has_address ? (gint64)row->address : SWOOP_NO_TIME, row->location.file,
                     row->location.line > 0 ? (gint64)row->location.line : SWOOP_NO_TIME,
                     (gint64)row->function->isr, (gint64)row->samples);
    return rows->len;
}

static void write_summary(SwoopSession *self, SwoopStore *store)
{
    SwoopDb *db = store->db;
    guint rows = 0;
    gboolean sampled[SWOOP_MAX_CORES] = {0};
    swoop_session_sampled_cores(self, sampled);
    swoop_db_run(db, "DELETE FROM totals", "");
    swoop_db_run(db, "DELETE FROM functions", "");
    for (int core = 0; core < SWOOP_MAX_CORES; core++)
        if (sampled[core])
            rows += write_summary_of_core(self, db, core);
    store->summary_due_us =
        rows > MOST_ROWS_EACH_WRITE ? g_get_monotonic_time() + LONG_SUMMARY_PERIOD_US : 0;
}

static void write_pending(SwoopSession *self, SwoopStore *store, gboolean last)
{
    swoop_store_write_records(store, swoop_keys_count(self->keys), last);
    if (store->path == NULL)
        return; /* only time ranges are asked of a temporary store */
    write_new_keys(self, store);
    swoop_session_write_variables(self, store);
    if (self->names_changed || last)
        write_names(self, store->db);
    swoop_session_write_stack_use(self, store->db);
    if (self->faults_changed || last)
        swoop_session_write_faults(self, store->db);
    if (self->symbols_changed || last)
        write_symbols(self, store->db);
    if (self->target_counts_changed || last)
        write_target_counts(self, store->db);
    if (last)
        swoop_flash_copy_save(self->flash, store->db);
    write_meta(self, store->db, last && !self->interrupted);
    if (store->with_sources && self->trusts_images)
        keep_new_sources(self, swoop_store_mode(store)); /* first: it reads the summary's DWARF */
    if (last || store->draft != NULL || g_get_monotonic_time() >= store->summary_due_us)
        write_summary(self, store);
    if (store->with_sources)
        write_sources(self, store);
}

SwoopStore *swoop_session_create_store(SwoopSession *self, const char *path, SwoopSaveFlags flags,
                                       GError **error)
{
    SwoopStore *store = swoop_store_create(path, (flags & SWOOP_SAVE_REPLACE) != 0, error);
    if (store == NULL || path == NULL)
        return store;
    store->with_sources = (flags & SWOOP_SAVE_NO_SOURCES) == 0;
    if (self->store != NULL) /* a copy is as private as its original */
        swoop_store_restrict(store, swoop_store_mode(self->store));
    write_images(self, store->db);
    if (flags & SWOOP_SAVE_LIVE)
        swoop_store_go_live(store);
    return store;
}

gboolean swoop_session_create_file(SwoopSession *self, const char *path, SwoopSaveFlags flags,
                                   GError **error)
{
    g_return_val_if_fail(self->store == NULL, FALSE);
    self->store = swoop_session_create_store(self, path, flags, error);
    if (self->store == NULL)
        return FALSE;
    write_pending(self, self->store, FALSE);
    swoop_store_commit(self->store, TRUE);
    return swoop_db_check(self->store->db, error);
}

gboolean swoop_session_flush(SwoopSession *self, GError **error)
{
    swoop_session_find_aliases(self);
    if (self->store == NULL)
        return TRUE;
    write_pending(self, self->store, FALSE);
    swoop_store_commit(self->store, FALSE);
    return swoop_session_rescue(self, error);
}

gboolean swoop_session_publish_store(SwoopSession *self, SwoopStore *store, gboolean last,
                                     GError **error)
{
    swoop_session_find_aliases(self);
    if (last)
        swoop_warnings_remove(self->warnings, SWOOP_WARNING_SAVED_ELSEWHERE);
    write_pending(self, store, last);
    return swoop_store_publish(store, last, error);
}

static gboolean publish(SwoopSession *self, gboolean last, GError **error)
{
    swoop_session_find_aliases(self);
    while (self->store != NULL) {
        g_autoptr(GError) failure = NULL;
        if (!swoop_session_rescue(self, error))
            return FALSE;
        if (swoop_session_publish_store(self, self->store, last, &failure))
            break;
        swoop_db_fail(self->store->db, failure);
    }
    return TRUE;
}

gboolean swoop_session_publish(SwoopSession *self, GError **error)
{
    return publish(self, FALSE, error);
}

gboolean swoop_session_finish(SwoopSession *self, GError **error)
{
    return publish(self, TRUE, error);
}

gboolean swoop_session_check_file(SwoopSession *self, GError **error)
{
    return self->store == NULL || !swoop_db_failed(self->store->db) ||
           swoop_session_rescue(self, error);
}

const char *swoop_session_path(const SwoopSession *self)
{
    return self->store != NULL && self->store->draft == NULL ? self->store->path : NULL;
}

gboolean swoop_session_save_as(SwoopSession *self, const char *path, SwoopSaveFlags flags,
                               GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(self->store != NULL, FALSE);
    g_autoptr(SwoopStore) copy = swoop_session_create_store(self, path, flags, error);
    if (copy == NULL)
        return FALSE;

    /* Row by row rather than byte by byte: nothing else that a stranger put there comes along. */
    swoop_db_set_cancellable(copy->db, cancellable);
    swoop_store_copy_records(copy, self->store);
    /* Files that were missing may have been located since. */
    self->keys_with_sources = self->frames_with_sources = 0;
    if (!swoop_session_publish_store(self, copy, TRUE, error))
        return FALSE;
    swoop_store_free(self->store);
    self->store = g_steal_pointer(&copy);
    return TRUE;
}

/* Through a connection of its own, since an error would stick to the one that reads the samples. */
static gboolean amend_file(SwoopSession *self, void (*amend)(const SwoopSession *, SwoopDb *),
                           GError **error)
{
    const char *path = swoop_session_path(self);
    if (path == NULL || !(self->store->read_only || self->store->finished))
        return TRUE; /* a recording's next flush writes them */
    GStatBuf info;
    if (g_stat(path, &info) != 0)
        return swoop_output_fail(error, path, errno);
    if ((info.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) /* which would not stop root */
        return swoop_output_fail(error, path, EACCES);

    g_autoptr(SwoopDb) db = swoop_db_open(path, path, TRUE);
    gint64 started = swoop_db_number(db, "SELECT value FROM meta WHERE name = 'started_unix_us'");
    if (!swoop_db_failed(db) && (guint64)started != self->settings.started_unix_us)
        return swoop_fail(error, SWOOP_ERROR_FAILED, "%s holds another recording by now.", path);
    amend(self, db);
    swoop_db_commit(db, TRUE);
    return swoop_db_check(db, error);
}

gboolean swoop_session_save_idle_marks(SwoopSession *self, GError **error)
{
    return amend_file(self, write_idle_marks, error);
}

gboolean swoop_session_save_deadlines(SwoopSession *self, GError **error)
{
    return amend_file(self, write_deadlines, error);
}
