#include "sim/core/board.h"

enum {
    CSR = 0x0,
    RVR = 0x4,
    CVR = 0x8,
};

#define CSR_ENABLE SIM_BIT(0)
#define CSR_TICKINT SIM_BIT(1)
#define CSR_CLKSOURCE SIM_BIT(2)
#define CSR_COUNTFLAG SIM_BIT(16)
#define REFERENCE_CLOCK_DIVIDER 8

static guint64 cycles_per_count(const SimSysTick *systick)
{
    return systick->csr & CSR_CLKSOURCE ? 1 : REFERENCE_CLOCK_DIVIDER;
}

static guint32 current_value(const SimBoard *board)
{
    const SimSysTick *systick = &board->systick;

    if (systick->due_cycle == SIM_NEVER)
        return systick->stopped_value;

    guint64 counts = (systick->due_cycle - board->core.own_cycle) / cycles_per_count(systick);
    return counts == systick->reload + 1 ? 0 : counts;
}

/* From zero, the counter takes one count to reload; a reload value of zero stops it there. */
static void count_from(SimBoard *board, guint32 value)
{
    SimSysTick *systick = &board->systick;
    guint64 counts = value != 0 ? value : systick->reload + 1;

    systick->stopped_value = value;
    systick->due_cycle = SIM_NEVER;
    if ((systick->csr & CSR_ENABLE) && (value != 0 || systick->reload != 0))
        systick->due_cycle = board->core.own_cycle + counts * cycles_per_count(systick);
}

void sim_systick_reset(SimBoard *board)
{
    board->systick = (SimSysTick){.due_cycle = SIM_NEVER};
}

void sim_systick_poll(SimBoard *board)
{
    SimSysTick *systick = &board->systick;

    if (board->core.own_cycle < systick->due_cycle)
        return;

    guint64 period = (systick->reload + 1) * cycles_per_count(systick);
    systick->due_cycle += ((board->core.own_cycle - systick->due_cycle) / period + 1) * period;
    if (systick->reload == 0)
        count_from(board, 0);
    systick->csr |= CSR_COUNTFLAG;
    if (systick->csr & CSR_TICKINT)
        sim_nvic_set_pending(board, SIM_SYSTICK);
}

static guint32 systick_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    SimSysTick *systick = &board->systick;

    sim_systick_poll(board);
    if (offset == CSR) {
        guint32 csr = systick->csr;

        if (origin == SIM_FIRMWARE)
            systick->csr &= ~CSR_COUNTFLAG;
        return csr;
    }
    if (offset == RVR)
        return systick->reload;
    return offset == CVR ? current_value(board) : 0;
}

static void systick_write(SimBoard *board, const SimWrite *write)
{
    SimSysTick *systick = &board->systick;

    sim_systick_poll(board);
    guint32 value = current_value(board);

    if (write->offset == CSR) {
        systick->csr = sim_merge(systick->csr, write, CSR_ENABLE | CSR_TICKINT | CSR_CLKSOURCE);
    } else if (write->offset == RVR) {
        systick->reload = sim_merge(systick->reload, write, 0xFFFFFF);
    } else if (write->offset == CVR) {
        systick->csr &= ~CSR_COUNTFLAG;
        value = 0;
    }
    count_from(board, value);
}

const SimDevice sim_systick_device = {
    .name = "SysTick",
    .base = 0xE000E010,
    .size = 0x10,
    .read = systick_read,
    .write = systick_write,
};
