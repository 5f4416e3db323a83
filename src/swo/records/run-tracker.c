#include "swo/records/run-tracker.h"

#include "model/session/kernel-habits.h"
#include "swo/records/context.h"

#define MOST_OPEN_RUNS 256

/* An instruction that is abandoned for an interrupt matches just before that one's entry, and again
 * just after the return. These allow for stacking with floating point, and for a slow fetch. */
#define TICKS_TO_ENTRY 40
#define TICKS_FROM_RETURN 24
#define MOST_ABANDONED 16

typedef struct {
    const char *name;
    const SwoopTimedFunction *function; /* NULL for a region */
    SwoopPeriod period;
    gint64 end_ns;             /* of its last run that was timed by halting */
    guint synced_stretch;      /* plus 1: one of its ends has been seen in that stretch */
    gboolean has_unseen;       /* since its last span */
    gboolean may_overlap;      /* it has run twice at once, in threads that were not told apart */
    gboolean keeps_to_context; /* a region that has ended where it began */
} Kind;

typedef struct {
    Kind *kind;
    SwoopContext context;
    SwoopEvent begin;
    gint64 period_ns;
    guint blind_switches; /* the tracker's count at its beginning */
    guint64 paused_ticks;
    guint64 paused_since;
    gboolean pause_is_inexact;
    gboolean is_spoilt;     /* its end may be another's */
    gboolean is_superseded; /* it has begun again since, so its end may never come */
    gboolean is_halted;     /* it is timed by halting */
    SwoopSpan if_returned;  /* as of a conditional end; without a lane before that */
} Run;

typedef struct {
    SwoopContext context;
    guint comparator;
} Abandoned;

struct SwoopRunTracker {
    SwoopSession *session;
    guint core;
    SwoopRoutes routes;
    Kind functions[SWOOP_MOST_TIMED_FUNCTIONS];
    GHashTable *regions; /* Kind, by name */
    GArray *open;        /* Run, oldest first */
    SwoopContextTracker tracker;
    guint stretch;
    gboolean is_stopped;

    SwoopEvent last_match; /* a match only until the context changes */
    SwoopEvent last_change;
    GArray *abandoned; /* Abandoned: those that may match again */
};

SwoopRunTracker *swoop_run_tracker_new(SwoopSession *session, guint core)
{
    return SWOOP_NEW(SwoopRunTracker, session, core,
                     .regions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     .open = g_array_new(FALSE, FALSE, sizeof(Run)),
                     .abandoned = g_array_new(FALSE, FALSE, sizeof(Abandoned)));
}

void swoop_run_tracker_free(SwoopRunTracker *self)
{
    g_hash_table_unref(self->regions);
    g_array_unref(self->open);
    g_array_unref(self->abandoned);
    g_free(self);
}

void swoop_run_tracker_set_routes(SwoopRunTracker *self, const SwoopRoutes *routes)
{
    self->routes = *routes;
    self->is_stopped = FALSE;
    self->tracker =
        (SwoopContextTracker){.sees_handlers = routes->has_exceptions,
                              .switches_anywhere = swoop_session_switches_anywhere(self->session)};
    for (guint i = 0; i < routes->function_count; i++)
        self->functions[i] = (Kind){routes->functions[i].name, &self->routes.functions[i]};
}

static guint64 clock_hz(const SwoopRunTracker *self)
{
    return swoop_session_settings(self->session)->clock_hz;
}

static gboolean is_running(const SwoopRunTracker *self, const Run *run)
{
    return swoop_context_equal(run->context, swoop_context_now(&self->tracker));
}

/* Whether another thread may have run in it, unseen. */
static gboolean is_blind(const SwoopRunTracker *self, const Run *run)
{
    return run->context.exception == 0 && run->context.thread == 0 &&
           (!self->tracker.sees_handlers || self->tracker.switches_anywhere ||
            run->blind_switches != self->tracker.blind_switches);
}

static gboolean knows_pauses(const SwoopRunTracker *self, const Run *run)
{
    return !(self->tracker.sees_handlers && is_blind(self, run)) && !run->pause_is_inexact;
}

static SwoopSpan untimed_span(const SwoopRunTracker *self, const Run *run)
{
    return (SwoopSpan){run->kind->function != NULL ? SWOOP_LANE_FUNCTIONS : SWOOP_LANE_MARKERS,
                       run->kind->name,
                       run->begin.time_ns,
                       SWOOP_NO_TIME,
                       .thread = run->context.thread,
                       .core = self->core,
                       .period_ns = run->period_ns,
                       .includes_interrupts = !self->tracker.sees_handlers};
}

