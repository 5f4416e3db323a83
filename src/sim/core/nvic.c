#include "sim/core/nvic.h"

#include "sim/bytes.h"
#include "sim/core/board.h"

enum {
    ICTR = 0x004,
    ISER = 0x100,
    ICER = 0x180,
    ISPR = 0x200,
    ICPR = 0x280,
    IABR = 0x300,
    IABR_END = 0x380,
    IPR = 0x400,
    CPUID = 0xD00,
    ICSR = 0xD04,
    VTOR = 0xD08,
    AIRCR = 0xD0C,
    SCR = 0xD10,
    CCR = 0xD14,
    SHPR1 = 0xD18,
    SHCSR = 0xD24,
    DFSR = 0xD30,
    CLIDR = 0xD78,
    CPACR = 0xD88,
    STIR = 0xF00,
    FPCCR = 0xF34,
    FPCAR = 0xF38,
    MVFR0 = 0xF40,
    MVFR1 = 0xF44,
    DAUTHSTATUS = 0xFB8,
};

#define ICSR_RETTOBASE SIM_BIT(11)
#define ICSR_PENDSTCLR SIM_BIT(25)
#define ICSR_PENDSTSET SIM_BIT(26)
#define ICSR_PENDSVCLR SIM_BIT(27)
#define ICSR_PENDSVSET SIM_BIT(28)
#define ICSR_NMIPENDSET SIM_BIT(31)
#define AIRCR_KEY 0x05FA
#define AIRCR_VECTRESET SIM_BIT(0)
#define AIRCR_SYSRESETREQ SIM_BIT(2)
#define CCR_DC SIM_BIT(16)
#define SHCSR_ENABLES 0x00070000U
#define CPACR_CP10 (3U << 20)
#define CLIDR_SEPARATE_CACHES 0x09000003U
#define THREAD_PRIORITY 256

static gboolean contains(const SimExceptionSet *set, guint number)
{
    return number < SIM_EXCEPTIONS && (set->words[number / 32] & SIM_BIT(number % 32)) != 0;
}

static void put(SimExceptionSet *set, guint number, gboolean member)
{
    if (number >= SIM_EXCEPTIONS)
        return;
    if (member)
        set->words[number / 32] |= SIM_BIT(number % 32);
    else
        set->words[number / 32] &= ~SIM_BIT(number % 32);
}

static int priority_of(const SimNvic *nvic, guint number)
{
    return number <= SIM_HARDFAULT ? (int)number - 4 : nvic->priority[number];
}

/* Only the group part of a priority decides preemption. */
static int group_of(const SimNvic *nvic, int priority)
{
    return priority < 0 ? priority : priority & ~((2 << nvic->prigroup) - 1);
}

static guint most_urgent_of(const SimNvic *nvic, const SimExceptionSet *set)
{
    guint best = 0;

    for (guint word = 0; word < G_N_ELEMENTS(set->words); word++) {
        for (guint32 bits = set->words[word]; bits != 0; bits &= bits - 1) {
            guint number = 32 * word + __builtin_ctz(bits);

            if (best == 0 || priority_of(nvic, number) < priority_of(nvic, best))
                best = number;
        }
    }
    return best;
}

static void arbitrate(SimNvic *nvic)
{
    SimExceptionSet ready;
    guint active = most_urgent_of(nvic, &nvic->active);

    for (guint word = 0; word < G_N_ELEMENTS(ready.words); word++)
        ready.words[word] = nvic->pending.words[word] & nvic->enabled.words[word];
    nvic->most_urgent = most_urgent_of(nvic, &ready);
    nvic->active_priority = active ? group_of(nvic, priority_of(nvic, active)) : THREAD_PRIORITY;
    nvic->candidate = 0;
    if (group_of(nvic, priority_of(nvic, nvic->most_urgent)) < nvic->active_priority)
        nvic->candidate = nvic->most_urgent;
}

void sim_nvic_reset(SimBoard *board)
{
    board->nvic = (SimNvic){
        .enabled = {{SIM_BIT(SIM_IRQ0) - 1}},
        /* The boot memory is mirrored at 0, where a real chip's VTOR points. */
        .vtor = board->boot_vectors == board->chip->regions[0].base ? 0 : board->boot_vectors,
        .ccr = 0x200,
        .fpccr = 0xC0000000,
    };
    arbitrate(&board->nvic);
}

void sim_nvic_set_pending(SimBoard *board, guint number)
{
    put(&board->nvic.pending, number, TRUE);
    arbitrate(&board->nvic);
}

void sim_nvic_activate(SimBoard *board, guint number)
{
    put(&board->nvic.pending, number, FALSE);
    put(&board->nvic.active, number, TRUE);
    board->nvic.current = number;
    arbitrate(&board->nvic);
}

