#include "import/import.h"

#include "base/text.h"
#include "base/units.h"

#define MADE_UP_SIZE 4
#define MAX_SAMPLES (G_GUINT64_CONSTANT(1) << 53) /* counts stay exact as doubles */

typedef struct {
    char *first;
    guint64 more;
} Complaint;

static void complaint_free(gpointer data)
{
    g_free(((Complaint *)data)->first);
    g_free(data);
}

gpointer swoop_import_new(gsize reader_size, SwoopSession *session, const SwoopFormat *format,
                          SwoopLineFunc on_line)
{
    SwoopImport *self = g_malloc0(reader_size);
    self->session = session;
    self->lines = on_line != NULL ? swoop_lines_new(on_line, self) : NULL;
    self->host_ns = SWOOP_NO_TIME;
    self->complaints = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, complaint_free);
    self->names = g_hash_table_new(g_str_hash, g_str_equal);
    self->symbols = g_array_new(FALSE, FALSE, sizeof(SwoopPlainSymbol));
    self->strings = g_string_chunk_new(4096);

    SwoopSettings settings = *swoop_session_settings(session);
    g_strlcpy(settings.mode, format->id, sizeof settings.mode);
    swoop_session_set_settings(session, &settings);
    return self;
}

void swoop_import_close(gpointer reader)
{
    SwoopImport *self = reader;
    g_clear_pointer(&self->lines, swoop_lines_free);
    g_clear_error(&self->error);
    g_hash_table_unref(self->complaints);
    g_hash_table_unref(self->names);
    g_array_unref(self->symbols);
    g_string_chunk_free(self->strings);
    g_free(self);
}

void swoop_import_configure(gpointer reader, const SwoopFormatOptions *options)
{
    ((SwoopImport *)reader)->options = *options;
}

gboolean swoop_import_check(gpointer reader, GError **error)
{
    const SwoopImport *self = reader;
    return swoop_pass_on(error, self->error);
}

#define FORMAT_MESSAGE(message, format)                                                            \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    g_autofree char *(message) = g_strdup_vprintf(format, args);                                   \
    va_end(args)

void swoop_import_fail(SwoopImport *self, const char *format, ...)
{
    FORMAT_MESSAGE(message, format);
    if (self->error == NULL)
        swoop_fail(&self->error, SWOOP_ERROR_FAILED, "%s: %s",
                   swoop_session_settings(self->session)->source, message);
}

void swoop_import_warn(SwoopImport *self, const char *code, const char *format, ...)
{
    FORMAT_MESSAGE(message, format);
    swoop_session_set_warning(self->session, code, message);
}

void swoop_import_complain(SwoopImport *self, const char *code, const char *format, ...)
{
    Complaint *complaint = g_hash_table_lookup(self->complaints, code);
    if (complaint != NULL) {
        complaint->more++;
        swoop_import_warn(self, code, "%s The same goes for %s more place%s.", complaint->first,
                          swoop_format_count(complaint->more).text,
                          complaint->more == 1 ? "" : "s");
        return;
    }
    FORMAT_MESSAGE(message, format);
    complaint = SWOOP_NEW(Complaint, swoop_clean_text(message, -1, FALSE));
    g_hash_table_insert(self->complaints, (gpointer)code, complaint);
    swoop_import_warn(self, code, "%s", message);
}

static void hand_on_samples(SwoopImport *self)
{
    if (self->count > 0)
        swoop_session_add_samples(
            self->session,
            &(SwoopSamples){self->count, self->keys,
                            self->times_ns[0] != SWOOP_NO_TIME ? self->times_ns : NULL,
                            self->weighted ? self->weights : NULL});
    self->count = 0;
}

static void hand_on_symbols(SwoopImport *self)
{
    if (self->symbols_changed)
        swoop_session_set_symbols(self->session, (void *)self->symbols->data, self->symbols->len);
    self->symbols_changed = FALSE;
}

void swoop_import_flush(SwoopImport *self)
{
    hand_on_samples(self);
    if (self->host_ns != SWOOP_NO_TIME) /* nobody looks at a file before its end */
        hand_on_symbols(self);
    if (self->cut_samples > 0)
        swoop_import_warn(self, SWOOP_WARNING_STACKS_CUT,
                          "%s of %s stacks reach the target's limit of %u frames, so their outer "
                          "callers may be missing and those callers' totals too low. Raise the "
                          "limit in the firmware, and give it with --stack-limit.",
                          swoop_format_count(self->cut_samples).text,
                          swoop_format_count(self->samples).text, self->depth_of_cut);
}

void swoop_import_push_text(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns)
{
    SwoopImport *self = reader;
    g_autoptr(GError) error = NULL;
    self->host_ns = host_ns;
    if (!swoop_lines_push(self->lines, bytes, size, &error))
        swoop_import_fail(self, "%s", error->message);
    swoop_import_flush(self);
}