static SwoopSpan span_until(const SwoopRunTracker *self, const Run *run, const SwoopEvent *end)
{
    SwoopSpan span = untimed_span(self, run);
    if (run->is_spoilt || (run->kind->may_overlap && is_blind(self, run)))
        return span;
    swoop_span_set_bounds(&span, &run->begin, end, clock_hz(self));
    span.own_is_unknown |= !knows_pauses(self, run);
    if (span.end_ns != SWOOP_NO_TIME && !span.own_is_unknown)
        span.paused_ns = swoop_ticks_ns(run->paused_ticks, clock_hz(self));
    return span;
}

static void drop_run(SwoopRunTracker *self, const Run *run)
{
    g_array_remove_index(self->open, run - (const Run *)self->open->data);
}

static void close_run(SwoopRunTracker *self, const Run *run, SwoopSpan span)
{
    Kind *kind = run->kind;
    span.follows_unseen =
        kind->has_unseen || (kind->function != NULL && kind->function->has_copies);
    kind->has_unseen = FALSE;
    swoop_session_add_span(self->session, &span);
    drop_run(self, run);
}

/* For a run that is known to be over, though no certain end was seen. */
static void close_unseen(SwoopRunTracker *self, const Run *run)
{
    close_run(self, run,
              run->if_returned.lane != NULL ? run->if_returned : untimed_span(self, run));
}

static void cut_run(SwoopRunTracker *self, const Run *run, const SwoopEvent *cut)
{
    const SwoopTimedFunction *function = run->kind->function;
    SwoopSpan span = untimed_span(self, run);
    if (run->is_halted) { /* it is not known whether its end is still to be reported */
        run->kind->has_unseen = TRUE;
        drop_run(self, run);
        return;
    }
    if (run->if_returned.lane != NULL) {
        span = run->if_returned;
        span.slack_ns = SWOOP_CUT_SLACK_NS;
        span.own_is_unknown = TRUE;
    } else if (function != NULL ? function->is_complete && !run->is_spoilt : !run->is_superseded) {
        swoop_span_set_cut(&span, &run->begin, cut, clock_hz(self));
    }
    close_run(self, run, span);
}

static Run *run_at(const SwoopRunTracker *self, guint index)
{
    return &g_array_index(self->open, Run, index);
}

void swoop_run_tracker_cut(SwoopRunTracker *self, const SwoopEvent *event)
{
    while (self->open->len > 0)
        cut_run(self, run_at(self, 0), event);
    swoop_context_tracker_note_loss(&self->tracker);
    g_array_set_size(self->abandoned, 0);
    self->last_match = (SwoopEvent){0};
    self->stretch++;
}

void swoop_run_tracker_stop(SwoopRunTracker *self, const SwoopEvent *event)
{
    swoop_run_tracker_cut(self, event);
    self->is_stopped = TRUE;
}

/* The newest open run of a kind in the present context, or NULL. */
static Run *find_running(const SwoopRunTracker *self, const Kind *kind)
{
    for (guint i = self->open->len; i-- > 0;)
        if (run_at(self, i)->kind == kind && is_running(self, run_at(self, i)))
            return run_at(self, i);
    return NULL;
}

static Run *open_run(SwoopRunTracker *self, Kind *kind, const SwoopEvent *event)
{
    if (self->open->len == MOST_OPEN_RUNS)
        close_unseen(self, run_at(self, 0));
    Run run = {kind, swoop_context_now(&self->tracker), *event,
               .blind_switches = self->tracker.blind_switches};
    Run *outer = find_running(self, kind);
    if (outer != NULL && is_blind(self, outer))
        kind->may_overlap = TRUE;
    if (outer != NULL)
        outer->is_superseded = TRUE;
    if (outer == NULL || kind->function == NULL)
        run.period_ns = swoop_period_take(&kind->period, event, self->stretch, clock_hz(self));
    g_array_append_val(self->open, run);
    return run_at(self, self->open->len - 1);
}

/* A handler's calls cannot outlast it, but a region may end in another context. */
static void end_calls_of_handler(SwoopRunTracker *self, const SwoopEvent *exit)
{
    for (guint i = self->open->len; i-- > 0;) {
        const Run *run = run_at(self, i);
        const SwoopTimedFunction *function = run->kind->function;
        if (function == NULL || run->is_halted || run->context.exception != exit->packet.id)
            continue;
        if (function->at_handler_exit && run->if_returned.lane == NULL)
            close_run(self, run, span_until(self, run, exit));
        else
            close_unseen(self, run);
    }
}

