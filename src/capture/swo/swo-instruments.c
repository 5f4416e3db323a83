#include "capture/swo/swo-instruments.h"

#include "model/records/warning.h"

#define COMPARATORS_PER_FUNCTION 2

static gboolean choose_timing(SwoopSwoInstruments *self, SwoopRun *run, SwoopTraceSetup *setup,
                              SwoopFreeComparators free, GError **error)
{
    SwoopBoard *board = &run->board;
    if (!swoop_run_choose_timing(run, TRUE, &self->timing, error))
        return FALSE;
    if (self->timing.by_comparators == 0 || board->matches != SWOOP_MATCHES_UNTRIED ||
        free.for_code == 0)
        return TRUE;
    return swoop_match_check(board->core, setup, g_bit_nth_msf(free.for_code, -1), &board->matches,
                             error) &&
           swoop_run_choose_timing(run, TRUE, &self->timing, error);
}

/* Threads that are followed only for the timing's sake give way to it. */
static void reserve_for_threads(SwoopRun *run, SwoopComparatorNeeds *needs)
{
    SwoopFreeComparators *free = &needs->free;
    if (run->board.threads_are_implied && needs->functions != 0 &&
        __builtin_popcount(free->for_code) <= COMPARATORS_PER_FUNCTION)
        run->budget.events.watch.size = 0;
    if (run->budget.events.watch.size == 0 || free->for_data == 0)
        return;
    guint highest = 0x80000000U >> __builtin_clz(free->for_data);
    free->for_data &= ~highest;
    free->for_code &= ~highest;
}

static gboolean review_function(SwoopSwoInstruments *self, SwoopRun *run, guint index,
                                GError **error)
{
    const SwoopCallBounds *bounds = run->board.instruments->functions->pdata[index];
    if (!(self->plan.functions >> index & 1))
        return swoop_run_cannot_time(
            run, bounds,
            bounds->loops_to_entry && self->plan.functions == 0
                ? "It loops through its first instruction, and the core's comparators do not cover "
                  "its ways out. Use markers in the firmware (swoop-markers.h)."
                : "The core has too few comparators free: a function takes two or more, and "
                  "threads one. Time fewer functions, delete a debugger's watchpoints, or use "
                  "markers in the firmware (swoop-markers.h).",
            error);
    guint place = __builtin_popcount(self->plan.functions & ((1U << index) - 1));
    if (self->plan.routes.functions[place].is_complete)
        return TRUE;
    g_autofree char *message = g_strdup_printf(
        "The core's free comparators do not cover all the ways out of %s, so its calls are "
        "counted, "
        "but not all are timed. Markers in the firmware (swoop-markers.h) would time them.",
        bounds->name);
    swoop_source_queue_warning(run->queue, SWOOP_WARNING_PARTLY_TIMED, message);
    return TRUE;
}

gboolean swoop_swo_instruments_plan(SwoopSwoInstruments *self, SwoopRun *run,
                                    SwoopTraceSetup *setup, GError **error)
{
    SwoopBoard *board = &run->board;
    SwoopSwoBudget *budget = &run->budget;
    const SwoopInstruments *instruments = board->instruments;
    SwoopComparatorNeeds needs = {.watches = ~budget->polled_watches};
    if (instruments->functions->len + instruments->watches->len > 0 &&
        !swoop_comparators_find_free(board->core, &needs.free, error))
        return FALSE;
    needs.free.for_code &= ~budget->refused_comparators;
    needs.free.for_data &= ~budget->refused_comparators;
    if (!choose_timing(self, run, setup, needs.free, error))
        return FALSE;

    needs.functions = self->timing.by_comparators & ~budget->shed_functions;
    reserve_for_threads(run, &needs);
    self->plan = swoop_comparator_plan_make(instruments, board->core, needs);
    for (guint i = 0; i < instruments->functions->len; i++)
        if (needs.functions >> i & 1 && !review_function(self, run, i, error))
            return FALSE;
    swoop_swo_budget_carry(budget, instruments, &self->plan, self->timing);
    return TRUE;
}
