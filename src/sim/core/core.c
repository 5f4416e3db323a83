#include "sim/core/core.h"

#include "sim/core/board.h"
#include "sim/core/exception.h"

/* Each discards about 2 KB of translations. */
#define CUTS_PER_ENGINE 2000

/* Unicorn's interrupt numbers. */
enum {
    TRAP_NONE = -1,
    TRAP_SVC = 2,
    TRAP_PREFETCH_ABORT = 3,
    TRAP_DATA_ABORT = 4,
    TRAP_BKPT = 7,
    TRAP_EXCEPTION_RETURN = 8,
    TRAP_NO_COPROCESSOR = 17,
};

static inline void begin_span(SimBoard *board, const SimBlock *block, guint64 stretch,
                              guint64 cycles)
{
    SimCore *core = &board->core;

    core->span_block = block;
    core->span_cycle = core->cycle;
    core->span_stretch = stretch;
    core->cycle += cycles;
    if (board->dwt.event_cycle < core->cycle || (board->dwt.ctrl & SIM_DWT_COUNTER_ENABLES))
        sim_dwt_run(board);
}

static inline SimBlock *block_at(SimBoard *board, guint32 address, guint32 size)
{
    SimBlocks *blocks = board->core.blocks;
    SimBlock *block = sim_blocks_find(blocks, address, size);

    if (G_LIKELY(block != NULL))
        return block;
    return sim_blocks_add(blocks, address, sim_bus_memory(board, address, size, FALSE), size);
}

static inline void charge(SimBoard *board, SimBlock *block, guint times)
{
    SimCore *core = &board->core;
    guint64 weight = times * core->stretch;

    if (G_UNLIKELY(board->boot.began_ns < 0))
        sim_boot_begin(board);
    sim_tally_add(&block->weight, weight, board->dwt.sampling, board->truth.polls);
    if (board->watch.word != NULL)
        sim_watch_charge(board, block->cycles * weight, FALSE);
    core->own_cycle += block->cycles * times;
    begin_span(board, block, weight, block->cycles * weight);
    if (board->dwt.matches_instructions)
        sim_comparators_match_span(board);
    if (board->timing.count != 0)
        sim_timing_enter_span(board);
}

void sim_core_stall(SimBoard *board, guint32 address, guint cycles)
{
    charge(board, block_at(board, address, 0), cycles);
}

static gboolean must_stop(SimBoard *board)
{
    const SimCore *core = &board->core;

    if (core->stepping)
        return core->span_block != NULL;
    return core->cycle > core->limit_cycle || core->own_cycle >= board->systick.due_cycle ||
           sim_core_peripheral_cycle(core) >= board->timer.due_cycle || core->reset_wanted ||
           core->hook_wanted || board->faults.has_lost_store ||
           (board->nvic.candidate != 0 && sim_nvic_preempting(board, FALSE) != 0);
}

static void stop_at(SimCore *core, guint32 address)
{
    core->stopped = TRUE;
    core->pc = address;
    uc_emu_stop(core->uc);
}

/* If the block holds a breakpoint, charges only what comes before it, and leaves Unicorn. */
static gboolean stop_short(SimBoard *board, const SimBlock *block)
{
    SimCore *core = &board->core;

    for (guint i = 0; i < block->count; i++) {
        guint32 address = block->instructions[i].address;

        if (!sim_fpb_matches(board, address, 1))
            continue;
        if (i != 0) {
            charge(board, block_at(board, block->address, address - block->address), 1);
            core->prepaid = core->paid_short = TRUE;
            core->paid_end = address;
        }
        stop_at(core, block->address);
        return TRUE;
    }
    return FALSE;
}

static void on_block(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    SimBoard *board = data;
    SimCore *core = &board->core;

    if (core->stopped)
        return;
    if (core->running != NULL && core->running->ending != SIM_ENDS_PLAINLY)
        sim_calls_follow(board, core->running, address);
    core->running = NULL;
    if (!core->prepaid && must_stop(board)) {
        stop_at(core, address);
        return;
    }
    if (size == 0)
        return;

    SimBlock *block = block_at(board, address, size);
    if (!core->prepaid) {
        if (board->debug.breakpoint_count != 0 && !core->stepping && stop_short(board, block))
            return;
        charge(board, block, 1);
    }
    core->prepaid = !core->stepping && core->cycle > core->limit_cycle;
    if (core->prepaid) {
        core->paid_end = address + size;
        core->paid_short = FALSE;
        stop_at(core, address);
        return;
    }
    core->running = block;
    if (block->uses_fp && (board->nvic.fpccr & SIM_FPCCR_LSPACT))
        sim_exception_preserve_fp(board);
}

static void on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    SimBoard *board = data;

    board->core.executing = address;
    if (board->core.places_accesses)
        board->core.instruction = address;
    if (board->faults.checks_instructions && !board->core.stopped)
        sim_faults_check_instruction(board, address, size);
}

