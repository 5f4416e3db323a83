/* Spends its time in short calls of many shapes, so that halts land in prologues and epilogues. A
 * thread on the process stack does so, under a tick that does the same under an interrupt.
 *
 *   ON_MAIN_STACK  there is no thread, and main() does its work
 *   DEPTH          the thread first recurses so deep
 *   BREAKS         there is a breakpoint after so many rounds of work under a debugger
 */
#include <stdarg.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define NVIC_ISER REGISTER(0xE000E100)
#define SHPR3 REGISTER(0xE000ED20)
#define DHCSR REGISTER(0xE000EDF0)

#define KEEP __attribute__((noinline, used))
#define THREAD_WORDS 8192

#ifndef DEPTH
#define DEPTH 0
#endif

typedef void (*Handler)(void);
extern uint32_t _estack[];
void Reset_Handler(void);
int main(void);

/* On pages of their own, since the emulator is slow to write beside code. */
__attribute__((aligned(4096))) static volatile uint32_t sum;
__attribute__((aligned(8))) static volatile uint32_t thread_stack[THREAD_WORDS];

KEEP static uint32_t leaf(uint32_t n)
{
    return sum ^ n;
}

KEEP static uint32_t with_locals(uint32_t n)
{
    volatile uint32_t locals[3];
    __asm__ volatile("" : : : "r4", "r5", "r6", "r8", "r9", "r10");
    locals[n & 1] = leaf(n);
    return locals[n & 1];
}

/* Is interrupted while SP is off the multiple of 8 that an exception's frame must lie at. */
KEEP __attribute__((naked)) static void raise_interrupt(void)
{
    __asm__ volatile(".syntax unified\n push {lr}\n ldr r0, =0xE000E200\n movs r1, #1\n"
                     "str r1, [r0]\n isb\n pop {pc}\n .ltorg");
}

KEEP static uint32_t variadic(uint32_t count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    uint32_t result = leaf(va_arg(arguments, uint32_t));
    va_end(arguments);
    return result + count;
}

KEEP static uint32_t with_frame_pointer(uint32_t n)
{
    volatile uint8_t *room = __builtin_alloca((n & 15) + 1);
    room[0] = with_locals(n);
    return room[0];
}

KEEP static uint32_t with_large_frame(uint32_t n)
{
    volatile uint32_t room[100];
    room[n & 63] = leaf(n);
    return room[n & 63];
}

KEEP static uint32_t with_early_return(uint32_t n)
{
    return n & 8 ? n : with_locals(n) + leaf(n);
}

KEEP static uint32_t with_tail_call(uint32_t n)
{
    return with_locals(leaf(n) + n);
}

KEEP static uint32_t with_floats(uint32_t n)
{
#ifdef __ARM_FP
    float kept = (float)n * 0.5F;
    return (uint32_t)(kept * (float)leaf(n) + kept);
#else
    return n;
#endif
}

KEEP static uint32_t choose(uint32_t n)
{
    switch (n & 7) {
    case 0:
        return variadic(1, n) + 1;
    case 1:
        return with_frame_pointer(n) + 2;
    case 2:
        return with_large_frame(n) + 3;
    case 3:
        return with_early_return(n) + 4;
    case 4:
        return with_tail_call(n) + 5;
    case 5:
        return with_floats(n) + 6;
    default:
        return leaf(n) + 7;
    }
}

KEEP static void work(void)
{
    for (uint32_t i = 0; i < 16; i++)
        sum = choose(i);
}

KEEP static void on_interrupt(void)
{
    work();
    sum = 1;
}

KEEP static void on_tick(void)
{
    work();
    raise_interrupt();
    work();
    sum = 2;
}

KEEP static void work_on(void)
{
    while (sum != 0xDEAD) {
        work();
#ifdef BREAKS
        if (DHCSR & 1 && ++thread_stack[0] == BREAKS)
            __asm__ volatile("bkpt 1");
#endif
    }
}

KEEP static void descend(uint32_t depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 0)
        descend(depth - 1);
    sum = 4;
    if (depth == 0)
        work_on();
    sum = 5;
}

KEEP static void thread(void)
{
    descend(DEPTH);
    sum = 3;
}

KEEP static void thread_exit(void)
{
    __builtin_trap();
}

/* Returns into the frame that main() has made. */
__attribute__((naked)) static void on_svc(void)
{
    __asm__ volatile(".syntax unified\n movs r0, #2\n mvns r0, r0\n bx r0");
}

KEEP int main(void)
{
#ifndef ON_MAIN_STACK
    volatile uint32_t *frame = &thread_stack[THREAD_WORDS - 8];
    frame[5] = (uint32_t)thread_exit;
    frame[6] = (uint32_t)thread & ~1U;
    frame[7] = 1U << 24;
    __asm__ volatile("msr psp, %0" : : "r"(frame));
#endif
    SHPR3 = 0xC0000000;
    NVIC_ISER = 1;
#ifdef __OPTIMIZE__
    SYST_RVR = 6007;
#else
    SYST_RVR = 15013;
#endif
    SYST_CSR = 7;
#ifndef ON_MAIN_STACK
    __asm__ volatile("svc 0");
#endif
    thread();
    return (int)sum;
}

void Reset_Handler(void)
{
    sum = main();
    __builtin_trap();
}

__attribute__((section(".isr_vector"), used)) static const Handler vectors[17] = {
    (Handler)_estack, Reset_Handler, [11] = on_svc, [15] = on_tick, [16] = on_interrupt};