void swoop_import_end_line(gpointer reader)
{
    swoop_lines_finish(((SwoopImport *)reader)->lines);
}

static void print_target_counts(SwoopImport *self)
{
    const GArray *target_counts = swoop_session_target_counts(self->session);
    g_autofree char *table = swoop_target_counts_text(target_counts);
    g_auto(GStrv) rows = g_strsplit(table, "\n", -1);
    for (guint i = 0; target_counts->len > 0 && i <= target_counts->len; i++)
        swoop_import_print(self, rows[i]);
}

gboolean swoop_import_finish(SwoopImport *self, gboolean found, const char *lack, GError **error)
{
    swoop_import_flush(self);
    hand_on_symbols(self);
    print_target_counts(self);
    if (!swoop_import_check(self, error))
        return FALSE;
    if (found)
        return TRUE;
    const Complaint *complaint = g_hash_table_lookup(self->complaints, SWOOP_WARNING_DAMAGED);
    g_set_error(error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_UNKNOWN, "%s%s%s", lack,
                complaint != NULL ? " " : "", complaint != NULL ? complaint->first : "");
    return FALSE;
}

void swoop_import_add(SwoopImport *self, const SwoopKey *key, gint64 time_ns, guint64 count)
{
    if (count > MAX_SAMPLES - self->samples)
        swoop_import_fail(self, "The counts add up to more than the limit of 2^53 samples.");
    if (self->error != NULL || count == 0)
        return;
    if (self->count == SWOOP_IMPORT_BATCH ||
        (self->times_ns[0] == SWOOP_NO_TIME) != (time_ns == SWOOP_NO_TIME))
        hand_on_samples(self);
    if (time_ns != SWOOP_NO_TIME) {
        time_ns = CLAMP(time_ns, 0, SWOOP_MAX_TIME_NS - 1);
        swoop_session_extend(self->session, time_ns + 1);
    }
    self->samples += count;
    self->keys[self->count] = swoop_keys_intern(swoop_session_keys(self->session), key);
    self->times_ns[self->count] = time_ns;
    self->weights[self->count++] = count;
}

void swoop_import_add_pc(SwoopImport *self, guint64 pc, guint64 count)
{
    SwoopKey key = {.activity = SWOOP_ACTIVITY_UNAVAILABLE};
    swoop_import_add(self, pc == G_MAXUINT32 ? &key : &(SwoopKey){pc}, self->host_ns, count);
}

void swoop_import_set_stack(SwoopImport *self, SwoopKey *key, const guint64 *addresses, guint depth,
                            gboolean cut)
{
    SwoopKeys *keys = swoop_session_keys(self->session);
    key->address = addresses[0];
    key->callers = cut ? swoop_keys_intern_frame(keys, 0, SWOOP_FRAME_CUT) : 0;
    for (guint i = depth; i-- > 1;)
        key->callers = swoop_keys_intern_frame(keys, key->callers, addresses[i]);
    self->cut_samples += cut;
    self->depth_of_cut = cut ? depth : self->depth_of_cut;
}

void swoop_import_add_symbol(SwoopImport *self, guint64 start, guint64 end, const char *name)
{
    SwoopPlainSymbol symbol = {start, end, g_string_chunk_insert_const(self->strings, name)};
    g_array_append_val(self->symbols, symbol);
    self->symbols_changed = TRUE;
}

void swoop_import_forget_symbols(SwoopImport *self)
{
    g_array_set_size(self->symbols, 0);
    g_hash_table_remove_all(self->names);
}

guint64 swoop_import_name(SwoopImport *self, const char *name)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->names, name));
    guint64 address =
        SWOOP_MADE_UP_ADDRESSES +
        (guint64)MADE_UP_SIZE * (number > 0 ? number - 1 : g_hash_table_size(self->names));
    if (number == 0) {
        swoop_import_add_symbol(self, address, address + MADE_UP_SIZE, name);
        g_hash_table_insert(self->names, g_string_chunk_insert_const(self->strings, name),
                            GUINT_TO_POINTER(g_hash_table_size(self->names) + 1));
    }
    return address;
}

void swoop_import_print(SwoopImport *self, const char *text)
{
    swoop_session_add_mark(self->session,
                           &(SwoopMark){SWOOP_MARK_TEXT, self->host_ns, .text = text});
}

void swoop_import_count(SwoopImport *self, const char *scope, const char *name, guint64 value)
{
    if (!swoop_session_add_target_count(self->session, scope, name, value))
        swoop_import_fail(self, "It holds more than the limit of 10,000 counts. Split it.");
}

void swoop_import_describe(SwoopImport *self, const char *notes)
{
    SwoopSettings settings = *swoop_session_settings(self->session);
    swoop_copy_text(settings.notes, sizeof settings.notes, notes);
    swoop_session_set_settings(self->session, &settings);
}
