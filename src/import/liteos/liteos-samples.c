#include "import/liteos/liteos-samples.h"

#include <string.h>

#include "base/units.h"

#define MAX_EVENTS 1000
#define TASK_ZERO 0xFFFF0000 /* a thread's id cannot be 0 */
#define NO_EVENT_ID G_MAXUINT32

typedef struct {
    guint32 type, id, period;
} Event;

struct SwoopLiteosSamples {
    SwoopImport *import;
    GArray *events;      /* a key's event is the index plus 1 */
    GHashTable *threads; /* those that have their name */
    guint64 sections, chosen_sections;

    SwoopLiteosSection section;
    gboolean chosen;
    guint64 section_samples;
    gint64 section_begin_ns;

    gboolean has_times;
    guint64 base_time, latest_time; /* in the target's ticks or cycles */
    gint64 base_ns, latest_ns;
};

/* Much as `perf list` names them. Hardware ids are those of the Armv7-A PMU. */
static const struct {
    guint32 type, id;
    const char *name;
} event_names[] = {
    {SWOOP_LITEOS_SOFTWARE, 1, "task-switch"}, {SWOOP_LITEOS_SOFTWARE, 2, "irq-in"},
    {SWOOP_LITEOS_SOFTWARE, 3, "mem-alloc"},   {SWOOP_LITEOS_SOFTWARE, 4, "mux-pend"},
    {SWOOP_LITEOS_HARDWARE, 0xFF, "cycles"},   {SWOOP_LITEOS_HARDWARE, 0x08, "instructions"},
    {SWOOP_LITEOS_HARDWARE, 0x04, "dcache"},   {SWOOP_LITEOS_HARDWARE, 0x03, "dcache-miss"},
    {SWOOP_LITEOS_HARDWARE, 0x14, "icache"},   {SWOOP_LITEOS_HARDWARE, 0x01, "icache-miss"},
    {SWOOP_LITEOS_HARDWARE, 0x0C, "branch"},   {SWOOP_LITEOS_HARDWARE, 0x10, "branch-miss"},
};
static const char *const type_names[] = {"hardware", "timed", "software", "raw"};

SwoopLiteosSamples *swoop_liteos_samples_new(SwoopImport *import)
{
    return SWOOP_NEW(SwoopLiteosSamples, import, g_array_new(FALSE, FALSE, sizeof(Event)),
                     g_hash_table_new(NULL, NULL), .latest_ns = SWOOP_NO_TIME);
}

void swoop_liteos_samples_free(SwoopLiteosSamples *self)
{
    g_array_unref(self->events);
    g_hash_table_unref(self->threads);
    g_free(self);
}

static char *name_of_event(const Event *event)
{
    for (gsize i = 0; i < G_N_ELEMENTS(event_names); i++)
        if (event_names[i].type == event->type && event_names[i].id == event->id)
            return g_strdup(event_names[i].name);
    return event->id == NO_EVENT_ID
               ? g_strdup(type_names[event->type])
               : g_strdup_printf("%s-0x%x", type_names[event->type], event->id);
}

/* Each sample counts once, so those that stand for different periods are kept apart. */
static guint16 event_of(SwoopLiteosSamples *self, const SwoopLiteosRecord *record)
{
    gboolean has_id =
        (self->section.fields & SWOOP_LITEOS_EVENT) && self->section.type != SWOOP_LITEOS_TIMED;
    Event event = {self->section.type, has_id ? record->event : NO_EVENT_ID, record->period};
    gboolean name_taken = FALSE;
    for (guint i = 0; i < self->events->len; i++) {
        const Event *known = &g_array_index(self->events, Event, i);
        if (memcmp(known, &event, sizeof event) == 0)
            return i + 1;
        name_taken |= known->type == event.type && known->id == event.id;
    }
    if (self->events->len == MAX_EVENTS) {
        swoop_import_fail(self->import,
                          "It holds more than the limit of 1,000 events and periods.");
        return 0;
    }
    g_array_append_val(self->events, event);
    g_autofree char *name = name_of_event(&event);
    g_autofree char *with_period = g_strdup_printf("%s/%u", name, event.period);
    swoop_session_set_event(self->import->session, self->events->len,
                            name_taken ? with_period : name);
    return self->events->len;
}

