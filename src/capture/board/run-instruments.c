/* Which way each of a recording's variables is watched, and each of its functions timed. */
#include "capture/board/run.h"
#include "model/records/warning.h"
#include "target/breakpoints.h"
#include "target/registers.h"

#define MARKERS "markers in the firmware (swoop-markers.h)"

/* A run's own time takes its thread's switches, which only SWO gives. */
static void imply_threads(SwoopRun *self)
{
    SwoopBoard *board = &self->board;
    const SwoopInstruments *instruments = board->instruments;
    if (board->threads != NULL || instruments->kernel.current.size == 0 ||
        !swoop_mode_has(self->mode, SWOOP_TRAIT_SWO) ||
        (instruments->functions->len == 0 && board->config->no_markers))
        return;
    board->threads = swoop_thread_registry_new(board->program, self->queue, &instruments->kernel);
    board->threads_are_implied = TRUE;
    self->budget.events.watch = swoop_thread_registry_pointer(board->threads);
}

void swoop_run_take_instruments(SwoopRun *self, SwoopInstruments *instruments)
{
    g_autoptr(SwoopInstruments) old = self->board.instruments;
    self->board.instruments = instruments;
    swoop_source_queue_instruments(self->queue, instruments);
    swoop_swo_budget_forget_instruments(&self->budget);
    imply_threads(self);
}

gboolean swoop_run_adopt_instruments(SwoopRun *self)
{
    SwoopInstruments *wanted = swoop_control_take_instruments(self->board.config->control);
    if (wanted != NULL)
        swoop_run_take_instruments(self, wanted);
    return wanted != NULL;
}

void swoop_run_poll_watches(SwoopRun *self, guint32 traced)
{
    SwoopBoard *board = &self->board;
    swoop_watch_poller_choose(board->watch_poller, board->instruments, ~traced);
    swoop_control_report_watches(board->config->control, board->instruments, traced);
}

SwoopTimingMethods swoop_board_timing_methods(const SwoopBoard *self, gboolean has_swo)
{
    SwoopCore *core = self->core;
    has_swo = has_swo && swoop_trace_check_path(core, NULL);
    return (SwoopTimingMethods){.comparators = has_swo && PART_IS_V8(core->part) &&
                                               self->matches != SWOOP_MATCHES_FAIL,
                                .halting = core->has_itm && !self->device.probe->has_debugger &&
                                           !swoop_mode_has(self->config->mode, SWOOP_TRAIT_HALTS),
                                .swo = has_swo};
}

char *swoop_board_explain_timing(const SwoopBoard *self, SwoopTimingMethods methods)
{
    const SwoopCore *core = self->core;
    if (methods.comparators)
        return g_strdup_printf("This %s times every call without a halt, by its comparators "
                               "(experimental). There are also " MARKERS ".",
                               core->name);
    if (!core->has_itm)
        return g_strdup_printf("A %s has no cycle counter and no trace, so it cannot time calls.",
                               core->name);
    const char *lack = !PART_IS_V8(core->part) ? "cannot report a function's calls while it runs"
                       : self->matches == SWOOP_MATCHES_FAIL
                           ? "failed the check of its instruction comparators"
                           : "reports a function's calls only over SWO, which is not in use";
    const char *ways =
        methods.halting && methods.swo
            ? "They can be timed by halting at each (--time-by-halting), or by " MARKERS "."
        : methods.halting ? "They can be timed by halting at each (--time-by-halting)."
        : methods.swo     ? "They can be timed by " MARKERS
                        ", but not by halting while OpenOCD has the probe."
        : self->device.probe->has_debugger
            ? "Nor can they be timed by halting while OpenOCD has the probe."
            : "Nor can they be timed by halting, in --mode stacks.";
    return g_strdup_printf("This %s %s. %s", core->name, lack, ways);
}

gboolean swoop_run_cannot_time(SwoopRun *self, const SwoopCallBounds *bounds, const char *why,
                               GError **error)
{
    g_autofree char *message = g_strdup_printf("%s cannot be timed. %s", bounds->name, why);
    if (!self->started && !self->board.config->can_ask)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED, "%s", message);
    swoop_source_queue_warning(self->queue, SWOOP_WARNING_NOT_TIMED, message);
    return TRUE;
}

static void warn_of_copies(SwoopRun *self, const SwoopCallBounds *bounds)
{
    g_autofree char *message = g_strdup_printf(
        "The compiler has also inlined or cloned %s, and calls of those copies are not seen. Give "
        "it __attribute__((noinline, noclone)), or use " MARKERS ".",
        bounds->name);
    swoop_source_queue_warning(self->queue, SWOOP_WARNING_PARTLY_TIMED, message);
}

gboolean swoop_run_choose_timing(SwoopRun *self, gboolean has_swo, SwoopTimingChoice *choice,
                                 GError **error)
{
    SwoopBoard *board = &self->board;
    SwoopTimingMethods methods = swoop_board_timing_methods(board, has_swo);
    swoop_control_report_timing(board->config->control, methods);
    g_autofree char *ways = swoop_board_explain_timing(board, methods);
    g_autofree char *why = g_strjoin(" ", ways, self->why_no_swo, NULL);
    *choice = (SwoopTimingChoice){0};
    SWOOP_FOR_POINTERS (const SwoopCallBounds, bounds, board->instruments->functions) {
        guint32 *way = bounds->function->isr && methods.swo                ? &choice->by_exceptions
                       : methods.comparators                               ? &choice->by_comparators
                       : methods.halting && board->instruments->by_halting ? &choice->by_halting
                                                                           : NULL;
        gboolean awaits_consent = methods.halting && board->config->can_ask;
        if (way == NULL && !awaits_consent && !swoop_run_cannot_time(self, bounds, why, error))
            return FALSE;
        if (way == &choice->by_halting &&
            !swoop_breakpoints_reach(board->core, bounds->function->address)) {
            if (!swoop_run_cannot_time(
                    self, bounds,
                    "It runs from RAM, which this core's breakpoints do not reach. Use " MARKERS
                    ".",
                    error))
                return FALSE;
            continue;
        }
        if (way != NULL)
            *way |= 1U << bounds_index;
        if (way != NULL && bounds->has_copies)
            warn_of_copies(self, bounds);
    }
    return TRUE;
}
