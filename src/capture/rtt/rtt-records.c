#include "capture/rtt/rtt-records.h"

#include <math.h>

#include "base/units.h"
#include "capture/rtt/tick-clock.h"
#include "import/nrf/nrf-events.h"
#include "model/records/warning.h"
#include "swo/records/itm-text.h"

#define CLOCK_TOLERANCE 0.2

typedef struct {
    GBytes *bytes;
    gint64 by_ns;
    gboolean wide;
} Batch;

struct SwoopRttRecords {
    SwoopSession *session;
    guint64 event_clock_hz;
    SwoopItmText *text;
    SwoopNrfTypes *types;
    gboolean wide;
    SwoopNrfEvents *events;
    SwoopTickClock clock;
    GQueue batches; /* that wait for the clock to settle */
    gboolean clock_doubted;
    gint64 end_ns; /* of the recording, once that is known */
};

SwoopRttRecords *swoop_rtt_records_new(SwoopSession *session, guint64 event_clock_hz)
{
    return SWOOP_NEW(SwoopRttRecords, session, event_clock_hz, swoop_itm_text_new(session, 0),
                     .events = swoop_nrf_events_new(session), .end_ns = SWOOP_NO_TIME);
}

static void take_text(SwoopRttRecords *self, const SwoopSourceItem *item, const guint8 *bytes,
                      gsize size)
{
    SwoopEvent event = {.packet.id = item->count, .time_ns = item->time_ns};
    if (self->end_ns != SWOOP_NO_TIME && item->time_ns > self->end_ns)
        event.time_ns = self->end_ns;
    for (gsize i = 0; i < size; i++) {
        /* 0xFF and a digit choose one of the virtual terminals that share a channel. */
        if (bytes[i] == 0xFF && i + 1 < size && g_ascii_isxdigit(bytes[i + 1])) {
            i++;
            continue;
        }
        event.packet.value = bytes[i];
        swoop_itm_text_add(self->text, &event);
    }
}

static void check_clock(SwoopRttRecords *self)
{
    double hz = swoop_tick_clock_measured_hz(&self->clock);
    gboolean is_stated = self->event_clock_hz == 0 && self->types->clock_hz != 0;
    if (is_stated || self->clock_doubted || hz <= 0 ||
        fabs(hz / self->clock.hz - 1) < CLOCK_TOLERANCE)
        return;
    self->clock_doubted = TRUE;
    g_autofree char *message = g_strdup_printf(
        "The events' timestamps were taken to count at %s, but they count at about %s, so their "
        "times are wrong. Give CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC with --event-clock.",
        swoop_format_rate(self->clock.hz, "Hz").text, swoop_format_rate((guint64)hz, "Hz").text);
    swoop_session_add_warning(self->session, SWOOP_WARNING_EVENT_CLOCK, message);
}

static void observe(SwoopRttRecords *self, const SwoopSourceItem *item, const guint8 *bytes,
                    gsize size)
{
    SwoopNrfEvent event;
    guint32 first = 0, last = 0;
    gsize at = 0;
    for (gssize length;
         (length = swoop_nrf_decode(self->types, self->wide, bytes + at, size - at, &event)) > 0;
         at += length) {
        first = at == 0 ? event.ticks : first;
        last = event.ticks;
    }
    if (at > 0)
        swoop_tick_clock_observe(&self->clock, first, last,
                                 item->began_ns > 0 ? item->began_ns : SWOOP_NO_TIME,
                                 item->time_ns);
}

static void add_batch(SwoopRttRecords *self, const Batch *batch)
{
    gsize size, at = 0;
    const guint8 *bytes = g_bytes_get_data(batch->bytes, &size);
    SwoopNrfEvent event;
    swoop_nrf_events_place(self->events, self->clock.offset_ns, (SwoopRange){0, self->end_ns});
    for (gssize length;
         (length = swoop_nrf_decode(self->types, batch->wide, bytes + at, size - at, &event)) > 0;
         at += length)
        swoop_nrf_events_add(self->events, &event,
                             swoop_tick_clock_read(&self->clock, event.ticks, batch->by_ns));
    if (at == size)
        return;
    swoop_nrf_events_flush(self->events);
    swoop_session_add_warning(self->session, SWOOP_WARNING_DAMAGED,
                              "Some of the nRF Profiler's events are left out, since they do not "
                              "fit their types. Check that each event encodes the arguments that "
                              "its type was registered with, and that types are registered early.");
}

static void add_batches(SwoopRttRecords *self)
{
    for (Batch *batch; (batch = g_queue_pop_head(&self->batches)) != NULL; g_free(batch)) {
        add_batch(self, batch);
        g_bytes_unref(batch->bytes);
    }
}

static void take_events(SwoopRttRecords *self, const SwoopSourceItem *item, const guint8 *bytes,
                        gsize size)
{
    if (self->types == NULL)
        return;
    swoop_nrf_is_whole(self->types, &self->wide, bytes, size);
    observe(self, item, bytes, size);
    check_clock(self);
    g_queue_push_tail(&self->batches,
                      SWOOP_NEW(Batch, g_bytes_ref(item->bytes), item->time_ns, self->wide));
    if (!self->clock.is_set || swoop_tick_clock_has_settled(&self->clock, item->time_ns))
        add_batches(self);
}

static void take_types(SwoopRttRecords *self, const char *text)
{
    SwoopNrfTypes *types = swoop_nrf_types_from_info(text, NULL);
    if (types == NULL)
        return;
    guint64 hz = self->event_clock_hz != 0 ? self->event_clock_hz
                 : types->clock_hz != 0    ? types->clock_hz
                                           : SWOOP_NRF_USUAL_CLOCK_HZ;
    if (hz != self->clock.hz) {
        add_batches(self);
        self->clock = (SwoopTickClock){hz};
    }
    g_clear_pointer(&self->types, swoop_nrf_types_free);
    self->types = types;
}

void swoop_rtt_records_add(SwoopRttRecords *self, const SwoopSourceItem *item)
{
    gsize size = 0;
    const guint8 *bytes = item->bytes != NULL ? g_bytes_get_data(item->bytes, &size) : NULL;
    switch (item->rtt) {
    case SWOOP_RTT_TEXT:
        take_text(self, item, bytes, size);
        break;
    case SWOOP_RTT_TYPES:
        take_types(self, (const char *)bytes);
        break;
    case SWOOP_RTT_EVENTS:
        take_events(self, item, bytes, size);
        break;
    case SWOOP_RTT_BREAK:
        add_batches(self);
        swoop_nrf_events_flush(self->events);
        self->clock = (SwoopTickClock){self->clock.hz};
        break;
    case SWOOP_RTT_END:
        self->end_ns = item->time_ns;
        break;
    }
}

void swoop_rtt_records_pass_time(SwoopRttRecords *self, gint64 time_ns)
{
    swoop_itm_text_pass_time(self->text, time_ns);
    if (swoop_tick_clock_has_settled(&self->clock, time_ns))
        add_batches(self);
}

void swoop_rtt_records_close(SwoopRttRecords *self)
{
    add_batches(self);
    swoop_nrf_events_flush(self->events);
    swoop_itm_text_finish(self->text, self->end_ns);
    swoop_nrf_events_free(self->events);
    swoop_itm_text_free(self->text);
    g_clear_pointer(&self->types, swoop_nrf_types_free);
    g_free(self);
}
