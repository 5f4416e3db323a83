/* Firmware in the shapes that people write, chosen by macros. control() and filter() are the work.
 * Their argument counts rounds, and a round is 5 cycles on the simulator.
 *
 * The main loop is one of:
 *
 *   (none)        control(), a third as much filter(), both of random length, then idle()
 *   PACED=N       A rounds of control() and B of filter(), then wait_until(), every N cycles
 *   FIXED         A rounds of control() and B of filter(), without a pause
 *   ISR_WORK      the same work in the tick's handler, and idle() in the main loop
 *   ON_EXIT       with ISR_WORK: sleeps on return from the handler. ON_EXIT=2 has no WFI at all
 *   MANY=N        f0() to f9() in random order, each longer than the last; N scales them
 *   PHASES=N      control() for N ticks, then filter() for as long
 *   CHATTER=N     prints N characters on ITM port 0 between control() and filter()
 *
 * These vary it:
 *
 *   TICK=N        SysTick interrupts every N cycles
 *   TIMER=N       the STM32F4's TIM2 interrupts every N cycles instead, and SysTick stays off
 *   ALSO_TICKS    with TIMER: SysTick counts too, without its interrupt
 *   TIMER_POLLED  with TIMER: a main loop like PACED's, whose wait_until() reads TIM2's counter
 *   LATE=N        the tick starts after N rounds of start-up work in f0()
 *   IDLE=N        how idle() waits: see there
 *   DIES=N        the default loop stops working after N ticks, and sleeps for ever
 *   ALIAS=N       the default loop calls control() through flash's alias at 0, for N/8 of filter()
 *   SWAP          another build: the same code, with control() and filter() in the other order
 *   PAD=N         N bytes of code that never runs lie before the rest
 *   STACK=N       N more bytes of the stack are in use
 *   SEED=N        other random lengths and orders
 *   IN_RAM        control() runs from RAM
 */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define ITM_PORT0 REGISTER(0xE0000000)
#define ITM_PORT0_BYTE (*(volatile uint8_t *)0xE0000000)
#define ITM_TER REGISTER(0xE0000E00)
#define ITM_TCR REGISTER(0xE0000E80)
#define ITM_LAR REGISTER(0xE0000FB0)
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define SYST_CVR REGISTER(0xE000E018)
#define SCR REGISTER(0xE000ED10)
#define DEMCR REGISTER(0xE000EDFC)
#define NVIC_ISER0 REGISTER(0xE000E100)
#define RCC_APB1ENR REGISTER(0x40023840)
#define TIM2_CR1 REGISTER(0x40000000)
#define TIM2_DIER REGISTER(0x4000000C)
#define TIM2_SR REGISTER(0x40000010)
#define TIM2_CNT REGISTER(0x40000024)
#define TIM2_ARR REGISTER(0x4000002C)
#define TIM2_IRQ 28
#define TIM2EN (1 << 0)
#define CEN (1 << 0)
#define UIE (1 << 0)
#define ITMENA (1 << 0)
#define UNLOCK_KEY 0xC5ACCE55
#define SLEEPONEXIT (1 << 1)
#define TRCENA (1 << 24)
#define FLASH_BASE 0x08000000
#define STACK_TOP 0x20004000 /* within the smallest chip's RAM */

#ifndef A
#define A 30
#endif
#ifndef SEED
#define SEED 1
#endif
#ifndef B
#define B 10
#endif

#define FUNCTION __attribute__((noipa))
#define SPIN(rounds) __asm__ volatile("1: nop\n nop\n subs %0, #1\n bne 1b" : "+l"(rounds) : : "cc")
#define QUOTE(text) #text
#define STRING(macro) QUOTE(macro)

typedef void (*Handler)(void);
typedef void (*Work)(uint32_t rounds);
extern uint32_t _sdata[], _edata[], _sidata[], _sbss[], _ebss[];

volatile uint32_t ticks, flag;

#ifdef PAD
__asm__(".text\n .thumb\n .type bulk, %function\n"
        "bulk: .fill " STRING(PAD) " / 2, 2, 0xbf00\n .size bulk, . - bulk");
#endif

#ifdef SWAP
FUNCTION void filter(uint32_t rounds)
{
    SPIN(rounds);
    flag = 2;
}
#endif

#ifdef IN_RAM
__attribute__((section(".data_code"), long_call))
#endif
FUNCTION void
control(uint32_t rounds)
{
    SPIN(rounds);
    flag = 1;
}

#ifndef SWAP
FUNCTION void filter(uint32_t rounds)
{
    SPIN(rounds);
    flag = 2;
}
#endif

/* Swoop looks in an image for uses of the cycle counter, so no other shape holds its address. */
#ifdef PACED
#define DWT_CTRL REGISTER(0xE0001000)
#define CYCCNTENA (1 << 0)
#define COUNTER REGISTER(0xE0001004)
#define PERIOD PACED
#elif defined(TIMER_POLLED)
#define COUNTER TIM2_CNT
#define PERIOD TIMER
#endif

#ifdef COUNTER
FUNCTION void wait_until(uint32_t cycle)
{
    while ((int32_t)(COUNTER - cycle) < 0)
        continue;
}
#endif

