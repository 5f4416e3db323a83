#include "sim/core/faults.h"

#include "sim/bytes.h"
#include "sim/core/board.h"

enum {
    CFSR = 0x0,
    HFSR = 0x4,
};

#define CFSR_ADDRESS 0xE000ED28U
#define MMFAR_ADDRESS 0xE000ED34U
#define CFSR_MEMMANAGE 0x000000FFU
#define CFSR_BUSFAULT 0x0000FF00U
#define CCR_UNALIGN_TRP SIM_BIT(3)
#define CCR_DIV_0_TRP SIM_BIT(4)
#define SHCSR_ENABLE(number) SIM_BIT(16 + (number)-SIM_MEMMANAGE)
#define DEMCR_VC_HARDERR SIM_BIT(10)
#define PAGE_BYTES 4096

static const struct {
    guint32 cfsr, hfsr, demcr;
} catches[] = {
    {SIM_CFSR_IACCVIOL | SIM_CFSR_DACCVIOL, 0, SIM_BIT(4)},
    {SIM_CFSR_NOCP, 0, SIM_BIT(5)},
    {SIM_CFSR_UNALIGNED | SIM_CFSR_DIVBYZERO, 0, SIM_BIT(6)},
    {SIM_CFSR_UNDEFINSTR | SIM_CFSR_INVSTATE | SIM_CFSR_INVPC, 0, SIM_BIT(7)},
    {SIM_CFSR_IBUSERR | SIM_CFSR_PRECISERR | SIM_CFSR_IMPRECISERR, 0, SIM_BIT(8)},
    {SIM_CFSR_MSTKERR | SIM_CFSR_MUNSTKERR | SIM_CFSR_STKERR | SIM_CFSR_UNSTKERR, SIM_HFSR_VECTTBL,
     SIM_BIT(9)},
};

/* The cores without trace are the Armv6-M ones, which know only HardFault. */
static gboolean has_status(const SimBoard *board)
{
    return board->chip->core->has_trace;
}

void sim_faults_reset(SimBoard *board)
{
    board->faults = (SimFaults){.checks_accesses = board->faults.checks_accesses};
    board->mpu = (SimMpu){0};
}

static guint choose_exception(SimBoard *board, SimFault *fault)
{
    guint own = fault->cfsr & CFSR_MEMMANAGE  ? SIM_MEMMANAGE
                : fault->cfsr & CFSR_BUSFAULT ? SIM_BUSFAULT
                                              : SIM_USAGEFAULT;
    gboolean can_wait = fault->cfsr == SIM_CFSR_IMPRECISERR;

    if (has_status(board) && fault->cfsr != 0 && (board->nvic.shcsr & SHCSR_ENABLE(own)) &&
        (can_wait || sim_nvic_can_take(board, own)))
        return own;
    if (!can_wait && !sim_nvic_can_take(board, SIM_HARDFAULT)) {
        fault->hfsr &= ~SIM_HFSR_FORCED;
        return 0;
    }
    if (fault->cfsr != 0)
        fault->hfsr |= SIM_HFSR_FORCED;
    return SIM_HARDFAULT;
}

guint sim_faults_raise(SimBoard *board, SimFault fault, guint32 pc)
{
    SimFaults *self = &board->faults;
    guint number = choose_exception(board, &fault);

    if (!has_status(board))
        fault.cfsr = fault.hfsr = 0;
    for (guint i = 0; i < G_N_ELEMENTS(catches); i++) {
        if ((fault.cfsr & catches[i].cfsr) || (fault.hfsr & catches[i].hfsr))
            self->catches |= catches[i].demcr;
    }
    /* The two addresses share one register, as on an M3 or M4, so only the newer stays valid. */
    if (fault.cfsr & (SIM_CFSR_DACCVIOL | SIM_CFSR_PRECISERR)) {
        self->address = fault.address;
        self->cfsr &= ~(SIM_CFSR_MMARVALID | SIM_CFSR_BFARVALID);
        fault.cfsr |= fault.cfsr & CFSR_MEMMANAGE ? SIM_CFSR_MMARVALID : SIM_CFSR_BFARVALID;
    }
    self->cfsr |= fault.cfsr;
    self->hfsr |= fault.hfsr;
    sim_calls_note_fault(board, &fault, pc, number);
    return number;
}

void sim_faults_catch(SimBoard *board, guint number)
{
    if (number < SIM_HARDFAULT || number > SIM_USAGEFAULT)
        return;
    sim_debug_catch_vector(board, board->faults.catches |
                                      (number == SIM_HARDFAULT ? DEMCR_VC_HARDERR : 0));
    board->faults.catches = 0;
}

static void meet(SimBoard *board, SimFault fault)
{
    if (board->faults.met.cfsr == 0)
        board->faults.met = fault;
    uc_emu_stop(board->core.uc);
}

static gboolean divides_by_zero(SimBoard *board, guint32 opcode)
{
    guint divisor = opcode & 0xF;

    return (opcode & 0xFFD0F0F0) == 0xFB90F0F0 &&
           sim_cpu_get(board->core.uc,
                       divisor <= 12 ? UC_ARM_REG_R0 + (int)divisor : UC_ARM_REG_LR) == 0;
}

