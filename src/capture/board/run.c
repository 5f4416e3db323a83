#include "capture/board/run.h"

#include "base/text.h"
#include "base/units.h"
#include "model/records/warning.h"

#define ROUND_US 150000

void swoop_run_announce(SwoopRun *self, const SwoopTraceSetup *setup, gint64 since_us)
{
    SwoopBoard *board = &self->board;
    if (!self->started) {
        swoop_source_queue_start(self->queue, since_us);
        if (board->config->duration_ns > 0)
            board->deadline_us = since_us + board->config->duration_ns / 1000;
    }
    self->started = TRUE;

    SwoopSettings settings = {.swd_hz = board->device.probe->speed_khz * G_GUINT64_CONSTANT(1000),
                              .follows_host = board->rtt != NULL};
    if (setup != NULL) {
        settings.interval_cycles = setup->interval_cycles;
        settings.clock_hz = setup->clock_hz;
        settings.trace_clock_hz = setup->trace_clock_hz;
        settings.baud = setup->baud;
        settings.tick_cycles = setup->tick_cycles;
        settings.grid_shifted = setup->shifts_grid;
        settings.swo_events_only = setup->events_only;
        settings.follows_host |=
            setup->events_only || swoop_watch_poller_is_busy(board->watch_poller);
    }
    g_autofree char *description = swoop_core_describe(board->core);
    g_strlcpy(settings.mode, settings.swo_events_only ? "poll" : self->mode, sizeof settings.mode);
    swoop_copy_text(settings.source, sizeof settings.source, board->device.probe->name);
    swoop_copy_text(settings.target, sizeof settings.target, description);
    swoop_source_queue_settings(self->queue, &settings);
}

static gboolean end_at_reflash(SwoopRun *self, GError **error)
{
    gint64 unchanged_us = swoop_flash_check_result(self->board.flash)->unchanged_us;
    gboolean clean = self->unproven || unchanged_us >= self->proven_us;
    gint64 from_us = clean ? self->proven_us : unchanged_us;
    g_autofree char *message = g_strdup_printf(
        "The board was reflashed after %s, so the recording ended%s Start a new one with the new "
        "ELF.",
        swoop_format_instant(swoop_source_queue_time_at(self->queue, from_us), 10 * SWOOP_NS_PER_MS)
            .text,
        clean ? " there and holds only the earlier build's samples."
              : ". The hottest code stayed the same, so later samples may be of either build.");
    swoop_source_queue_warning_during(self->queue, SWOOP_WARNING_REFLASHED, message, from_us, 0);
    swoop_fail(error, SWOOP_ERROR_FAILED, "%s", message);
    self->unproven = TRUE;
    return FALSE;
}

gboolean swoop_run_check_flash(SwoopRun *self, GError **error)
{
    const SwoopFlashResult *result = swoop_flash_check_result(self->board.flash);
    if (result->changed)
        return end_at_reflash(self, error);
    if ((result->refused || result->spared) && !self->refusal_told) {
        g_autofree char *message = g_strconcat(
            "Some of the ELF's code was not compared with the board's. ",
            result->spared ? self->board.device.why_flash_is_busy
                           : "It cannot be read there: either the chip is read-protected, which "
                             "Swoop never undoes, or the ELF is for another chip.",
            NULL);
        /* The session knows whether any sample lies there. */
        swoop_source_queue_warning_during(self->queue, SWOOP_WARNING_FLASH_UNCHECKED, message, 1,
                                          1);
        self->refusal_told = TRUE;
    }
    swoop_source_queue_flash(self->queue, swoop_flash_check_take_news(self->board.flash));
    self->unproven &= result->in_round;
    return TRUE;
}

