#include "capture/rtt/nrf-link.h"

#include <string.h>

#include "import/nrf/nrf-events.h"
#include "model/records/warning.h"

enum {
    COMMAND_START = 1,
    COMMAND_STOP = 2,
    COMMAND_INFO = 3
};

#define ANSWER_US (3 * G_USEC_PER_SEC) /* the firmware takes one command every 500 ms */
#define QUIET_US 20000 /* a thread may be in the middle of an event as the stop is taken */
#define MOST_INFO_BYTES (1 << 20)
#define MOST_HELD_BYTES (16 << 20)

/* All that one look found, and so whole events. */
typedef struct {
    GBytes *bytes;
    gint64 after_us;
    gint64 by_us;
} Batch;

struct SwoopNrfLink {
    SwoopRtt *rtt;
    SwoopSourceQueue *queue;
    guint first_resets;
    SwoopNrfState state;
    gboolean was_seen;
    gboolean was_described;
    gboolean had_events;

    SwoopNrfTypes *types; /* NULL until this run of the firmware has described them */
    gboolean wide;
    GByteArray *info;
    gint64 asked_us; /* or when the answer last grew; 0 if none is awaited */

    gboolean started;
    gboolean may_be_sending;
    gboolean may_be_full;
    gboolean stopping;
    gboolean stop_sent;
    gint64 stop_taken_us;

    GByteArray *events;
    gint64 drained_us; /* when the look began whose events were last read; 0 if unknown */
    GQueue held;       /* batches that wait for their types */
    gsize held_bytes;
};

SwoopNrfLink *swoop_nrf_link_new(SwoopRtt *rtt, SwoopSourceQueue *queue)
{
    return SWOOP_NEW(SwoopNrfLink, rtt, queue, rtt->core->resets, .info = g_byte_array_new(),
                     .events = g_byte_array_new());
}

/* "data", "info" or "command"; NULL for another's ring. */
static const char *purpose_of(const SwoopRttRing *ring)
{
    static const char *const prefixes[] = {"Nordic nrf_profiler ", "Nordic profiler "};
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(ring->name, prefixes[i]))
            return ring->name + strlen(prefixes[i]);
    return NULL;
}

gboolean swoop_nrf_link_owns(const SwoopRttRing *ring)
{
    return purpose_of(ring) != NULL;
}

static SwoopRttRing *find_ring(SwoopRttRing *rings, const char *purpose)
{
    for (guint i = 0; i < SWOOP_RTT_MAX_RINGS; i++)
        if (g_strcmp0(purpose_of(&rings[i]), purpose) == 0)
            return &rings[i];
    return NULL;
}

static void release(SwoopNrfLink *self)
{
    if (self->types == NULL && self->held_bytes > 0)
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_EVENTS_LOST,
            "Some events are left out, since the firmware had not described their "
            "types.");
    for (Batch *batch; (batch = g_queue_pop_head(&self->held)) != NULL; g_free(batch)) {
        if (self->types != NULL)
            swoop_source_queue_rtt(self->queue, SWOOP_RTT_EVENTS, 0, batch->bytes, batch->after_us,
                                   batch->by_us);
        else
            g_bytes_unref(batch->bytes);
    }
    self->held_bytes = 0;
}

static void break_off(SwoopNrfLink *self)
{
    release(self);
    g_byte_array_set_size(self->events, 0);
    self->drained_us = 0;
    gint64 now_us = g_get_monotonic_time();
    swoop_source_queue_rtt(self->queue, SWOOP_RTT_BREAK, 0, NULL, now_us, now_us);
}

/* The firmware has started anew, and may be another. If an overflow made it do so, the event that
 * says so has usually gone with the rest. */
static void restart(SwoopNrfLink *self)
{
    if (self->may_be_sending && self->may_be_full)
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_EVENTS_LOST,
            "The firmware restarted while its events were piling up unread. Probably "
            "the nRF Profiler's buffer overflowed, which it takes as fatal. Raise "
            "CONFIG_NRF_PROFILER_NORDIC_DATA_BUFFER_SIZE, or profile fewer types of event.");
    break_off(self);
    g_clear_pointer(&self->types, swoop_nrf_types_free);
    g_byte_array_set_size(self->info, 0);
    self->asked_us = self->stop_taken_us = 0;
    self->started = self->may_be_sending = self->stop_sent = FALSE;
}

