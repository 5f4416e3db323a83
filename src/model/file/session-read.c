#include <string.h>

#include "base/text.h"
#include "model/file/session-file-private.h"
#include "model/store/blob.h"
#include "model/store/schema.h"

#define MAX_IMAGES 64
#define MAX_WARNINGS 1000
#define MAX_IDLE_MARKS 256

gboolean swoop_session_sniff(const guint8 *head, gsize size)
{
    return swoop_schema_sniff(head, size);
}

/* All the images of a session share one budget, so that a small file cannot fill the memory. */
static GBytes *unpack_image(SwoopDb *db, SwoopCursor *row, int column, gsize *budget)
{
    g_autoptr(GBytes) packed = swoop_cursor_bytes(row, column);
    if (packed == NULL)
        return NULL;
    GBytes *bytes = swoop_blob_unpack_bytes(packed, *budget);
    if (bytes == NULL)
        swoop_db_damaged(
            db, "its ELF does not decompress, or is past the limit of 1 GiB, or of 128 MiB "
                "for one that is nearly all padding");
    else
        *budget -= g_bytes_get_size(bytes);
    return bytes;
}

static SwoopProgram *read_images(SwoopDb *db)
{
    SwoopProgram *program = swoop_program_new();
    gsize budget = SWOOP_IMAGE_MAX_BYTES;
    SwoopCursor *row = swoop_db_query(
        db, "SELECT path, offset, mtime_us, content, debug_content FROM images ORDER BY id", "");
    while (swoop_db_next(db, row)) {
        g_autoptr(GBytes) bytes = unpack_image(db, row, 3, &budget);
        g_autoptr(GBytes) debug = unpack_image(db, row, 4, &budget);
        if (bytes == NULL || swoop_program_image_count(program) == MAX_IMAGES) {
            swoop_db_damaged(db, "its list of images is not sound");
            continue;
        }
        g_autoptr(GError) error = NULL;
        g_autofree char *path = swoop_clean_text(swoop_cursor_text(row, 0), -1, FALSE);
        g_autoptr(SwoopImage) image =
            swoop_image_new(path, bytes, debug, swoop_cursor_int(row, 2), &error);
        if (image == NULL || !swoop_program_add(program, image, swoop_cursor_int(row, 1), &error))
            swoop_db_damaged(db, error->message);
    }
    return program;
}

static void read_setting(SwoopSettings *settings, const char *name, SwoopCursor *row)
{
    for (const SwoopSettingField *field = swoop_setting_fields; field->name != NULL; field++) {
        if (!g_str_equal(field->name, name))
            continue;
        if (field->size == 0)
            G_STRUCT_MEMBER(gint64, settings, field->offset) = MAX(swoop_cursor_int(row, 1), 0);
        else
            swoop_copy_text(G_STRUCT_MEMBER_P(settings, field->offset), field->size,
                            swoop_cursor_text(row, 1));
    }
}

static void read_idle_mark(SwoopSession *self, const char *text)
{
    g_autofree char *mark = swoop_clean_text(text, -1, FALSE);
    if (self->idle_marks == NULL || g_strv_length(self->idle_marks) < MAX_IDLE_MARKS)
        swoop_query_list_set(&self->idle_marks, mark, TRUE);
}

static void read_deadline(SwoopSession *self, const char *text, gint64 deadline_ns)
{
    g_autofree char *name = swoop_clean_text(text, -1, FALSE);
    if (g_hash_table_size(self->deadlines) < SWOOP_MAX_DEADLINES)
        swoop_deadlines_set(self->deadlines, name, deadline_ns);
}

static void read_meta(SwoopSession *self, SwoopDb *db)
{
    SwoopCursor *row = swoop_db_query(db, "SELECT name, value FROM meta", "");
    while (swoop_db_next(db, row)) {
        const char *name = swoop_cursor_text(row, 0);
        if (g_str_equal(name, "end_ns") && swoop_cursor_time(row, 1) >= 0)
            self->end_ns = MIN(swoop_cursor_time(row, 1), SWOOP_MAX_TIME_NS);
        else if (g_str_equal(name, "complete"))
            self->interrupted = swoop_cursor_int(row, 1) == 0;
        else if (g_str_has_prefix(name, SWOOP_META_IDLE))
            read_idle_mark(self, name + strlen(SWOOP_META_IDLE));
        else if (g_str_has_prefix(name, SWOOP_META_DEADLINE))
            read_deadline(self, name + strlen(SWOOP_META_DEADLINE), swoop_cursor_int(row, 1));
        else if (!swoop_session_read_handlers(self, name, swoop_cursor_text(row, 1)))
            read_setting(&self->settings, name, row);
    }
}

static void read_warnings(SwoopSession *self, SwoopDb *db)
{
    SwoopCursor *row = swoop_db_query(
        db,
        "SELECT code, message, from_ns, until_ns FROM warnings LEFT JOIN warning_times"
        " ON warning = warnings.rowid LIMIT ?",
        "i", (gint64)MAX_WARNINGS);
    while (swoop_db_next(db, row))
        swoop_session_add_warning_during(
            self, (SwoopRange){swoop_cursor_time(row, 2), swoop_cursor_time(row, 3)},
            swoop_cursor_text(row, 0), swoop_cursor_text(row, 1));
}

