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
#define STATUS_READS 8
#define FLASH_US (2 * G_USEC_PER_SEC)

/* `*exception` is 0 unless every look finds a fault's handler active. */
static gboolean watch(SwoopCore *core, guint *exception, gboolean *sleeps, GError **error)
{
    gboolean stays = TRUE;
    double asleep = 0;
    for (guint i = 0; i < LOOKS; i++) {
        g_usleep(g_random_int_range(0, 2 * LOOK_US));
        if (!swoop_core_read_status(core, STATUS_READS, error) ||
            !swoop_fault_status_find_active(core, exception, error))
            return FALSE;
        stays &= *exception != 0;
        asleep += core->status.asleep_share / LOOKS;
    }
    *exception = stays || core->status.locked_up ? *exception : 0;
    *sleeps = asleep > 0.5;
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
static gboolean read_flash(SwoopBoard *board, SwoopSourceQueue *queue, GError **error)
{
    guint32 vtor;
    if (!swoop_core_peek(board->core, VTOR, &vtor, error))
        return FALSE;
    board->flash = swoop_flash_check_new(board->program, vtor);
    for (gint64 end_us = g_get_monotonic_time() + FLASH_US;
         !swoop_flash_check_result(board->flash)->done && g_get_monotonic_time() < end_us &&
         swoop_board_is_wanted(board);)
        if (!swoop_flash_check_step(board->flash, board->core, SWOOP_FLASH_PIECE_WORDS, error))
            return FALSE;
    swoop_source_queue_flash(queue, swoop_flash_check_take_news(board->flash));
    return TRUE;
}

static gboolean inspect_fault(SwoopBoard *board, SwoopSourceQueue *queue, guint exception,
                              GError **error)
{
    SwoopCore *core = board->core;
    SwoopFault fault = {SWOOP_NO_TIME, exception,
                        core->status.locked_up ? SWOOP_FAULT_LOCKED_UP : 0};
    g_autoptr(GBytes) inspection = NULL;

    /* A handler that sleeps may stop the clock of the bus to the memory, except during the halt. */
    gboolean reads_memory = core->status.asleep_share == 0;
    if (!swoop_fault_status_read(core, &fault, error) ||
        !swoop_cautions_take(&board->cautions, board->config, board->program, core, error) ||
        (reads_memory && !swoop_board_read_vectors(board, error)) ||
        !swoop_inspect_core(core, board->program, &inspection, error))
        return FALSE;
    if (reads_memory &&
        (!swoop_thread_registry_read(board->threads, core, &fault.thread, NULL, error) ||
         !swoop_thread_registry_finish(board->threads, core, error)))
        return FALSE;
    swoop_source_queue_fault(queue, 0, &fault, inspection);
    return !reads_memory || read_flash(board, queue, error);
}

static gboolean inspect(SwoopBoard *board, SwoopSourceQueue *queue, GError **error)
{
    const SwoopCoreStatus *status = &board->core->status;
    guint exception;
    gboolean sleeps;
    if (!watch(board->core, &exception, &sleeps, error))
        return FALSE;
    announce(board, queue,
             status->locked_up ? "locked-up"
             : status->halted  ? "halted"
             : exception != 0  ? "faulted"
             : sleeps          ? "sleeping"
                               : "running");
    return (exception == 0 && !status->locked_up) || inspect_fault(board, queue, exception, error);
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
