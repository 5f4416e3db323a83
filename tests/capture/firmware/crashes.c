/* Works for WHEN ticks of 1 ms, and then crashes in crash(), which step() and work() lead to.
 *
 * KIND names the function that does it. Where it happens:
 *   ON_PSP       in a thread with a stack of its own
 *   IN_HANDLER   in SysTick's handler
 *   WITH_FP      with floating-point state in the frame
 * What the firmware does about it:
 *   SEPARATE     enables MemManage, BusFault and UsageFault, which SysTick preempts
 *   REPORTS      the handler calls further, with registers of its own
 *   SLEEPS       the handler sleeps
 *   LOCKS_UP     the handler faults too
 *   RESETS       the handler resets the chip after so many rounds of a delay
 *   PROBES       start-up code has survived a bus fault, whose status it left behind
 */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define ITM_PORT0 (*(volatile uint8_t *)0xE0000000)
#define ITM_TER REGISTER(0xE0000E00)
#define ITM_TCR REGISTER(0xE0000E80)
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define ICSR REGISTER(0xE000ED04)
#define AIRCR REGISTER(0xE000ED0C)
#define CCR REGISTER(0xE000ED14)
#define SHPR1 REGISTER(0xE000ED18)
#define SHCSR REGISTER(0xE000ED24)
#define CPACR REGISTER(0xE000ED88)
#define MPU_CTRL REGISTER(0xE000ED94)
#define MPU_RBAR REGISTER(0xE000ED9C)
#define MPU_RASR REGISTER(0xE000EDA0)
#define FUNCTION __attribute__((noipa, used))
#define INLINE static inline __attribute__((always_inline))
#define NOWHERE 0x30000010

#ifndef WHEN
#define WHEN 0
#endif

typedef void (*Handler)(void);
extern uint32_t _estack[];
void Reset_Handler(void);

volatile uint32_t ticks, sum, zero, probing;
static volatile float level;
static volatile Handler callback;
static uint64_t thread_stack[128];

static struct tskTaskControlBlock {
    uint64_t *pxTopOfStack;
    char pcTaskName[8];
} thread;
struct tskTaskControlBlock *volatile pxCurrentTCB;

INLINE void delay(uint32_t rounds)
{
    __asm__ volatile("1: nop; nop; subs %0, #1; bne 1b" : "+l"(rounds) : : "cc");
}

INLINE void settle(void)
{
    __asm__ volatile("dsb; isb" : : : "memory");
}

INLINE void call(uint32_t address)
{
    callback = (Handler)address;
    callback();
}

INLINE void guard_null(void)
{
    MPU_RBAR = 0x10;
    MPU_RASR = 1U << 28 | 7 << 1 | 1;
    MPU_CTRL = 5;
    settle();
}

INLINE void bad_read(void)
{
    sum = REGISTER(NOWHERE);
}

INLINE void bad_write(void)
{
    REGISTER(NOWHERE) = sum;
    delay(3);
}

INLINE void null_read(void)
{
    guard_null();
    sum = REGISTER(zero + 4);
}

INLINE void null_write(void)
{
    guard_null();
    REGISTER(zero + 8) = sum;
}

INLINE void null_call(void)
{
    call(zero);
}

INLINE void wild_call(void)
{
    call(NOWHERE | 1);
}

INLINE void device_call(void)
{
    call(0x40000001);
}

INLINE void undefined(void)
{
    __asm__ volatile("udf #0");
}

INLINE void unaligned(void)
{
    CCR |= 1 << 3;
    settle();
    sum = REGISTER(zero + 0x20000001);
}

INLINE void divide(void)
{
    CCR |= 1 << 4;
    settle();
    sum = ticks / zero;
}

INLINE void no_fpu(void)
{
    CPACR = 0;
    settle();
    __asm__ volatile(".inst.w 0xEE300A00"); /* vadd.f32 s0, s0, s0 */
}

INLINE void breakpoint(void)
{
    __asm__ volatile("bkpt #0");
}

