#include "model/store/store.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/output.h"
#include "model/store/schema.h"

#define LONGEST_HOLD_US (2 * G_USEC_PER_SEC)

#define CHUNK_COLUMNS "first_ns, last_ns, samples, counts, keys, times, weights"
#define INSERT_CHUNK "INSERT INTO chunks (id, " CHUNK_COLUMNS ") VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
#define INSERT_MARK "INSERT INTO marks VALUES (?, ?, ?, ?, ?)"

static SwoopStore *store_new(const char *path, SwoopDb *db)
{
    SwoopStore *self = g_new0(SwoopStore, 1);
    self->db = db;
    self->file = -1;
    self->open_tracks = swoop_track_chunk_new();
    self->path = g_strdup(path);
    self->sources_written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    swoop_chunk_init(&self->open);
    return self;
}

SwoopStore *swoop_store_create(const char *path, gboolean replace, GError **error)
{
    char *draft = NULL;
    if (path != NULL && (draft = swoop_output_draft(path, replace, error)) == NULL)
        return NULL;
    g_autoptr(SwoopStore) self =
        store_new(path, swoop_db_open(path != NULL ? draft : "",
                                      path != NULL ? path : "a temporary file", TRUE));
    self->draft = draft;
    self->replace = replace;
    if (draft != NULL)
        swoop_output_claim(self->file = g_open(draft, O_WRONLY | O_CLOEXEC, 0), TRUE);
    /* A draft is worthless after a crash, so it needs no journal on disk. */
    swoop_db_exec(self->db, "PRAGMA journal_mode = MEMORY");
    swoop_schema_create(self->db);
    return swoop_db_check(self->db, error) ? g_steal_pointer(&self) : NULL;
}

SwoopStore *swoop_store_open(const char *path, GCancellable *cancellable, GError **error)
{
    SwoopDb *db = swoop_schema_open(path, error);
    if (db == NULL)
        return NULL;
    SwoopStore *self = store_new(path, db);
    self->read_only = TRUE;
    swoop_db_set_cancellable(db, cancellable);
    swoop_store_migrate(self);
    return self;
}

void swoop_store_free(SwoopStore *self)
{
    swoop_db_free(self->db);
    if (self->file >= 0) /* not before, since closing any descriptor drops SQLite's locks */
        close(self->file);
    if (self->draft != NULL)
        g_unlink(self->draft);
    swoop_chunk_clear(&self->open);
    swoop_track_chunk_unref(self->open_tracks);
    g_hash_table_unref(self->sources_written);
    g_clear_pointer(&self->handler_renames, g_hash_table_unref);
    g_free(self->draft);
    g_free(self->path);
    g_free(self);
}

void swoop_store_go_live(SwoopStore *self)
{
    self->live = TRUE;
    swoop_db_guard(self->db);
}

void swoop_store_commit(SwoopStore *self, gboolean must)
{
    if (!self->live) {
        swoop_db_commit(self->db, must);
        return;
    }
    while (!swoop_db_commit(self->db, FALSE) && !swoop_db_failed(self->db)) {
        gint64 now_us = g_get_monotonic_time();
        self->held_since_us = self->held_since_us != 0 ? self->held_since_us : now_us;
        if (now_us - self->held_since_us >= LONGEST_HOLD_US)
            swoop_db_fail_locked(self->db);
        if (!must)
            return;
    }
    self->held_since_us = 0;
}

/* SQLite names its journal after the path that it opened. */
static void reopen(SwoopStore *self)
{
    /* A journal that a crash left beside the replaced file would be rolled into this one. */
    g_autofree char *journal = swoop_schema_journal_path(self->path);
    g_unlink(journal);
    swoop_db_free(self->db);
    self->db = swoop_db_open(self->path, self->path, TRUE);
    if (self->live)
        swoop_db_guard(self->db);
}

gboolean swoop_store_publish(SwoopStore *self, gboolean last, GError **error)
{
    swoop_store_commit(self, TRUE);
    if (!swoop_db_check(self->db, error) ||
        (self->draft != NULL &&
         !swoop_output_publish(self->draft, self->path, self->replace, error)))
        return FALSE;
    gboolean was_draft = self->draft != NULL;
    g_clear_pointer(&self->draft, g_free);
    if (last) {
        self->finished = TRUE;
        self->live = FALSE;
        swoop_db_unguard(self->db);
        swoop_output_claim(self->file, FALSE);
    }
    if (was_draft)
        reopen(self);
    return swoop_db_check(self->db, error);
}

