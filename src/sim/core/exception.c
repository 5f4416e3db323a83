#include "sim/core/exception.h"

#include "sim/bytes.h"
#include "sim/core/board.h"

#define ENTRY_CYCLES 12
#define RETURN_CYCLES 10
#define TAIL_CHAIN_CYCLES 6

#define RETURN_RESERVED SIM_BIT(1)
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

/* Returns the bits for CFSR, if it fails. The stack pointer moves all the same. */
static guint32 push_frame(SimBoard *board, guint32 exc_return)
{
    uc_engine *uc = board->core.uc;
    gboolean with_fp = !(exc_return & RETURN_BASIC_FRAME);
    guint32 size = with_fp ? FP_FRAME_SIZE : BASIC_FRAME_SIZE;
    guint32 sp = sim_cpu_get(uc, UC_ARM_REG_SP);
    gboolean padded = (sp & 4) != 0;
    guint32 xpsr = sim_cpu_get(uc, UC_ARM_REG_XPSR) | (padded ? XPSR_PADDED : 0);

    sp = (sp - size) & ~7U;
    sim_cpu_set(uc, UC_ARM_REG_SP, sp);
    sim_calls_interrupt(
        board, &(SimCall){board->core.pc, sp, with_fp, padded, (exc_return & RETURN_TO_PSP) != 0});
    if (!sim_mpu_allows(board, sp, SIM_MPU_WRITE) ||
        !sim_mpu_allows(board, sp + FRAME_XPSR, SIM_MPU_WRITE))
        return SIM_CFSR_MSTKERR;
    guint8 *frame = sim_bus_memory(board, sp, size, TRUE);
    if (frame == NULL)
        return SIM_CFSR_STKERR;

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
    return 0;
}

/* Returns the bits for CFSR if it fails, and then changes nothing. */
static guint32 pop_frame(SimBoard *board, guint32 exc_return, gboolean *is_thumb)
{
    uc_engine *uc = board->core.uc;
    gboolean with_fp = !(exc_return & RETURN_BASIC_FRAME);
    int stack = exc_return & RETURN_TO_PSP ? UC_ARM_REG_PSP : UC_ARM_REG_MSP;
    guint32 size = with_fp ? FP_FRAME_SIZE : BASIC_FRAME_SIZE;
    guint32 sp = sim_cpu_get(uc, stack);
    const guint8 *frame = sim_bus_memory(board, sp, size, FALSE);

    if ((exc_return & RETURN_FIXED_BITS) != RETURN_FIXED_BITS || (exc_return & RETURN_RESERVED) ||
        (exc_return & (RETURN_TO_THREAD | RETURN_TO_PSP)) == RETURN_TO_PSP)
        return SIM_CFSR_INVPC;
    if (!sim_mpu_allows(board, sp, SIM_MPU_READ))
        return SIM_CFSR_MUNSTKERR;
    if (frame == NULL)
        return SIM_CFSR_UNSTKERR;
    guint32 xpsr = sim_get_le(frame + FRAME_XPSR, 4);
    guint resumed = xpsr & SIM_XPSR_EXCEPTION;
    if (resumed >= SIM_EXCEPTIONS || (resumed == 0) != ((exc_return & RETURN_TO_THREAD) != 0))
        return SIM_CFSR_INVPC;
    *is_thumb = (xpsr & SIM_XPSR_THUMB) != 0;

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
    return 0;
}

static void lock_up(SimBoard *board)
{
    sim_core_jump(board, SIM_LOCKUP_PC);
    sim_core_set_state(board, SIM_CORE_LOCKED_UP);
}

static void leave_thumb(SimBoard *board)
{
    sim_cpu_set(board->core.uc, UC_ARM_REG_PC, board->core.pc);
    sim_exception_fault(board, (SimFault){SIM_CFSR_INVSTATE});
}

