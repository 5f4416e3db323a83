#include "sim/coresight/debug.h"

#include "sim/core/board.h"
#include "sim/core/exception.h"

enum {
    DHCSR = 0x0,
    DCRSR = 0x4,
    DCRDR = 0x8,
    DEMCR = 0xC,
};

#define DHCSR_KEY 0xA05F
#define C_DEBUGEN SIM_BIT(0)
#define C_HALT SIM_BIT(1)
#define C_STEP SIM_BIT(2)
#define C_MASKINTS SIM_BIT(3)
#define C_ALL 0x2FU
#define S_REGRDY SIM_BIT(16)
#define S_HALT SIM_BIT(17)
#define S_SLEEP SIM_BIT(18)
#define S_LOCKUP SIM_BIT(19)
#define S_RETIRE_ST SIM_BIT(24)
#define S_RESET_ST SIM_BIT(25)
#define DCRSR_WRITE SIM_BIT(16)
#define DEMCR_VC_CORERESET SIM_BIT(0)
#define DEMCR_MONITOR 0x000F0000U
#define DEMCR_TRCENA SIM_BIT(24)
#define DEMCR_WRITABLE 0x010F07F1U
#define DFSR_HALTED SIM_BIT(0)
#define DFSR_BKPT SIM_BIT(1)
#define DFSR_VCATCH SIM_BIT(3)

/* Arm promises no figure. Debuggers that do not look at S_REGRDY fail on slowly clocked cores. */
#define TRANSFER_CYCLES 16

/* DCRSR's register selectors. */
enum {
    SELECT_SP = 13,
    SELECT_LR = 14,
    SELECT_PC = 15,
    SELECT_XPSR = 16,
    SELECT_MSP = 17,
    SELECT_PSP = 18,
    SELECT_MASKS = 20,
    SELECT_FPSCR = 33,
    SELECT_S0 = 64,
};

static const int mask_registers[] = {UC_ARM_REG_PRIMASK, UC_ARM_REG_BASEPRI, UC_ARM_REG_FAULTMASK};

gboolean sim_debug_trace_enabled(const SimBoard *board)
{
    return (board->debug.demcr & DEMCR_TRCENA) != 0;
}

static void halt(SimBoard *board, guint32 reason)
{
    sim_core_catch_up(board);
    board->debug.control |= C_HALT;
    board->debug.dfsr |= reason;
    board->debug.ready_cycle = 0;
    sim_core_set_state(board, SIM_CORE_HALTED);
}

static void halt_for_debugger(SimBoard *board, guint32 reason)
{
    gboolean asleep = board->core.state == SIM_CORE_ASLEEP;

    halt(board, reason);
    board->truth.halts++;
    sim_calls_note_halt(board, asleep);
}

static gboolean transfer_done(const SimBoard *board)
{
    return board->now_cycle >= board->debug.ready_cycle;
}

void sim_debug_after_reset(SimBoard *board)
{
    SimDebug *debug = &board->debug;

    debug->reset_seen = TRUE;
    debug->halted_from_elsewhere = FALSE;
    debug->control &= ~C_HALT;
    debug->demcr &= ~DEMCR_MONITOR;
    if ((debug->control & C_DEBUGEN) && (debug->demcr & DEMCR_VC_CORERESET))
        halt_for_debugger(board, DFSR_VCATCH);
}

void sim_debug_catch_vector(SimBoard *board, guint32 catches)
{
    if ((board->debug.control & C_DEBUGEN) && (board->debug.demcr & catches))
        halt_for_debugger(board, DFSR_VCATCH);
}

void sim_debug_breakpoint(SimBoard *board)
{
    if (board->debug.control & C_DEBUGEN)
        halt(board, DFSR_BKPT);
    else
        sim_exception_fault(board, (SimFault){0, SIM_HFSR_DEBUGEVT});
}

void sim_debug_breakpoint_matched(SimBoard *board)
{
    if (board->debug.control & C_DEBUGEN) {
        halt_for_debugger(board, DFSR_BKPT);
        return;
    }
    sim_truth_violation(board, "A breakpoint matched while DHCSR.C_DEBUGEN was clear, which is a "
                               "HardFault");
    sim_exception_fault(board, (SimFault){0, SIM_HFSR_DEBUGEVT});
}

