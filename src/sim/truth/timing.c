#include "sim/truth/timing.h"

#include "sim/core/board.h"

typedef struct {
    guint64 begin_cycle;
    guint64 began, ended; /* by sim_timing_now(); `ended` stays 0 unless it returns */
    guint64 excluded;
    guint32 return_cycles;
    guint sampling_changes; /* the DWT's, when it began */
    gboolean traced;
} Run;

struct SimTimed {
    guint32 address;
    GArray *runs; /* of Run */
};

void sim_timing_init(SimBoard *board)
{
    SimTiming *timing = &board->timing;

    timing->count = board->config->timed != NULL ? g_strv_length(board->config->timed) : 0;
    timing->functions = g_new0(SimTimed, timing->count);
    for (guint i = 0; i < timing->count; i++)
        timing->functions[i].runs = g_array_new(FALSE, FALSE, sizeof(Run));
}

void sim_timing_clear(SimBoard *board)
{
    for (guint i = 0; i < board->timing.count; i++)
        g_array_unref(board->timing.functions[i].runs);
    g_clear_pointer(&board->timing.functions, g_free);
}

gboolean sim_timing_start(SimBoard *board, guint index, guint32 address)
{
    board->timing.functions[index].address = address;
    return sim_bus_memory(board, address, 2, FALSE) != NULL;
}

guint64 sim_timing_now(const SimBoard *board)
{
    return board->core.cycle - board->truth.halted_cycles;
}

void sim_timing_enter_span(SimBoard *board)
{
    const SimBlock *block = board->core.span_block;

    if (block->size != 0)
        board->timing.last_cycles = block->instructions[block->count - 1].cycles;
    for (guint i = 0; i < board->timing.count; i++) {
        SimTimed *function = &board->timing.functions[i];
        guint64 cycle = 0;

        if (!sim_core_cycle_of(board, function->address, &cycle))
            continue;
        sim_boot_note_call(board, i, cycle);
        if (function->runs->len == SIM_TRUTH_MAX_ROWS ||
            !sim_calls_begin_timed(board, (SimTimedCall){function, function->runs->len}))
            continue;

        Run run = {
            .begin_cycle = cycle,
            .began = cycle - board->truth.halted_cycles,
            .sampling_changes = board->dwt.sampling_changes,
        };
        g_array_append_val(function->runs, run);
    }
}

static Run *run_of(SimTimedCall call)
{
    return &g_array_index(call.function->runs, Run, call.index);
}

void sim_timing_exclude(SimTimedCall call, guint64 cycles)
{
    run_of(call)->excluded += cycles;
}

void sim_timing_end(SimBoard *board, SimTimedCall call)
{
    Run *run = run_of(call);

    run->ended = sim_timing_now(board);
    run->return_cycles = board->timing.last_cycles;
    run->traced = board->dwt.sampling && board->dwt.sampling_changes == run->sampling_changes;
}

static JsonArray *describe_runs(const GArray *runs)
{
    JsonArray *array = json_array_new();

    for (guint i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);

        if (run->ended == 0)
            continue;

        JsonObject *row = json_object_new();
        json_object_set_int_member(row, "begin_cycle", run->begin_cycle);
        json_object_set_int_member(row, "elapsed", run->ended - run->began);
        json_object_set_int_member(row, "own", run->ended - run->began - run->excluded);
        json_object_set_int_member(row, "return_cycles", run->return_cycles);
        json_object_set_boolean_member(row, "traced", run->traced);
        json_array_add_object_element(array, row);
    }
    return array;
}

JsonObject *sim_timing_describe(const SimBoard *board)
{
    JsonObject *object = json_object_new();

    for (guint i = 0; i < board->timing.count; i++)
        json_object_set_array_member(object, board->config->timed[i],
                                     describe_runs(board->timing.functions[i].runs));
    return object;
}