static void note_abandoned(SwoopRunTracker *self, const SwoopEvent *entry)
{
    const SwoopEvent *match = &self->last_match;
    if (!swoop_packet_is_match(&match->packet) ||
        swoop_events_least_apart(match, entry) > TICKS_TO_ENTRY)
        return;
    if (self->abandoned->len == MOST_ABANDONED)
        g_array_remove_index(self->abandoned, 0);
    Abandoned abandoned = {swoop_context_now(&self->tracker), match->packet.id};
    g_array_append_val(self->abandoned, abandoned);
}

void swoop_run_tracker_add_context(SwoopRunTracker *self, const SwoopEvent *event)
{
    const SwoopPacket *packet = &event->packet;
    if (packet->kind == SWOOP_PACKET_EXCEPTION && packet->value == SWOOP_EXCEPTION_ENTERED)
        note_abandoned(self, event);
    else if (packet->kind == SWOOP_PACKET_EXCEPTION && packet->value == SWOOP_EXCEPTION_EXITED)
        end_calls_of_handler(self, event);
    self->last_match.packet = (SwoopPacket){0};
    self->last_change = *event;

    SwoopContext before = swoop_context_now(&self->tracker);
    if (!swoop_context_tracker_add(&self->tracker, packet))
        while (self->open->len > 0)
            cut_run(self, run_at(self, 0), event);
    SWOOP_FOR_ARRAY (Run, run, self->open) {
        if (swoop_context_equal(run->context, before) == is_running(self, run))
            continue;
        run->pause_is_inexact |= !swoop_event_is_exact(event);
        if (is_running(self, run))
            run->paused_ticks += event->ticks - run->paused_since;
        else
            run->paused_since = event->ticks;
    }
}

/* Whether this may be the second match of an abandoned instruction. */
static gboolean take_abandoned(SwoopRunTracker *self, const SwoopEvent *match)
{
    SWOOP_FOR_ARRAY (const Abandoned, abandoned, self->abandoned) {
        if (!swoop_context_equal(abandoned->context, swoop_context_now(&self->tracker)))
            continue;
        gboolean is_same = abandoned->comparator == match->packet.id;
        g_array_remove_index(self->abandoned, abandoned_index);
        return is_same && swoop_events_least_apart(&self->last_change, match) <= TICKS_FROM_RETURN;
    }
    return FALSE;
}

/* The interrupt came before the call had begun, so that begins only now. */
static void begin_again(SwoopRunTracker *self, Run *run, const SwoopEvent *event)
{
    gboolean exact = swoop_event_is_exact(event) && run->period_ns != 0;
    run->period_ns =
        exact ? run->period_ns + swoop_ticks_ns(event->ticks - run->begin.ticks, clock_hz(self))
              : 0;
    swoop_period_take(&run->kind->period, event, self->stretch, clock_hz(self));
    *run = (Run){run->kind,
                 run->context,
                 *event,
                 run->period_ns,
                 self->tracker.blind_switches,
                 .is_spoilt = run->is_spoilt};
}

static void enter_function(SwoopRunTracker *self, Kind *kind, const SwoopEvent *event,
                           gboolean is_repeat)
{
    const SwoopTimedFunction *function = kind->function;
    Run *run = find_running(self, kind);
    gboolean is_spoilt = function->loops_to_entry && kind->synced_stretch != self->stretch + 1;
    if (run != NULL && !function->may_recurse) {
        if (function->loops_to_entry)
            return;
        if (is_repeat) {
            begin_again(self, run, event);
            return;
        }
        /* Without the contexts, this may be a repeat or a handler's call, and its end that one's.
         */
        is_spoilt = function->is_complete && (!self->tracker.sees_handlers || is_blind(self, run));
        kind->may_overlap |= is_spoilt && self->tracker.sees_handlers;
        kind->has_unseen |= is_spoilt;
        if (is_spoilt)
            drop_run(self, run);
        else
            close_unseen(self, run);
    }
    open_run(self, kind, event)->is_spoilt = is_spoilt;
}

static void leave_function(SwoopRunTracker *self, Kind *kind, const SwoopEvent *event)
{
    const SwoopTimedFunction *function = kind->function;
    guint bit = 1U << event->packet.id;
    Run *run = find_running(self, kind);
    kind->synced_stretch = self->stretch + 1;
    if (run == NULL)
        return;
    if ((function->conditional_ends | function->shared_ends) & bit)
        run->is_spoilt |= !self->tracker.sees_handlers || is_blind(self, run);
    if (function->conditional_ends & bit)
        run->if_returned = span_until(self, run, event);
    else
        close_run(self, run, span_until(self, run, event));
}

/* In a recursion a true match can look like a repeat, and then the depth is not known. */
static void lose_depth(SwoopRunTracker *self, Kind *kind)
{
    for (Run *run; (run = find_running(self, kind)) != NULL;) {
        kind->has_unseen = TRUE;
        close_unseen(self, run);
    }
}