gboolean sim_debug_masks_interrupts(const SimBoard *board)
{
    return (board->debug.control & C_MASKINTS) != 0;
}

static guint32 read_dhcsr(SimBoard *board, SimOrigin origin)
{
    SimDebug *debug = &board->debug;
    SimCore *core = &board->core;
    guint32 value =
        debug->control | (transfer_done(board) ? S_REGRDY : 0) |
        (core->state == SIM_CORE_HALTED ? S_HALT : 0) | (sim_core_asleep(board) ? S_SLEEP : 0) |
        (core->state == SIM_CORE_LOCKED_UP ? S_LOCKUP : 0) | (core->retired ? S_RETIRE_ST : 0) |
        (debug->reset_seen || core->state == SIM_CORE_IN_RESET ? S_RESET_ST : 0);

    if (origin != SIM_OBSERVER) {
        debug->reset_seen = FALSE;
        core->retired = FALSE;
    }
    return value;
}

void sim_debug_halt_from_elsewhere(SimBoard *board, gboolean halted)
{
    SimDebug *debug = &board->debug;
    guint32 before = read_dhcsr(board, SIM_OBSERVER);

    /* A core that the host has halted already is the host's to resume. */
    debug->halted_from_elsewhere = halted && board->core.state != SIM_CORE_HALTED;
    if (halted) {
        debug->control |= C_DEBUGEN;
        halt(board, DFSR_HALTED);
    } else if (board->core.state == SIM_CORE_HALTED) {
        debug->control &= ~C_HALT;
        sim_core_resume(board);
    }
    /* Like the firmware's changes, these are not the host's to undo. */
    sim_truth_setting_written(board, &sim_debug_device, &sim_debug_device.settings[0], SIM_FIRMWARE,
                              before);
}

static void write_dhcsr(SimBoard *board, guint32 value)
{
    SimCoreState state = board->core.state;

    if (value >> 16 != DHCSR_KEY) {
        sim_truth_violation(board, "DHCSR was written without its key");
        return;
    }
    if (state != SIM_CORE_HALTED || !(value & C_HALT))
        value = (value & ~C_MASKINTS) | (board->debug.control & C_MASKINTS);
    board->debug.control = value & C_DEBUGEN ? value & C_ALL : 0;
    if (board->debug.halted_from_elsewhere && !(board->debug.control & C_HALT)) {
        sim_truth_violation(board, "A core that another debugger had halted was resumed");
        board->debug.halted_from_elsewhere = FALSE;
    }
    if (board->debug.control & C_HALT) {
        if (state != SIM_CORE_HALTED && state != SIM_CORE_IN_RESET)
            halt_for_debugger(board, DFSR_HALTED);
    } else if (state == SIM_CORE_HALTED && (board->debug.control & C_STEP)) {
        sim_core_resume(board);
        sim_core_step(board);
        if (board->core.state != SIM_CORE_HALTED)
            halt(board, DFSR_HALTED);
    } else if (state == SIM_CORE_HALTED) {
        sim_core_resume(board);
    }
}

/* Unicorn's name for a selector, or UC_ARM_REG_INVALID. */
static int unicorn_register(guint selector)
{
    if (selector < SELECT_SP)
        return UC_ARM_REG_R0 + (int)selector;
    if (selector >= SELECT_S0 && selector < SELECT_S0 + 32)
        return UC_ARM_REG_S0 + (int)(selector - SELECT_S0);
    switch (selector) {
    case SELECT_SP:
        return UC_ARM_REG_SP;
    case SELECT_LR:
        return UC_ARM_REG_LR;
    case SELECT_XPSR:
        return UC_ARM_REG_XPSR;
    case SELECT_FPSCR:
        return UC_ARM_REG_FPSCR;
    default:
        return UC_ARM_REG_INVALID;
    }
}

