/* Works for part of each 1 ms tick, and after WHEN ticks does what one of these macros says.
 *
 * It fails:
 *   FAULTS       takes a HardFault, whose handler spins
 *   FAULT_BLINKS the same, but the handler goes on calling functions
 *   FAULT_RESETS the same, but the handler resets the chip after so many rounds of a delay
 *   LOCKS_UP     the same, but the handler faults too
 *   ASSERTS      masks interrupts, and spins
 *   SPINS        spins, while the tick goes on
 *   HANGS        waits for a flag that is never set, while the tick goes on
 *   DIES         stops the tick, and sleeps
 *   WAITS        the same, with an interrupt enabled that never comes
 *
 * It stays healthy:
 *   EMULATES     faults all the time on purpose, and its handler returns
 *   NAPS         slows the tick to one a second, and sleeps between ticks
 *   RESTS        does no more work, and sleeps between ticks
 *   IDLES_BUSILY slows the tick likewise, and spins between ticks
 *   IN_HANDLERS  from the start, works in the tick's handler, and spins outside it
 *   STARTS_SLOWLY its work is start-up code, after which it spins in the reset handler
 *
 * STEP is a constant inside control(), to tell two builds apart. With HIDES_RESET, the start-up
 * code reads DHCSR, as code that looks for a debugger does, which clears the news of the reset.
 * With OVERWRITES_DEMCR, each round assigns TRCENA to that register.
 * STORED_IN_RAM gives control() a section of its own, for the linker to put there.
 */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define NVIC_ISER REGISTER(0xE000E100)
#define AIRCR REGISTER(0xE000ED0C)
#define DHCSR REGISTER(0xE000EDF0)
#define DEMCR REGISTER(0xE000EDFC)
#define FUNCTION __attribute__((noipa, used))

#ifndef WHEN
#define WHEN 700
#endif
#ifndef STEP
#define STEP 3
#endif

typedef void (*Handler)(void);
extern uint32_t _estack[];
void Reset_Handler(void);

/* On a page of their own, since the emulator is slow to write beside code. */
__attribute__((aligned(4096))) static volatile uint32_t ticks, sum, flag;

static inline void delay(uint32_t rounds)
{
    __asm__ volatile("1: nop; nop; subs %0, #1; bne 1b" : "+l"(rounds) : : "cc");
}

#ifdef STORED_IN_RAM
__attribute__((section(".stored"), long_call))
#endif
FUNCTION static void
control(uint32_t rounds)
{
    delay(rounds);
    sum += STEP;
}

FUNCTION static void filter(uint32_t rounds)
{
    delay(rounds);
    sum -= 1;
}

FUNCTION static void on_tick(void)
{
    ticks++;
#ifdef IN_HANDLERS
    control(20);
#endif
}

FUNCTION static void skip_instruction(uint32_t *frame)
{
    delay(1000);
    frame[6] += 2;
}

#ifdef EMULATES
__attribute__((naked)) static void on_fault(void)
{
    __asm__ volatile("mov r0, sp; b skip_instruction");
}
#else
FUNCTION static void on_fault(void)
{
#if defined(FAULT_RESETS)
    delay(FAULT_RESETS);
    AIRCR = 0x05FA0004;
#elif defined(LOCKS_UP)
    __builtin_trap();
#endif
    for (;;) {
#ifdef FAULT_BLINKS
        control(600);
        filter(200);
#endif
    }
}
#endif

__attribute__((section(".isr_vector"), used)) static const Handler vectors[16] = {
    (Handler)_estack, Reset_Handler, on_fault, on_fault, [15] = on_tick};

FUNCTION static void go_wrong(void)
{
#if defined(FAULTS) || defined(FAULT_BLINKS) || defined(FAULT_RESETS) || defined(LOCKS_UP) ||      \
    defined(EMULATES)
    __asm__ volatile("udf #0");
#elif defined(ASSERTS) || defined(SPINS) || defined(IN_HANDLERS)
#ifdef ASSERTS
    __asm__ volatile("cpsid i");
#endif
    for (;;)
        continue;
#elif defined(HANGS)
    while (!flag)
        continue;
#elif defined(DIES) || defined(WAITS) || defined(RESTS)
#ifdef WAITS
    NVIC_ISER = 1 << 5;
#endif
#ifndef RESTS
    SYST_CSR = 0;
#endif
    for (;;)
        __asm__ volatile("wfi");
#elif defined(NAPS) || defined(IDLES_BUSILY)
    SYST_RVR = 16000000 - 1;
#endif
}

FUNCTION static void idle(uint32_t seen)
{
    while (ticks == seen) {
#ifndef IDLES_BUSILY
        __asm__ volatile("wfi");
#endif
    }
}

void Reset_Handler(void)
{
#ifdef HIDES_RESET
    sum = DHCSR;
#endif
    ticks = flag = 0;
    SYST_RVR = 16001 - 1;
    SYST_CSR = 7;
#ifdef IN_HANDLERS
    go_wrong();
#endif
    for (;;) {
        uint32_t seen = ticks;
#ifdef STARTS_SLOWLY
        if (seen >= WHEN)
            for (;;)
                continue;
#endif
        if (seen >= WHEN)
            go_wrong();
#ifdef OVERWRITES_DEMCR
        DEMCR = 1 << 24;
#endif
        control(900);
        filter(300);
        idle(seen);
    }
}
