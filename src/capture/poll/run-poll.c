/* A segment of sampling by polling over SWD. */
#include "capture/poll/run-poll.h"

#include "capture/board/jobs.h"
#include "capture/poll/halt-turns.h"
#include "model/records/warning.h"

#define CLOCKS_PER_READ 46
#define MOST_SINGLE_READS_HZ 4000
#define UNPOWERED_BURSTS 3
#define BURST_BESIDE_WATCHES 64 /* which wait for it */

guint32 swoop_run_thread_word(SwoopRun *self)
{
    SwoopVariable pointer = swoop_thread_registry_pointer(self->board.threads);
    if (pointer.size == 0 || !swoop_core_bus_stops(self->board.core))
        return pointer.address & ~3U;
    if (!self->threads_refusal_told) {
        g_autofree char *message =
            g_strconcat("Threads are not told apart: memory cannot be read while the core sleeps. ",
                        self->board.device.why_unclocked, NULL);
        swoop_source_queue_warning(self->queue, SWOOP_WARNING_NO_THREADS, message);
    }
    self->threads_refusal_told = TRUE;
    return 0;
}

void swoop_run_pass_burst_on(SwoopRun *self, const SwoopBurst *burst)
{
    SwoopThreadRegistry *threads = self->board.threads;
    guint32 ids[SWOOP_LONGEST_BURST];
    for (guint i = 0; i < burst->count; i++)
        ids[i] = burst->watched && burst->pcs[i] != SWOOP_PC_UNAVAILABLE
                     ? swoop_thread_registry_of_sample(threads, burst->pcs[i], burst->before[i],
                                                       burst->after[i])
                     : 0;
    for (guint i = 0; i < burst->count; i++)
        swoop_board_note_pc(&self->board, burst->pcs[i]);
    swoop_source_queue_polled(self->queue, burst->pcs, threads != NULL ? ids : NULL, burst->count,
                              burst->began_us, burst->ended_us, burst->independent);
}

static gboolean take_turn(SwoopRun *self, SwoopPoller *poller, SwoopPace *pace, SwoopBurst *burst,
                          GError **error)
{
    guint most = swoop_pace_await(pace);
    burst->count = 0;
    if (most == 0)
        return TRUE;
    if (swoop_watch_poller_is_busy(self->board.watch_poller))
        most = MIN(most, BURST_BESIDE_WATCHES);
    swoop_poller_watch(poller, swoop_run_thread_word(self));
    if (!swoop_poller_read(poller, most, burst, error))
        return FALSE;
    swoop_pace_count(pace, burst->count);
    return TRUE;
}

static gboolean start_instruments(SwoopRun *self, SwoopHaltTurns *turns, GError **error)
{
    if (!swoop_halt_turns_start(turns, self, error))
        return FALSE;
    swoop_run_poll_watches(self, 0);
    swoop_run_announce(self, &(SwoopTraceSetup){.clock_hz = turns->clock_hz},
                       g_get_monotonic_time());
    return TRUE;
}

SwoopPace swoop_run_start_polling_pace(SwoopRun *self)
{
    SwoopBoard *board = &self->board;
    guint64 max_hz = board->device.probe->max_burst == 1
                         ? MOST_SINGLE_READS_HZ
                         : swoop_core_speed_khz(board->core) / CLOCKS_PER_READ * 1000;
    return swoop_pace_start(board->config, self->queue, 0, max_hz);
}

gboolean swoop_run_poll_on(SwoopRun *self, SwoopPoller *poller, SwoopBurstFunc after_burst,
                           gpointer data, GError **error)
{
    SwoopBoard *board = &self->board;
    /* Only a boot that has just been watched vouches for the clock that was last found. */
    g_auto(SwoopHaltTurns) turns = {.clock_hz = after_burst != NULL ? self->clock_hz : 0};
    if (!start_instruments(self, &turns, error))
        return FALSE;

    g_auto(SwoopPace) pace = swoop_run_start_polling_pace(self);
    SwoopJobs jobs = swoop_jobs_start(board, NULL, 0);
    gboolean stalled = FALSE;
    for (guint unpowered = 0; swoop_board_is_wanted(board) && unpowered < UNPOWERED_BURSTS;) {
        SwoopBurst burst;
        if ((swoop_run_adopt_instruments(self) && !start_instruments(self, &turns, error)) ||
            !swoop_run_apply_control(self, error) || !swoop_jobs_run_urgent(&jobs, error) ||
            !take_turn(self, poller, &pace, &burst, error))
            return FALSE;
        if (swoop_run_was_reset(self) || swoop_fault_monitor_wants_halt(board->faults))
            return TRUE;
        if (burst.count == 0)
            continue;
        unpowered = burst.unpowered ? unpowered + 1 : 0;
        swoop_run_pass_burst_on(self, &burst);
        if (after_burst != NULL && !after_burst(data, &burst, error))
            return FALSE;

        const SwoopCoreStatus *status = &board->core->status;
        if (status->halted || status->locked_up) {
            stalled = stalled || swoop_run_note_stall(self);
            continue;
        }
        if (stalled) /* a debugger may have written the flash meanwhile */
            swoop_run_recheck_firmware(self);
        stalled = FALSE;
        if (!swoop_run_sampled(self, error) || !swoop_jobs_run_due(&jobs, error) ||
            !swoop_halt_turns_take(&turns, &jobs, error))
            return FALSE;
    }
    return TRUE;
}

gboolean swoop_run_poll(SwoopRun *self, GError **error)
{
    g_autoptr(SwoopPoller) poller = swoop_board_new_poller(&self->board, error);
    return poller != NULL && swoop_run_poll_on(self, poller, NULL, NULL, error);
}
