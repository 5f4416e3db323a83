#include "sim/core/exception.h"

#include "sim/bytes.h"
#include "sim/core/board.h"

#define ENTRY_CYCLES 12
#define RETURN_CYCLES 10
#define TAIL_CHAIN_CYCLES 6

#define RETURN_TO_PSP SIM_BIT(2)
#define RETURN_TO_THREAD SIM_BIT(3)
#define RETURN_BASIC_FRAME SIM_BIT(4)
#define RETURN_FIXED_BITS 0xFFFFFFE1U

#define XPSR_PADDED SIM_BIT(9)

enum {
    FRAME_PC = 0x18,
    FRAME_XPSR = 0x1C,
    FRAME_S0 = 0x20,
    FRAME_FPSCR = 0x60,
    BASIC_FRAME_SIZE = 0x20,
    FP_FRAME_SIZE = 0x68,
};

static const int frame_registers[] = {UC_ARM_REG_R0, UC_ARM_REG_R1,  UC_ARM_REG_R2,
                                      UC_ARM_REG_R3, UC_ARM_REG_R12, UC_ARM_REG_LR};

void sim_exception_preserve_fp(SimBoard *board)
{
    uc_engine *uc = board->core.uc;
    guint8 *room = sim_bus_memory(board, board->nvic.fpcar, FP_FRAME_SIZE - FRAME_S0, TRUE);

    board->nvic.fpccr &= ~SIM_FPCCR_LSPACT;
    if (room == NULL)
        return;
    for (int i = 0; i < 16; i++)
        sim_put_le(room + 4 * i, 4, sim_cpu_get(uc, UC_ARM_REG_S0 + i));
    sim_put_le(room + FRAME_FPSCR - FRAME_S0, 4, sim_cpu_get(uc, UC_ARM_REG_FPSCR));
}

static gboolean push_frame(SimBoard *board, guint32 exc_return)
{
    uc_engine *uc = board->core.uc;
    gboolean with_fp = !(exc_return & RETURN_BASIC_FRAME);
    guint32 size = with_fp ? FP_FRAME_SIZE : BASIC_FRAME_SIZE;
    guint32 sp = sim_cpu_get(uc, UC_ARM_REG_SP);
    gboolean padded = (sp & 4) != 0;
    guint32 xpsr = sim_cpu_get(uc, UC_ARM_REG_XPSR) | SIM_XPSR_THUMB | (padded ? XPSR_PADDED : 0);

    sp = (sp - size) & ~7U;
    guint8 *frame = sim_bus_memory(board, sp, size, TRUE);
    if (frame == NULL)
        return FALSE;

    for (guint i = 0; i < G_N_ELEMENTS(frame_registers); i++)
        sim_put_le(frame + 4 * i, 4, sim_cpu_get(uc, frame_registers[i]));
    sim_put_le(frame + FRAME_PC, 4, board->core.pc);
    sim_put_le(frame + FRAME_XPSR, 4, xpsr);
    if (with_fp) {
        board->nvic.fpcar = sp + FRAME_S0;
        board->nvic.fpccr |= SIM_FPCCR_LSPACT;
        if (!(board->nvic.fpccr & SIM_FPCCR_LSPEN))
            sim_exception_preserve_fp(board);
    }
    sim_cpu_set(uc, UC_ARM_REG_SP, sp);
    sim_calls_interrupt(
        board, &(SimCall){board->core.pc, sp, with_fp, padded, (exc_return & RETURN_TO_PSP) != 0});
    return TRUE;
}