static guint32 thread_of(SwoopLiteosSamples *self, const SwoopLiteosRecord *record)
{
    gboolean has_task = (self->section.fields & SWOOP_LITEOS_TASK) != 0;
    gboolean has_process = (self->section.fields & SWOOP_LITEOS_PROCESS) != 0;
    guint32 id = has_task      ? (record->task > 0 ? record->task : TASK_ZERO)
                 : has_process ? TASK_ZERO / 2 + record->process
                               : 0;
    if (id == 0 || !g_hash_table_add(self->threads, GUINT_TO_POINTER(id)))
        return id;
    g_autoptr(GString) name = g_string_new(NULL);
    if (has_process)
        g_string_printf(name, "process %u%s", (guint)record->process, has_task ? ", " : "");
    if (has_task)
        g_string_append_printf(name, "task %u", (guint)record->task);
    swoop_session_set_thread(self->import->session, &(SwoopThread){id, name->str});
    return id;
}

/* In a user program or library the address is an offset, which only its own ELF can name. */
static guint64 place(SwoopLiteosSamples *self, const SwoopLiteosAddress *address, gboolean is_pc)
{
    const char *module = address->module;
    if (module[0] == '\0' || g_str_equal(module, "kernel")) {
        /* A software event is sampled at the return from its hook. */
        gboolean returns = is_pc && self->section.type == SWOOP_LITEOS_SOFTWARE;
        return returns ? MAX(address->address & ~(guint64)1, 2) - 2 : address->address;
    }
    const SwoopProgram *program = swoop_session_program(self->import->session);
    g_autofree char *file = g_path_get_basename(module);
    for (guint i = 0; i < swoop_program_image_count(program); i++) {
        gint64 offset;
        g_autofree char *given =
            g_path_get_basename(swoop_image_path(swoop_program_image(program, i, &offset)));
        if (g_str_equal(given, file))
            return address->address + offset;
    }
    g_autofree char *name = g_str_equal(module, SWOOP_LITEOS_NO_MODULE)
                                ? g_strdup("(unknown module)")
                                : g_strdup_printf("%s+0x%x", file, (guint)address->address);
    return swoop_import_name(self->import, name) + (is_pc ? 0 : 2);
}

/* The stream does not say how fast its clock runs, so there are times only if the user does. */
static gint64 time_of(SwoopLiteosSamples *self, const SwoopLiteosRecord *record)
{
    guint64 clock_hz = swoop_session_settings(self->import->session)->clock_hz;
    gboolean stamped = (self->section.fields & SWOOP_LITEOS_TIME) != 0;
    self->has_times |= stamped;
    if (clock_hz == 0 || !stamped)
        return self->import->host_ns != SWOOP_NO_TIME ? self->import->host_ns : self->latest_ns;

    gboolean restarted = self->section_samples == 0 && record->time < self->latest_time;
    if (self->latest_ns == SWOOP_NO_TIME || restarted) {
        self->base_ns = restarted ? self->latest_ns + 1 : 0;
        self->base_time = self->latest_time = record->time;
    }
    self->latest_time = MAX(self->latest_time, record->time);
    double since_ns =
        (double)(MAX(record->time, self->base_time) - self->base_time) * 1e9 / clock_hz;
    const gint64 most_ns = SWOOP_MAX_TIME_NS;
    gint64 time_ns = (gint64)MIN(self->base_ns + since_ns, (double)most_ns);
    self->latest_ns = MAX(self->latest_ns, time_ns);
    return time_ns;
}

static char *name_of_section(const SwoopLiteosSamples *self)
{
    return g_strdup_printf("section %u", self->section.id);
}