static gboolean is_whole(SwoopNrfLink *self, GBytes *events)
{
    gsize size;
    const guint8 *bytes = g_bytes_get_data(events, &size);
    return self->types != NULL && swoop_nrf_is_whole(self->types, &self->wide, bytes, size);
}

static gboolean read_events(SwoopNrfLink *self, SwoopRttRing *ring, GError **error)
{
    if (!swoop_rtt_read(self->rtt, ring, G_MAXUINT32, self->events, error))
        return FALSE;
    if (!self->rtt->present || swoop_rtt_backlog(ring) > 0)
        return TRUE;
    self->may_be_sending |= self->events->len > 0;
    if (self->events->len > 0 && swoop_source_queue_time_ns(self->queue) > 0) {
        Batch batch = {g_bytes_new(self->events->data, self->events->len), self->drained_us,
                       self->rtt->look_ended_us};
        gboolean is_next = g_queue_is_empty(&self->held);
        g_queue_push_tail(&self->held, g_memdup2(&batch, sizeof batch));
        self->held_bytes += self->events->len;
        self->had_events = TRUE;
        if ((is_next && is_whole(self, batch.bytes)) || self->held_bytes > MOST_HELD_BYTES)
            release(self);
    }
    g_byte_array_set_size(self->events, 0);
    self->drained_us = self->rtt->look_began_us;
    return TRUE;
}

static void take_description(SwoopNrfLink *self, const char *text)
{
    g_autoptr(GError) failure = NULL;
    SwoopNrfTypes *types = swoop_nrf_types_from_info(text, &failure);
    gint64 now_us = g_get_monotonic_time();
    if (types == NULL) {
        g_prefix_error(&failure, "The nRF Profiler's answer cannot be used. ");
        swoop_source_queue_warning(self->queue, SWOOP_WARNING_DAMAGED, failure->message);
        return;
    }
    g_clear_pointer(&self->types, swoop_nrf_types_free);
    self->types = types;
    self->was_described = TRUE;
    self->asked_us = 0;
    swoop_source_queue_rtt(self->queue, SWOOP_RTT_TYPES, 0, g_bytes_new(text, strlen(text) + 1),
                           now_us, now_us);
    release(self);
}

static gboolean read_info(SwoopNrfLink *self, SwoopRttRing *ring, GError **error)
{
    GByteArray *info = self->info;
    guint from = MAX(info->len, 1);
    if (self->asked_us != 0 && swoop_rtt_backlog(ring) > 0)
        self->asked_us = g_get_monotonic_time();
    if (!swoop_rtt_read(self->rtt, ring, G_MAXUINT32, self->asked_us != 0 ? info : NULL, error))
        return FALSE;
    for (guint at = from; at < info->len; at++) {
        if (info->data[at] == '\n' && info->data[at - 1] == '\n') {
            g_autofree char *text = g_strndup((const char *)info->data, at);
            take_description(self, text);
            g_byte_array_remove_range(info, 0, at + 1);
            at = 0;
        }
    }
    if (info->len > MOST_INFO_BYTES)
        g_byte_array_set_size(info, 0);
    return TRUE;
}

/* Types may be registered at any time, so events that do not decode are a reason to ask again. */
static gboolean should_ask(const SwoopNrfLink *self, gint64 now_us)
{
    if (self->asked_us != 0)
        return now_us - self->asked_us > ANSWER_US;
    return self->types == NULL || self->held_bytes > 0;
}

static gboolean send_command(SwoopNrfLink *self, SwoopRttRing *ring, GError **error)
{
    gint64 now_us = g_get_monotonic_time();
    gboolean idle = swoop_rtt_backlog(ring) == 0, asked = FALSE;
    if (self->stopping) {
        if (self->stop_sent && idle && self->stop_taken_us == 0)
            self->stop_taken_us = now_us;
        return self->stop_sent ||
               swoop_rtt_write(self->rtt, ring, COMMAND_STOP, &self->stop_sent, error);
    }
    if (!self->started && self->types != NULL && swoop_source_queue_time_ns(self->queue) > 0) {
        self->may_be_sending = TRUE; /* even if the write seems to fail */
        return swoop_rtt_write(self->rtt, ring, COMMAND_START, &self->started, error);
    }
    if (!idle || !should_ask(self, now_us))
        return TRUE;
    g_byte_array_set_size(self->info, 0);
    gboolean done = swoop_rtt_write(self->rtt, ring, COMMAND_INFO, &asked, error);
    self->asked_us = asked ? now_us : self->asked_us;
    return done;
}