static gboolean pop_frame(SimBoard *board, guint32 exc_return)
{
    uc_engine *uc = board->core.uc;
    gboolean with_fp = !(exc_return & RETURN_BASIC_FRAME);
    int stack = exc_return & RETURN_TO_PSP ? UC_ARM_REG_PSP : UC_ARM_REG_MSP;
    guint32 size = with_fp ? FP_FRAME_SIZE : BASIC_FRAME_SIZE;
    guint32 sp = sim_cpu_get(uc, stack);
    const guint8 *frame = sim_bus_memory(board, sp, size, FALSE);

    if (frame == NULL)
        return FALSE;
    guint32 xpsr = sim_get_le(frame + FRAME_XPSR, 4);
    guint resumed = xpsr & SIM_XPSR_EXCEPTION;
    if (resumed >= SIM_EXCEPTIONS || (resumed == 0) != ((exc_return & RETURN_TO_THREAD) != 0))
        return FALSE;

    for (guint i = 0; i < G_N_ELEMENTS(frame_registers); i++)
        sim_cpu_set(uc, frame_registers[i], sim_get_le(frame + 4 * i, 4));
    sim_core_jump(board, sim_get_le(frame + FRAME_PC, 4));
    sim_calls_resume(board, sp, board->core.pc);
    if (with_fp && (board->nvic.fpccr & SIM_FPCCR_LSPACT)) {
        board->nvic.fpccr &= ~SIM_FPCCR_LSPACT; /* the registers were never saved, nor changed */
    } else if (with_fp) {
        for (int i = 0; i < 16; i++)
            sim_cpu_set(uc, UC_ARM_REG_S0 + i, sim_get_le(frame + FRAME_S0 + 4 * i, 4));
        sim_cpu_set(uc, UC_ARM_REG_FPSCR, sim_get_le(frame + FRAME_FPSCR, 4));
    }
    sim_cpu_set(uc, stack, sp + size + (xpsr & XPSR_PADDED ? 4 : 0));
    sim_cpu_set_mode(uc, xpsr & ~XPSR_PADDED,
                     (sim_cpu_get(uc, UC_ARM_REG_CONTROL) & SIM_CONTROL_NPRIV) |
                         (stack == UC_ARM_REG_PSP ? SIM_CONTROL_SPSEL : 0) |
                         (with_fp ? SIM_CONTROL_FPCA : 0));
    return TRUE;
}

static void enter(SimBoard *board, guint number, guint cycles)
{
    uc_engine *uc = board->core.uc;
    guint32 control = sim_cpu_get(uc, UC_ARM_REG_CONTROL);
    guint32 exc_return = RETURN_FIXED_BITS;
    guint32 handler = 0;
    guint preempted = board->nvic.current;

    if (!(control & SIM_CONTROL_FPCA))
        exc_return |= RETURN_BASIC_FRAME;
    if (preempted == 0)
        exc_return |= RETURN_TO_THREAD | (control & SIM_CONTROL_SPSEL ? RETURN_TO_PSP : 0);
    if (!sim_bus_read(board, board->nvic.vtor + 4 * number, 4, SIM_FIRMWARE, &handler) ||
        !push_frame(board, exc_return)) {
        sim_core_set_state(board, SIM_CORE_LOCKED_UP);
        return;
    }

    sim_cpu_set_mode(uc, number, control & SIM_CONTROL_NPRIV);
    sim_cpu_set(uc, UC_ARM_REG_LR, exc_return);
    sim_core_jump(board, handler);
    sim_nvic_activate(board, number);
    sim_core_stall(board, board->core.pc, cycles);
    sim_calls_enter_handler(board);
    sim_durations_enter(board, number, preempted);
    sim_dwt_trace_exception(board, number, SIM_EXCEPTION_ENTERED);
}

void sim_exception_enter(SimBoard *board, guint number)
{
    enter(board, number, ENTRY_CYCLES);
}

void sim_exception_return(SimBoard *board, guint32 exc_return)
{
    uc_engine *uc = board->core.uc;
    guint number = board->nvic.current;
    guint32 last_address = sim_core_address_at(board, board->core.cycle);

    if (number != SIM_NMI)
        sim_cpu_set(uc, UC_ARM_REG_FAULTMASK, 0);
    if ((exc_return & RETURN_FIXED_BITS) != RETURN_FIXED_BITS || !pop_frame(board, exc_return)) {
        sim_exception_fault(board);
        return;
    }
    sim_nvic_deactivate(board, number, sim_cpu_get(uc, UC_ARM_REG_IPSR));
    sim_durations_exit(board, number);
    sim_dwt_trace_exception(board, number, SIM_EXCEPTION_EXITED);

    /* Unstacking and stacking again leaves the same frame as tail-chaining does. */
    guint next = sim_nvic_preempting(board, FALSE);
    if (next != 0) {
        enter(board, next, TAIL_CHAIN_CYCLES);
        return;
    }
    sim_core_stall(board, last_address, RETURN_CYCLES);
    sim_dwt_trace_exception(board, board->nvic.current, SIM_EXCEPTION_RESUMED);
    if (board->nvic.current == 0 && (board->nvic.scr & SIM_SCR_SLEEPONEXIT))
        sim_core_set_state(board, SIM_CORE_ASLEEP);
}

void sim_exception_call_supervisor(SimBoard *board)
{
    if (sim_nvic_can_take(board, SIM_SVCALL))
        sim_exception_enter(board, SIM_SVCALL);
    else
        sim_exception_fault(board);
}

void sim_exception_fault(SimBoard *board)
{
    if (sim_nvic_can_take(board, SIM_HARDFAULT))
        sim_exception_enter(board, SIM_HARDFAULT);
    else
        sim_core_set_state(board, SIM_CORE_LOCKED_UP);
}
