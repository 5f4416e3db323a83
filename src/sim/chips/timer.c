#include "sim/chips/stm32.h"

enum {
    CR1 = 0x00,
    DIER = 0x0C,
    SR = 0x10,
    EGR = 0x14,
    CNT = 0x24,
    PSC = 0x28,
    ARR = 0x2C,
};

#define CR1_CEN SIM_BIT(0)
#define UPDATE SIM_BIT(0) /* UIE in DIER, UIF in SR and UG in EGR */
#define EXCEPTION (SIM_IRQ0 + 28)
#define RCC_APB1ENR 0x40
#define APB1ENR_TIM2EN SIM_BIT(0)

static gboolean clocked(const SimBoard *board)
{
    return (stm32_of(board)->rcc[RCC_APB1ENR / 4] & APB1ENR_TIM2EN) != 0;
}

/* A count above ARR goes round all 32 bits. An ARR of zero holds the counter. */
static void schedule(SimTimer *timer)
{
    guint64 counts = (guint64)(guint32)(timer->arr - timer->count) + 1;

    timer->due_cycle = SIM_NEVER;
    if ((timer->cr1 & CR1_CEN) && timer->arr != 0)
        timer->due_cycle = timer->count_cycle + counts * timer->divider;
}

static void update(SimTimer *timer, guint64 cycle)
{
    timer->sr |= UPDATE;
    timer->divider = timer->psc + 1;
    timer->count = 0;
    timer->count_cycle = cycle;
    schedule(timer);
}

void sim_timer_reset(SimBoard *board)
{
    board->timer = (SimTimer){.arr = G_MAXUINT32, .divider = 1, .due_cycle = SIM_NEVER};
}

/* The interrupt is a level, so a handler that leaves UIF set runs again. */
void sim_timer_poll(SimBoard *board)
{
    SimTimer *timer = &board->timer;

    while (sim_core_peripheral_cycle(&board->core) >= timer->due_cycle)
        update(timer, timer->due_cycle);
    if ((timer->sr & timer->dier & UPDATE) && !sim_nvic_is_active(board, EXCEPTION))
        sim_nvic_set_pending(board, EXCEPTION);
}

static void catch_up(SimBoard *board)
{
    SimTimer *timer = &board->timer;
    guint64 now = sim_core_peripheral_cycle(&board->core);

    sim_timer_poll(board);
    if (timer->due_cycle == SIM_NEVER) {
        timer->count_cycle = now;
        return;
    }
    guint64 counts = (now - timer->count_cycle) / timer->divider;
    timer->count += counts;
    timer->count_cycle += counts * timer->divider;
}

static guint32 timer_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    const SimTimer *timer = &board->timer;

    if (!clocked(board))
        return 0;
    catch_up(board);
    switch (offset) {
    case CR1:
        return timer->cr1;
    case DIER:
        return timer->dier;
    case SR:
        return timer->sr;
    case CNT:
        return timer->count;
    case PSC:
        return timer->psc;
    case ARR:
        return timer->arr;
    default:
        return 0;
    }
}

static void timer_write(SimBoard *board, const SimWrite *write)
{
    SimTimer *timer = &board->timer;

    if (!clocked(board))
        return;
    catch_up(board);
    if (write->offset == CR1)
        timer->cr1 = sim_merge(timer->cr1, write, CR1_CEN);
    else if (write->offset == DIER)
        timer->dier = sim_merge(timer->dier, write, UPDATE);
    else if (write->offset == SR) /* a zero clears, and a one does nothing */
        timer->sr &= sim_merge(timer->sr, write, UPDATE);
    else if (write->offset == EGR && (write->value & UPDATE))
        update(timer, sim_core_peripheral_cycle(&board->core));
    else if (write->offset == CNT)
        timer->count = sim_merge(timer->count, write, G_MAXUINT32);
    else if (write->offset == PSC)
        timer->psc = sim_merge(timer->psc, write, 0xFFFF);
    else if (write->offset == ARR)
        timer->arr = sim_merge(timer->arr, write, G_MAXUINT32);
    schedule(timer);
    sim_timer_poll(board);
}

const SimDevice sim_timer_device = {
    .name = "TIM2",
    .base = 0x40000000,
    .size = 0x400,
    .read = timer_read,
    .write = timer_write,
    .system_bus = TRUE,
};