static void on_trap(uc_engine *uc, uint32_t number, void *data)
{
    SimBoard *board = data;

    board->core.trap = number;
    uc_emu_stop(uc);
}

static void open_engine(SimBoard *board)
{
    SimCore *core = &board->core;
    uc_hook hook;

    /* UC_MODE_MCLASS would force a Cortex-M33. */
    sim_cpu_check(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &core->uc));
    sim_cpu_check(uc_ctl_set_cpu_model(core->uc, board->chip->core->unicorn_model));
    sim_cpu_check(uc_ctl_exits_enable(core->uc));
    sim_cpu_check(uc_hook_add(core->uc, &hook, UC_HOOK_BLOCK, on_block, board, 1, 0));
    sim_cpu_check(uc_hook_add(core->uc, &hook, UC_HOOK_INTR, on_trap, board, 1, 0));
    sim_cpu_check(uc_hook_add(core->uc, &hook, UC_HOOK_CODE, on_instruction, board, 1, 0));
    sim_faults_hook(board);
    core->places_accesses = core->follows_instructions;
    core->hook_wanted = FALSE;
}

/* Unicorn keeps discarded translations until they fill a gigabyte, and flushing them touches all of
 * it. Only a new engine gives the memory back. */
static void renew_engine(SimBoard *board)
{
    SimCore *core = &board->core;
    uc_engine *old = core->uc;

    open_engine(board);
    sim_bus_map(board);
    sim_comparators_hook_again(board);
    sim_writes_hook(board);
    sim_cpu_copy(core->uc, old);
    sim_cpu_check(uc_close(old));
}

void sim_core_follow_instructions(SimBoard *board)
{
    board->core.hook_wanted |= !board->core.follows_instructions;
    board->core.follows_instructions = TRUE;
}

void sim_core_init(SimBoard *board)
{
    board->core.blocks = sim_blocks_new();
    board->core.stretch = 1;
    open_engine(board);
}

void sim_core_clear(SimBoard *board)
{
    g_clear_pointer(&board->core.uc, uc_close);
    g_clear_pointer(&board->core.blocks, sim_blocks_free);
}

void sim_core_set_state(SimBoard *board, SimCoreState state)
{
    board->core.state = state;
    sim_dwt_update(board);
}

void sim_core_jump(SimBoard *board, guint32 address)
{
    board->core.pc = address & ~1U;
    board->core.prepaid = FALSE;
    board->core.running = NULL;
}

void sim_core_reset(SimBoard *board)
{
    SimCore *core = &board->core;
    guint32 stack = 0;
    guint32 handler = 0;

    sim_bus_read(board, board->boot_vectors, 4, SIM_FIRMWARE, &stack);
    sim_bus_read(board, board->boot_vectors + 4, 4, SIM_FIRMWARE, &handler);
    sim_core_jump(board, handler);
    core->reset_wanted = FALSE;
    sim_cpu_set_mode(core->uc, 0, 0);
    sim_cpu_set(core->uc, UC_ARM_REG_MSP, stack & ~3U);
    sim_cpu_set(core->uc, UC_ARM_REG_LR, G_MAXUINT32);
    sim_cpu_set(core->uc, UC_ARM_REG_PRIMASK, 0);
    sim_cpu_set(core->uc, UC_ARM_REG_BASEPRI, 0);
    sim_cpu_set(core->uc, UC_ARM_REG_FAULTMASK, 0);
    sim_core_set_state(board, SIM_CORE_RUNNING);
}

/* Unicorn reports WFE and YIELD as invalid, but has stepped over them. */
static void on_invalid_instruction(SimBoard *board)
{
    const SimBlock *block = board->core.span_block;
    gboolean at_end = block != NULL && board->core.pc == block->address + block->size;
    guint32 opcode = at_end ? block->last_opcode : 0;

    if (opcode == 0xBF20 || opcode == 0xF3AF8002)
        sim_core_set_state(board, SIM_CORE_ASLEEP);
    else if (opcode != 0xBF10 && opcode != 0xF3AF8001)
        sim_exception_fault(board, (SimFault){SIM_CFSR_UNDEFINSTR});
}

/* No block begins there, so the call that led there has not been seen yet. */
static void fail_to_fetch(SimBoard *board, guint32 cause)
{
    const SimBlock *from = board->core.running;

    if (from != NULL && from->ending != SIM_ENDS_PLAINLY)
        sim_calls_follow(board, from, board->core.pc);
    if (!sim_mpu_allows(board, board->core.pc, SIM_MPU_EXECUTE))
        cause = SIM_CFSR_IACCVIOL;
    sim_exception_fault(board, (SimFault){cause});
}

