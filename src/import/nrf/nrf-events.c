#include "import/nrf/nrf-events.h"

#include "base/bytes.h"
#include "base/fields.h"
#include "model/records/warning.h"

#define HEAD_BYTES 5 /* the type's id and the timestamp */
#define MOST_WAITING 65536

typedef struct {
    char *name;
    char *arguments;
    guint32 address;
    gint64 submitted_ns;
    gint64 started_ns; /* or SWOOP_NO_TIME */
    gint64 period_ns;
    gboolean follows_unseen;
} Submission;

typedef struct {
    gint64 submitted_ns; /* or SWOOP_NO_TIME */
    guint losses;        /* how many there had been by then */
} Last;

struct SwoopNrfEvents {
    SwoopSession *session;
    gint64 offset_ns;
    SwoopRange range;
    GHashTable *waiting; /* Submission by address */
    Submission *current;
    GHashTable *last; /* Last by name */
    guint losses;
};

static const SwoopNrfArgument *argument_at(const SwoopNrfType *type, guint index)
{
    return &g_array_index(type->arguments, SwoopNrfArgument, index);
}

static gint64 number_at(const guint8 *bytes, guint size, gboolean is_signed)
{
    gint64 value = (gint64)swoop_read_number(bytes, size, FALSE);
    return is_signed && bytes[size - 1] >= 0x80 ? value - (G_GINT64_CONSTANT(1) << 8 * size)
                                                : value;
}

gssize swoop_nrf_decode(const SwoopNrfTypes *types, gboolean wide, const guint8 *bytes, gsize size,
                        SwoopNrfEvent *event)
{
    if (size > 0 && (event->type = swoop_nrf_types_find(types, bytes[0])) == NULL)
        return -1;
    if (size < HEAD_BYTES)
        return 0;
    event->ticks = number_at(bytes + 1, 4, FALSE);
    gsize at = HEAD_BYTES;
    for (guint i = 0; i < event->type->arguments->len; i++) {
        const SwoopNrfArgument *argument = argument_at(event->type, i);
        guint length = argument->size == 0 ? 1 : wide ? 4 : argument->size;
        if (length > size - at)
            return 0;
        SwoopNrfValue *value = &event->values[i];
        *value = (SwoopNrfValue){number_at(bytes + at, length, argument->is_signed)};
        at += length;
        if (argument->size > 0)
            continue;
        if ((gsize)value->number > size - at)
            return 0;
        value->text = (const char *)bytes + at;
        at += value->number;
    }
    return (gssize)at;
}

static gboolean decodes(const SwoopNrfTypes *types, gboolean wide, const guint8 *bytes, gsize size)
{
    SwoopNrfEvent event;
    for (gssize length; size > 0; bytes += length, size -= length)
        if ((length = swoop_nrf_decode(types, wide, bytes, size, &event)) <= 0)
            return FALSE;
    return TRUE;
}

gboolean swoop_nrf_is_whole(const SwoopNrfTypes *types, gboolean *wide, const guint8 *bytes,
                            gsize size)
{
    if (decodes(types, *wide, bytes, size))
        return TRUE;
    if (types->has_fatal_event || !decodes(types, !*wide, bytes, size))
        return FALSE;
    *wide = !*wide;
    return TRUE;
}

/* The Event Manager's address is no argument of the event's own. */
static char *describe_arguments(const SwoopNrfEvent *event)
{
    guint first = event->type->role == SWOOP_NRF_SUBMISSION;
    if (first == event->type->arguments->len)
        return NULL;
    GString *json = g_string_new("{");
    for (guint i = first; i < event->type->arguments->len; i++) {
        const SwoopNrfArgument *argument = argument_at(event->type, i);
        g_string_append(json, i > first ? "," : "");
        g_string_append(json, argument->key);
        g_string_append_c(json, ':');
        g_autofree char *text =
            argument->size == 0 ? g_utf8_make_valid(event->values[i].text, event->values[i].number)
                                : NULL;
        if (text != NULL)
            swoop_json_quote(json, text);
        else
            g_string_append_printf(json, "%" G_GINT64_FORMAT, event->values[i].number);
    }
    return g_string_free(g_string_append_c(json, '}'), FALSE);
}

/* Periods are from one submission to the next, since not every event is seen to be processed. */
static Submission *submission_new(SwoopNrfEvents *self, const SwoopNrfEvent *event, gint64 time_ns,
                                  gint64 start_ns)
{
    Last *last = g_hash_table_lookup(self->last, event->type->name);
    if (last == NULL)
        g_hash_table_insert(self->last, g_strdup(event->type->name),
                            last = SWOOP_NEW(Last, SWOOP_NO_TIME));
    gboolean follows_unseen = last->losses != self->losses;
    gint64 period_ns = last->submitted_ns != SWOOP_NO_TIME && !follows_unseen
                           ? MAX(time_ns - last->submitted_ns, 0)
                           : 0;
    *last = (Last){time_ns, self->losses};
    return SWOOP_NEW(Submission, g_strdup(event->type->name), describe_arguments(event),
                     event->type->arguments->len > 0 ? event->values[0].number : 0, time_ns,
                     start_ns, period_ns, follows_unseen);
}

static void submission_free(gpointer data)
{
    Submission *self = data;
    g_free(self->name);
    g_free(self->arguments);
    g_free(self);
}

