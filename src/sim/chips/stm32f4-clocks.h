/* The clock tree of an STM32F4 or F7, as far as it leads to the core: HSI, HSE, the main PLL, the
 * switch between them, and the AHB prescaler. */
#pragma once

#include "sim/chips/stm32.h"

/* After RCC's registers have got their reset values. */
void stm32f4_clocks_reset(SimBoard *board);

/* Lets oscillators become ready, and the switch follow. */
void stm32f4_clocks_update(SimBoard *board);

guint32 stm32f4_rcc_read(SimBoard *board, guint32 offset, SimOrigin origin);
void stm32f4_rcc_write(SimBoard *board, const SimWrite *write);
