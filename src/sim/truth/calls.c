#include "sim/truth/calls.h"

#include "sim/core/board.h"

#define MAX_DEPTH 4096
#define MAX_SUSPENDED 4096
#define MAX_HALTS 20000
#define MAX_FAULTS 1000
#define NOWHERE 1 /* no instruction has an odd address */

void sim_calls_init(SimBoard *board)
{
    board->calls = (SimCalls){
        .stack = g_array_new(FALSE, FALSE, sizeof(SimCall)),
        .suspended = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .halts = json_array_new(),
        .faults = json_array_new(),
    };
}

void sim_calls_clear(SimBoard *board)
{
    g_clear_pointer(&board->calls.stack, g_array_unref);
    g_clear_pointer(&board->calls.suspended, g_hash_table_unref);
    g_clear_pointer(&board->calls.halts, json_array_unref);
    g_clear_pointer(&board->calls.faults, json_array_unref);
}

void sim_calls_reset(SimBoard *board)
{
    g_array_set_size(board->calls.stack, 0);
    g_hash_table_remove_all(board->calls.suspended);
}

static const SimCall *call_at(const GArray *stack, guint index)
{
    return &g_array_index(stack, SimCall, index);
}

static void push(GArray *stack, const SimCall *call)
{
    /* Only calls that never return get this deep. */
    if (stack->len == MAX_DEPTH)
        g_array_remove_range(stack, 0, MAX_DEPTH / 2);
    g_array_append_vals(stack, call, 1);
}

static void return_to_depth(SimBoard *board, guint depth)
{
    GArray *stack = board->calls.stack;

    for (guint i = depth; board->timing.count != 0 && i < stack->len; i++) {
        if (call_at(stack, i)->timed.function != NULL)
            sim_timing_end(board, call_at(stack, i)->timed);
    }
    g_array_set_size(stack, depth);
}

gboolean sim_calls_begin_timed(SimBoard *board, SimTimedCall call)
{
    GArray *stack = board->calls.stack;

    for (guint i = stack->len; i-- > 0 && call_at(stack, i)->timed.function != NULL;) {
        if (call_at(stack, i)->timed.function == call.function)
            return FALSE;
    }
    push(stack, &(SimCall){.address = NOWHERE, .timed = call});
    return TRUE;
}

void sim_calls_follow(SimBoard *board, const SimBlock *block, guint32 address)
{
    GArray *stack = board->calls.stack;
    guint32 end = block->address + block->size;

    if (address == end) /* its condition failed */
        return;
    if (block->ending == SIM_ENDS_IN_CALL) {
        push(stack, &(SimCall){.address = end});
        return;
    }
    /* A tail call matches nothing, and longjmp() may match far down. */
    for (guint i = stack->len; i-- > 0 && call_at(stack, i)->frame == 0;) {
        if (call_at(stack, i)->address == address) {
            return_to_depth(board, i);
            return;
        }
    }
}

void sim_calls_interrupt(SimBoard *board, const SimCall *interrupted)
{
    push(board->calls.stack, interrupted);
}

void sim_calls_enter_handler(SimBoard *board)
{
    GArray *stack = board->calls.stack;

    g_array_index(stack, SimCall, stack->len - 1).handler_began = sim_timing_now(board);
}

/* Calls below the next frame are still interrupted, and will be told of that as a whole. */
static void exclude_interruption(SimBoard *board)
{
    const GArray *stack = board->calls.stack;
    guint64 cycles = sim_timing_now(board) - call_at(stack, stack->len - 1)->handler_began;

    for (guint i = stack->len - 1; i-- > 0 && call_at(stack, i)->frame == 0;) {
        if (call_at(stack, i)->timed.function != NULL)
            sim_timing_exclude(call_at(stack, i)->timed, cycles);
    }
}

static const SimCall *top_of(const GArray *stack)
{
    return stack != NULL && stack->len != 0 ? call_at(stack, stack->len - 1) : NULL;
}

/* Puts the present thread aside, and takes the one that `frame` belongs to, or a new one. */
static void switch_thread(SimCalls *calls, guint32 frame)
{
    GArray *next = NULL;

    g_hash_table_steal_extended(calls->suspended, GUINT_TO_POINTER(frame), NULL, (gpointer *)&next);
    if (top_of(calls->stack) != NULL && g_hash_table_size(calls->suspended) < MAX_SUSPENDED)
        g_hash_table_insert(calls->suspended, GUINT_TO_POINTER(top_of(calls->stack)->frame),
                            g_array_ref(calls->stack));
    g_array_unref(calls->stack);
    calls->stack = next != NULL ? next : g_array_new(FALSE, FALSE, sizeof(SimCall));
}

