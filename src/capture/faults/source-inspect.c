/* One look at a board as it is now, in place of a recording. */
#include "base/text.h"
#include "capture/board/board.h"
#include "capture/faults/fault-status.h"
#include "capture/faults/inspection.h"
#include "capture/source.h"
#include "target/registers.h"

/* A handler that firmware enters on purpose returns within these. */
#define LOOKS 16
#define LOOK_US 2000
#define MOST_ATTEMPTS 6
#define STATUS_READS 8
#define FLASH_US (2 * G_USEC_PER_SEC)

typedef struct {
    SwoopBoard *board;
    SwoopFault fault;
    GBytes *inspection;
} Inspector;

typedef gboolean (*Step)(Inspector *self, GError **error);

/* A garbled transfer costs only its step, and halves the clock of the wire as in a recording. */
static gboolean take(Inspector *self, Step step, GError **error)
{
    SwoopBoard *board = self->board;
    g_autoptr(GError) failure = NULL;
    step(self, &failure);
    for (guint attempt = 1; attempt < MOST_ATTEMPTS &&
                            g_error_matches(failure, SWOOP_PROBE_ERROR, SWOOP_PROBE_ERROR_LINK);
         attempt++) {
        g_autoptr(GError) cause = g_steal_pointer(&failure);
        swoop_device_slow_down(&board->device);
        if (swoop_board_reconnect(board, cause, &failure) &&
            swoop_device_restore(&board->device, &failure))
            step(self, &failure);
    }
    return swoop_pass_on(error, failure);
}

static gboolean look(Inspector *self, GError **error)
{
    SwoopCore *core = self->board->core;
    return swoop_core_read_status(core, STATUS_READS, error) &&
           swoop_fault_status_find_active(core, &self->fault.exception, error);
}

static gboolean read_status(Inspector *self, GError **error)
{
    SwoopBoard *board = self->board;
    return swoop_fault_status_read(board->core, &self->fault, error) &&
           swoop_cautions_take(&board->cautions, board->config, board->program, board->core, error);
}

static gboolean read_vectors_and_thread(Inspector *self, GError **error)
{
    SwoopBoard *board = self->board;
    guint32 vtor;
    if (!swoop_core_peek(board->core, VTOR, &vtor, error))
        return FALSE;
    if (board->flash == NULL)
        board->flash = swoop_flash_check_new(board->program, vtor);
    return swoop_board_read_vectors(board, error) &&
           swoop_thread_registry_read(board->threads, board->core, &self->fault.thread, NULL,
                                      error) &&
           swoop_thread_registry_finish(board->threads, board->core, error);
}

static gboolean halt(Inspector *self, GError **error)
{
    return swoop_inspect_core(self->board->core, self->board->program, &self->inspection, error);
}

static gboolean read_flash(Inspector *self, GError **error)
{
    return swoop_flash_check_step(self->board->flash, self->board->core, SWOOP_FLASH_PIECE_WORDS,
                                  error);
}

/* Leaves the fault's exception 0 unless every look finds its handler active. */
static gboolean watch(Inspector *self, double *asleep_share, GError **error)
{
    const SwoopCoreStatus *status = &self->board->core->status;
    gboolean stays = TRUE;
    *asleep_share = 0;
    for (guint i = 0; i < LOOKS; i++) {
        g_usleep(g_random_int_range(0, 2 * LOOK_US));
        if (!take(self, look, error))
            return FALSE;
        stays &= self->fault.exception != 0;
        *asleep_share += status->asleep_share / LOOKS;
    }
    if (status->locked_up)
        self->fault.flags |= SWOOP_FAULT_LOCKED_UP;
    else if (!stays)
        self->fault.exception = 0;
    return TRUE;
}

static void announce(SwoopBoard *board, SwoopSourceQueue *queue, const char *state)
{
    SwoopSettings settings = {SWOOP_MODE_INSPECT,
                              .swd_hz = board->device.probe->speed_khz * G_GUINT64_CONSTANT(1000)};
    g_autofree char *description = swoop_core_describe(board->core);
    swoop_copy_text(settings.source, sizeof settings.source, board->device.probe->name);
    swoop_copy_text(settings.target, sizeof settings.target, description);
    g_strlcpy(settings.core_state, state, sizeof settings.core_state);
    swoop_source_queue_settings(queue, &settings);
}

/* Names from another build's ELF would mislead, so the session gets the flash to hold it against.
 */
static gboolean check_flash(Inspector *self, SwoopSourceQueue *queue, GError **error)
{
    SwoopBoard *board = self->board;
    for (gint64 end_us = g_get_monotonic_time() + FLASH_US;
         !swoop_flash_check_result(board->flash)->done && g_get_monotonic_time() < end_us &&
         swoop_board_is_wanted(board);)
        if (!take(self, read_flash, error))
            return FALSE;
    swoop_source_queue_flash(queue, swoop_flash_check_take_news(board->flash));
    return TRUE;
}

static gboolean inspect(SwoopBoard *board, SwoopSourceQueue *queue, GError **error)
{
    const SwoopCoreStatus *status = &board->core->status;
    Inspector self = {board, {SWOOP_NO_TIME}};
    double asleep_share;
    if (!watch(&self, &asleep_share, error))
        return FALSE;
    announce(board, queue,
             status->locked_up           ? "locked-up"
             : status->halted            ? "halted"
             : self.fault.exception != 0 ? "faulted"
             : asleep_share > 0.5        ? "sleeping"
                                         : "running");
    if (self.fault.exception == 0 && !status->locked_up)
        return TRUE;

    /* A handler that sleeps may stop the clock of the bus to the memory, except during the halt. */
    gboolean reads_memory = asleep_share == 0;
    if (!take(&self, read_status, error) ||
        (reads_memory && !take(&self, read_vectors_and_thread, error)) || !take(&self, halt, error))
        return FALSE;
    swoop_source_queue_fault(queue, 0, &self.fault, self.inspection);
    g_clear_pointer(&self.inspection, g_bytes_unref);
    return !reads_memory || check_flash(&self, queue, error);
}

gboolean swoop_source_inspect(const SwoopConfig *config, SwoopProgram *program,
                              SwoopSourceQueue *queue, GError **error)
{
    SwoopConfig with_threads = *config;
    with_threads.threads = TRUE;
    SwoopBoard board = {config, program, swoop_source_queue_stop(queue)};
    gboolean is_asked = config->threads || config->thread_pointer != NULL;
    gboolean done = (swoop_thread_registry_open(&with_threads, program, queue, &board.threads,
                                                is_asked ? error : NULL) ||
                     !is_asked) &&
                    swoop_board_open_probe(&board, error) && swoop_board_attach(&board, error) &&
                    inspect(&board, queue, error);
    if (board.core != NULL)
        done &= swoop_device_restore(&board.device, done ? error : NULL);
    if (!done && board.core != NULL && board.core->pause.owed)
        g_prefix_error(error, "The core may be left halted: reset the board, or record with "
                              "--resume. ");
    swoop_board_clear(&board);
    return done;
}
