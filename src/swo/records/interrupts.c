#include "swo/records/interrupts.h"

#define EXCEPTIONS 512

typedef struct {
    guint number;
    SwoopEvent begin;
    gint64 period_ns;
    guint64 paused_ticks;
    gboolean certain; /* its entry was seen, and nothing has been lost since */
    gboolean pause_is_inexact;
    gboolean near_damage;
} Run;

struct SwoopInterrupts {
    SwoopSession *session;
    guint core;
    const char *names[EXCEPTIONS]; /* the session's */
    Run open[EXCEPTIONS];          /* outermost first; no exception nests within itself */
    guint depth;
    SwoopPeriod periods[EXCEPTIONS];
    guint stretch;         /* counts the losses */
    gboolean after_damage; /* and no exception packet has come since */
    gboolean joined;       /* a handler that ends from now on also began within the trace */
};

SwoopInterrupts *swoop_interrupts_new(SwoopSession *session, guint core)
{
    return SWOOP_NEW(SwoopInterrupts, session, core);
}

static guint64 clock_hz(const SwoopInterrupts *self)
{
    return swoop_session_settings(self->session)->clock_hz;
}

/* `end` is its exit, the end of the trace if that is `cut`, or NULL. */
static void close_innermost(SwoopInterrupts *self, const SwoopEvent *end, gboolean cut)
{
    const Run *run = &self->open[--self->depth];
    if (self->names[run->number] == NULL && run->near_damage) {
        /* An exception that shows only beside damage is more likely noise. */
        swoop_interrupts_note_loss(self, FALSE);
        return;
    }
    if (self->names[run->number] == NULL)
        self->names[run->number] = swoop_session_name_exception(self->session, run->number);
    SwoopSpan span = {SWOOP_LANE_INTERRUPTS, self->names[run->number], run->begin.time_ns,
                      SWOOP_NO_TIME,         .core = self->core,       .period_ns = run->period_ns};
    if (run->certain && end != NULL)
        (cut ? swoop_span_set_cut : swoop_span_set_bounds)(&span, &run->begin, end, clock_hz(self));
    gboolean has_end = span.end_ns != SWOOP_NO_TIME, exact = has_end && span.slack_ns == 0;
    span.own_is_unknown |= has_end && run->pause_is_inexact;
    if (exact && !span.own_is_unknown)
        span.paused_ns = swoop_ticks_ns(run->paused_ticks, clock_hz(self));
    swoop_session_add_span(self->session, &span);

    if (self->depth > 0) {
        Run *outer = &self->open[self->depth - 1];
        outer->paused_ticks += exact ? end->ticks - run->begin.ticks : 0;
        outer->pause_is_inexact |= !exact;
        outer->certain &= has_end;
    }
}

static void abandon_down_to(SwoopInterrupts *self, guint depth)
{
    while (self->depth > depth)
        close_innermost(self, NULL, FALSE);
}

/* 0 if it is not open. */
static guint depth_of(const SwoopInterrupts *self, guint number)
{
    guint depth = self->depth;
    while (depth > 0 && self->open[depth - 1].number != number)
        depth--;
    return depth;
}

static void open_run(SwoopInterrupts *self, const SwoopEvent *event, gboolean certain)
{
    guint number = event->packet.id;
    self->stretch += !certain;
    gint64 period_ns =
        certain ? swoop_period_take(&self->periods[number], event, self->stretch, clock_hz(self))
                : 0;
    self->open[self->depth++] =
        (Run){number, *event, period_ns, .certain = certain, .near_damage = self->after_damage};
}

void swoop_interrupts_add(SwoopInterrupts *self, const SwoopEvent *event)
{
    guint number = event->packet.id, depth = depth_of(self, number);
    if (number == 0) { /* thread mode */
        abandon_down_to(self, 0);
        self->joined = TRUE;
    } else if (event->packet.value == SWOOP_EXCEPTION_ENTERED) {
        if (depth > 0)
            abandon_down_to(self, depth - 1);
        open_run(self, event, TRUE);
        self->joined = TRUE;
    } else if (depth > 0 || self->joined) {
        if (depth > 0) {
            abandon_down_to(self, depth);
            self->open[depth - 1].near_damage = FALSE; /* noise does not name an exception twice */
        } else {
            open_run(self, event, FALSE);
        }
        if (event->packet.value == SWOOP_EXCEPTION_EXITED)
            close_innermost(self, event, FALSE);
    }
    self->after_damage = FALSE;
}

/* The runs stay open, so that an exit which follows is not counted as a second one. */
void swoop_interrupts_note_loss(SwoopInterrupts *self, gboolean damage)
{
    for (guint i = 0; i < self->depth; i++) {
        self->open[i].certain = FALSE;
        self->open[i].near_damage |= damage;
    }
    self->after_damage |= damage;
    self->stretch++;
}

void swoop_interrupts_finish(SwoopInterrupts *self, const SwoopEvent *end)
{
    while (self->depth > 0)
        close_innermost(self, end, TRUE);
    self->stretch++;
    self->joined = FALSE;
}
