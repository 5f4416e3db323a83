/* SimTimer: the STM32F4's TIM2, counting up on the core's clock, with its update interrupt.
 * Unlike SysTick, it runs on while the core is halted.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/bus.h"

typedef struct {
    guint32 cr1, dier, sr, psc, arr;
    guint32 divider;     /* PSC + 1 as of the last update, which is when a new PSC takes effect */
    guint32 count;       /* CNT... */
    guint64 count_cycle; /* ...at this time, on the peripherals' clock */
    guint64 due_cycle;   /* of the next update, on the same clock; or SIM_NEVER */
} SimTimer;

extern const SimDevice sim_timer_device;

void sim_timer_reset(SimBoard *board);
void sim_timer_poll(SimBoard *board);
