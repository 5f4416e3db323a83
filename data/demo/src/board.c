#include "board.h"

#include "motor.h"

#define SYST_CSR (*(volatile uint32_t *)0xE000E010)
#define SYST_RVR (*(volatile uint32_t *)0xE000E014)
#define SYST_CVR (*(volatile uint32_t *)0xE000E018)
#define NVIC_ISER ((volatile uint32_t *)0xE000E100)
#define NVIC_ISPR ((volatile uint32_t *)0xE000E200)
#define NVIC_IPR ((volatile uint8_t *)0xE000E400)

/* A millisecond at 16 MHz, moved to a prime so that the tick cannot lock to a sampling profiler. */
#define CYCLES_PER_TICK 15991

static volatile uint32_t uptime_ms;

static void irq_enable(unsigned irq, uint8_t priority)
{
    NVIC_IPR[irq] = priority << 4;
    NVIC_ISER[irq / 32] = 1U << (irq % 32);
}

static inline void irq_raise(unsigned irq)
{
    NVIC_ISPR[irq / 32] = 1U << (irq % 32);
}

void board_init(void)
{
    /* A late sample is lost for good, while the serial port has a FIFO. */
    irq_enable(ADC_IRQn, 2);
    irq_enable(USART2_IRQn, 5);

    SYST_RVR = CYCLES_PER_TICK - 1;
    SYST_CVR = 0;
    SYST_CSR = 7; /* core clock, interrupt, enable */
}

uint32_t board_uptime_ms(void)
{
    return uptime_ms;
}

/* The demo board has no accelerometer and no bus master, so the tick raises their interrupts. */
void SysTick_Handler(void)
{
    uptime_ms++;
    irq_raise(ADC_IRQn);
    if (motor_noise() % 8 < 3)
        irq_raise(USART2_IRQn);
}
