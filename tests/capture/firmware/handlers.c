/* Interrupts of known lengths. Each tick runs a handler inside itself and leaves another to be
 * tail-chained; once a second the thread raises one of 20 us. The others take about 7 us at 16 MHz,
 * as a kernel's do, so their trace comes in bursts.
 *
 *   TICK_CYCLES  the period
 *   LONG         they take 20 times as long, so that a fast link loses nothing
 *   PRINTS       writes a line to ITM port 0 with each rare interrupt, if the port is on
 */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define NVIC_ISER REGISTER(0xE000E100)
#define NVIC_ISPR REGISTER(0xE000E200)
#define NVIC_IPR REGISTER(0xE000E400)
#define SHPR3 REGISTER(0xE000ED20)
#define ITM_PORT REGISTER(0xE0000000)
#define ITM_TER REGISTER(0xE0000E00)

#ifndef TICK_CYCLES
#define TICK_CYCLES 80021
#endif
#define RARE_TICKS 200
#ifdef LONG
#define LENGTH 20
#else
#define LENGTH 1
#endif

enum {
    NESTED,
    CHAINED,
    RARE
};

typedef void (*Handler)(void);
extern uint32_t _estack[];
void Reset_Handler(void);

static volatile uint32_t ticks, sum;

__attribute__((noipa)) static void spin(uint32_t turns)
{
    while (turns-- > 0)
        sum += turns;
}

static void raise(int irq)
{
    NVIC_ISPR = 1 << irq;
    __asm__ volatile("dsb; isb");
}

static void on_tick(void)
{
    spin(5 * LENGTH);
    raise(NESTED);
    spin(LENGTH * 5 + ticks++ % 4);
    raise(CHAINED);
}

static void on_nested(void)
{
    spin(10 * LENGTH);
}

static void on_chained(void)
{
    spin(12 * LENGTH);
}

static void on_rare(void)
{
    spin(34);
}

static void print(const char *text)
{
    for (; *text != '\0' && ITM_TER & 1; text++) {
        while (ITM_PORT == 0)
            continue;
        *(volatile char *)&ITM_PORT = *text;
        spin(100);
    }
}

void Reset_Handler(void)
{
    SHPR3 = 0x40U << 24;
    NVIC_IPR = 0x80 << 8 * CHAINED;
    NVIC_ISER = 7;
    SYST_RVR = TICK_CYCLES - 1;
    SYST_CSR = 7;
    for (uint32_t due = RARE_TICKS / 2;;) {
        __asm__ volatile("wfi");
        spin(500);
        if (ticks < due)
            continue;
        due += RARE_TICKS;
        raise(RARE);
#ifdef PRINTS
        spin(500);
        print("\033[32m21 °C\033[0m\r\n");
#endif
    }
}

__attribute__((section(".isr_vector"), used)) static const Handler vectors[] = {
    (Handler)_estack, Reset_Handler, [15] = on_tick, on_nested, on_chained, on_rare};
