#include "swo/records/event-sink.h"

#include "model/session/kernel-habits.h"
#include "swo/records/counters.h"
#include "swo/records/interrupts.h"
#include "swo/records/itm-text.h"
#include "swo/records/markers.h"
#include "swo/records/time-slices.h"
#include "swo/records/variables.h"

#define MARK_SPACING_NS (10 * SWOOP_NS_PER_MS)

struct SwoopEventSink {
    SwoopSession *session;
    SwoopInterrupts *interrupts;
    SwoopItmText *console;
    SwoopDwtCounters counters;
    SwoopTimeSlices slices;
    SwoopRunTracker *runs;
    SwoopMarkerReader markers;
    SwoopVariableTracer variables;
    SwoopMark overflow;
    SwoopMark damage;
};

SwoopEventSink *swoop_event_sink_new(SwoopSession *session, guint core)
{
    SwoopRunTracker *runs = swoop_run_tracker_new(session, core);
    return SWOOP_NEW(SwoopEventSink, session, swoop_interrupts_new(session, core),
                     swoop_itm_text_new(session, core), .counters = {.core = core},
                     .slices = {session, core, swoop_session_idles_in_last_thread(session)},
                     .runs = runs, .markers = {session, runs, core}, .variables = {session, core},
                     .overflow = {SWOOP_MARK_OVERFLOW, .core = core},
                     .damage = {SWOOP_MARK_DAMAGE, .core = core});
}

void swoop_event_sink_free(SwoopEventSink *self)
{
    g_free(self->interrupts);
    swoop_itm_text_free(self->console);
    swoop_time_slices_clear(&self->slices);
    swoop_run_tracker_free(self->runs);
    swoop_marker_reader_clear(&self->markers);
    g_free(self);
}

void swoop_event_sink_set_routes(SwoopEventSink *self, const SwoopRoutes *routes)
{
    swoop_run_tracker_set_routes(self->runs, routes);
    self->variables = (SwoopVariableTracer){self->session, self->variables.core, *routes};
}

static void cut_runs_and_variables(SwoopEventSink *self, const SwoopEvent *event)
{
    swoop_run_tracker_cut(self->runs, event);
    swoop_marker_reader_cut(&self->markers, event);
    swoop_variable_tracer_cut(&self->variables, event);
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
    cut_runs_and_variables(self, event);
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
            swoop_run_tracker_add_context(self->runs, event);
            break;
        case SWOOP_PACKET_STIMULUS:
            if (!swoop_marker_reader_add(&self->markers, event))
                swoop_itm_text_add(self->console, event);
            break;
        case SWOOP_PACKET_COUNTER:
            swoop_dwt_counters_add(&self->counters, self->session, event);
            break;
        case SWOOP_PACKET_SWITCH:
            swoop_time_slices_add(&self->slices, event);
            swoop_run_tracker_add_context(self->runs, event);
            break;
        case SWOOP_PACKET_DATA_PC:
            swoop_run_tracker_add_match(self->runs, event);
            break;
        case SWOOP_PACKET_LAST_RUN:
            swoop_run_tracker_stop(self->runs, event);
            break;
        case SWOOP_PACKET_CALLED:
        case SWOOP_PACKET_RETURNED:
            swoop_run_tracker_add_halt(self->runs, event);
            break;
        case SWOOP_PACKET_DATA_WRITE:
        case SWOOP_PACKET_SEEN:
            swoop_variable_tracer_add(&self->variables, event);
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

void swoop_event_sink_finish(SwoopEventSink *self, const SwoopEvent *end)
{
    swoop_time_slices_add(&self->slices, end);
    swoop_interrupts_finish(self->interrupts, end);
    cut_runs_and_variables(self, end);
    swoop_itm_text_finish(self->console, end->time_ns);
    self->counters = (SwoopDwtCounters){.core = self->counters.core}; /* drops the open period */
}