void sim_nvic_deactivate(SimBoard *board, guint number, guint resumed)
{
    put(&board->nvic.active, number, FALSE);
    board->nvic.current = resumed;
    arbitrate(&board->nvic);
}

gboolean sim_nvic_is_active(const SimBoard *board, guint number)
{
    return contains(&board->nvic.active, number);
}

static gboolean outranks(SimBoard *board, guint number, gboolean ignore_primask)
{
    const SimNvic *nvic = &board->nvic;
    uc_engine *uc = board->core.uc;
    int priority = group_of(nvic, priority_of(nvic, number));

    if (priority >= nvic->active_priority)
        return FALSE;
    if (priority >= 0 && !ignore_primask && sim_cpu_get_special(uc, UC_ARM_REG_PRIMASK))
        return FALSE;
    if (priority >= -1 && sim_cpu_get_special(uc, UC_ARM_REG_FAULTMASK))
        return FALSE;

    int basepri = sim_cpu_get_special(uc, UC_ARM_REG_BASEPRI) & board->chip->core->priority_mask;
    return basepri == 0 || priority < group_of(nvic, basepri);
}

gboolean sim_nvic_can_take(SimBoard *board, guint number)
{
    return outranks(board, number, FALSE);
}

gboolean sim_nvic_precedes(const SimBoard *board, guint number, guint other)
{
    int difference = priority_of(&board->nvic, number) - priority_of(&board->nvic, other);

    return difference < 0 || (difference == 0 && number < other);
}

guint sim_nvic_preempting(SimBoard *board, gboolean ignore_primask)
{
    guint number = board->nvic.candidate;

    if (number >= SIM_PENDSV && sim_debug_masks_interrupts(board))
        return 0;
    return number != 0 && outranks(board, number, ignore_primask) ? number : 0;
}

/* The set behind one of the five banks of interrupt bits, and the number of the word's bit 0. */
static SimExceptionSet *find_bank(SimNvic *nvic, guint32 offset, guint *first)
{
    if (offset < ISER || offset >= IABR_END)
        return NULL;
    *first = SIM_IRQ0 + (offset % 0x80) * 8;
    if (offset < ISPR)
        return &nvic->enabled;
    return offset < IABR ? &nvic->pending : &nvic->active;
}

static guint8 *find_priorities(SimNvic *nvic, guint32 offset)
{
    if (offset >= IPR && offset < IPR + SIM_EXCEPTIONS - SIM_IRQ0)
        return &nvic->priority[SIM_IRQ0 + offset - IPR];
    if (offset >= SHPR1 && offset < SHCSR)
        return &nvic->priority[4 + offset - SHPR1];
    return NULL;
}

static guint32 *find_plain(SimNvic *nvic, guint32 offset)
{
    switch (offset) {
    case VTOR:
        return &nvic->vtor;
    case SCR:
        return &nvic->scr;
    case CCR:
        return &nvic->ccr;
    case SHCSR:
        return &nvic->shcsr;
    case CPACR:
        return &nvic->cpacr;
    case FPCCR:
        return &nvic->fpccr;
    case FPCAR:
        return &nvic->fpcar;
    default:
        return NULL;
    }
}

static guint32 read_icsr(const SimNvic *nvic)
{
    SimExceptionSet others = nvic->active;

    put(&others, nvic->current, FALSE);
    return nvic->current | nvic->most_urgent << 12 |
           (most_urgent_of(nvic, &others) == 0 ? ICSR_RETTOBASE : 0) |
           (contains(&nvic->pending, SIM_SYSTICK) ? ICSR_PENDSTSET : 0) |
           (contains(&nvic->pending, SIM_PENDSV) ? ICSR_PENDSVSET : 0) |
           (contains(&nvic->pending, SIM_NMI) ? ICSR_NMIPENDSET : 0);
}

static guint32 read_shcsr(const SimNvic *nvic)
{
    static const guint8 active[] = {SIM_MEMMANAGE,    SIM_BUSFAULT,      [3] = SIM_USAGEFAULT,
                                    [7] = SIM_SVCALL, [10] = SIM_PENDSV, SIM_SYSTICK};
    static const guint8 pended[] = {SIM_USAGEFAULT, SIM_MEMMANAGE, SIM_BUSFAULT, SIM_SVCALL};
    guint32 value = nvic->shcsr & SHCSR_ENABLES;

    for (guint i = 0; i < G_N_ELEMENTS(active); i++)
        value |= contains(&nvic->active, active[i]) ? SIM_BIT(i) : 0;
    for (guint i = 0; i < G_N_ELEMENTS(pended); i++)
        value |= contains(&nvic->pending, pended[i]) ? SIM_BIT(12 + i) : 0;
    return value;
}