static guint32 read_core_register(const SimCore *core, guint selector)
{
    if (selector == SELECT_PC)
        return core->pc;
    if (selector == SELECT_MSP || selector == SELECT_PSP)
        return sim_cpu_get_special(core->uc,
                                   selector == SELECT_MSP ? UC_ARM_REG_MSP : UC_ARM_REG_PSP);
    if (selector == SELECT_MASKS) {
        guint32 value = (sim_cpu_get(core->uc, UC_ARM_REG_CONTROL) & 7) << 24;

        for (guint i = 0; i < G_N_ELEMENTS(mask_registers); i++)
            value |= sim_cpu_get_special(core->uc, mask_registers[i]) << (8 * i);
        return value;
    }
    int reg = unicorn_register(selector);
    return reg != UC_ARM_REG_INVALID ? sim_cpu_get(core->uc, reg) : 0;
}

static void write_core_register(SimBoard *board, guint selector, guint32 value)
{
    uc_engine *uc = board->core.uc;

    if (selector == SELECT_PC) {
        sim_core_jump(board, value);
    } else if (selector == SELECT_XPSR) {
        sim_cpu_set_mode(uc, (value & ~SIM_XPSR_EXCEPTION) | board->nvic.current,
                         sim_cpu_get(uc, UC_ARM_REG_CONTROL));
    } else if (selector == SELECT_MSP || selector == SELECT_PSP) {
        sim_cpu_set_special(uc, selector == SELECT_MSP ? UC_ARM_REG_MSP : UC_ARM_REG_PSP, value);
    } else if (selector == SELECT_MASKS) {
        for (guint i = 0; i < G_N_ELEMENTS(mask_registers); i++)
            sim_cpu_set_special(uc, mask_registers[i], (value >> (8 * i)) & 0xFF);
        sim_cpu_set_mode(uc, sim_cpu_get(uc, UC_ARM_REG_XPSR), (value >> 24) & 7);
    } else if (unicorn_register(selector) != UC_ARM_REG_INVALID) {
        sim_cpu_set(uc, unicorn_register(selector), value);
    }
}

static void write_dcrsr(SimBoard *board, guint32 value)
{
    SimDebug *debug = &board->debug;

    if (transfer_done(board))
        debug->stale_dcrdr = debug->dcrdr;
    debug->ready_cycle = board->now_cycle + TRANSFER_CYCLES;
    if (board->core.state != SIM_CORE_HALTED) {
        sim_truth_violation(board, "DCRSR was written while the core was not halted");
        debug->ready_cycle = SIM_NEVER;
    } else if (value & DCRSR_WRITE) {
        write_core_register(board, value & 0x7F, debug->dcrdr);
    } else {
        debug->dcrdr = read_core_register(&board->core, value & 0x7F);
    }
}

static guint32 debug_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    if (offset == DHCSR)
        return read_dhcsr(board, origin);
    if (offset == DCRDR)
        return transfer_done(board) ? board->debug.dcrdr : board->debug.stale_dcrdr;
    return offset == DEMCR ? board->debug.demcr : 0;
}

static void debug_write(SimBoard *board, const SimWrite *write)
{
    SimDebug *debug = &board->debug;

    if (write->offset == DEMCR) {
        debug->demcr = sim_merge(debug->demcr, write, DEMCR_WRITABLE);
        sim_dwt_update(board);
    } else if (write->offset == DCRDR) {
        debug->dcrdr = debug->stale_dcrdr = sim_merge(debug->dcrdr, write, G_MAXUINT32);
    } else if (write->origin == SIM_DEBUGGER && write->offset == DHCSR) {
        write_dhcsr(board, write->value);
    } else if (write->origin == SIM_DEBUGGER) {
        write_dcrsr(board, write->value);
    }
}

const SimDevice sim_debug_device = {
    .name = "A core debug register",
    .base = 0xE000EDF0,
    .size = 0x10,
    .read = debug_read,
    .write = debug_write,
    .settings = (const SimSetting[]){{"DHCSR", DHCSR, C_ALL}, {"DEMCR", DEMCR, ~0U}, {NULL}},
    .words_only = TRUE,
};
