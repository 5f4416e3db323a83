/* A segment of sampling over SWO, and what follows when that does not work. */
#include "base/units.h"
#include "capture/board/run.h"
#include "capture/swo/swo-instruments.h"
#include "capture/swo/swo-link.h"
#include "model/records/moment.h"
#include "model/records/warning.h"

/* A bouncing reset button or a flashing tool spoils several attempts, but not for long. */
#define MOST_ATTEMPTS 3
#define ATTEMPTS_US (1500 * G_TIME_SPAN_MILLISECOND)

#define LONGEST_SLICE_US 400000
#define CLOCK_ERROR_PARTS 100 /* a measured clock is right to one part in so many */

typedef struct {
    SwoopRun *run;
    SwoopTraceSetup setup;
    SwoopSwoInstruments instruments;
    SwoopSwoLink *link;
    SwoopHaltTimer *timer; /* or NULL */
    gboolean confirmed;
    SwoopPoller *poller; /* NULL while the samples come over SWO */
    double expected;     /* samples that are due, and have not been accounted for to the queue */
    guint64 missing;     /* and those of them that are lost */
    SwoopSwoVerdict trouble;
    gboolean dropped_bytes; /* before it was confirmed */
    gboolean rebudgeted;
} Segment;

static gboolean may_poll(const SwoopRun *run)
{
    return !swoop_mode_has(run->board.config->mode, SWOOP_TRAIT_SWO);
}

static gboolean may_try_again(const SwoopRun *run)
{
    return run->swo_attempts < MOST_ATTEMPTS ||
           g_get_monotonic_time() - run->first_attempt_us < ATTEMPTS_US;
}

static void start_instruments(Segment *self)
{
    SwoopBoard *board = &self->run->board;
    SwoopRoutes routes = self->instruments.plan.routes;
    routes.has_exceptions = self->setup.events.exceptions;
    if (self->instruments.timing.by_halting != 0) {
        self->timer = swoop_halt_timer_new(board->core, board->instruments,
                                           self->instruments.timing.by_halting);
        swoop_halt_timer_describe(self->timer, &routes);
        swoop_swo_link_time_calls(self->link, self->timer);
    }
    swoop_source_queue_routes(self->run->queue, &routes);
}

static void confirm(Segment *self, gint64 since_us)
{
    SwoopRun *run = self->run;
    self->confirmed = run->swo_worked = TRUE;
    run->swo_attempts = 0;
    swoop_run_announce(run, &self->setup, since_us);
    start_instruments(self);
    if (run->board.threads != NULL)
        swoop_source_queue_thread(
            run->queue, &(SwoopThreadUpdate){SWOOP_THREAD_WATCHED, self->setup.first_value,
                                             .comparator = self->setup.comparator,
                                             .size = self->setup.events.watch.size,
                                             .known = !self->dropped_bytes &&
                                                      self->setup.events.watch.size != 0});
    if (self->setup.events.watch.size != 0)
        swoop_thread_registry_note(run->board.threads, self->setup.first_value);
    if (self->poller != NULL) {
        g_autofree char *message =
            g_strconcat("Swoop polls the samples over SWD, and SWO carries only the events. ",
                        run->budget.why_polled, NULL);
        swoop_source_queue_warning(run->queue, SWOOP_WARNING_FELL_BACK, message);
    }
    g_autofree char *aliasing = swoop_swo_explain_aliasing(&run->board, &self->setup);
    if (aliasing != NULL)
        swoop_source_queue_warning(run->queue, SWOOP_WARNING_ALIASING, aliasing);
}