static void read_names(SwoopSession *self, SwoopDb *db)
{
    SwoopCursor *row = swoop_db_query(db, "SELECT id, name, entry, idle FROM threads", "");
    while (swoop_db_next(db, row))
        swoop_session_set_thread(self,
                                 &(SwoopThread){swoop_cursor_up_to(db, row, 0, G_MAXUINT32),
                                                swoop_cursor_text(row, 1), swoop_cursor_int(row, 2),
                                                swoop_cursor_int(row, 3) != 0});
    row = swoop_db_query(db, "SELECT id, name FROM events", "");
    while (swoop_db_next(db, row))
        swoop_session_set_event(self, swoop_cursor_up_to(db, row, 0, G_MAXUINT16),
                                swoop_cursor_text(row, 1));
}

static void read_symbols(SwoopSession *self, SwoopDb *db)
{
    g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
    g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(SwoopPlainSymbol));
    SwoopCursor *row =
        swoop_db_query(db, "SELECT address, size, name FROM symbols ORDER BY rowid", "");
    while (swoop_db_next(db, row)) {
        guint64 start = swoop_cursor_int(row, 0);
        SwoopPlainSymbol symbol = {start, start + swoop_cursor_int(row, 1),
                                   g_string_chunk_insert(names, swoop_cursor_text(row, 2))};
        g_array_append_val(symbols, symbol);
    }
    if (symbols->len > 0)
        swoop_session_set_symbols(self, (void *)symbols->data, symbols->len);
}

static void read_figures(SwoopSession *self, SwoopDb *db)
{
    SwoopCursor *row =
        swoop_db_query(db, "SELECT scope, name, value FROM figures ORDER BY rowid LIMIT ?", "i",
                       (gint64)SWOOP_MAX_TARGET_COUNTS);
    while (swoop_db_next(db, row))
        swoop_session_add_target_count(self, swoop_cursor_text(row, 0), swoop_cursor_text(row, 1),
                                       swoop_cursor_int(row, 2));
}

static void read_definitions(SwoopSession *self, SwoopDb *db)
{
    SwoopCursor *row =
        swoop_db_query(db, "SELECT address, file, line FROM functions WHERE line > 0", "");
    while (swoop_db_next(db, row)) {
        guint64 address = swoop_cursor_int(row, 0);
        const SwoopFunction *function = swoop_program_function_at(self->program, address);
        g_autofree char *file = swoop_clean_text(swoop_cursor_text(row, 1), -1, FALSE);
        if (function != NULL && function->address == address && file[0] != '\0')
            swoop_resolver_define(self->resolver, function,
                                  (SwoopLocation){g_intern_string(file), swoop_cursor_int(row, 2)});
    }
}

static void read_sources(SwoopSession *self, SwoopDb *db)
{
    SwoopCursor *row = swoop_db_query(db, "SELECT path, changed, content FROM sources", "");
    while (swoop_db_next(db, row)) {
        g_autoptr(GBytes) packed = swoop_cursor_bytes(row, 2);
        swoop_sources_restore(self->sources, swoop_cursor_text(row, 0), packed,
                              swoop_cursor_int(row, 1) != 0);
    }
}

SwoopSession *swoop_session_open(const char *path, SwoopProgram *program, GCancellable *cancellable,
                                 GError **error)
{
    SwoopStore *store = swoop_store_open(path, cancellable, error);
    if (store == NULL)
        return NULL;
    SwoopDb *db = store->db;
    swoop_db_begin(db); /* one consistent view, even of a file that is being recorded */

    g_autoptr(SwoopProgram) stored = program == NULL ? read_images(db) : NULL;
    g_autoptr(SwoopSession) self = swoop_session_new(program != NULL ? program : stored);
    self->store = store;
    self->trusts_images = program != NULL;
    read_meta(self, db);
    read_warnings(self, db);
    swoop_flash_copy_load(self->flash, db);
    swoop_session_read_keys(self, db);
    if (program != NULL && swoop_session_is_from_board(self)) {
        stored = read_images(db);
        swoop_session_review_other_elf(self, stored);
    }
    read_names(self, db);
    read_symbols(self, db);
    swoop_session_read_stack_use(self, db);
    read_figures(self, db);
    swoop_session_read_faults(self, db);
    swoop_session_read_variables(self, db);
    swoop_session_find_aliases(self); /* before the resolver is told anything */
    if (program != NULL) {
        swoop_session_rename_handlers(self);
    } else { /* another build's lines would not fit the stored definitions and sources */
        read_definitions(self, db);
        read_sources(self, db);
    }
    swoop_tally_free(self->totals);
    self->totals =
        swoop_store_tally(store, swoop_keys_count(self->keys), SWOOP_ALL_TIME, self->sampling);
    if (swoop_tally_marks(self->totals, 0, SWOOP_MARK_BOOT) > 0)
        swoop_store_read_marks(store, SWOOP_ALL_TIME, swoop_moments_add, self->moments);
    swoop_span_tally_free(self->span_totals);
    self->span_totals = swoop_store_tally_spans(store, SWOOP_ALL_TIME);

    swoop_db_commit(db, TRUE);
    swoop_db_set_cancellable(db, NULL);
    return swoop_db_check(db, error) ? g_steal_pointer(&self) : NULL;
}
