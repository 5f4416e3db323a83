#include "sim/truth/durations.h"

#include "sim/core/board.h"

void sim_durations_enter(SimBoard *board, guint number, guint preempted)
{
    SimRuns *runs = &board->durations.runs[number];

    runs->traced = sim_dwt_traces_exceptions(board);
    runs->preempted = preempted;
    runs->entry_cycle = board->core.cycle;
    runs->nested_cycles = 0;
}

static void add(SimSpread *spread, guint64 cycles, gboolean first)
{
    spread->total += cycles;
    spread->min = first ? cycles : MIN(spread->min, cycles);
    spread->max = MAX(spread->max, cycles);
}

void sim_durations_exit(SimBoard *board, guint number)
{
    SimRuns *runs = &board->durations.runs[number];
    guint64 elapsed = board->core.cycle - runs->entry_cycle;

    board->durations.runs[runs->preempted].nested_cycles += elapsed;
    if (!runs->traced || !sim_dwt_traces_exceptions(board))
        return;
    add(&runs->elapsed, elapsed, runs->count == 0);
    add(&runs->own, elapsed - runs->nested_cycles, runs->count == 0);
    runs->count++;
}

static JsonObject *describe_spread(const SimSpread *spread)
{
    JsonObject *object = json_object_new();

    json_object_set_int_member(object, "total", spread->total);
    json_object_set_int_member(object, "min", spread->min);
    json_object_set_int_member(object, "max", spread->max);
    return object;
}

JsonObject *sim_durations_describe(const SimBoard *board)
{
    JsonObject *object = json_object_new();

    for (guint number = 0; number < SIM_EXCEPTIONS; number++) {
        const SimRuns *runs = &board->durations.runs[number];

        if (runs->count == 0)
            continue;

        g_autofree char *key = g_strdup_printf("%u", number);
        JsonObject *row = json_object_new();

        json_object_set_int_member(row, "count", runs->count);
        json_object_set_object_member(row, "own", describe_spread(&runs->own));
        json_object_set_object_member(row, "elapsed", describe_spread(&runs->elapsed));
        json_object_set_object_member(object, key, row);
    }
    return object;
}
