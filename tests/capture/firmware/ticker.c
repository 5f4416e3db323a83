/* Works for part of each SysTick period and sleeps for the rest. Macros give it a habit each:
 *
 *   TICK_CYCLES    the period
 *   STEP           a constant inside work(), to tell two builds apart
 *   WORKS_IN_RAM   copies work() there
 *   STUCK          spins on one instruction
 *   NEVER_WAKES    sleeps without a tick
 *   LOCKS_UP       faults inside its fault handler
 *   SLEEPS_ON_EXIT sleeps on return from the handler, and so at no WFI
 *   MOVES_VECTORS  takes its tick through a table in RAM
 *   COUNTS         starts the cycle counter for itself
 *   COUNTS_LATE    does so once it has been sampled for a while
 *   LOOPS          how long work() is
 *   BEFORE         statements for the start
 *   AFTER_WFI      instructions that follow the WFI
 *   ERASES         has a function that says so
 */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define VTOR REGISTER(0xE000ED08)
#define SCR REGISTER(0xE000ED10)
#define DEMCR REGISTER(0xE000EDFC)
#define DWT_CTRL REGISTER(0xE0001000)
#define DWT_CYCCNT REGISTER(0xE0001004)
#define TRCENA (1 << 24)
#define CYCCNTENA (1 << 0)
#define PCSAMPLENA (1 << 12)

#ifndef TICK_CYCLES
#define TICK_CYCLES 15991
#endif
#ifndef LOOPS
#define LOOPS 600
#endif
#ifndef AFTER_WFI
#define AFTER_WFI ""
#endif
#ifndef STEP
#define STEP 3
#endif

typedef void (*Handler)(void);
extern uint32_t _estack[], _sdata[], _edata[], _sidata[];
void Reset_Handler(void);

/* On a page of their own, since the emulator is slow to write beside code. */
__attribute__((aligned(4096))) static volatile uint32_t ticks, sum;

static inline void start_counter(void)
{
    DEMCR |= TRCENA;
    DWT_CYCCNT = 0;
    DWT_CTRL |= CYCCNTENA;
}

#ifdef WORKS_IN_RAM
__attribute__((section(".data_code"), long_call))
#endif
__attribute__((noipa)) static void
work(void)
{
    for (int i = 0; i < LOOPS; i++)
        sum += STEP;
}

__attribute__((noipa)) static void on_tick(void)
{
#ifdef COUNTS_LATE
    int sampled = DEMCR & TRCENA && (DWT_CTRL & (PCSAMPLENA | CYCCNTENA)) != CYCCNTENA;
    if (sampled && ++ticks == 100)
        start_counter();
#endif
    work();
}

#ifdef MOVES_VECTORS
__attribute__((noipa)) static void on_moved_tick(void)
{
    for (int i = 0; i < 600; i++)
        sum -= STEP;
}
#endif

#ifdef ERASES
__attribute__((used)) static void flash_range_erase(void)
{
    sum = 0;
}
#endif

static void on_fault(void)
{
    __builtin_trap();
}

__attribute__((section(".isr_vector"), used)) static const Handler vectors[16] = {
    (Handler)_estack, Reset_Handler, on_fault, on_fault, [15] = on_tick};

void Reset_Handler(void)
{
    ticks = 0;
    for (volatile uint32_t *to = _sdata, *from = _sidata; to < _edata;)
        *to++ = *from++;
#ifdef BEFORE
    BEFORE;
#endif
#if defined(STUCK)
    for (;;)
        continue;
#elif defined(COUNTS)
    start_counter();
#elif defined(LOCKS_UP)
    __builtin_trap();
#elif defined(SLEEPS_ON_EXIT)
    SCR = 2;
#elif defined(MOVES_VECTORS)
    __attribute__((aligned(256))) static volatile Handler moved[16];
    for (int i = 0; i < 15; i++)
        moved[i] = vectors[i];
    moved[15] = on_moved_tick;
    VTOR = (uint32_t)moved;
#endif
#ifndef NEVER_WAKES
    SYST_RVR = TICK_CYCLES - 1;
    SYST_CSR = 7;
#endif
    for (;;)
        __asm__ volatile("wfi;" AFTER_WFI);
}
