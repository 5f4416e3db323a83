#include "capture/poll/halt-turns.h"

#include "swo/records/event.h"
#include "target/coresight/clock.h"

#define TURN_US 250000
#define LOOK_US 200

void swoop_halt_turns_clear(SwoopHaltTurns *self)
{
    g_clear_pointer(&self->timer, swoop_halt_timer_free);
}

gboolean swoop_halt_turns_start(SwoopHaltTurns *self, SwoopRun *run, GError **error)
{
    SwoopBoard *board = &run->board;
    SwoopTimingChoice choice;
    swoop_halt_turns_clear(self);
    *self = (SwoopHaltTurns){run, .clock_hz = self->clock_hz};
    if (!swoop_run_choose_timing(run, FALSE, &choice, error))
        return FALSE;
    if (choice.by_halting == 0)
        return TRUE;

    g_autoptr(GError) failure = NULL;
    if (self->clock_hz == 0)
        self->clock_hz = swoop_board_trace_setup(board).clock_hz;
    if (swoop_core_bus_stops(board->core))
        swoop_probe_fail(&failure, SWOOP_PROBE_ERROR_NO_SWO,
                         "The cycle counter stops while the core sleeps. %s",
                         board->device.why_unclocked);
    else if (swoop_trace_start_counter(board->core, &failure) && self->clock_hz == 0)
        swoop_clock_measure(board->core, &self->clock_hz, &failure);
    if (failure != NULL && failure->code == SWOOP_PROBE_ERROR_NO_SWO)
        return swoop_run_cannot_time(
            run, board->instruments->functions->pdata[g_bit_nth_lsf(choice.by_halting, -1)],
            failure->message, error);
    if (failure != NULL)
        return swoop_pass_on(error, failure);
    self->timer = swoop_halt_timer_new(board->core, board->instruments, choice.by_halting);
    swoop_halt_timer_describe(self->timer, &self->routes);
    return TRUE;
}

static gboolean ignore_halt(gpointer data, GError **error)
{
    return TRUE;
}

/* Nothing tells here which handlers ran in a call. */
static void take_note(SwoopPacket note, gpointer data)
{
    SwoopHaltTurns *self = data;
    if (note.kind == SWOOP_PACKET_CALLED) {
        self->called_us = g_get_monotonic_time();
        return;
    }
    SwoopSourceQueue *queue = self->run->queue;
    SwoopSpan span = {SWOOP_LANE_FUNCTIONS,
                      self->routes.functions[note.id].name,
                      swoop_source_queue_time_at(queue, self->called_us),
                      SWOOP_NO_TIME,
                      .includes_interrupts = TRUE,
                      .follows_unseen = TRUE};
    if (!(note.size & (SWOOP_HALTED_CALL_UNTIMED | SWOOP_HALTED_CALL_CROWDED)))
        span.end_ns = span.begin_ns + swoop_ticks_ns(note.value, self->clock_hz);
    swoop_source_queue_span(queue, &span);
}

gboolean swoop_halt_turns_take(SwoopHaltTurns *self, SwoopJobs *jobs, GError **error)
{
    gint64 began_us = g_get_monotonic_time();
    if (self->sampling_since_us == 0)
        self->sampling_since_us = began_us;
    if (self->timer == NULL || began_us - self->sampling_since_us < TURN_US)
        return TRUE;
    self->sampling_since_us = 0;
    do {
        if (!swoop_halt_timer_step(self->timer, &(SwoopHaltListener){ignore_halt, take_note, self},
                                   error) ||
            !swoop_jobs_run_urgent(jobs, error))
            return FALSE;
        g_usleep(LOOK_US);
    } while (
        swoop_halt_timer_is_armed(self->timer) && swoop_board_is_wanted(&self->run->board) &&
        (g_get_monotonic_time() - began_us < TURN_US || swoop_halt_timer_is_inside(self->timer)));
    return swoop_halt_timer_rest(self->timer, error);
}