/* A piece between two overruns is timed by where it ends in the slice. */
static void pass_packets_on(SwoopRun *run, const SwoopSlice *slice)
{
    const GByteArray *bytes = slice->bytes;
    if (slice->verdict == SWOOP_SWO_GARBLED) {
        swoop_source_queue_damage(run->queue, bytes->len);
        return;
    }
    if (run->board.config->save_raw != NULL)
        swoop_source_queue_bytes(run->queue, g_bytes_new(bytes->data, bytes->len));
    const GArray *all = slice->decoded.packets;
    const SwoopPacket *packets = (const SwoopPacket *)all->data;
    for (guint piece = 0, from = 0, until = 0; until < all->len; from = ++until) {
        while (until < all->len && packets[until].kind != SWOOP_PACKET_BREAK)
            until++;
        gint64 offset = until < all->len ? g_array_index(slice->overruns, guint, piece++)
                                         : (gint64)bytes->len - slice->decoded.held_bytes;
        if (until > from)
            swoop_source_queue_packets(run->queue, packets + from, until - from,
                                       slice->began_us + (slice->polled_us - slice->began_us) *
                                                             MAX(offset, 0) / MAX(bytes->len, 1));
        if (until < all->len)
            swoop_source_queue_break(run->queue, SWOOP_MARK_OVERFLOW);
    }
}

static void account_for_samples(Segment *self, const SwoopSlice *slice)
{
    SwoopRun *run = self->run;
    gboolean halted = run->board.core->status.halted;
    self->expected += halted ? (double)slice->traffic.samples : slice->expected;
    self->missing += halted ? 0 : slice->traffic.missing;
    if (slice->verdict != SWOOP_SWO_GOOD)
        return;

    guint64 whole = (guint64)self->expected;
    self->expected -= (double)whole;
    swoop_source_queue_expect(run->queue, whole);
    if (self->missing > 0)
        swoop_source_queue_mark(run->queue, SWOOP_MARK_MISSING, self->missing, NULL,
                                slice->polled_us - 1);
    self->missing = 0;
}

/* Time without samples counts as their loss if the stream then goes on, and else as a gap. */
static gboolean pass_on(Segment *self, const SwoopSlice *slice, GError **error)
{
    SwoopRun *run = self->run;
    if (slice->verdict == SWOOP_SWO_GOOD && !self->confirmed)
        confirm(self, slice->began_us);
    self->dropped_bytes |= !self->confirmed;
    if (!self->confirmed)
        return TRUE;

    pass_packets_on(run, slice);
    for (guint i = 0; i < slice->bursts->len; i++)
        swoop_run_pass_burst_on(run, &g_array_index(slice->bursts, SwoopBurst, i));
    if (self->poller == NULL)
        account_for_samples(self, slice);
    return slice->verdict != SWOOP_SWO_GOOD || swoop_run_sampled(run, error);
}

/* Returns whether SWO must be set up again. */
static gboolean review_budget(Segment *self, const SwoopSlice *slice)
{
    SwoopRun *run = self->run;
    if (self->setup.events.watch.size != 0 &&
        swoop_thread_registry_pointer(run->board.threads).size == 0)
        run->budget.events.watch.size = 0; /* the threads have been given up */
    else if (slice->failed_comparators != 0)
        swoop_swo_budget_poll_variables(&run->budget, slice->failed_comparators);
    else if (slice->watch_missed)
        swoop_swo_budget_drop_watch(&run->budget,
                                    "The current-thread pointer changes without its DWT comparator "
                                    "reporting it, as when another core or DMA writes it.");
    else if (!(slice->counter_taken && self->setup.shifts_grid))
        return swoop_swo_budget_review(&run->budget, &self->setup, &slice->traffic,
                                       self->confirmed);
    run->counter_taken |= slice->counter_taken;
    return TRUE;
}