void swoop_run_tracker_add_match(SwoopRunTracker *self, const SwoopEvent *event)
{
    guint bit = 1U << event->packet.id;
    gboolean is_repeat = take_abandoned(self, event);
    self->last_match = *event;
    for (guint i = 0; i < self->routes.function_count && !self->is_stopped; i++) {
        Kind *kind = &self->functions[i];
        if (is_repeat && kind->function->may_recurse &&
            (kind->function->entry | kind->function->ends) & bit) {
            lose_depth(self, kind);
            continue;
        }
        if (kind->function->entry & bit)
            enter_function(self, kind, event, is_repeat);
        if (kind->function->ends & bit)
            leave_function(self, kind, event);
    }
}

/* The core may have been counting timestamps while it stood still, so they say only which packets
 * lie within the call. It is put at the earliest time that holds just those. */
static SwoopSpan halted_span(const SwoopRunTracker *self, const Run *run, const SwoopEvent *end)
{
    SwoopSpan span = untimed_span(self, run);
    if (end->packet.size & SWOOP_HALTED_CALL_UNTIMED || !end->stamped)
        return span;
    gint64 elapsed_ns = swoop_ticks_ns(end->packet.value, clock_hz(self));
    gint64 paused_ns = swoop_ticks_ns(run->paused_ticks, clock_hz(self));
    span.begin_ns = MAX(MAX(span.begin_ns, end->time_ns - elapsed_ns) + 1, run->kind->end_ns);
    span.own_is_unknown = !knows_pauses(self, run) || paused_ns > elapsed_ns;
    span.paused_ns = span.own_is_unknown ? 0 : paused_ns;
    if (end->packet.size & SWOOP_HALTED_CALL_CROWDED) {
        span.own_is_unknown |= span.includes_interrupts;
        span.slack_ns = span.own_is_unknown ? elapsed_ns : paused_ns;
        span.paused_ns = 0;
    }
    run->kind->end_ns = span.end_ns = span.begin_ns + elapsed_ns - span.slack_ns;
    return span;
}

void swoop_run_tracker_add_halt(SwoopRunTracker *self, const SwoopEvent *event)
{
    if (event->packet.id >= self->routes.function_count)
        return;
    Kind *kind = &self->functions[event->packet.id];
    if (event->packet.kind == SWOOP_PACKET_CALLED) {
        Run *run = open_run(self, kind, event);
        run->is_halted = TRUE;
        run->period_ns = 0; /* the halts lie in it */
        return;
    }
    kind->has_unseen |= (event->packet.size & SWOOP_HALTED_CALL_FOLLOWS_UNSEEN) != 0;
    SWOOP_FOR_ARRAY (const Run, run, self->open)
        if (run->kind == kind) {
            close_run(self, run, halted_span(self, run, event));
            return;
        }

    /* Trace was lost in it, which leaves its count of cycles true. */
    Run *run = open_run(self, kind, event);
    run->period_ns = 0;
    run->pause_is_inexact = TRUE;
    run->begin.time_ns = 0;
    close_run(self, run, halted_span(self, run, event));
}

static Kind *region_named(SwoopRunTracker *self, const char *name)
{
    Kind *kind = g_hash_table_lookup(self->regions, name);
    if (kind == NULL)
        g_hash_table_insert(self->regions, (gpointer)name, kind = SWOOP_NEW(Kind, name));
    return kind;
}

void swoop_run_tracker_begin_region(SwoopRunTracker *self, const char *name,
                                    const SwoopEvent *event)
{
    if (!self->is_stopped)
        open_run(self, region_named(self, name), event);
}

/* Such as a latency from a handler to a thread. Nothing is taken off it. If it has begun several
 * times, it is not known which of them this ends. */
static void end_region_elsewhere(SwoopRunTracker *self, const Kind *kind, const SwoopEvent *event)
{
    guint count = 0;
    SWOOP_FOR_ARRAY (const Run, run, self->open)
        count += run->kind == kind;
    for (guint i = self->open->len; i-- > 0;) {
        const Run *run = run_at(self, i);
        if (run->kind != kind)
            continue;
        SwoopSpan span = untimed_span(self, run);
        if (count == 1)
            swoop_span_set_bounds(&span, &run->begin, event, clock_hz(self));
        close_run(self, run, span);
    }
}

void swoop_run_tracker_end_region(SwoopRunTracker *self, const char *name, const SwoopEvent *event)
{
    Kind *kind = region_named(self, name);
    const Run *run = find_running(self, kind);
    kind->keeps_to_context |= run != NULL;
    if (run != NULL)
        close_run(self, run, span_until(self, run, event));
    else if (!kind->keeps_to_context)
        end_region_elsewhere(self, kind, event);
}