gboolean swoop_store_rename(SwoopStore *self, const char *path)
{
    if (!swoop_output_publish(self->path, path, TRUE, NULL))
        return FALSE;
    g_free(self->path);
    self->path = g_strdup(path);
    reopen(self);
    return TRUE;
}

static const char *present_path(const SwoopStore *self)
{
    return self->draft != NULL ? self->draft : self->path;
}

gboolean swoop_store_has_moved(const SwoopStore *self)
{
    return !swoop_output_is_at(self->file, present_path(self));
}

guint swoop_store_mode(const SwoopStore *self)
{
    GStatBuf info;
    gboolean known = self->file >= 0 ? fstat(self->file, &info) == 0
                                     : self->path != NULL && g_stat(self->path, &info) == 0;
    return known ? info.st_mode & ACCESSPERMS : ACCESSPERMS;
}

void swoop_store_restrict(SwoopStore *self, guint mode)
{
    fchmod(self->file, swoop_store_mode(self) & (mode | S_IRUSR | S_IWUSR));
}

static void insert_chunk(SwoopStore *self, const SwoopSamples *samples, guint32 key_count)
{
    if (samples->count == 0 || (swoop_db_failed(self->db) && !self->live))
        return;
    gint64 first_ns = samples->times_ns != NULL ? G_MAXINT64 : SWOOP_NO_TIME;
    gint64 last_ns = SWOOP_NO_TIME;
    for (gsize i = 0; samples->times_ns != NULL && i < samples->count; i++) {
        first_ns = MIN(first_ns, samples->times_ns[i]);
        last_ns = MAX(last_ns, samples->times_ns[i]);
    }
    g_auto(SwoopChunkBlobs) blobs = swoop_chunk_encode(samples, key_count);
    swoop_db_record(self->db, INSERT_CHUNK, "ittibbbb", self->samples.next_id++, first_ns, last_ns,
                    (gint64)samples->count, blobs.counts, blobs.keys, blobs.times, blobs.weights);
}

static void write_samples(SwoopStore *self, guint32 key_count, gboolean seal)
{
    if (self->open.keys->len == 0)
        return;
    seal = seal || self->samples.next_id - self->samples.first_id >= SWOOP_MAX_SMALL_CHUNKS;
    if (seal) {
        swoop_db_record(self->db, "DELETE FROM chunks WHERE id >= ?", "i", self->samples.first_id);
        self->samples.next_id = self->samples.first_id;
        self->samples.written = 0;
    }
    SwoopSamples samples = swoop_chunk_samples(&self->open, self->samples.written);
    insert_chunk(self, &samples, key_count);
    if (seal) {
        swoop_chunk_reset(&self->open);
        self->samples.first_id = self->samples.next_id;
    }
    self->samples.written = self->open.keys->len;
}

void swoop_store_write_records(SwoopStore *self, guint32 key_count, gboolean seal)
{
    write_samples(self, key_count, seal);
    swoop_store_write_tracks(self, seal);
}

void swoop_store_add_samples(SwoopStore *self, const SwoopSamples *samples, guint32 key_count)
{
    for (SwoopSamples rest = *samples; rest.count > 0;) {
        rest = swoop_samples_skip(&rest, swoop_chunk_append(&self->open, &rest));
        if (rest.count > 0)
            write_samples(self, key_count, TRUE);
    }
}

void swoop_store_add_mark(SwoopStore *self, const SwoopMark *mark)
{
    swoop_db_record(self->db, INSERT_MARK, "tiiis", mark->time_ns, (gint64)mark->kind,
                    (gint64)mark->core, (gint64)mark->count, mark->text);
}

void swoop_store_copy_records(SwoopStore *self, SwoopStore *from)
{
    swoop_db_copy(self->db, from->db, "SELECT id, " CHUNK_COLUMNS " FROM chunks", INSERT_CHUNK);
    swoop_db_copy(self->db, from->db, "SELECT time_ns, kind, core, count, text FROM marks",
                  INSERT_MARK);
    swoop_store_copy_tracks(self, from);
}

void swoop_store_take_over(SwoopStore *self, SwoopStore *from)
{
    swoop_db_roll_back(from->db);
    swoop_store_copy_records(self, from);
    swoop_db_replay(self->db, from->db);
    swoop_db_roll_back(from->db);

    SwoopSamples open = swoop_chunk_samples(&from->open, 0);
    if (open.count > 0)
        swoop_chunk_append(&self->open, &open);
    swoop_track_chunk_unref(self->open_tracks);
    self->open_tracks = swoop_track_chunk_ref(from->open_tracks);
    self->samples = from->samples;
    self->tracks = from->tracks;
}