static gboolean pump(Segment *self, GError **error)
{
    SwoopRun *run = self->run;
    SwoopSwoLink *link = self->link;
    while (!swoop_swo_link_has_ended(link)) {
        SwoopSlice slice;
        if (!swoop_swo_link_read(link, &slice, error))
            return FALSE;
        if (swoop_run_was_reset(run)) /* this slice may end with another build's samples */
            return TRUE;
        self->rebudgeted = slice.verdict != SWOOP_SWO_GARBLED && !swoop_swo_link_has_ended(link) &&
                           review_budget(self, &slice);
        gboolean wrong = slice.watch_missed || (self->rebudgeted && !self->confirmed);
        if (!wrong && !pass_on(self, &slice, error))
            return FALSE;
        self->rebudgeted |= swoop_control_has_new_instruments(run->board.config->control) ||
                            swoop_fault_monitor_wants_halt(run->board.faults);
        if (swoop_run_note_stall(run) || self->rebudgeted)
            return TRUE;
        if (slice.trouble != SWOOP_SWO_GOOD &&
            (slice.trouble != SWOOP_SWO_MISSES_SLEEP || (may_poll(run) && self->poller == NULL))) {
            self->trouble = slice.trouble;
            return TRUE;
        }
    }
    return TRUE;
}

static void take_new_clock(Segment *self, guint32 clock_hz)
{
    SwoopRun *run = self->run;
    run->clock_hz = clock_hz;
    if (run->has_reset) { /* it came after the boot had seemed to be over */
        gint64 bound_us = MAX(g_get_monotonic_time() - run->sampled_us, LONGEST_SLICE_US);
        g_autofree char *text = swoop_moment_encode(&(SwoopMoment){
            SWOOP_MARK_CLOCK, .clock_hz = clock_hz, .bound_hz = clock_hz / CLOCK_ERROR_PARTS});
        swoop_source_queue_mark(run->queue, SWOOP_MARK_CLOCK, bound_us * 1000, text,
                                run->sampled_us);
    }
    if (!run->swo_worked)
        return;
    g_autofree char *message = g_strdup_printf(
        "The core's clock changed from %s to %s. SWO was set up again, after a gap.",
        swoop_format_rate(self->setup.clock_hz, "Hz").text, swoop_format_rate(clock_hz, "Hz").text);
    swoop_run_interrupted(run, SWOOP_WARNING_TRACE_LOST, message);
}

/* Events ask for the highest baud rate, which the wires may not bear. */
static gboolean slow_down(Segment *self)
{
    if (!self->setup.fast ||
        (self->trouble != SWOOP_SWO_GARBLED && self->trouble != SWOOP_SWO_SILENT))
        return FALSE;
    self->run->budget.usual_baud = TRUE;
    self->run->swo_attempts = 0;
    return TRUE;
}

/* Succeeds if setting up again may help. */
static gboolean handle_trouble(Segment *self, GError **error)
{
    SwoopRun *run = self->run;
    gboolean clock_is_given = run->board.config->clock_hz != 0 && !run->swo_worked;
    guint32 clock_hz = 0;
    swoop_run_gap(run);
    if ((self->trouble == SWOOP_SWO_GARBLED || self->trouble == SWOOP_SWO_OFF_PACE ||
         clock_is_given) &&
        !swoop_swo_find_new_clock(&run->board, &self->setup, &clock_hz, error))
        return FALSE;

    if (clock_hz != 0 && !clock_is_given && may_try_again(run)) {
        take_new_clock(self, clock_hz);
        return TRUE;
    }
    if (self->confirmed && self->trouble != SWOOP_SWO_MISSES_SLEEP) {
        swoop_run_interrupted(run, SWOOP_WARNING_TRACE_LOST,
                              "SWO broke off, which left a gap. The firmware probably rewrote the "
                              "trace set-up or the SWO pin.");
        return TRUE;
    }
    if (clock_hz == 0 && slow_down(self))
        return TRUE;
    swoop_swo_explain(&run->board, &self->setup, self->trouble, clock_hz, error);
    return FALSE;
}

