/* Interrupts of known lengths. Each tick runs a handler inside itself and leaves another to be
 * tail-chained; once a second, from soon after sampling starts, the thread raises one of 20 us.
 *
 *   TICK_CYCLES  the period
 *   BRIEF        the handlers do next to nothing, so their trace comes in bursts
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
#define DWT_CTRL REGISTER(0xE0001000)
#define PCSAMPLENA (1 << 12)
#define ITM_PORT REGISTER(0xE0000000)
#define ITM_TER REGISTER(0xE0000E00)

#ifndef TICK_CYCLES
#define TICK_CYCLES 80021
#endif
#define RARE_TICKS 200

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
#ifndef BRIEF
    while (turns-- > 0)
        sum += turns;
#endif
}

static void raise(int irq)
{
    NVIC_ISPR = 1 << irq;
    __asm__ volatile("dsb; isb");
}

static void on_tick(void)
{
    spin(200);
    raise(NESTED);
    spin(200 + ticks++ % 16);
    raise(CHAINED);
}

static void on_nested(void)
{
    spin(150);
}

static void on_chained(void)
{
    spin(250);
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
    for (uint32_t due = 10;;) {
        __asm__ volatile("wfi");
        spin(500);
        if (!(DWT_CTRL & PCSAMPLENA))
            due = ticks + 10;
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
