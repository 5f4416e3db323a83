#include "board.h"

#include "kernel.h"
#include "motor.h"

#define SYST_CSR (*(volatile uint32_t *)0xE000E010)
#define SYST_RVR (*(volatile uint32_t *)0xE000E014)
#define SYST_CVR (*(volatile uint32_t *)0xE000E018)
#define NVIC_ISER ((volatile uint32_t *)0xE000E100)
#define NVIC_ISPR ((volatile uint32_t *)0xE000E200)
#define NVIC_IPR ((volatile uint8_t *)0xE000E400)

/* TICK_MS at 16 MHz, moved to a prime so that the tick cannot lock to a sampling profiler. */
#define CYCLES_PER_TICK 63997

static volatile uint32_t uptime_ms;

/* The motor's running time, which has a checksum because it is meant to outlast a power failure. */
static volatile struct {
    uint8_t seconds[5];
    uint32_t checksum;
} meter;

static void irq_enable(unsigned irq, uint8_t priority)
{
    NVIC_IPR[irq] = priority << 4;
    NVIC_ISER[irq / 32] = 1U << (irq % 32);
}

void irq_raise(unsigned irq)
{
    NVIC_ISPR[irq / 32] = 1U << (irq % 32);
}

void board_init(void)
{
    /* A late sample is lost for good, while the serial port has a FIFO. */
    irq_enable(RTC_WKUP_IRQn, 1);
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
    uptime_ms += TICK_MS;
    kernel_tick();
    irq_raise(ADC_IRQn);
    if (motor_noise() % 8 < 3)
        irq_raise(USART2_IRQn);
}

/* About 20 microseconds, once a second: too little for sampling to show. */
void RTC_WKUP_IRQHandler(void)
{
    uint32_t crc = UINT32_MAX;
    unsigned carry = 1;

    for (unsigned i = 0; i < sizeof meter.seconds; i++) {
        carry += meter.seconds[i];
        meter.seconds[i] = carry;
        crc ^= carry & 0xFF;
        carry >>= 8;
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
    }
    meter.checksum = ~crc;
}