/* What a ring holds when it is first seen is stale, unless the firmware has only just started. */
static gboolean apply_changes(SwoopNrfLink *self, SwoopRttRing *data, SwoopRttRing *info,
                              SwoopRttRing *command, GError **error)
{
    if (data->fresh || info->fresh || command->fresh) {
        gboolean booted = self->rtt->resets != self->first_resets && data->read_offset == 0;
        restart(self);
        if (!booted && !swoop_rtt_read(self->rtt, data, G_MAXUINT32, NULL, error))
            return FALSE;
        data->fresh = info->fresh = command->fresh = FALSE;
    } else if (data->taken) {
        break_off(self);
    }
    data->taken = FALSE;
    return TRUE;
}

static SwoopNrfState judge(const SwoopNrfLink *self, gboolean filling)
{
    if (!self->stopping)
        return filling               ? SWOOP_NRF_BEHIND
               : self->types == NULL ? SWOOP_NRF_ASKING
                                     : SWOOP_NRF_READY;
    gboolean quiet =
        self->stop_taken_us != 0 && self->rtt->look_began_us - self->stop_taken_us > QUIET_US;
    return self->stop_sent && (quiet || !self->may_be_sending) ? SWOOP_NRF_STOPPED
                                                               : SWOOP_NRF_STOPPING;
}

gboolean swoop_nrf_link_serve(SwoopNrfLink *self, GError **error)
{
    SwoopRttRing *data = find_ring(self->rtt->up, "data"), *info = find_ring(self->rtt->up, "info");
    SwoopRttRing *command = find_ring(self->rtt->down, "command");
    if (data == NULL || info == NULL || command == NULL) {
        if (self->state != SWOOP_NRF_ABSENT)
            restart(self);
        self->state = SWOOP_NRF_ABSENT;
        return TRUE;
    }
    self->was_seen = TRUE;
    gboolean filling = swoop_rtt_backlog(data) > data->size / 4;
    if (!apply_changes(self, data, info, command, error))
        return FALSE;
    self->may_be_full = swoop_rtt_backlog(data) > data->size / 2;
    if (!read_events(self, data, error) || !read_info(self, info, error) ||
        !send_command(self, command, error))
        return FALSE;
    self->state = judge(self, filling);
    return TRUE;
}

void swoop_nrf_link_note_outage(SwoopNrfLink *self)
{
    self->may_be_full = TRUE;
}

void swoop_nrf_link_stop(SwoopNrfLink *self)
{
    self->stopping = TRUE;
}

SwoopNrfState swoop_nrf_link_state(const SwoopNrfLink *self)
{
    return self->state;
}

static void warn_at_end(const SwoopNrfLink *self)
{
    if (self->may_be_sending && !self->stop_sent)
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_STILL_PROFILING,
            "The nRF Profiler could not be told to stop, so the firmware stops "
            "itself when its buffer is full. Reset the board.");
    else if (self->may_be_sending && self->stop_taken_us == 0)
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_STILL_PROFILING,
            "The firmware has not yet taken the nRF Profiler's stop command: the "
            "core is halted, or the profiler's thread does not get to run. If the "
            "buffer fills first, the firmware stops itself.");
    if (self->was_seen && !self->had_events)
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_NO_EVENTS,
            self->was_described
                ? "The nRF Profiler sent no events. They begin up to a second into a recording. In "
                  "firmware with a shell they start disabled: type “nrf_profiler enable” there."
                : "The nRF Profiler did not describe its events. Check that its thread gets to "
                  "run: see CONFIG_NRF_PROFILER_NORDIC_THREAD_PRIORITY.");
}

void swoop_nrf_link_close(SwoopNrfLink *self)
{
    release(self);
    warn_at_end(self);
    g_clear_pointer(&self->types, swoop_nrf_types_free);
    g_byte_array_unref(self->info);
    g_byte_array_unref(self->events);
    g_free(self);
}
