/* Samples from a board, through a probe, across whatever happens to either. */
#include <sys/resource.h>
#include <unistd.h>

#include "capture/board/jobs.h"
#include "capture/board/run.h"
#include "capture/source.h"
#include "model/records/warning.h"
#include "target/reset.h"

#define STALL_POLL_US 10000
#define RECONNECT_US 100000
#define START_UP_US 300000
#define MOST_RECONNECTIONS 8
#define FLASH_GRACE_US G_USEC_PER_SEC
#define FLASH_JITTER_US 1000

/* A target that is back within this was probably only power-cycled. */
#define OUTAGE_US (2 * G_USEC_PER_SEC)

#define MODE(id, ...) {#id, swoop_run_##id},

static const struct {
    const char *id;
    gboolean (*run)(SwoopRun *self, GError **error);
} modes[] = {SWOOP_BOARD_MODES(MODE)};

static void note_reset(SwoopRun *self)
{
    self->resets = self->board.core->resets;
    if (!self->started)
        swoop_run_announce(self, NULL, g_get_monotonic_time());
    swoop_fault_monitor_note_reset(self->board.faults);
    swoop_run_interrupted(self, SWOOP_WARNING_TARGET_RESET,
                          "The target was reset or lost its power, which left a gap.");
    swoop_source_queue_break(self->queue, SWOOP_MARK_RESET);
    swoop_run_recheck_firmware(self);
}

/* Polling counts a halted core's time as unavailable, so it waits only for a reset to end. */
static gboolean await_core(SwoopRun *self, GError **error)
{
    SwoopCore *core = self->board.core;
    gboolean in_reset = FALSE, stalled = FALSE;
    for (gint64 settled_us = 0;;) {
        if (!swoop_core_read_status(core, 1, error) || !swoop_run_apply_control(self, error))
            return FALSE;
        /* Start-up code sets pins and clocks, and a change by Swoop could undo its work. */
        if (swoop_run_was_reset(self) && settled_us == 0)
            settled_us = g_get_monotonic_time() + START_UP_US;
        if (swoop_run_was_reset(self) && !in_reset)
            note_reset(self);
        self->resets = core->resets;
        in_reset = core->status.resetting;

        gboolean stalls = !swoop_mode_has(self->mode, SWOOP_TRAIT_POLLS) &&
                          (core->status.halted || core->status.locked_up);
        if (stalls && !stalled) {
            swoop_run_note_stall(self);
            swoop_run_recheck_firmware(self);
        }
        stalled = stalls;
        if (!swoop_fault_monitor_inspect(self->board.faults, core, error))
            return FALSE;
        if ((!in_reset && !stalled && g_get_monotonic_time() >= settled_us) ||
            !swoop_board_is_wanted(&self->board))
            return TRUE;
        if (!swoop_core_wait(core, STALL_POLL_US, error))
            return FALSE;
    }
}

static gboolean run_segment(SwoopRun *self, GError **error)
{
    SwoopBoard *board = &self->board;
    swoop_run_adopt_instruments(self);
    swoop_watch_poller_choose(board->watch_poller, board->instruments, 0);
    gboolean boots = board->config->from_reset && !self->started;
    if (boots && self->has_reset)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "The link to the target broke around its reset, so the boot was "
                                "missed. Swoop does not reset it again unless you ask.");
    if (!(boots ? swoop_reset_check(board->core, error) : await_core(self, error)))
        return FALSE;
    if (!swoop_board_is_wanted(board))
        return TRUE;
    if (!swoop_board_prepare(board, error) || !swoop_board_read_vectors(board, error))
        return FALSE;
    swoop_fault_monitor_find_handlers(board->faults);
    board->core->reset_pc = swoop_program_vector(board->program, 1) & ~1U;
    gsize mode = 0;
    while (!g_str_equal(modes[mode].id, self->mode))
        mode++;
    if (!(boots ? swoop_run_boot(self, error)
                : swoop_jobs_begin(board, error) && modes[mode].run(self, error)))
        return FALSE;

    /* Firmware may have moved its vectors since. */
    if (!swoop_board_is_wanted(board))
        return swoop_jobs_finish(board, error) && swoop_board_read_vectors(board, error);
    swoop_run_gap(self);
    if (board->core->status.halted) /* it may be running again by the next look */
        swoop_run_recheck_firmware(self);
    return TRUE;
}

