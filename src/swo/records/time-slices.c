#include "swo/records/time-slices.h"

void swoop_time_slices_clear(SwoopTimeSlices *self)
{
    g_clear_pointer(&self->periods, g_hash_table_unref);
}

/* A slice without an exact length still reaches to the next one, since the timeline draws it. */
static void end_slice(SwoopTimeSlices *self, const SwoopEvent *end)
{
    SwoopSpan span = {SWOOP_LANE_THREADS, "", .thread = self->thread, .core = self->core,
                      .period_ns = self->period_ns};
    swoop_span_set_bounds(&span, &self->begin, end,
                          swoop_session_settings(self->session)->clock_hz);
    gboolean is_cut = !self->saw_begin || end->packet.size == 0;
    if (is_cut || span.end_ns == SWOOP_NO_TIME) {
        span.slack_ns = span.end_ns == SWOOP_NO_TIME ? SWOOP_ENDLESS_SLACK_NS : SWOOP_CUT_SLACK_NS;
        span.own_is_unknown = TRUE;
        span.end_ns = MAX(end->time_ns, span.begin_ns);
    }
    swoop_session_add_span(self->session, &span);
}

static SwoopPeriod *period_of(SwoopTimeSlices *self, guint32 thread)
{
    if (self->periods == NULL)
        self->periods = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    SwoopPeriod *period = g_hash_table_lookup(self->periods, GUINT_TO_POINTER(thread));
    if (period == NULL)
        g_hash_table_insert(self->periods, GUINT_TO_POINTER(thread),
                            period = g_new0(SwoopPeriod, 1));
    return period;
}

void swoop_time_slices_add(SwoopTimeSlices *self, const SwoopEvent *event)
{
    if (self->thread != 0)
        end_slice(self, event);
    self->saw_begin = event->packet.size != 0 && !self->hide_idle_time;
    self->stretch += !self->saw_begin;
    self->thread = event->time_ns != SWOOP_NO_TIME ? event->packet.value : 0;
    self->begin = *event;
    self->period_ns = self->thread != 0 && self->saw_begin
                          ? swoop_period_take(period_of(self, self->thread), event, self->stretch,
                                              swoop_session_settings(self->session)->clock_hz)
                          : 0;
}