/* Takes `event`, which may be NULL. */
static void add_span(SwoopNrfEvents *self, Submission *event, gint64 end_ns)
{
    if (event == NULL)
        return;
    gint64 time_ns = event->submitted_ns + self->offset_ns;
    SwoopSpan span = {SWOOP_LANE_EVENTS,
                      event->name,
                      time_ns,
                      SWOOP_NO_TIME,
                      event->arguments,
                      .period_ns = event->period_ns,
                      .follows_unseen = event->follows_unseen};
    if (event->started_ns != SWOOP_NO_TIME) {
        span.was_submitted = TRUE;
        span.waited_ns = MAX(event->started_ns - event->submitted_ns, 0);
        span.begin_ns += span.waited_ns;
        if (end_ns != SWOOP_NO_TIME)
            span.end_ns = span.begin_ns + MAX(end_ns - event->started_ns, 0);
    }
    if (time_ns >= self->range.from_ns &&
        (self->range.until_ns == SWOOP_NO_TIME || time_ns < self->range.until_ns)) {
        swoop_session_add_span(self->session, &span);
        swoop_session_extend(self->session, MAX(span.begin_ns + 1, span.end_ns));
    }
    submission_free(event);
}

SwoopNrfEvents *swoop_nrf_events_new(SwoopSession *session)
{
    return SWOOP_NEW(SwoopNrfEvents, session, .range = SWOOP_ALL_TIME,
                     .waiting = g_hash_table_new_full(NULL, NULL, NULL, submission_free),
                     .last = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free));
}

void swoop_nrf_events_free(SwoopNrfEvents *self)
{
    g_hash_table_unref(self->waiting);
    g_hash_table_unref(self->last);
    g_clear_pointer(&self->current, submission_free);
    g_free(self);
}

void swoop_nrf_events_place(SwoopNrfEvents *self, gint64 offset_ns, SwoopRange range)
{
    self->offset_ns = offset_ns;
    self->range = range;
}

static Submission *take_waiting(SwoopNrfEvents *self, guint32 address)
{
    gpointer event = NULL;
    g_hash_table_steal_extended(self->waiting, GUINT_TO_POINTER(address), NULL, &event);
    return event;
}

SWOOP_DEFINE_ORDER(by_submission, Submission, submitted_ns)

static void add_unfinished(SwoopNrfEvents *self)
{
    add_span(self, g_steal_pointer(&self->current), SWOOP_NO_TIME);
    g_autoptr(GList) waiting = g_list_sort(g_hash_table_get_values(self->waiting), by_submission);
    g_hash_table_steal_all(self->waiting);
    for (GList *link = waiting; link != NULL; link = link->next)
        add_span(self, link->data, SWOOP_NO_TIME);
}

void swoop_nrf_events_note_loss(SwoopNrfEvents *self)
{
    self->losses += g_hash_table_size(self->last) > 0;
}

void swoop_nrf_events_flush(SwoopNrfEvents *self)
{
    add_unfinished(self);
    swoop_nrf_events_note_loss(self);
}

void swoop_nrf_events_end_capture(SwoopNrfEvents *self)
{
    add_unfinished(self);
    SWOOP_FOR_TABLE (name, last, self->last)
        ((Last *)last)->submitted_ns = SWOOP_NO_TIME;
}

void swoop_nrf_events_add_processed(SwoopNrfEvents *self, const SwoopNrfEvent *event,
                                    gint64 time_ns, gint64 start_ns, gint64 end_ns)
{
    add_span(self, submission_new(self, event, time_ns, start_ns), end_ns);
}

void swoop_nrf_events_add(SwoopNrfEvents *self, const SwoopNrfEvent *event, gint64 time_ns)
{
    guint32 address = event->type->arguments->len > 0 ? event->values[0].number : 0;
    switch (event->type->role) {
    case SWOOP_NRF_FATAL:
        swoop_session_add_warning(
            self->session, SWOOP_WARNING_EVENTS_LOST,
            "The nRF Profiler's buffer overflowed, at which the firmware "
            "stops itself. Raise CONFIG_NRF_PROFILER_NORDIC_DATA_BUFFER_SIZE, "
            "or profile fewer types of event.");
        swoop_nrf_events_note_loss(self);
        G_GNUC_FALLTHROUGH;
    case SWOOP_NRF_INSTANT:
        add_span(self, submission_new(self, event, time_ns, SWOOP_NO_TIME), SWOOP_NO_TIME);
        break;
    case SWOOP_NRF_SUBMISSION:
        /* The heap has reused the address, so what was there will never be seen to start. */
        add_span(self, take_waiting(self, address), SWOOP_NO_TIME);
        if (g_hash_table_size(self->waiting) == MOST_WAITING)
            add_unfinished(self);
        g_hash_table_insert(self->waiting, GUINT_TO_POINTER(address),
                            submission_new(self, event, time_ns, SWOOP_NO_TIME));
        break;
    case SWOOP_NRF_START: /* events that are not profiled start too */
        add_span(self, g_steal_pointer(&self->current), SWOOP_NO_TIME);
        if ((self->current = take_waiting(self, address)) != NULL)
            self->current->started_ns = time_ns;
        break;
    case SWOOP_NRF_END:
        if (self->current != NULL && self->current->address == address)
            add_span(self, g_steal_pointer(&self->current), time_ns);
        break;
    }
}