/* The sampled code is always read, and read again. Samples that are in doubt wait for the rest too,
 * unless the user wants to stop. Otherwise the rest of the flash gets only a moment. */
static gboolean finish_flash_check(SwoopRun *self, GError **error)
{
    SwoopBoard *board = &self->board;
    const SwoopFlashResult *result = swoop_flash_check_result(board->flash);
    if (!self->unproven || !result->in_round)
        swoop_flash_check_begin_round(board->flash, board->core, SWOOP_ROUND_SAMPLED);
    gint64 end_us = g_get_monotonic_time() + FLASH_GRACE_US;
    while (!result->done &&
           (g_get_monotonic_time() < end_us ||
            (result->in_round && !(self->unproven && g_cancellable_is_cancelled(board->stop))))) {
        if (swoop_core_bus_stops(board->core)) /* to meet the core awake */
            g_usleep(g_random_int_range(0, FLASH_JITTER_US));
        if (!swoop_flash_check_step(board->flash, board->core, SWOOP_FLASH_PIECE_WORDS, error))
            return FALSE;
    }
    if (self->unproven && result->in_round)
        swoop_source_queue_warning_during(
            self->queue, SWOOP_WARNING_FLASH_UNCHECKED,
            "The recording was stopped before the flash had been read again. The samples since the "
            "gap might be another build's, so they are left out.",
            self->proven_us, 0);
    return swoop_run_check_flash(self, error);
}

static gboolean finish_checks(SwoopRun *self, GError **error)
{
    SwoopBoard *board = &self->board;
    if (swoop_run_was_reset(self))
        note_reset(self);
    if (self->sampled_us == 0)
        return swoop_fault_monitor_inspect(board->faults, board->core, error);
    gboolean looks = !self->in_gap || swoop_fault_monitor_has_suspect(board->faults);
    if (!swoop_board_prepare(board, error) ||
        (looks && !swoop_fault_monitor_finish(board->faults, board->core, error)) ||
        !swoop_fault_monitor_inspect(board->faults, board->core, error) ||
        !swoop_stack_monitor_finish(board->stacks, board->core, error) ||
        !finish_flash_check(self, error))
        return FALSE;
    swoop_run_end_interruptions(self);
    return TRUE;
}

static void warn_of_loss(SwoopRun *self, const GError *cause)
{
    const char *why_unclocked = self->board.device.why_unclocked;
    g_autofree char *message =
        swoop_is_probe_error(cause)
            ? g_strdup("The probe was unplugged or stopped answering. Nothing is recorded while it "
                       "is away.")
            : g_strconcat("The probe lost its link to the target. Nothing is recorded while it is "
                          "down. ",
                          cause->code == SWOOP_PROBE_ERROR_WAIT
                              ? cause->message
                              : "Check the board's power and the SWD wires.",
                          why_unclocked != NULL ? " Deep sleep does this too. " : NULL,
                          why_unclocked, NULL);
    swoop_rtt_link_note_outage(self->board.rtt);
    swoop_run_interrupted(self, SWOOP_WARNING_PROBE_LOST, message);
}

/* Keeps trying for as long as the recording is wanted; before its start, only for a moment. */
static gboolean reconnect(SwoopRun *self, const GError *cause)
{
    SwoopBoard *board = &self->board;
    gint64 lost_us = g_get_monotonic_time();
    swoop_run_gap(self);
    swoop_run_recheck_firmware(self);

    gboolean warned = FALSE;
    for (g_autoptr(GError) last = g_error_copy(cause);; g_usleep(RECONNECT_US)) {
        gboolean long_gone = g_get_monotonic_time() - lost_us > OUTAGE_US;
        if (!warned && (long_gone || swoop_is_probe_error(last))) {
            warn_of_loss(self, last);
            warned = TRUE;
        }
        GError *failure = NULL;
        gboolean back = swoop_board_reconnect(board, last, &failure);
        if (back && cause->code == SWOOP_PROBE_ERROR_LINK && !swoop_run_was_reset(self)) {
            swoop_device_slow_down(&board->device); /* nothing but the wires explains it */
            back = swoop_board_reconnect(board, cause, &failure);
        }
        if (!back) {
            g_error_free(last);
            last = failure;
        }
        if (back || !swoop_board_is_wanted(board) || (long_gone && !self->started)) {
            if (!warned && !(back && swoop_run_was_reset(self)))
                warn_of_loss(self, cause);
            return back;
        }
    }
}