void sim_calls_resume(SimBoard *board, guint32 frame, guint32 address)
{
    SimCalls *calls = &board->calls;

    while (top_of(calls->stack) != NULL && top_of(calls->stack)->frame == 0)
        return_to_depth(board, calls->stack->len - 1);

    gboolean same = top_of(calls->stack) != NULL && top_of(calls->stack)->frame == frame;
    if (!same)
        switch_thread(calls, frame);

    /* A new thread's first frame may lie where a dead one's last did. */
    const SimCall *top = top_of(calls->stack);
    gboolean known = top != NULL && (same || top->address == address);
    if (known)
        exclude_interruption(board);
    g_array_set_size(calls->stack, known ? calls->stack->len - 1 : 0);
}

static void add_address(JsonArray *array, guint32 address)
{
    g_autofree char *text = sim_truth_hex(address);

    json_array_add_string_element(array, text);
}

static JsonObject *describe_stack(SimBoard *board, guint32 pc)
{
    const GArray *stack = board->calls.stack;
    JsonObject *halt = json_object_new();
    JsonArray *frames = json_array_new();
    JsonArray *interrupted = json_array_new();
    guint32 psp = sim_cpu_get_special(board->core.uc, UC_ARM_REG_PSP);
    guint fp_frames = 0;
    guint padded_frames = 0;
    gboolean switching = FALSE;

    add_address(frames, pc);
    for (guint i = stack->len; i-- > 0;) {
        const SimCall *call = call_at(stack, i);

        if (call->timed.function != NULL)
            continue;
        if (call->frame != 0)
            json_array_add_int_element(interrupted, json_array_get_length(frames));
        add_address(frames, call->address);
        fp_frames += call->with_fp;
        padded_frames += call->padded;
        switching |= call->on_psp && call->frame != psp;
    }
    json_object_set_array_member(halt, "frames", frames);
    json_object_set_array_member(halt, "interrupted", interrupted);
    json_object_set_int_member(halt, "exception", board->nvic.current);
    json_object_set_boolean_member(halt, "switching", switching);
    json_object_set_int_member(halt, "fp_frames", fp_frames);
    json_object_set_int_member(halt, "padded_frames", padded_frames);
    if (board->watch.word != NULL)
        sim_truth_set_hex(halt, "watched", sim_watch_value(board));
    return halt;
}

void sim_calls_note_halt(SimBoard *board, gboolean asleep)
{
    if (board->config->truth_path == NULL || json_array_get_length(board->calls.halts) >= MAX_HALTS)
        return;

    JsonObject *halt = describe_stack(board, board->core.pc);
    json_object_set_boolean_member(halt, "asleep", asleep);
    json_array_add_object_element(board->calls.halts, halt);
}

void sim_calls_note_fault(SimBoard *board, const SimFault *fault, guint32 pc, guint taken)
{
    uc_engine *uc = board->core.uc;

    if (board->config->truth_path == NULL ||
        json_array_get_length(board->calls.faults) >= MAX_FAULTS)
        return;

    JsonObject *object = describe_stack(board, pc);
    JsonArray *registers = json_array_new();
    for (int reg = UC_ARM_REG_R0; reg <= UC_ARM_REG_R12; reg++)
        add_address(registers, sim_cpu_get(uc, reg));
    add_address(registers, sim_cpu_get(uc, UC_ARM_REG_SP));
    add_address(registers, sim_cpu_get(uc, UC_ARM_REG_LR));
    json_object_set_array_member(object, "registers", registers);
    json_object_set_int_member(object, "cycle", (gint64)board->core.cycle);
    json_object_set_int_member(object, "taken", taken);
    sim_truth_set_hex(object, "pc", pc);
    sim_truth_set_hex(object, "cfsr", fault->cfsr);
    sim_truth_set_hex(object, "hfsr", fault->hfsr);
    if (fault->has_address)
        sim_truth_set_hex(object, "address", fault->address);
    json_array_add_object_element(board->calls.faults, object);
}