static guint32 nvic_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    SimNvic *nvic = &board->nvic;
    guint first = 0;
    const SimExceptionSet *bank = find_bank(nvic, offset, &first);
    const guint8 *priorities = find_priorities(nvic, offset);
    const guint32 *plain = find_plain(nvic, offset);

    if (bank != NULL) {
        guint32 bits = 0;

        for (guint i = 0; i < 32; i++)
            bits |= contains(bank, first + i) ? SIM_BIT(i) : 0;
        return bits;
    }
    if (priorities != NULL)
        return sim_get_le(priorities, 4);
    if (offset == SHCSR)
        return board->chip->core->has_trace ? read_shcsr(nvic) : 0;
    if (plain != NULL)
        return *plain;

    switch (offset) {
    case ICTR:
        return (SIM_EXCEPTIONS - SIM_IRQ0 - 1) / 32;
    case CPUID:
        return board->chip->core->cpuid;
    case ICSR:
        return read_icsr(nvic);
    case AIRCR:
        return 0xFA050000 | nvic->prigroup << 8;
    case DFSR:
        return board->debug.dfsr;
    case CLIDR:
        return board->chip->core->has_data_cache ? CLIDR_SEPARATE_CACHES : 0;
    case MVFR0:
        return board->chip->core->mvfr[0];
    case MVFR1:
        return board->chip->core->mvfr[1];
    case DAUTHSTATUS:
        return board->chip->core->dauthstatus;
    default:
        return 0;
    }
}

static void write_icsr(SimNvic *nvic, guint32 value)
{
    if (value & (ICSR_PENDSTSET | ICSR_PENDSTCLR))
        put(&nvic->pending, SIM_SYSTICK, (value & ICSR_PENDSTSET) != 0);
    if (value & (ICSR_PENDSVSET | ICSR_PENDSVCLR))
        put(&nvic->pending, SIM_PENDSV, (value & ICSR_PENDSVSET) != 0);
    if (value & ICSR_NMIPENDSET)
        put(&nvic->pending, SIM_NMI, TRUE);
}

static void write_aircr(SimBoard *board, const SimWrite *write)
{
    if (write->value >> 16 != AIRCR_KEY)
        return;
    board->nvic.prigroup = (write->value >> 8) & 7;
    if (!(write->value & (AIRCR_SYSRESETREQ | AIRCR_VECTRESET)))
        return;
    if (write->origin == SIM_DEBUGGER)
        sim_board_reset(board, SIM_DEBUGGER);
    else
        board->core.reset_wanted = TRUE;
}

static void write_register(SimBoard *board, const SimWrite *write)
{
    SimNvic *nvic = &board->nvic;
    guint32 offset = write->offset;
    guint first = 0;
    SimExceptionSet *bank = find_bank(nvic, offset, &first);
    guint8 *priorities = find_priorities(nvic, offset);
    guint32 *plain = find_plain(nvic, offset);

    if (bank != NULL && offset < IABR) {
        gboolean sets = offset < ICER || (offset >= ISPR && offset < ICPR);

        for (guint32 bits = write->value; bits != 0; bits &= bits - 1)
            put(bank, first + __builtin_ctz(bits), sets);
    } else if (priorities != NULL) {
        guint32 implemented = board->chip->core->priority_mask * 0x01010101U;

        sim_put_le(priorities, 4, sim_merge(sim_get_le(priorities, 4), write, implemented));
    } else if (plain != NULL) {
        *plain = sim_merge(*plain, write, offset == VTOR ? ~0x7FU : G_MAXUINT32);
    } else if (offset == ICSR) {
        write_icsr(nvic, write->value);
    } else if (offset == AIRCR) {
        write_aircr(board, write);
    } else if (offset == DFSR) {
        board->debug.dfsr &= ~write->value;
    } else if (offset == STIR) {
        put(&nvic->pending, SIM_IRQ0 + (write->value & 0x1FF), TRUE);
    }
}

static void nvic_write(SimBoard *board, const SimWrite *write)
{
    write_register(board, write);
    if (write->offset == CCR)
        sim_cache_enable(board, (board->nvic.ccr & CCR_DC) != 0);
    if (write->offset == CPACR)
        board->faults.fpu_off = !(board->nvic.cpacr & CPACR_CP10);
    sim_faults_update_checks(board);
    arbitrate(&board->nvic);
}

const SimDevice sim_nvic_device = {
    .name = "The system control space",
    .base = 0xE000E000,
    .size = 0x1000,
    .read = nvic_read,
    .write = nvic_write,
    .coresight_pid = 0x4000BB00C,
    .coresight_class = 0xE,
};
