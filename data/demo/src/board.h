/* The board: a tick, three interrupts, and sleep. */
#pragma once

#include <stdint.h>

#define TICK_MS 4

enum {
    RTC_WKUP_IRQn = 3,
    ADC_IRQn = 18,
    USART2_IRQn = 38,
};

void board_init(void);
uint32_t board_uptime_ms(void);
void irq_raise(unsigned irq);

static inline void interrupts_disable(void)
{
    __asm__ volatile("cpsid i" ::: "memory");
}

static inline void interrupts_enable(void)
{
    __asm__ volatile("cpsie i; isb" ::: "memory");
}

static inline void wait_for_interrupt(void)
{
    __asm__ volatile("wfi" ::: "memory");
}

void Reset_Handler(void);
void PendSV_Handler(void);
void SysTick_Handler(void);
void RTC_WKUP_IRQHandler(void);
void ADC_IRQHandler(void);
void USART2_IRQHandler(void);