static guint32 cause_of_trap(int trap)
{
    if (trap == TRAP_DATA_ABORT) /* Unicorn checks only the alignment of exclusive accesses */
        return SIM_CFSR_UNALIGNED;
    return trap == TRAP_NO_COPROCESSOR ? SIM_CFSR_NOCP : SIM_CFSR_UNDEFINSTR;
}

static void execute(SimBoard *board)
{
    SimCore *core = &board->core;

    core->stopped = FALSE;
    core->retired = TRUE;
    core->trap = TRAP_NONE;
    uc_err status = uc_emu_start(core->uc, core->pc | 1, 0, 0, 0);
    core->instruction = 0;

    SimFault fault;
    if (sim_faults_end_run(board, &fault)) {
        core->pc = core->executing;
        sim_exception_fault(board, fault);
        return;
    }
    gboolean is_thumb = (sim_cpu_get(core->uc, UC_ARM_REG_XPSR) & SIM_XPSR_THUMB) != 0;
    if (core->stopped && is_thumb)
        return;

    if (!core->stopped)
        core->pc = sim_cpu_get(core->uc, UC_ARM_REG_PC);
    if (core->trap == TRAP_EXCEPTION_RETURN)
        sim_exception_return(board, core->pc | is_thumb);
    else if (!is_thumb)
        fail_to_fetch(board, SIM_CFSR_INVSTATE);
    else if (core->trap == TRAP_PREFETCH_ABORT || status == UC_ERR_FETCH_PROT)
        fail_to_fetch(board, SIM_CFSR_IACCVIOL);
    else if (status == UC_ERR_FETCH_UNMAPPED)
        fail_to_fetch(board, SIM_CFSR_IBUSERR);
    else if (core->trap == TRAP_SVC)
        sim_exception_call_supervisor(board);
    else if (core->trap == TRAP_BKPT)
        sim_debug_breakpoint(board);
    else if (status == UC_ERR_INSN_INVALID)
        on_invalid_instruction(board);
    else if (status != UC_ERR_OK || core->trap != TRAP_NONE)
        sim_exception_fault(board, (SimFault){cause_of_trap(core->trap)});
    else if (!core->stepping) /* nothing else ends a run but WFI */
        sim_core_set_state(board, SIM_CORE_ASLEEP);
}

/* An exit address makes Unicorn end the block there, once the cached translation is gone. A branch
 * never reaches it, and is stopped by the next block's hook instead. */
static void execute_until(SimBoard *board, uint64_t end)
{
    SimCore *core = &board->core;
    guint64 start = core->pc;

    if (core->hook_wanted)
        renew_engine(board);
    core->stepping = TRUE;
    uc_ctl_set_exits(core->uc, &end, (size_t)1);
    uc_ctl_remove_cache(core->uc, start, end);
    execute(board);
    uc_ctl_set_exits(core->uc, &end, (size_t)0);
    uc_ctl_remove_cache(core->uc, start, end + 2);
    core->stepping = FALSE;
    if (++core->cuts % CUTS_PER_ENGINE == 0)
        renew_engine(board);
}

static gboolean take_interrupt(SimBoard *board)
{
    guint exception = sim_nvic_preempting(board, FALSE);

    if (exception == 0)
        return FALSE;
    sim_comparators_match_abandoned(board);
    sim_exception_enter(board, exception);
    return TRUE;
}

static gboolean take_breakpoint(SimBoard *board)
{
    if (!sim_fpb_matches(board, board->core.pc, 1))
        return FALSE;
    sim_debug_breakpoint_matched(board);
    return TRUE;
}

static void proceed(SimBoard *board)
{
    SimCore *core = &board->core;

    if (core->hook_wanted)
        renew_engine(board);
    if (core->prepaid && core->paid_short)
        execute_until(board, core->paid_end);
    else if (core->prepaid || !(take_interrupt(board) || take_breakpoint(board)))
        execute(board);
}

static void sleep_until_event(SimBoard *board)
{
    SimCore *core = &board->core;
    guint64 cycles = core->limit_cycle + 1 - core->cycle;
    guint64 own_cycles = (cycles + core->stretch - 1) / core->stretch;
    guint64 until_due = MIN(board->systick.due_cycle - core->own_cycle,
                            board->timer.due_cycle - sim_core_peripheral_cycle(core));

    if (until_due < own_cycles) {
        own_cycles = until_due;
        cycles = own_cycles * core->stretch;
    }
    core->own_cycle += own_cycles;
    sim_tally_add(&board->truth.sleep, cycles, board->dwt.sampling, board->truth.polls);
    if (board->watch.word != NULL)
        sim_watch_charge(board, cycles, TRUE);
    begin_span(board, NULL, 1, cycles);
}