INLINE void bad_return(void)
{
    ICSR = 1 << 28;
    delay(3);
}

INLINE void bad_unstack(void)
{
    __asm__ volatile("svc #0");
}

INLINE void bad_stack(void)
{
    __asm__ volatile("mov sp, %0; svc #0" : : "l"(0x20000000));
}

__attribute__((naked)) static void on_pendsv(void)
{
    __asm__ volatile("movs r0, #10; mvns r0, r0; bx r0");
}

__attribute__((naked)) static void on_svc(void)
{
    __asm__ volatile("movs r0, #3; lsls r0, #28; msr psp, r0; bx lr");
}

FUNCTION static void crash(void)
{
#ifdef WITH_FP
    level = level * 1.5F + 1;
#endif
    KIND();
    sum++;
}

FUNCTION static void step(void)
{
    volatile uint32_t seen = ticks;
    if (seen + 1 > WHEN)
        crash();
    sum += seen;
}

FUNCTION static void filter(void)
{
    delay(500);
}

FUNCTION static void say(const char *text)
{
    while (*text != 0 && (ITM_TCR & 1) && (ITM_TER & 1))
        if (ITM_PORT0 != 0)
            ITM_PORT0 = *text++;
}

FUNCTION static void work(void)
{
    for (uint32_t said = 0;;) {
        filter();
        if (ticks / 64 != said) {
            said = ticks / 64;
            say("<ok>\n");
        }
#ifndef IN_HANDLER
        step();
#endif
    }
}

FUNCTION static void on_tick(void)
{
    ticks++;
#ifdef IN_HANDLER
    step();
    sum++;
#endif
}

FUNCTION static void blink(void)
{
    __asm__ volatile("movs r4, #4; movs r5, #5; movs r6, #6" : : : "r4", "r5", "r6", "cc");
    delay(2000);
}

FUNCTION static void on_fault(void)
{
#if defined(RESETS)
    delay(RESETS);
    AIRCR = 0x05FA0004;
#elif defined(LOCKS_UP)
    blink();
    undefined();
#endif
    for (;;) {
#if defined(REPORTS)
        blink();
#elif defined(SLEEPS)
        __asm__ volatile("wfi");
#endif
    }
}

#ifdef PROBES
__attribute__((naked)) static void on_first_fault(void)
{
    __asm__ volatile("ldr r0, =probing; ldr r0, [r0]; cmp r0, #0; beq on_fault;"
                     "ldr r0, [sp, #24]; adds r0, #2; str r0, [sp, #24]; bx lr");
}
#else
#define on_first_fault on_fault
#endif

__attribute__((section(".isr_vector"), used)) static const Handler vectors[16] = {
    (Handler)_estack, Reset_Handler, on_fault,      on_first_fault,   on_fault,
    on_fault,         on_fault,      [11] = on_svc, [14] = on_pendsv, on_tick};

__attribute__((naked)) static void start_thread(uint64_t *top, Handler entry)
{
    __asm__ volatile("msr psp, r0; movs r0, #2; msr control, r0; isb;"
                     "movs r0, #0; mov lr, r0; bx r1");
}

void Reset_Handler(void)
{
    ticks = zero = probing = 0;
    CPACR = 0xF << 20;
#ifdef PROBES
    probing = 1;
    __asm__ volatile("ldr.n %0, [%0]" : "+l"((uint32_t){NOWHERE + 0x40}) : : "memory");
    probing = 0;
#endif
#ifdef SEPARATE
    SHPR1 = 0x00808080;
    SHCSR = 7 << 16;
#endif
    SYST_RVR = 16001 - 1;
    SYST_CSR = 7;
#ifdef ON_PSP
    thread.pcTaskName[0] = 'r';
    thread.pcTaskName[1] = 'x';
    pxCurrentTCB = &thread;
    start_thread(thread_stack + 128, work);
#else
    work();
#endif
    sum++;
}