/* Returns whether the core has all that the budget asked of it, or enough to go on with. */
static gboolean check_events(Segment *self)
{
    SwoopRun *run = self->run;
    const SwoopTraceEvents *events = &self->setup.events;
    if (run->budget.events.counters && !events->counters)
        swoop_source_queue_warning(run->queue, SWOOP_WARNING_NO_EVENTS,
                                   "This core was built without profiling counters.");
    run->budget.refused_comparators |= self->setup.refused_comparators;
    if (self->setup.refused_comparators != 0)
        return FALSE;
    if (run->budget.events.watch.size == 0 || events->watch.size != 0)
        return TRUE;
    swoop_swo_budget_drop_watch(&run->budget,
                                "Following threads over SWO takes a DWT comparator, and none is "
                                "free. Delete a watchpoint in the debugger.");
    return FALSE;
}

static void start_budget(SwoopRun *run)
{
    if (run->budget.config == NULL)
        run->budget = swoop_swo_budget_start(run->board.config, run->queue,
                                             swoop_thread_registry_pointer(run->board.threads),
                                             swoop_program_marker_ports(run->board.program));
}

static gboolean examine_grid(SwoopRun *run, gboolean *may_shift, GError **error)
{
    SwoopSwoBudget *budget = &run->budget;
    if (!swoop_swo_may_shift_grid(&run->board, may_shift, error))
        return FALSE;
    *may_shift &= !run->counter_taken;
    if (!*may_shift && budget->may_poll && budget->why_polled == NULL)
        budget->why_polled =
            "The cycle counter paces SWO's samples, and the firmware or a debugger "
            "uses it too, so the samples could fall in step with the firmware.";
    return TRUE;
}

/* Decides whether the samples come over SWO, or are polled beside it. Where they are polled and SWO
 * would carry nothing else, this fails as if there were no SWO. */
static gboolean choose_sampling(Segment *self, GError **error)
{
    SwoopRun *run = self->run;
    SwoopSwoBudget *budget = &run->budget;
    gboolean may_shift;
    if (!examine_grid(run, &may_shift, error))
        return FALSE;

    g_autoptr(GError) failure = NULL;
    if (budget->why_polled != NULL &&
        (self->poller = swoop_board_new_poller(&run->board, &failure)) == NULL) {
        if (failure->code != SWOOP_PROBE_ERROR_UNSUPPORTED)
            return swoop_pass_on(error, failure);
        budget->may_poll = FALSE;
        budget->why_polled = NULL;
    }
    self->setup.shifts_grid = may_shift && self->poller == NULL;
    if (self->poller == NULL)
        return TRUE;
    swoop_poller_watch(self->poller,
                       swoop_thread_registry_pointer(run->board.threads).address & ~3U);
    return swoop_swo_budget_has_events(budget) ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO, "%s", budget->why_polled);
}