static gboolean is_guarded(SimBoard *board, guint32 address)
{
    static const guint8 isb[] = {0xBF, 0xF3, 0x6F, 0x8F}, nops[] = {0, 0xBF, 0, 0xBF, 0, 0xBF};
    const guint8 *code = sim_bus_memory(board, address, sizeof nops, FALSE);

    return code == NULL || sim_bus_memory(board, address, 1, TRUE) != NULL ||
           memcmp(code, isb, sizeof isb) == 0 || memcmp(code, nops, sizeof nops) == 0;
}

static void wake(SimBoard *board)
{
    sim_core_set_state(board, SIM_CORE_RUNNING);
    if (board->chip->fetches_wrongly != NULL && board->chip->fetches_wrongly(board) &&
        !is_guarded(board, board->core.pc))
        sim_exception_fault(board, (SimFault){SIM_CFSR_UNDEFINSTR});
}

static void advance(SimBoard *board)
{
    SimCore *core = &board->core;

    if (core->reset_wanted)
        sim_board_reset(board, SIM_FIRMWARE);
    sim_systick_poll(board);
    sim_timer_poll(board);

    if (core->state == SIM_CORE_RUNNING) {
        proceed(board);
    } else if (core->state != SIM_CORE_ASLEEP) {
        guint64 cycles = core->limit_cycle + 1 - core->cycle;

        if (core->state == SIM_CORE_HALTED) {
            board->truth.halted_cycles += cycles;
            sim_timestamps_pass_halt(board, cycles);
        }
        core->stopped_cycles += cycles / core->stretch;
        begin_span(board, NULL, 1, cycles);
    } else if (sim_nvic_preempting(board, TRUE) != 0) {
        wake(board);
    } else {
        sleep_until_event(board);
    }
}

void sim_core_run(SimBoard *board, guint64 cycle, guint64 stretch)
{
    board->core.limit_cycle = cycle;
    board->core.stretch = stretch;
    while (board->core.cycle <= board->core.limit_cycle)
        advance(board);
    board->core.stretch = 1;
}

void sim_core_catch_up(SimBoard *board)
{
    SimCore *core = &board->core;
    guint32 address = sim_core_address_at(board, board->now_cycle);

    if (!core->prepaid || address <= core->pc)
        return;
    execute_until(board, address);
    core->prepaid = core->pc == address; /* unless it faulted */
}

void sim_core_resume(SimBoard *board)
{
    SimCore *core = &board->core;

    /* A breakpoint may have been set in the rest of the block, which is then charged anew. */
    if (core->prepaid && sim_fpb_matches(board, core->pc, core->paid_end - core->pc))
        core->prepaid = FALSE;
    sim_core_set_state(board, core->pc == SIM_LOCKUP_PC ? SIM_CORE_LOCKED_UP : SIM_CORE_RUNNING);
    sim_dwt_count_halt(board);
}

void sim_core_step(SimBoard *board)
{
    SimCore *core = &board->core;
    guint32 halfword = 0;

    core->prepaid = FALSE;
    sim_systick_poll(board);
    sim_timer_poll(board);
    if (core->state == SIM_CORE_LOCKED_UP || take_interrupt(board) || take_breakpoint(board))
        return;
    sim_bus_read(board, core->pc, 2, SIM_OBSERVER, &halfword);
    core->span_block = NULL;
    execute_until(board, (guint64)core->pc + sim_instruction_size(halfword));
}

guint32 sim_core_address_at(const SimBoard *board, guint64 cycle)
{
    const SimCore *core = &board->core;

    if (core->span_block == NULL)
        return core->pc;
    cycle = MAX(cycle, core->span_cycle) - core->span_cycle;
    return sim_block_address_at(core->span_block, cycle / core->span_stretch);
}

gboolean sim_core_cycle_of(const SimBoard *board, guint32 address, guint64 *cycle)
{
    const SimCore *core = &board->core;
    guint32 before = 0;

    if (core->span_block == NULL || !sim_block_find(core->span_block, address, &before))
        return FALSE;
    *cycle = core->span_cycle + before * core->span_stretch;
    return TRUE;
}

guint64 sim_core_access_cycle(const SimBoard *board)
{
    guint64 cycle = board->core.cycle;

    if (board->core.instruction != 0)
        sim_core_cycle_of(board, board->core.instruction, &cycle);
    return cycle;
}

guint64 sim_core_settled_cycle(const SimBoard *board)
{
    const SimCore *core = &board->core;

    return core->prepaid && core->span_block != NULL ? core->span_cycle : core->cycle;
}

gboolean sim_core_asleep(const SimBoard *board)
{
    return board->core.state == SIM_CORE_ASLEEP && board->core.span_block == NULL;
}

gboolean sim_core_clock_stopped(const SimBoard *board)
{
    return board->core.state == SIM_CORE_ASLEEP && board->chip->clocked_in_sleep != NULL &&
           !board->chip->clocked_in_sleep(board);
}
