#include "capture/run.h"

#include "capture/capture.h"
#include "model/text.h"
#include "model/warning.h"

void swoop_run_announce(SwoopRun *self, const SwoopTraceSetup *setup, gint64 since_us)
{
    SwoopBoard *board = &self->board;
    if (!self->started) {
        swoop_feed_start(self->feed, since_us);
        if (board->config->duration_ns > 0)
            board->deadline_us = since_us + board->config->duration_ns / 1000;
    }
    self->started = TRUE;

    SwoopSettings settings = {.swd_hz = board->probe->speed_khz * G_GUINT64_CONSTANT(1000),
                              .follows_host = board->rtt != NULL};
    if (setup != NULL) {
        settings.interval_cycles = setup->interval_cycles;
        settings.clock_hz = setup->clock_hz;
        settings.trace_clock_hz = setup->trace_clock_hz;
        settings.baud = setup->baud;
        settings.tick_cycles = setup->tick_cycles;
    }
    g_autofree char *description = swoop_target_describe(board->target);
    g_strlcpy(settings.mode,
              self->halting   ? "stacks"
              : self->polling ? "poll"
                              : "swo",
              sizeof settings.mode);
    swoop_copy_text(settings.source, sizeof settings.source, board->probe->name);
    swoop_copy_text(settings.target, sizeof settings.target, description);
    swoop_feed_settings(self->feed, &settings);
}

gboolean swoop_run_heed_flash(SwoopRun *self, GError **error)
{
    const SwoopFlashResult *result = swoop_flash_check_result(self->board.flash);
    if (result->changed) {
        g_set_error(error, SWOOP_CAPTURE_ERROR, SWOOP_CAPTURE_ERROR_REFLASHED,
                    "The board was reflashed, so the recording ended there and holds only the "
                    "earlier build's samples. Start a new one with the new ELF.");
        return FALSE;
    }
    if (result->mismatch != NULL && !self->mismatch_told) {
        g_autofree char *message = swoop_flash_check_explain(self->board.flash);
        swoop_feed_warning(self->feed, SWOOP_WARNING_ELF_MISMATCH, message);
        self->mismatch_told = TRUE;
    }
    if (result->refused && !self->refusal_told) {
        swoop_feed_warning(self->feed, SWOOP_WARNING_FLASH_UNCHECKED,
                           "Some of the ELF's code cannot be read on the board, so it was not "
                           "compared. Either the chip is read-protected, which Swoop never undoes, "
                           "or the ELF is for another chip.");
        self->refusal_told = TRUE;
    }
    if (result->done && self->unproven) {
        swoop_feed_release(self->feed);
        self->unproven = FALSE;
    }
    return TRUE;
}

gboolean swoop_run_sampled(SwoopRun *self, GError **error)
{
    self->sampled_us = g_get_monotonic_time();
    self->in_gap = FALSE;
    self->reconnections = 0;
    return swoop_run_heed_flash(self, error);
}

void swoop_run_gap(SwoopRun *self)
{
    if (self->sampled_us != 0 && !self->in_gap)
        swoop_feed_gap(self->feed, self->sampled_us);
    self->in_gap = TRUE;
}

void swoop_run_doubt_firmware(SwoopRun *self)
{
    SwoopBoard *board = &self->board;
    if (board->flash == NULL)
        return;
    if (self->sampled_us == 0) { /* there is nothing yet that another build could be mixed with */
        swoop_flash_check_forget(board->flash);
        return;
    }
    swoop_flash_check_restart(board->flash);
    swoop_feed_hold(self->feed);
    self->unproven = TRUE;
}

gboolean swoop_run_heed_control(SwoopRun *self, GError **error)
{
    SwoopTarget *target = self->board.target;
    while (swoop_control_report_halted(self->board.config->control, target->status.halted))
        if (!swoop_target_resume(target, error))
            return FALSE;
    return TRUE;
}

gboolean swoop_run_note_stall(SwoopRun *self)
{
    const SwoopCoreStatus *status = &self->board.target->status;
    if (!status->halted && !status->locked_up)
        return FALSE;
    if (!self->started)
        swoop_run_announce(self, NULL, g_get_monotonic_time());
    swoop_run_gap(self);
    if (status->halted)
        swoop_feed_warning(self->feed, SWOOP_WARNING_HALTED,
                           "A debugger or a breakpoint halted the core. That time is left out; "
                           "recording goes on whenever the core is resumed. Swoop resumes it only "
                           "if you ask: press Resume, or record with --resume.");
    else
        swoop_feed_warning(self->feed, SWOOP_WARNING_STUCK,
                           "The core locked up: it faulted inside a fault handler. Reset it, and "
                           "find the fault with a debugger.");
    return TRUE;
}
