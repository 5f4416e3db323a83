/* pprof's profile.proto. Each message is written when it is first needed, since protobuf lets
 * repeated fields interleave. */
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "export/export-private.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING_TABLE = 6,
    PROFILE_TIME_NANOS = 9,
    PROFILE_DURATION_NANOS = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum {
    SAMPLE_LOCATION_ID = 1,
    SAMPLE_VALUE,
    SAMPLE_LABEL
};
enum {
    MAPPING_ID = 1,
    MAPPING_MEMORY_LIMIT = 3,
    MAPPING_FILENAME = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINE_FRAMES = 10,
};
enum {
    LOCATION_ID = 1,
    LOCATION_MAPPING_ID,
    LOCATION_ADDRESS,
    LOCATION_LINE
};
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME,
    FUNCTION_SYSTEM_NAME,
    FUNCTION_FILENAME,
    FUNCTION_START_LINE
};
enum {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2
};

#define ONLY_MAPPING 1

typedef struct {
    SwoopSink *out;
    double period_ns;
    GHashTable *strings;   /* each table holds a number plus one */
    GHashTable *functions; /* by SwoopCallStep */
    GHashTable *locations; /* by address */
} Writer;

static void add_varint(GString *message, guint64 value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(message, (char)(value | 0x80));
    g_string_append_c(message, (char)value);
}

static void add_number(GString *message, guint field, guint64 value)
{
    add_varint(message, field << 3 | WIRE_VARINT);
    add_varint(message, value);
}

static void add_bytes(GString *message, guint field, const GString *bytes)
{
    add_varint(message, field << 3 | WIRE_BYTES);
    add_varint(message, bytes->len);
    g_string_append_len(message, bytes->str, (gssize)bytes->len);
}

/* A ValueType (type, unit), a Label (key, str) or a Line (function_id, line). */
static void add_pair(GString *message, guint field, guint64 first, guint64 second)
{
    g_autoptr(GString) pair = g_string_new(NULL);
    add_number(pair, 1, first);
    add_number(pair, 2, second);
    add_bytes(message, field, pair);
}

static void write_field(Writer *self, guint field, const GString *bytes)
{
    g_autoptr(GString) wrapped = g_string_new(NULL);
    add_bytes(wrapped, field, bytes);
    swoop_sink_write(self->out, wrapped->str, wrapped->len);
}

static guint add_key(GHashTable *table, gpointer key)
{
    g_hash_table_insert(table, key, GUINT_TO_POINTER(g_hash_table_size(table) + 1));
    return g_hash_table_size(table);
}

static guint string_index(Writer *self, const char *text)
{
    text = text != NULL ? text : "";
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->strings, text));
    if (number == 0) {
        number = add_key(self->strings, g_strdup(text));
        write_field(self, PROFILE_STRING_TABLE, &(GString){(char *)text, strlen(text)});
    }
    return number - 1;
}

/* pprof keeps a line's file with its function, so the step is known by the file that it is at. */
static guint function_id(Writer *self, const SwoopCallStep *step)
{
    SwoopCallStep key = *step;
    if (step->at.file != NULL && step->at.file != step->defined.file) {
        key.kind = SWOOP_CALL_STEP_INLINED;
        key.defined = (SwoopLocation){step->at.file};
    }
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(self->functions, &key));
    if (id != 0)
        return id;
    id = add_key(self->functions, g_memdup2(&key, sizeof key));
    g_autoptr(GString) function = g_string_new(NULL);
    add_number(function, FUNCTION_ID, id);
    add_number(function, FUNCTION_NAME, string_index(self, key.name));
    if (step->kind == SWOOP_CALL_STEP_FUNCTION)
        add_number(function, FUNCTION_SYSTEM_NAME, string_index(self, step->function->symbol));
    add_number(function, FUNCTION_FILENAME, string_index(self, key.defined.file));
    add_number(function, FUNCTION_START_LINE, key.defined.line);
    write_field(self, PROFILE_FUNCTION, function);
    return id;
}

/* `steps` are a function and what is inlined into it there. */
static guint location_id(Writer *self, guint64 address, const SwoopCallStep *steps, guint count)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(self->locations, &address));
    if (id != 0)
        return id;
    id = add_key(self->locations, g_memdup2(&address, sizeof address));
    g_autoptr(GString) location = g_string_new(NULL);
    add_number(location, LOCATION_ID, id);
    add_number(location, LOCATION_MAPPING_ID, ONLY_MAPPING);
    if (address < G_MAXINT64 && swoop_address_is_real(address) &&
        swoop_address_is_real(steps->address))
        add_number(location, LOCATION_ADDRESS, address);
    for (guint i = count; i-- > 0;)
        add_pair(location, LOCATION_LINE, function_id(self, &steps[i]), steps[i].at.line);
    write_field(self, PROFILE_LOCATION, location);
    return id;
}

