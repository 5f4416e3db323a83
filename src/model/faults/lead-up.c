#include "model/faults/lead-up.h"

#include "base/units.h"
#include "model/session/session-private.h"
#include "model/timeline/console.h"

#define MOST_FUNCTIONS 12
#define MOST_LINES 8
#define LOOK_BACK_NS SWOOP_NS_PER_S

/* A fault is noticed up to this long after it came. */
#define LAG_NS (150 * SWOOP_NS_PER_MS)

/* Samples in a row. */
typedef struct {
    gint64 first_ns, last_ns;
    guint64 count;
    guint64 address;
    const SwoopFunction *function;
    gboolean asleep;
} Streak;

typedef struct {
    SwoopSession *session;
    SwoopRange range;
    gint64 fault_ns;
    GArray *streaks;
    GHashTable *aftermath; /* the functions that ran once the fault was seen */
} Reader;

const char *swoop_lead_up_kind_name(SwoopLeadUpKind kind)
{
    return (const char *const[]){"sample", "console", "variable"}[kind];
}

static void take_sample(Reader *self, const SwoopKey *key, gint64 time_ns)
{
    const SwoopProgram *program = self->session->program;
    gboolean asleep = key->activity == SWOOP_ACTIVITY_SLEEP;
    guint64 address = swoop_program_unalias(program, key->address);
    const SwoopFunction *function = asleep ? NULL : swoop_program_function_at(program, address);
    if (time_ns > self->fault_ns) {
        if (function != NULL)
            g_hash_table_add(self->aftermath, (gpointer)function);
        return;
    }
    GArray *streaks = self->streaks;
    Streak *last = streaks->len > 0 ? &g_array_index(streaks, Streak, streaks->len - 1) : NULL;
    if (last != NULL && last->function == function && last->asleep == asleep)
        *last = (Streak){last->first_ns, time_ns, last->count + 1, address, function, asleep};
    else
        g_array_append_val(streaks, ((Streak){time_ns, time_ns, 1, address, function, asleep}));
}

static void take_samples(const SwoopSamples *samples, gpointer data)
{
    Reader *self = data;
    for (gsize i = 0; samples->times_ns != NULL && i < samples->count; i++) {
        const SwoopKey *key = swoop_keys_get(self->session->keys, samples->keys[i]);
        if (key->activity != SWOOP_ACTIVITY_UNAVAILABLE &&
            samples->times_ns[i] >= self->range.from_ns &&
            samples->times_ns[i] < self->range.until_ns)
            take_sample(self, key, samples->times_ns[i]);
    }
}

/* The samples between a fault and its sighting are of its handler, and of what that calls. */
static void drop_aftermath(Reader *self)
{
    while (self->streaks->len > 0) {
        const Streak *last = &g_array_index(self->streaks, Streak, self->streaks->len - 1);
        if (!g_hash_table_contains(self->aftermath, last->function) ||
            last->first_ns < self->fault_ns - LAG_NS)
            break;
        g_array_set_size(self->streaks, self->streaks->len - 1);
    }
}

static void add_streak(GArray *rows, SwoopProgram *program, const Streak *streak)
{
    const char *name = streak->function != NULL ? streak->function->short_name
                       : streak->asleep         ? "(asleep)"
                                                : "(outside the ELF)";
    SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
    guint depth = streak->asleep ? 0 : swoop_program_frames_at(program, streak->address, frames);
    SwoopLeadUpRow row = {streak->last_ns,
                          SWOOP_LEAD_UP_SAMPLES,
                          g_strdup_printf("%s, %s", name, swoop_format_samples(streak->count).text),
                          streak->function,
                          streak->address,
                          depth > 0 ? frames[0].at : (SwoopLocation){0}};
    g_array_append_val(rows, row);
}

static void add_samples(GArray *rows, SwoopSession *session, const SwoopFault *fault)
{
    g_autoptr(GArray) streaks = swoop_array_new(sizeof(Streak), NULL);
    g_autoptr(GHashTable) aftermath = g_hash_table_new(NULL, NULL);
    Reader reader = {session,
                     {MAX(fault->time_ns - LOOK_BACK_NS, 0), fault->time_ns + LAG_NS},
                     fault->time_ns,
                     streaks,
                     aftermath};
    const SwoopFunction *handler = swoop_exception_is_fault(fault->exception)
                                       ? swoop_program_handler(session->program, fault->exception)
                                       : NULL;
    if (handler != NULL)
        g_hash_table_add(aftermath, (gpointer)handler);
    swoop_store_read_samples(session->store, swoop_keys_count(session->keys), reader.range,
                             &(SwoopSampleReader){take_samples, .data = &reader});
    drop_aftermath(&reader);
    for (guint i = streaks->len - MIN(streaks->len, MOST_FUNCTIONS); i < streaks->len; i++)
        add_streak(rows, session->program, &g_array_index(streaks, Streak, i));
}

static void add_variables(GArray *rows, SwoopSession *session, gint64 until_ns)
{
    SWOOP_FOR_POINTERS (const SwoopVariableInfo, variable, session->variables) {
        SwoopReading reading = swoop_store_reading_before(session->store, variable->name, until_ns);
        if (reading.kind == SWOOP_READING_UNKNOWN || reading.time_ns == SWOOP_NO_TIME)
            continue;
        g_autofree char *value = swoop_value_label(variable->type, reading.value);
        SwoopLeadUpRow row = {reading.time_ns, SWOOP_LEAD_UP_VARIABLE,
                              g_strdup_printf("%s = %s", variable->name, value)};
        g_array_append_val(rows, row);
    }
}

static void add_text(GArray *rows, SwoopSession *session, gint64 until_ns)
{
    g_autoptr(SwoopConsole) console =
        swoop_console_new(session, (SwoopRange){0, until_ns}, 0, MOST_LINES, NULL);
    if (console == NULL)
        return;
    SWOOP_FOR_ARRAY (const SwoopConsoleLine, line, console->lines) {
        SwoopLeadUpRow row = {line->time_ns, SWOOP_LEAD_UP_TEXT, g_strdup(line->text)};
        g_array_append_val(rows, row);
    }
}

static void row_clear(gpointer row)
{
    g_free(((SwoopLeadUpRow *)row)->text);
}

SWOOP_DEFINE_ORDER(by_time, SwoopLeadUpRow, time_ns)

GArray *swoop_fault_lead_up(SwoopSession *session, const SwoopFault *fault)
{
    GArray *rows = swoop_array_new(sizeof(SwoopLeadUpRow), row_clear);
    if (fault->time_ns < 0 || session->store == NULL)
        return rows;
    swoop_session_begin_reading(session);
    add_samples(rows, session, fault);
    add_variables(rows, session, fault->time_ns + 1);
    swoop_session_end_reading(session, NULL);
    add_text(rows, session, fault->time_ns + 1);
    g_array_sort(rows, by_time);
    return rows;
}