static gboolean record(SwoopRun *self, GError **error)
{
    SwoopBoard *board = &self->board;
    for (;;) {
        g_autoptr(GError) failure = NULL;
        gboolean last = !swoop_board_is_wanted(board);
        if (swoop_device_restore(&board->device, &failure) &&
            (last ? swoop_rtt_link_finish(board->rtt, &failure) && finish_checks(self, &failure) &&
                        swoop_device_restore(&board->device, &failure)
                  : run_segment(self, &failure))) {
            if (last)
                return TRUE;
            continue;
        }

        gboolean lost = swoop_is_link_error(failure);
        if (lost && self->reconnections++ < MOST_RECONNECTIONS && reconnect(self, failure))
            continue;
        if (board->device.probe != NULL)
            swoop_rtt_link_finish(board->rtt, NULL);
        gboolean restored =
            board->device.probe != NULL && swoop_device_restore(&board->device, NULL);
        g_set_error(error, failure->domain, failure->code, "%s%s", failure->message,
                    board->core->pause.owed || board->core->breakpoints.is_open
                        ? " The core may be left halted: reset the board, or "
                          "record again with --resume."
                    : restored || swoop_core_mark(board->core) == 0
                        ? ""
                        : " The set-up could not be undone; a power cycle clears it.");
        return FALSE;
    }
}

/* Reads DWARF, so it comes before the probe is opened. */
static gboolean look_up_names(SwoopRun *self, GError **error)
{
    SwoopBoard *board = &self->board;
    const SwoopConfig *config = board->config;
    if (!swoop_stack_monitor_open(config, board->program, self->queue, &board->stacks, error) ||
        !swoop_thread_registry_open(config, board->program, self->queue, &board->threads, error))
        return FALSE;
    SwoopInstruments *instruments = swoop_instruments_new(
        board->program, config->watches, config->timed, config->time_by_halting, error);
    if (instruments == NULL)
        return FALSE;
    board->watch_poller = swoop_watch_poller_new(self->queue);
    swoop_run_take_instruments(self, instruments);
    return TRUE;
}

gboolean swoop_source_probe(const SwoopConfig *config, SwoopProgram *program,
                            SwoopSourceQueue *queue, GError **error)
{
    g_autoptr(GPtrArray) interruptions = swoop_warnings_new();
    SwoopRun self = {{config, program, swoop_source_queue_stop(queue)},
                     queue,
                     swoop_mode_has(config->mode, SWOOP_TRAIT_HOST_PACED) ? config->mode : "swo",
                     .interruptions = interruptions};
    gboolean done = look_up_names(&self, error) && swoop_board_open_probe(&self.board, error) &&
                    swoop_board_attach(&self.board, error) &&
                    (!config->resume || swoop_core_resume(self.board.core, error));
    if (done) {
        /* A late poll loses trace. Most users may not raise a priority, and that is no error. */
        setpriority(PRIO_PROCESS, gettid(), -10);
        self.resets = self.board.core->resets;
        self.board.rtt = swoop_rtt_link_new(config, program, self.board.core, queue);
        self.board.faults = swoop_fault_monitor_new(config, program, &self.board.threads, queue);
        done = record(&self, error);
        swoop_run_release(&self);
        swoop_rtt_link_close(g_steal_pointer(&self.board.rtt));
    }
    swoop_control_report_halted(config->control, FALSE);
    swoop_board_clear(&self.board);
    return done;
}
