/* Boots as an STM32F4's firmware does: on HSI, then on the PLL at 48 MHz, and then at 24 MHz behind
 * the AHB prescaler. Each stage has a function of its own, and one of them sleeps.
 *
 *   START     the name of the function that starts the scheduler, which is too brief to be sampled
 *   AT_ONCE   goes to the PLL with its first instructions
 *   NO_RCC    leaves the clock alone, for other chips
 *   COUNTS    starts the cycle counter for itself, without zeroing it
 *   FAULTS    reads where there is no memory, before the scheduler starts
 *   LATE      doubles its clock after so many ticks
 */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define RCC_CR REGISTER(0x40023800)
#define RCC_PLLCFGR REGISTER(0x40023804)
#define RCC_CFGR REGISTER(0x40023808)
#define RCC_AHB1ENR REGISTER(0x40023830)
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define SYST_CVR REGISTER(0xE000E018)
#define DEMCR REGISTER(0xE000EDFC)
#define DWT_CTRL REGISTER(0xE0001000)
#define HSEON (1 << 16)
#define PLLON (1 << 24)
#define SW_PLL 2
#define HPRE_HALF (8 << 4)

#ifndef START
#define START vTaskStartScheduler
#endif

#define STAGE __attribute__((noipa))
#define SPIN(loops)                                                                                \
    for (uint32_t left = (loops); left > 0; left--)                                                \
    __asm__ volatile("nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop")

extern uint32_t _estack[];
void Reset_Handler(void);

volatile uint32_t ticks;

void SysTick_Handler(void)
{
    SPIN(40);
    ticks++;
    SPIN(40);
}

void HardFault_Handler(void)
{
    for (;;)
        ;
}

STAGE void clear_memory(void)
{
    ticks = 0;
    SPIN(60000);
}

STAGE void start_pll(void)
{
#ifndef NO_RCC
    RCC_AHB1ENR |= 1;
    RCC_CR |= HSEON;
    while (!(RCC_CR & HSEON << 1))
        ;
    RCC_PLLCFGR = 1 << 22 | 1 << 16 | 192 << 6 | 8;
    RCC_CR |= PLLON;
    while (!(RCC_CR & PLLON << 1))
        ;
    RCC_CFGR |= SW_PLL;
    while ((RCC_CFGR >> 2 & 3) != SW_PLL)
        ;
#endif
}

STAGE void check_image(void)
{
    SPIN(270000);
}

STAGE void await_sensor(void)
{
    SYST_RVR = 47993;
    SYST_CVR = 0;
    SYST_CSR = 7;
    while (ticks < 70)
        __asm__ volatile("wfi; isb");
}

STAGE void load_settings(void)
{
    SPIN(75000);
}

STAGE void START(void)
{
    __asm__ volatile("");
}

STAGE void work(void)
{
    SPIN(900);
}

STAGE int main(void)
{
    await_sensor();
#ifndef NO_RCC
    RCC_CFGR |= HPRE_HALF;
#endif
    SPIN(2000);
    load_settings();
#ifdef FAULTS
    ticks = REGISTER(0xD0000000);
#endif
    START();
    for (;;) {
        work();
#ifdef LATE
        if (ticks > LATE)
            RCC_CFGR &= ~HPRE_HALF;
#endif
        __asm__ volatile("wfi; isb");
    }
}

void Reset_Handler(void)
{
#ifdef COUNTS
    DEMCR |= 1 << 24;
    DWT_CTRL |= 1;
#endif
#ifdef AT_ONCE
    start_pll();
    clear_memory();
#else
    clear_memory();
    start_pll();
#endif
    check_image();
    main();
}

__attribute__((section(".isr_vector"), used)) static void *const vectors[16] = {
    _estack, Reset_Handler, [3] = HardFault_Handler, [15] = SysTick_Handler};