void sim_faults_check_instruction(SimBoard *board, guint32 address, guint32 size)
{
    const guint8 *code = size == 4 ? sim_bus_memory(board, address, size, FALSE) : NULL;
    guint32 opcode = code != NULL ? sim_get_le(code, 2) << 16 | sim_get_le(code + 2, 2) : 0;

    if (!sim_mpu_allows(board, address, SIM_MPU_EXECUTE))
        meet(board, (SimFault){SIM_CFSR_IACCVIOL});
    else if (board->faults.fpu_off && (opcode & 0xEC000E00) == 0xEC000A00)
        meet(board, (SimFault){SIM_CFSR_NOCP});
    else if ((board->nvic.ccr & CCR_DIV_0_TRP) && divides_by_zero(board, opcode))
        meet(board, (SimFault){SIM_CFSR_DIVBYZERO});
}

static guint32 check_access(SimBoard *board, guint32 address, guint size, gboolean writes)
{
    if ((board->nvic.ccr & CCR_UNALIGN_TRP) && address % MIN(size, 4) != 0)
        return SIM_CFSR_UNALIGNED;
    return sim_mpu_allows(board, address, writes ? SIM_MPU_WRITE : SIM_MPU_READ)
               ? 0
               : SIM_CFSR_DACCVIOL;
}

/* Unicorn completes a store that a hook objects to, so that is taken back afterwards. */
static void on_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                      void *data)
{
    SimBoard *board = data;
    SimFaults *self = &board->faults;
    guint32 bits = check_access(board, address, size, type == UC_MEM_WRITE);

    if (bits == 0 || self->met.cfsr != 0)
        return;
    self->old_size = MIN((guint)size, sizeof self->old_bytes);
    self->overwritten = sim_bus_memory(board, address, self->old_size, TRUE);
    if (self->overwritten != NULL)
        memcpy(self->old_bytes, self->overwritten, self->old_size);
    meet(board, (SimFault){bits, 0, TRUE, address});
}

/* An Armv7-M core has moved on by the time that a buffered store fails. */
static gboolean buffer_store(SimBoard *board, guint32 address)
{
    SimFaults *self = &board->faults;
    guint32 page = address & ~(PAGE_BYTES - 1U);

    if (!has_status(board) || board->chip->core->armv8 || self->has_lost_store ||
        uc_mem_map(board->core.uc, page, PAGE_BYTES, UC_PROT_WRITE) != UC_ERR_OK)
        return FALSE;
    self->has_lost_store = TRUE;
    self->lost_page = page;
    sim_nvic_set_pending(board,
                         sim_faults_raise(board, (SimFault){SIM_CFSR_IMPRECISERR, 0, TRUE, address},
                                          board->core.executing));
    return TRUE;
}

static bool on_bad_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size,
                          int64_t value, void *data)
{
    SimBoard *board = data;
    guint32 bits = check_access(board, address, size,
                                type == UC_MEM_WRITE_UNMAPPED || type == UC_MEM_WRITE_PROT);

    if (board->faults.met.cfsr != 0)
        return false;
    if (bits == 0 && type == UC_MEM_WRITE_UNMAPPED && buffer_store(board, address))
        return true;
    board->faults.met = (SimFault){bits != 0 ? bits : SIM_CFSR_PRECISERR, 0, TRUE, address};
    return false;
}

void sim_faults_hook(SimBoard *board)
{
    uc_engine *uc = board->core.uc;
    uc_hook hook;

    sim_cpu_check(uc_hook_add(uc, &hook, UC_HOOK_MEM_READ_INVALID | UC_HOOK_MEM_WRITE_INVALID,
                              on_bad_access, board, 1, 0));
    if (board->faults.checks_accesses)
        sim_cpu_check(
            uc_hook_add(uc, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, on_access, board, 1, 0));
}

void sim_faults_update_checks(SimBoard *board)
{
    SimFaults *self = &board->faults;
    gboolean has_mpu = sim_mpu_is_on(&board->mpu);

    self->checks_instructions = has_mpu || self->fpu_off || (board->nvic.ccr & CCR_DIV_0_TRP);
    if (!self->checks_accesses && (has_mpu || (board->nvic.ccr & CCR_UNALIGN_TRP)))
        self->checks_accesses = board->core.hook_wanted = TRUE;
}

gboolean sim_faults_end_run(SimBoard *board, SimFault *fault)
{
    SimFaults *self = &board->faults;

    if (self->has_lost_store)
        sim_cpu_check(uc_mem_unmap(board->core.uc, self->lost_page, PAGE_BYTES));
    if (self->overwritten != NULL)
        memcpy(self->overwritten, self->old_bytes, self->old_size);
    *fault = self->met;
    self->met = (SimFault){0};
    self->overwritten = NULL;
    self->has_lost_store = FALSE;
    return fault->cfsr != 0;
}

/* DFSR lies between the two pairs. */
static gboolean status_has(const SimBoard *board, guint32 address)
{
    return has_status(board) && (address - CFSR_ADDRESS < 8 || address - MMFAR_ADDRESS < 8);
}

static guint32 status_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    const SimFaults *self = &board->faults;

    return offset == CFSR ? self->cfsr : offset == HFSR ? self->hfsr : self->address;
}

static void status_write(SimBoard *board, const SimWrite *write)
{
    SimFaults *self = &board->faults;

    if (write->offset == CFSR)
        self->cfsr &= ~write->value;
    else if (write->offset == HFSR)
        self->hfsr &= ~write->value;
    else
        self->address = sim_merge(self->address, write, G_MAXUINT32);
}

const SimDevice sim_fault_status_device = {
    .name = "A fault status register",
    .base = CFSR_ADDRESS,
    .read = status_read,
    .write = status_write,
    .settings = (const SimSetting[]){{"CFSR", CFSR, ~0U}, {"HFSR", HFSR, ~0U}, {NULL}},
    .has = status_has,
};