static void segment_clear(Segment *self)
{
    g_clear_pointer(&self->link, swoop_swo_link_free);
    g_clear_pointer(&self->timer, swoop_halt_timer_free);
    g_clear_pointer(&self->poller, swoop_poller_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Segment, segment_clear)

static gboolean sample(SwoopRun *run, GError **error)
{
    /* The clock that was last found is tried first: measuring would lengthen every gap. */
    g_auto(Segment) self = {run, swoop_board_trace_setup(&run->board)};
    if (run->clock_hz != 0)
        self.setup.clock_hz = run->clock_hz;
    start_budget(run);
    if (run->swo_attempts++ == 0)
        run->first_attempt_us = g_get_monotonic_time();
    if (!swoop_swo_instruments_plan(&self.instruments, run, &self.setup, error) ||
        !choose_sampling(&self, error))
        return FALSE;
    swoop_swo_budget_apply(&run->budget, &self.setup);
    SwoopSwoLink *link = self.link =
        swoop_swo_link_open(&run->board, &self.setup, self.poller, error);
    if (link == NULL)
        return FALSE;
    if (run->sampled_us != 0) /* a boot's polling has gone on until just now */
        swoop_run_gap(run);
    run->clock_hz = self.setup.clock_hz;
    swoop_run_poll_watches(run, self.instruments.plan.watches);

    g_autoptr(GError) failure = NULL;
    self.rebudgeted = !check_events(&self);
    if (self.rebudgeted || pump(&self, &failure)) {
        run->swo_attempts = self.rebudgeted ? 0 : run->swo_attempts;
        return swoop_swo_link_stop(link, error) &&
               (self.trouble == SWOOP_SWO_GOOD || handle_trouble(&self, error));
    }
    if (!swoop_is_link_error(failure))
        swoop_swo_link_stop(link, NULL);
    else if (!swoop_is_probe_error(failure))
        swoop_core_stop_capture(run->board.core, NULL);
    return swoop_pass_on(error, failure);
}

/* Succeeds if the segment ended for a reason that another one can get past. */
static gboolean attempt(SwoopRun *self, GError **error)
{
    SwoopCore *core = self->board.core;
    g_autoptr(GError) failure = NULL;
    if (!sample(self, &failure)) {
        /* A reset or a halt in the middle of the set-up spoils it in many ways. */
        gboolean may_be_spoilt =
            g_error_matches(failure, SWOOP_PROBE_ERROR, SWOOP_PROBE_ERROR_NO_SWO);
        if (may_be_spoilt && !swoop_core_read_status(core, 1, error))
            return FALSE;
        if (!may_be_spoilt || !(swoop_run_was_reset(self) || swoop_run_note_stall(self)))
            return swoop_pass_on(error, failure);
    }
    if (core->status.halted) /* someone at a debugger may do that any number of times */
        self->swo_attempts = 0;
    return !swoop_run_was_reset(self) || may_try_again(self) ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                            "The target keeps resetting before SWO can be set up. Look for a "
                            "watchdog or a failing supply, or use --mode poll.");
}

static gboolean fall_back(SwoopRun *self, const GError *failure, GError **error)
{
    if (!may_poll(self) || !g_error_matches(failure, SWOOP_PROBE_ERROR, SWOOP_PROBE_ERROR_NO_SWO))
        return swoop_pass_on(error, failure);
    g_autofree char *message =
        g_strconcat("Swoop polls over SWD instead of using SWO. ", failure->message, NULL);
    swoop_source_queue_warning(self->queue, SWOOP_WARNING_FELL_BACK, message);
    const SwoopTraceEvents *events = &self->budget.events;
    if (events->marker_ports != 0)
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_NO_EVENTS,
            "Markers come only over SWO, so they are not recorded while Swoop polls.");
    if ((events->exceptions && !self->budget.exceptions_are_implied) || events->counters ||
        events->console)
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_NO_EVENTS,
            "Interrupts, counters and ITM text come only over SWO, so they are not "
            "recorded while Swoop polls.");
    if (self->board.threads_are_implied)
        g_clear_pointer(&self->board.threads, swoop_thread_registry_free);
    self->why_no_swo = g_intern_string(failure->message);
    self->mode = "poll";
    return TRUE;
}

gboolean swoop_run_swo(SwoopRun *self, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (attempt(self, &failure))
        return TRUE;
    if (!fall_back(self, failure, error))
        return FALSE;
    swoop_run_gap(self);
    return TRUE;
}

static gboolean check_use(SwoopRun *self, GError **error)
{
    SwoopBoard *board = &self->board;
    SwoopTraceSetup setup = swoop_board_trace_setup(board);
    guint mark = swoop_core_mark(board->core);
    gboolean may_shift;
    if (!swoop_trace_check_chip(board->core, &setup, error) ||
        !examine_grid(self, &may_shift, error) || !swoop_core_undo(board->core, mark, error))
        return FALSE;
    return self->budget.why_polled == NULL || swoop_swo_budget_has_events(&self->budget) ||
           board->instruments->watches->len + board->instruments->functions->len > 0 ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO, "%s", self->budget.why_polled);
}

gboolean swoop_run_rule_swo_out(SwoopRun *self, GError **error)
{
    g_autoptr(GError) failure = NULL;
    start_budget(self);
    return check_use(self, &failure) || fall_back(self, failure, error);
}