static void end_section(SwoopLiteosSamples *self)
{
    if (!self->chosen)
        return;
    g_autofree char *scope = name_of_section(self);
    g_autofree char *name = g_strconcat(type_names[self->section.type], " samples", NULL);
    swoop_import_count(self->import, scope, name, self->section_samples);
    if (self->section_samples > 0 && self->section_begin_ns != SWOOP_NO_TIME &&
        self->latest_ns != SWOOP_NO_TIME)
        swoop_session_add_span(self->import->session,
                               &(SwoopSpan){"Sections", scope, self->section_begin_ns,
                                            MAX(self->latest_ns, self->section_begin_ns)});
    self->chosen = FALSE;
}

void swoop_liteos_samples_begin_section(SwoopLiteosSamples *self, const SwoopLiteosSection *section)
{
    end_section(self);
    const char *wanted = self->import->options.section;
    self->section = *section;
    self->section_samples = 0;
    self->chosen = wanted == NULL || g_ascii_strtoull(wanted, NULL, 10) == section->id;
    self->sections++;
    self->chosen_sections += self->chosen;
}

void swoop_liteos_samples_add(SwoopLiteosSamples *self, const SwoopLiteosRecord *record)
{
    SwoopImport *import = self->import;
    if (!self->chosen || import->error != NULL)
        return;
    guint64 addresses[G_N_ELEMENTS(record->addresses)];
    addresses[0] = self->section.fields & SWOOP_LITEOS_IP
                       ? place(self, record->addresses, TRUE)
                       : swoop_import_name(import, "(no address)");
    guint depth = 1;
    for (; depth <= record->chain_length && record->addresses[depth].address != 0; depth++)
        addresses[depth] = place(self, &record->addresses[depth], FALSE);

    SwoopKey key = {
        .core = record->cpu, .thread = thread_of(self, record), .event = event_of(self, record)};
    guint limit = import->options.stack_limit;
    swoop_import_set_stack(import, &key, addresses, depth,
                           depth == (limit > 0 ? limit : 1 + SWOOP_LITEOS_CHAIN_LIMIT));
    gint64 time_ns = time_of(self, record);
    if (self->section_samples++ == 0) {
        g_autofree char *name = name_of_section(self);
        self->section_begin_ns = time_ns;
        swoop_session_add_mark(import->session,
                               &(SwoopMark){SWOOP_MARK_SECTION, time_ns, 0, 1, name});
    }
    swoop_import_add(import, &key, time_ns, 1);
}

void swoop_liteos_samples_finish(SwoopLiteosSamples *self)
{
    end_section(self);
    if (self->sections > 0 && self->chosen_sections == 0)
        swoop_import_fail(self->import,
                          "It has no section %s. Without --section, the report lists "
                          "those that it has.",
                          self->import->options.section);
}

void swoop_liteos_samples_describe(const SwoopLiteosSamples *self, GString *notes)
{
    for (guint i = 0; i < MIN(self->events->len, 4); i++) {
        const Event *event = &g_array_index(self->events, Event, i);
        g_autofree char *name = name_of_event(event);
        g_string_append(notes, name);
        if (event->period > 0)
            g_string_append_printf(notes, " every %s",
                                   event->type == SWOOP_LITEOS_TIMED
                                       ? swoop_format_time((gint64)event->period * 1000).text
                                       : swoop_format_count(event->period).text);
        g_string_append(notes, i == 3 && self->events->len > 4 ? " and more, " : ", ");
    }
    if (self->chosen_sections == 1 && self->sections == 1)
        g_string_append_printf(notes, "section %u", self->section.id);
    else if (self->import->options.section != NULL)
        g_string_append_printf(notes, "section %s", self->import->options.section);
    else
        g_string_append_printf(notes, "%s sections", swoop_format_count(self->sections).text);
    if (self->has_times && swoop_session_settings(self->import->session)->clock_hz == 0)
        g_string_append(notes, ", times need --clock");
}