#define SPINNER(name)                                                                              \
    FUNCTION void name(uint32_t rounds)                                                            \
    {                                                                                              \
        SPIN(rounds);                                                                              \
    }
SPINNER(f0)
SPINNER(f1)
SPINNER(f2)
SPINNER(f3)
SPINNER(f4)
SPINNER(f5)
SPINNER(f6)
SPINNER(f7)
SPINNER(f8)
SPINNER(f9)

FUNCTION void tick(void)
{
#ifdef TIMER
    TIM2_SR = 0;
#endif
    ticks++;
#ifdef ISR_WORK
    control(A);
    filter(B);
#endif
}

/* Returns once there has been a tick since `seen`. */
FUNCTION void idle(uint32_t seen)
{
#if IDLE == 1
    while (ticks == seen)
        __asm__ volatile("wfi");
#elif IDLE == 2
    while (ticks == seen)
        __asm__ volatile("wfe");
#elif IDLE == 3 /* a busy wait */
    while (ticks == seen)
        continue;
#elif IDLE == 4 /* as in FreeRTOS and Zephyr */
    while (ticks == seen)
        __asm__ volatile("cpsid i\n dsb\n wfi\n cpsie i\n isb");
#elif IDLE == 5 /* as in Nordic's SDK */
    while (ticks == seen)
        __asm__ volatile("wfe\n sev\n wfe");
#elif IDLE == 6 /* a bare WFI, as in most main loops */
    (void)seen;
    __asm__ volatile("wfi");
#else
    (void)seen;
#endif
}

/* From 0 to 1023. */
static inline uint32_t draw(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 22;
}

static inline void start_tick(void)
{
#ifdef TICK
    SYST_RVR = TICK - 1;
    SYST_CVR = 0;
    SYST_CSR = 7;
#elif defined(TIMER)
#ifdef ALSO_TICKS
    SYST_RVR = 999;
    SYST_CSR = 5;
#endif
    RCC_APB1ENR |= TIM2EN;
#ifndef TIMER_POLLED
    TIM2_ARR = TIMER - 1;
    TIM2_DIER = UIE;
    NVIC_ISER0 = 1 << TIM2_IRQ;
#endif
    TIM2_CR1 = CEN;
#endif
}

/* A character of 40-column lines, printed only while the ITM is on, as by ITM_SendChar(). */
static inline void print(int index)
{
    if (!(ITM_TCR & ITMENA))
        return;
    while (!ITM_PORT0)
        continue;
    ITM_PORT0_BYTE = index % 40 == 39 ? '\n' : 'x';
}

FUNCTION void start(void)
{
    __attribute__((unused)) uint32_t seed = SEED;
#ifdef STACK
    __attribute__((unused)) volatile uint8_t buffer[STACK];
    buffer[0] = 0;
#endif
#ifdef LATE
    f0(LATE);
#endif
    start_tick();

#if defined(COUNTER)
#ifdef PACED
    DEMCR |= TRCENA;
    DWT_CTRL |= CYCCNTENA;
#endif
    for (uint32_t next = COUNTER;;) {
        control(A);
        filter(B);
        wait_until(next += PERIOD);
    }
#elif defined(FIXED)
    for (;;) {
        control(A);
        filter(B);
    }
#elif defined(ON_EXIT)
    SCR |= SLEEPONEXIT;
    for (;;)
        if (ON_EXIT != 2)
            __asm__ volatile("wfi");
#elif defined(ISR_WORK)
    for (;;)
        idle(ticks);
#elif defined(MANY)
    static const Work many[] = {f0, f1, f2, f3, f4, f5, f6, f7, f8, f9};
    for (;;) {
        uint32_t i = draw(&seed) % 10;
        many[i](1 + (i + 1) * (MANY + draw(&seed) % MANY) / 8);
    }
#elif defined(PHASES)
    for (;;)
        (ticks / PHASES % 2 ? filter : control)(100 + draw(&seed));
#elif defined(CHATTER)
    DEMCR |= TRCENA;
    ITM_LAR = UNLOCK_KEY;
    ITM_TER |= 1;
    for (;;) {
        control(2000 + draw(&seed));
        for (int i = 0; i < CHATTER; i++)
            print(i);
        filter(2000 + draw(&seed));
    }
#else
    for (;;) {
        uint32_t seen = ticks;
        uint32_t rounds = 200 + draw(&seed) / 4;
#ifdef DIES
        if (seen > DIES) {
            SYST_CSR = 0;
            for (;;)
                __asm__ volatile("wfi");
        }
#endif
#ifdef ALIAS
        ((Work)((uint32_t)control - FLASH_BASE))(ALIAS * rounds / 8);
#else
        control(3 * rounds);
#endif
        filter(rounds);
        idle(seen);
    }
#endif
}

void Reset_Handler(void)
{
    for (volatile uint32_t *to = _sdata, *from = _sidata; to < _edata;)
        *to++ = *from++;
    for (volatile uint32_t *to = _sbss; to < _ebss;)
        *to++ = 0;
    start();
}

__attribute__((section(".isr_vector"), used)) static const Handler vectors[] = {
    (Handler)STACK_TOP,
    Reset_Handler,
#ifdef TIMER
    [16 + TIM2_IRQ] = tick,
#else
    [15] = tick,
#endif
};
