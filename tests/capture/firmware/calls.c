/* Calls one function about once a millisecond, with work of a random length.
 *
 *   SUBJECT=NAME  which of those below; default `plain`
 *   PAUSE=N       how long to wait between two calls
 *   BRIEF         gives it hardly any work
 *   TICKS         has a tick, whose handler takes TICK_WORK
 *   IN_HANDLER    makes the calls from that handler, by a tail call
 *   TIMER         has a peripheral's interrupt at 2 kHz
 *   THREADS       makes them from two threads, which the tick switches, as FreeRTOS would
 *   BY_POINTER    makes them through a pointer
 *   MARKS         marks each call as a region, and sends its argument as a value
 *   OVERRUNS      has `plain` call `recalibrate` once in 500 times
 */
#include <stdint.h>

#include "../../../data/include/swoop-markers.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define NVIC_ISER REGISTER(0xE000E100)
#define ICSR REGISTER(0xE000ED04)
#define PENDSVSET (1 << 28)
#define SHPR3 REGISTER(0xE000ED20)
#define RCC_APB1ENR REGISTER(0x40023840)
#define TIM2(offset) REGISTER(0x40000000 + (offset))
#define TIM2_IRQ 28
#define KEPT __attribute__((noipa, used))

#ifndef SUBJECT
#define SUBJECT plain
#endif
#ifndef PAUSE
#define PAUSE 1200
#endif
#ifndef TICK_WORK
#define TICK_WORK 60
#endif
#if defined IN_HANDLER || defined THREADS
#define TICKS
#endif

typedef void (*Handler)(void);
extern uint32_t _estack[];
void Reset_Handler(void);

/* On a page of their own, since the emulator is slow to write beside code. */
__attribute__((aligned(4096))) static volatile uint32_t sum;
static uint32_t seed;
volatile uint32_t turn;

static inline __attribute__((always_inline)) void spin(uint32_t times)
{
    for (uint32_t i = 0; i < times; i++)
        sum += 3;
}

KEPT void recalibrate(void)
{
    spin(5000);
}

KEPT void plain(uint32_t n)
{
    spin(n);
#ifdef OVERRUNS
    if (turn % 500 == 250)
        recalibrate();
#endif
    sum = n;
}

KEPT void helper(uint32_t n)
{
    spin(n);
}

KEPT void ends_in_tail_call(uint32_t n)
{
    spin(n / 2);
    helper(n);
}

KEPT void recurses(uint32_t n)
{
    spin(n / 4 + 40);
    if (n > 120)
        recurses(n - 70);
    spin(40);
}

#define FUNCTION(name, body)                                                                       \
    void name(uint32_t n);                                                                         \
    __asm__(".section .text." #name ", \"ax\"\n.thumb_func\n.global " #name "\n.type " #name       \
            ", %function\n" #name ":\n" body "\n.size " #name ", . - " #name "\n.previous")
#define SPIN "mov r1, r0\n1: subs r1, #1\nbne 1b\n"

FUNCTION(returns_early, SPIN "lsls r1, r0, #31\nbeq 2f\nbx lr\n2:" SPIN "bx lr");
FUNCTION(returns_in_it, SPIN "lsls r1, r0, #31\nit ne\nbxne lr\n" SPIN "bx lr");
FUNCTION(loops_to_entry,
         "mov r1, #400\n1: subs r1, #1\nbne 1b\nsubs r0, #64\nbhi loops_to_entry\nbx lr");
FUNCTION(returns_often, SPIN "lsls r1, r0, #30\nbeq 3f\nbmi 2f\nbx lr\n2: bcc 4f\nbx lr\n"
                             "3: bx lr\n4:" SPIN "bx lr");

static inline void also_inlined(uint32_t n)
{
    spin(n);
}

static inline __attribute__((always_inline)) void only_inlined(uint32_t n)
{
    spin(n % 3);
}

void (*volatile pointer)(uint32_t n);

static inline __attribute__((always_inline)) uint32_t draw(void)
{
    turn++;
    seed = seed * 1664525 + 1013904223;
#ifdef BRIEF
    return seed >> 30;
#else
    return 100 + (seed >> 24);
#endif
}

static inline __attribute__((always_inline)) void call(void)
{
    uint32_t n = draw();
    only_inlined(n);
#ifdef MARKS
    SWOOP_BEGIN("step");
#endif
#ifdef BY_POINTER
    pointer(n);
    also_inlined(n % 2);
#else
    SUBJECT(n);
#endif
#ifdef MARKS
    SWOOP_END("step");
    spin(40);
    SWOOP_VALUE_I32("turn", -(int32_t)turn);
#endif
}

KEPT static void work(void)
{
    for (;;) {
#ifndef IN_HANDLER
        call();
#endif
        spin(PAUSE);
    }
}

KEPT void on_tick(void)
{
#ifdef IN_HANDLER
    SUBJECT(draw());
#else
    spin(TICK_WORK);
#endif
#ifdef THREADS
    ICSR = PENDSVSET;
#endif
}

KEPT void on_timer(void)
{
    TIM2(0x10) = 0;
    spin(TICK_WORK);
}

#ifdef THREADS
typedef struct tskTaskControlBlock {
    uint32_t *pxTopOfStack;
    char pcTaskName[8];
} Block;
Block *volatile pxCurrentTCB;
static Block blocks[2];
static uint32_t stacks[2][256] __attribute__((aligned(8)));

KEPT static uint32_t *switch_thread(uint32_t *top)
{
    pxCurrentTCB->pxTopOfStack = top;
    spin(TICK_WORK);
    pxCurrentTCB = &blocks[pxCurrentTCB == &blocks[0]];
    return pxCurrentTCB->pxTopOfStack;
}

__attribute__((naked)) static void on_pendsv(void)
{
    __asm__ volatile("mrs r0, psp; stmdb r0!, {r4-r11}; push {r3, lr}; bl switch_thread;"
                     "ldmia r0!, {r4-r11}; msr psp, r0; pop {r3, pc}");
}

static void start_threads(void)
{
    blocks[0].pcTaskName[0] = 'a';
    blocks[1].pcTaskName[0] = 'b';
    blocks[0].pcTaskName[1] = blocks[1].pcTaskName[1] = 0;
    blocks[1].pxTopOfStack = &stacks[1][256 - 16];
    stacks[1][256 - 2] = (uint32_t)work & ~1U;
    stacks[1][256 - 1] = 1 << 24;
    pxCurrentTCB = &blocks[0];
    SHPR3 = 0xFFU << 16;
    SYST_RVR = 47993;
    SYST_CSR = 7;
    __asm__ volatile("msr psp, %0; msr control, %1; isb; blx %2" ::"r"(&stacks[0][256]), "r"(2),
                     "r"(work));
}
#else
#define on_pendsv 0
#endif

__attribute__((section(".isr_vector"), used)) static const Handler vectors[17 + TIM2_IRQ] = {
    (Handler)_estack, Reset_Handler, [14] = on_pendsv, on_tick, [16 + TIM2_IRQ] = on_timer};

void Reset_Handler(void)
{
    seed = turn = 0;
#ifdef BY_POINTER
    pointer = SUBJECT;
#endif
#ifdef TIMER
    RCC_APB1ENR |= 1;
    TIM2(0x2C) = 7999;
    TIM2(0x0C) = 1;
    TIM2(0x00) = 1;
    NVIC_ISER = 1 << TIM2_IRQ;
#endif
#if defined THREADS
    start_threads();
#elif defined TICKS
    SYST_RVR = 15990;
    SYST_CSR = 7;
#endif
    work();
}
