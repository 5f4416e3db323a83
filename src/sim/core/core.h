/* SimCore: executes instructions on Unicorn and accounts for every cycle.
 *
 * Time passes in spans: a block of instructions, a stall, or idleness. A span is charged as it
 * begins, so the core is up to one span ahead of the board, and that span tells what the core is
 * doing at the board's present. The block that covers the present executes only once its time is
 * over, so that a halt can still land inside it.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/blocks.h"
#include "sim/core/bus.h"
#include "sim/core/cpu.h"

typedef enum {
    SIM_CORE_RUNNING,
    SIM_CORE_ASLEEP,
    SIM_CORE_HALTED,
    SIM_CORE_LOCKED_UP,
    SIM_CORE_IN_RESET,
} SimCoreState;

typedef struct {
    uc_engine *uc;
    SimBlocks *blocks;
    SimCoreState state;
    guint32 pc;             /* where execution goes on; stale inside Unicorn */
    guint64 cycle;          /* the board's clock at the end of the current span */
    guint64 own_cycle;      /* the same before stretching and without halts: SysTick's clock */
    guint64 stopped_cycles; /* those that own_cycle leaves out, before stretching */
    gboolean reset_wanted;  /* by the firmware, which must first leave Unicorn */
    gboolean retired;       /* an instruction, since DHCSR was last read */

    guint64 limit_cycle;
    guint64 stretch; /* board cycles per core cycle; 1 unless the simulator is late */
    gboolean stopped;
    gboolean stepping;
    guint cuts; /* blocks that a halt or a step has cut short */
    int trap;
    gboolean prepaid;    /* the block at `pc` has been charged, but has not executed */
    guint32 paid_end;    /* where that block ends */
    gboolean paid_short; /* at a breakpoint, before Unicorn's own block does */
    gboolean follows_instructions;
    gboolean places_accesses; /* it has begun to */
    gboolean hook_wanted;     /* on memory, which needs a new engine */
    guint32 executing;   /* the last instruction to begin; Unicorn's PC lags after a bad access */
    guint32 instruction; /* the one that is executing, if they are followed; else 0 */
    const SimBlock
        *running; /* the block that Unicorn entered last, until it is known where it led */

    const SimBlock *span_block; /* NULL when idle */
    guint64 span_cycle;
    guint64 span_stretch;
} SimCore;

/* The peripherals' clock, which does not stop for a halt. */
static inline guint64 sim_core_peripheral_cycle(const SimCore *core)
{
    return core->own_cycle + core->stopped_cycles;
}

void sim_core_init(SimBoard *board);
void sim_core_clear(SimBoard *board);
void sim_core_reset(SimBoard *board);
void sim_core_set_state(SimBoard *board, SimCoreState state);

/* Runs until the current span covers `cycle`. */
void sim_core_run(SimBoard *board, guint64 cycle, guint64 stretch);

/* Before a halt: executes up to the instruction that owns the board's present. */
void sim_core_catch_up(SimBoard *board);

/* Sends execution elsewhere, from outside Unicorn. */
void sim_core_jump(SimBoard *board, guint32 address);

/* Ends a halt. */
void sim_core_resume(SimBoard *board);

/* Executes one instruction, or enters the exception that comes before it. */
void sim_core_step(SimBoard *board);

/* From the next block on, accesses are placed at their own instruction. */
void sim_core_follow_instructions(SimBoard *board);

/* When the firmware's present access happens: at the start of its instruction if they are followed,
 * and otherwise, like a debugger's, at the end of the span. */
guint64 sim_core_access_cycle(const SimBoard *board);

/* Nothing that is still to execute happens before this cycle. */
guint64 sim_core_settled_cycle(const SimBoard *board);

/* When the instruction at `address` starts. FALSE unless the current span executes it. */
gboolean sim_core_cycle_of(const SimBoard *board, guint32 address, guint64 *cycle);

/* Charges cycles in which nothing executes, such as stacking, to an instruction. */
void sim_core_stall(SimBoard *board, guint32 address, guint cycles);

/* About the current span. Asleep, the address is the one after WFI. */
guint32 sim_core_address_at(const SimBoard *board, guint64 cycle);
gboolean sim_core_asleep(const SimBoard *board);
gboolean sim_core_clock_stopped(const SimBoard *board);
