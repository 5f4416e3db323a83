#include "swo/records/event-sink.h"

#include "swo/records/counters.h"
#include "swo/records/interrupts.h"
#include "swo/records/itm-text.h"

#define MARK_SPACING_NS (10 * SWOOP_NS_PER_MS)

struct SwoopEventSink {
    SwoopSession *session;
    SwoopInterrupts *interrupts;
    SwoopItmText *console;
    SwoopDwtCounters counters;
    SwoopSpan slice;
    SwoopMark overflow;
    SwoopMark damage;
};

SwoopEventSink *swoop_event_sink_new(SwoopSession *session, guint core)
{
    return SWOOP_NEW(SwoopEventSink, session, swoop_interrupts_new(session, core),
                     swoop_itm_text_new(session, core), .counters = {.core = core},
                     .slice = {SWOOP_LANE_THREADS, "", .core = core},
                     .overflow = {SWOOP_MARK_OVERFLOW, .core = core},
                     .damage = {SWOOP_MARK_DAMAGE, .core = core});
}

void swoop_event_sink_free(SwoopEventSink *self)
{
    g_free(self->interrupts);
    swoop_itm_text_free(self->console);
    g_free(self);
}

static void switch_thread(SwoopEventSink *self, guint32 thread, gint64 time_ns)
{
    SwoopSpan *slice = &self->slice;
    if (slice->thread != 0) {
        time_ns = slice->end_ns = MAX(time_ns, slice->begin_ns);
        swoop_session_add_span(self->session, slice);
    }
    slice->thread = time_ns != SWOOP_NO_TIME ? thread : 0;
    slice->begin_ns = time_ns;
}

static void flush_mark(SwoopEventSink *self, SwoopMark *mark)
{
    if (mark->count > 0)
        swoop_session_add_mark(self->session, mark);
    mark->count = 0;
}

/* A saturated link overflows at every other sample, so losses close in time share a mark. */
static void mark_loss(SwoopEventSink *self, SwoopMark *mark, gint64 time_ns, guint32 count)
{
    if (time_ns != SWOOP_NO_TIME &&
        (mark->time_ns == SWOOP_NO_TIME || time_ns - mark->time_ns > MARK_SPACING_NS))
        flush_mark(self, mark);
    if (mark->count == 0)
        mark->time_ns = time_ns;
    mark->count += count;
}

static void add_loss(SwoopEventSink *self, const SwoopEvent *event)
{
    swoop_interrupts_note_loss(self->interrupts, event->packet.kind != SWOOP_PACKET_OVERFLOW);
    swoop_dwt_counters_add(&self->counters, self->session, event);
    swoop_itm_text_note_loss(self->console, event);
    if (event->packet.kind == SWOOP_PACKET_OVERFLOW)
        mark_loss(self, &self->overflow, event->time_ns, 1);
    else if (event->packet.kind == SWOOP_PACKET_DAMAGE)
        mark_loss(self, &self->damage, event->time_ns, event->packet.value);
}

void swoop_event_sink_add(SwoopEventSink *self, const SwoopEvent *events, gsize count,
                          gint64 now_ns)
{
    for (gsize i = 0; i < count; i++) {
        const SwoopEvent *event = &events[i];
        switch (event->packet.kind) {
        case SWOOP_PACKET_EXCEPTION:
            swoop_interrupts_add(self->interrupts, event);
            break;
        case SWOOP_PACKET_STIMULUS:
            swoop_itm_text_add(self->console, event);
            break;
        case SWOOP_PACKET_COUNTER:
            swoop_dwt_counters_add(&self->counters, self->session, event);
            break;
        case SWOOP_PACKET_SWITCH:
            switch_thread(self, event->packet.value, event->time_ns);
            break;
        default:
            add_loss(self, event);
        }
    }
    flush_mark(self, &self->overflow);
    flush_mark(self, &self->damage);
    swoop_itm_text_pass_time(self->console, now_ns);
    swoop_dwt_counters_pass_time(&self->counters, self->session, now_ns);
}

void swoop_event_sink_finish(SwoopEventSink *self, gint64 now_ns)
{
    switch_thread(self, 0, now_ns);
    swoop_interrupts_finish(self->interrupts);
    swoop_itm_text_finish(self->console, now_ns);
    self->counters = (SwoopDwtCounters){.core = self->counters.core}; /* drops the open period */
}