/* The frame is on the stack already, as far as it ever will be. A `number` of 0 locks up. */
static void begin_handler(SimBoard *board, guint number, guint32 exc_return, guint cycles)
{
    uc_engine *uc = board->core.uc;
    guint32 handler = 0;
    guint preempted = board->nvic.current;

    while (number != 0 &&
           !sim_bus_read(board, board->nvic.vtor + 4 * number, 4, SIM_FIRMWARE, &handler)) {
        guint next = sim_faults_raise(board, (SimFault){0, SIM_HFSR_VECTTBL}, board->core.pc);

        number = number > SIM_HARDFAULT ? next : 0;
    }
    if (number == 0) {
        lock_up(board);
        return;
    }
    sim_cpu_set_mode(uc, number, sim_cpu_get(uc, UC_ARM_REG_CONTROL) & SIM_CONTROL_NPRIV);
    sim_cpu_set(uc, UC_ARM_REG_LR, exc_return);
    sim_core_jump(board, handler);
    sim_nvic_activate(board, number);
    sim_core_stall(board, board->core.pc, cycles);
    sim_calls_enter_handler(board);
    sim_durations_enter(board, number, preempted);
    sim_dwt_trace_exception(board, number, SIM_EXCEPTION_ENTERED);
    if (handler % 2 == 0)
        leave_thumb(board);
    else
        sim_faults_catch(board, number);
}

/* Of an exception and the fault that its stacking met, the less urgent one stays pending. */
static guint fail_to_stack(SimBoard *board, guint number, guint32 cause)
{
    guint derived = sim_faults_raise(board, (SimFault){cause}, board->core.pc);

    if (derived == 0 || (number == SIM_HARDFAULT && !board->chip->core->has_trace))
        return 0;
    gboolean goes_first = sim_nvic_precedes(board, derived, number);
    if (derived != number)
        sim_nvic_set_pending(board, goes_first ? number : derived);
    return goes_first ? derived : number;
}

static void enter(SimBoard *board, guint number, guint cycles)
{
    guint32 control = sim_cpu_get(board->core.uc, UC_ARM_REG_CONTROL);
    guint32 exc_return = RETURN_FIXED_BITS;

    if (!(control & SIM_CONTROL_FPCA))
        exc_return |= RETURN_BASIC_FRAME;
    if (board->nvic.current == 0)
        exc_return |= RETURN_TO_THREAD | (control & SIM_CONTROL_SPSEL ? RETURN_TO_PSP : 0);

    guint32 cause = push_frame(board, exc_return);
    begin_handler(board, cause != 0 ? fail_to_stack(board, number, cause) : number, exc_return,
                  cycles);
}

/* The fault's handler is chained to the one that could not return, and gets no frame of its own. */
static void fail_to_return(SimBoard *board, guint32 exc_return, guint32 cause)
{
    guint number = board->nvic.current;

    sim_nvic_deactivate(board, number, 0);
    sim_durations_exit(board, number);
    sim_dwt_trace_exception(board, number, SIM_EXCEPTION_EXITED);
    begin_handler(board, sim_faults_raise(board, (SimFault){cause}, board->core.executing),
                  exc_return, TAIL_CHAIN_CYCLES);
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

    gboolean is_thumb = TRUE;
    guint32 cause = pop_frame(board, exc_return, &is_thumb);
    if (cause != 0) {
        fail_to_return(board, exc_return, cause);
        return;
    }
    sim_nvic_deactivate(board, number, sim_cpu_get(uc, UC_ARM_REG_IPSR));
    sim_durations_exit(board, number);
    sim_dwt_trace_exception(board, number, SIM_EXCEPTION_EXITED);
    if (!is_thumb) {
        leave_thumb(board);
        return;
    }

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
        sim_exception_fault(board, (SimFault){0, SIM_HFSR_FORCED});
}

void sim_exception_fault(SimBoard *board, SimFault fault)
{
    guint number = sim_faults_raise(board, fault, board->core.pc);

    if (number != 0)
        sim_exception_enter(board, number);
    else
        lock_up(board);
}