/* A round vouches for the samples from before its beginning. */
static void begin_next_round(SwoopRun *self)
{
    SwoopBoard *board = &self->board;
    swoop_source_queue_hold(self->queue);
    const SwoopFlashResult *result = swoop_flash_check_result(board->flash);
    if (result->in_round)
        return;

    /* Polling reads one piece after each burst. On a slow link, rounds would take every turn. */
    gboolean gives_way = self->owes_turn && !result->done;
    self->owes_turn = FALSE;
    if (gives_way || self->sampled_us - self->round_us < ROUND_US)
        return;
    self->owes_turn = swoop_mode_has(self->mode, SWOOP_TRAIT_POLLS);
    swoop_source_queue_release_older(self->queue);
    self->proven_us = MAX(self->proven_us, self->round_us);
    self->round_us = self->sampled_us;
    swoop_flash_check_begin_round(board->flash, board->core, SWOOP_ROUND_SPOT);
}

void swoop_run_end_interruptions(SwoopRun *self)
{
    if (self->unproven || self->resumed_us == 0)
        return;
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, self->interruptions)
        swoop_source_queue_warning_during(self->queue, g_intern_string(warning->code),
                                          warning->message, self->resumed_us, self->resumed_us);
    g_ptr_array_set_size(self->interruptions, 0);
}

gboolean swoop_run_sampled(SwoopRun *self, GError **error)
{
    SwoopBoard *board = &self->board;
    self->sampled_us = g_get_monotonic_time();
    if (self->resumed_us == 0)
        self->resumed_us = self->sampled_us;
    self->in_gap = FALSE;
    self->reconnections = 0;
    if (!swoop_run_check_flash(self, error))
        return FALSE;
    swoop_run_end_interruptions(self);
    begin_next_round(self);
    swoop_fault_monitor_note_sampled(board->faults);
    return TRUE;
}

void swoop_run_interrupted(SwoopRun *self, const char *code, const char *message)
{
    swoop_run_gap(self);
    swoop_source_queue_warning_during(self->queue, code, message, self->sampled_us, 0);
    swoop_warnings_add(self->interruptions, code, "%s", message);
    self->resumed_us = 0;
}

void swoop_run_release(SwoopRun *self)
{
    if (self->unproven)
        return;
    if (self->board.flash != NULL && self->sampled_us != 0)
        swoop_source_queue_flash(self->queue, swoop_flash_check_take_news(self->board.flash));
    swoop_source_queue_release(self->queue);
    self->proven_us = self->sampled_us;
}

void swoop_run_gap(SwoopRun *self)
{
    if (self->sampled_us != 0 && !self->in_gap)
        swoop_source_queue_gap(self->queue, self->sampled_us);
    self->in_gap = TRUE;
}

void swoop_run_recheck_firmware(SwoopRun *self)
{
    SwoopBoard *board = &self->board;
    if (board->flash == NULL)
        return;
    if (self->sampled_us == 0) { /* there is nothing yet that another build could be mixed with */
        swoop_flash_check_forget(board->flash);
        return;
    }
    swoop_run_release(self);
    swoop_flash_check_begin_round(board->flash, board->core, SWOOP_ROUND_WHOLE);
    swoop_source_queue_hold(self->queue);
    self->unproven = TRUE;
}

gboolean swoop_run_apply_control(SwoopRun *self, GError **error)
{
    SwoopCore *core = self->board.core;
    while (swoop_control_report_halted(self->board.config->control, core->status.halted))
        if (!swoop_core_resume(core, error))
            return FALSE;
    return TRUE;
}

gboolean swoop_run_note_stall(SwoopRun *self)
{
    const SwoopCoreStatus *status = &self->board.core->status;
    if (!status->halted && !status->locked_up)
        return FALSE;
    if (!self->started)
        swoop_run_announce(self, NULL, g_get_monotonic_time());
    if (status->halted) {
        swoop_run_interrupted(self, SWOOP_WARNING_HALTED,
                              "A debugger or a breakpoint halted the core. That time is left out; "
                              "recording goes on whenever the core is resumed. Swoop resumes it "
                              "only if you ask, as with --resume.");
    } else {
        swoop_fault_monitor_note_lock_up(self->board.faults, self->board.core);
        swoop_run_interrupted(self, SWOOP_WARNING_STUCK,
                              "The core locked up, and runs nothing until it is reset.");
    }
    swoop_run_release(self);
    return TRUE;
}
