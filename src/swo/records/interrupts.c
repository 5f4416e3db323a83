#include "swo/records/interrupts.h"

#include <math.h>

#define EXCEPTIONS 512

typedef struct {
    guint number;
    gint64 begin_ns;
    guint64 begin_ticks;
    guint64 paused_ticks;
    gboolean certain;
    gboolean near_damage;
} Run;

struct SwoopInterrupts {
    SwoopSession *session;
    guint core;
    const char *names[EXCEPTIONS]; /* the session's */
    Run open[EXCEPTIONS];          /* outermost first; no exception nests within itself */
    guint depth;
    gboolean after_damage; /* and no exception packet has come since */
    gboolean joined;       /* a handler that ends from now on also began within the trace */
};

SwoopInterrupts *swoop_interrupts_new(SwoopSession *session, guint core)
{
    return SWOOP_NEW(SwoopInterrupts, session, core);
}

/* The duration comes from the ticks, since times are sometimes pulled towards the host's clock. */
static void close_innermost(SwoopInterrupts *self, const SwoopEvent *exit)
{
    const Run *run = &self->open[--self->depth];
    if (self->names[run->number] == NULL && run->near_damage) {
        /* An exception that shows only beside damage is more likely noise. */
        swoop_interrupts_note_loss(self, FALSE);
        return;
    }
    if (self->names[run->number] == NULL)
        self->names[run->number] = swoop_session_name_exception(self->session, run->number);
    SwoopSpan span = {SWOOP_LANE_INTERRUPTS, self->names[run->number], run->begin_ns, SWOOP_NO_TIME,
                      .core = self->core};

    gboolean certain = run->certain && exit != NULL && exit->exact;
    guint64 ticks = certain ? exit->ticks - run->begin_ticks : 0;
    if (certain) {
        double tick_ns = 1e9 / swoop_session_settings(self->session)->clock_hz;
        span.end_ns = span.begin_ns + llround(ticks * tick_ns);
        span.paused_ns = llround(run->paused_ticks * tick_ns);
    }
    swoop_session_add_span(self->session, &span);

    if (self->depth > 0) {
        self->open[self->depth - 1].paused_ticks += ticks;
        self->open[self->depth - 1].certain &= certain;
    }
}

static void abandon_down_to(SwoopInterrupts *self, guint depth)
{
    while (self->depth > depth)
        close_innermost(self, NULL);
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
    self->open[self->depth++] =
        (Run){event->packet.id, event->time_ns, event->ticks, 0, certain, self->after_damage};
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
        open_run(self, event, event->exact);
        self->joined = TRUE;
    } else if (depth > 0 || self->joined) {
        if (depth > 0) {
            abandon_down_to(self, depth);
            self->open[depth - 1].near_damage = FALSE; /* noise does not name an exception twice */
        } else {
            open_run(self, event, FALSE);
        }
        if (event->packet.value == SWOOP_EXCEPTION_EXITED)
            close_innermost(self, event);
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
}

void swoop_interrupts_finish(SwoopInterrupts *self)
{
    abandon_down_to(self, 0);
    self->joined = FALSE;
}