static void write_sample(Writer *self, const GString *location_ids, guint64 samples,
                         const char *thread)
{
    g_autoptr(GString) values = g_string_new(NULL);
    add_varint(values, MIN(samples, G_MAXINT64));
    if (self->period_ns > 0)
        add_varint(values, (guint64)llround((double)samples * self->period_ns));

    g_autoptr(GString) sample = g_string_new(NULL);
    add_bytes(sample, SAMPLE_LOCATION_ID, location_ids);
    add_bytes(sample, SAMPLE_VALUE, values);
    if (thread != NULL) {
        guint key = string_index(self, "thread");
        add_pair(sample, SAMPLE_LABEL, key, string_index(self, thread));
    }
    write_field(self, PROFILE_SAMPLE, sample);
}

static void write_site(Writer *self, const SwoopProfile *profile, const SwoopSite *site)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(SwoopCallStep));
    g_autoptr(GString) ids = g_string_new(NULL);
    swoop_site_call_path(site, steps);
    for (guint end = steps->len, first = end; first-- > 0;) {
        const SwoopCallStep *step = &g_array_index(steps, SwoopCallStep, first);
        if (step->kind == SWOOP_CALL_STEP_INLINED)
            continue;
        guint64 address = step->kind == SWOOP_CALL_STEP_CUT ? SWOOP_FRAME_CUT
                          : end == steps->len               ? step->address
                                              : MAX(step->address & ~(guint64)1, 2) - 1;
        add_varint(ids, location_id(self, address, step, end - first));
        end = first;
    }
    const SwoopThreadInfo *thread = swoop_threads_find(profile->threads, site->thread);
    write_sample(self, ids, site->rounded, thread != NULL ? thread->name : NULL);
}

static void add_value_type(Writer *self, GString *head, guint field, const char *type,
                           const char *unit)
{
    guint type_index = string_index(self, type);
    add_pair(head, field, type_index, string_index(self, unit));
}

static void write_head(Writer *self, const SwoopProfile *profile)
{
    g_autoptr(GString) head = g_string_new(NULL);
    string_index(self, "");
    const char *counted = swoop_profile_counts_time(profile) ? "samples" : profile->event;
    add_value_type(self, head, PROFILE_SAMPLE_TYPE, counted, "count");
    add_number(head, PROFILE_DEFAULT_SAMPLE_TYPE, string_index(self, counted));
    if (self->period_ns > 0) {
        add_value_type(self, head, PROFILE_SAMPLE_TYPE, "cpu", "nanoseconds");
        add_value_type(self, head, PROFILE_PERIOD_TYPE, "cpu", "nanoseconds");
    } else {
        add_value_type(self, head, PROFILE_PERIOD_TYPE, counted, "count");
    }
    add_number(head, PROFILE_PERIOD, MAX(llround(self->period_ns), 1));
    if (profile->span_ns > 0)
        add_number(head, PROFILE_DURATION_NANOS, profile->span_ns);
    if (profile->settings.started_unix_us > 0)
        add_number(head, PROFILE_TIME_NANOS,
                   profile->settings.started_unix_us * 1000 + MAX(profile->range.from_ns, 0));

    g_autofree char *image = swoop_export_image(profile);
    g_autoptr(GString) mapping = g_string_new(NULL);
    add_number(mapping, MAPPING_ID, ONLY_MAPPING);
    add_number(mapping, MAPPING_MEMORY_LIMIT, G_MAXINT64);
    add_number(mapping, MAPPING_FILENAME, string_index(self, image));
    for (guint flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINE_FRAMES; flag++)
        add_number(mapping, flag, TRUE); /* so that pprof does not look for the ELF */
    add_bytes(head, PROFILE_MAPPING, mapping);
    swoop_sink_write(self->out, head->str, head->len);
}

gboolean swoop_pprof_write(const SwoopExport *job, GError **error)
{
    const SwoopProfile *profile = job->profile;
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) functions =
        g_hash_table_new_full(swoop_call_step_hash, swoop_call_step_equal, g_free, NULL);
    g_autoptr(GHashTable) locations =
        g_hash_table_new_full(swoop_hash64, g_int64_equal, g_free, NULL);
    Writer self = {job->out, swoop_export_period_ns(profile), strings, functions, locations};
    swoop_sink_use_gzip(job->out);
    write_head(&self, profile);
    for (guint i = 0; i < profile->sites->len && swoop_sink_is_open(job->out); i++)
        write_site(&self, profile, &g_array_index(profile->sites, SwoopSite, i));

    if (swoop_export_sleep(profile) > 0) {
        g_autoptr(GString) ids = g_string_new(NULL);
        add_varint(ids,
                   location_id(&self, SWOOP_FRAME_CUT - 1,
                               &(SwoopCallStep){SWOOP_CALL_STEP_OUTSIDE, SWOOP_SLEEP_NAME}, 1));
        write_sample(&self, ids, swoop_export_sleep(profile), NULL);
    }
    return TRUE;
}
