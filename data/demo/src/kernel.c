#include "kernel.h"

#include "board.h"

#define SCB_ICSR (*(volatile uint32_t *)0xE000ED04)
#define PENDSV_PRIORITY (*(volatile uint8_t *)0xE000ED22)
#define ICSR_PENDSVSET (1U << 28)
#define XPSR_THUMB (1U << 24)
#define RETURN_TO_THREAD_ON_PSP 0xFFFFFFFDU

#define GUARD_WORDS 4
#define STACK_FILL 0xA5A5A5A5U

/* A suspended thread's registers: those that PendSV_Handler() saves, then those that the core does.
 */
typedef struct {
    uint32_t r4_to_r11[8], exc_return;
    uint32_t r0_to_r3[4], r12, lr, pc, xpsr;
} Context;

Thread *volatile pxCurrentTCB;

/* A ring of all the threads, which only debuggers read. */
struct {
    ListItem xListEnd;
} pxReadyTasksLists[1] = {{{&pxReadyTasksLists[0].xListEnd, 0}}};

static Thread *threads;
static Thread idle;

void thread_create(Thread *thread, const char *name, uint32_t priority, void (*entry)(void))
{
    Context *context = (Context *)(thread->stack + THREAD_STACK_WORDS) - 1;
    Thread **link = &threads;

    context->exc_return = RETURN_TO_THREAD_ON_PSP;
    context->pc = (uint32_t)entry & ~1U;
    context->xpsr = XPSR_THUMB;
    thread->pxTopOfStack = context->r4_to_r11;
    thread->pxStack = thread->stack;
    thread->uxPriority = priority;
    for (unsigned i = 0; i + 1 < sizeof thread->pcTaskName && name[i] != '\0'; i++)
        thread->pcTaskName[i] = name[i];
    for (uint32_t *word = thread->stack; word < thread->pxTopOfStack; word++)
        *word = STACK_FILL;
    thread->pxEndOfStack = &thread->stack[THREAD_STACK_WORDS - 2];
    thread->xStateListItem = (ListItem){pxReadyTasksLists[0].xListEnd.pxNext, thread};
    pxReadyTasksLists[0].xListEnd.pxNext = &thread->xStateListItem;

    while (*link != 0 && (*link)->uxPriority >= priority)
        link = &(*link)->next;
    thread->next = *link;
    *link = thread;
}

static void check_stack(const Thread *thread)
{
    for (int i = 0; i < GUARD_WORDS; i++) {
        if (thread->pxStack[i] != STACK_FILL)
            __builtin_trap();
    }
}

static void request_switch(void)
{
    SCB_ICSR = ICSR_PENDSVSET;
}

static void wake(Thread *thread)
{
    thread->waiting = false;
    if (pxCurrentTCB == 0 || thread->uxPriority > pxCurrentTCB->uxPriority)
        request_switch();
}

void kernel_tick(void)
{
    for (Thread *thread = threads; thread != 0; thread = thread->next) {
        if (thread->sleep_ticks != 0 && --thread->sleep_ticks == 0)
            wake(thread);
    }
}

void thread_notify(Thread *thread)
{
    thread->notified = true;
    if (thread->waiting && thread->sleep_ticks == 0)
        wake(thread);
}

/* Call with interrupts masked. The switch happens as they are unmasked. */
static void block(void)
{
    pxCurrentTCB->waiting = true;
    request_switch();
}

void thread_wait(void)
{
    interrupts_disable();
    if (!pxCurrentTCB->notified)
        block();
    interrupts_enable();
    pxCurrentTCB->notified = false;
}

void thread_sleep(uint32_t ticks)
{
    interrupts_disable();
    pxCurrentTCB->sleep_ticks = ticks;
    block();
    interrupts_enable();
}

/* Takes the outgoing thread's saved registers, or 0 at the start, and returns the incoming one's.
 */
__attribute__((used)) static uint32_t *switch_context(uint32_t *saved)
{
    Thread *next = threads;

    if (saved != 0) {
        pxCurrentTCB->pxTopOfStack = saved;
        check_stack(pxCurrentTCB);
    }
    while (next->waiting)
        next = next->next;
    pxCurrentTCB = next;
    return next->pxTopOfStack;
}

/* FAULTMASK holds interrupts off until the return clears it. Bit 4 of LR is clear for a thread that
 * has used the FPU. */
__attribute__((naked)) void PendSV_Handler(void)
{
    __asm__("cpsid f\n"
            "mrs r0, psp\n"
            "cbz r0, 1f\n"
            "tst lr, #16\n"
            "it eq\n"
            "vstmdbeq r0!, {s16-s31}\n"
            "stmdb r0!, {r4-r11, lr}\n"
            "1: push {r0, lr}\n"
            ".cfi_adjust_cfa_offset 8\n"
            ".cfi_rel_offset lr, 4\n"
            "bl switch_context\n"
            "pop {r1, lr}\n"
            ".cfi_adjust_cfa_offset -8\n"
            ".cfi_restore lr\n"
            "ldmia r0!, {r4-r11, lr}\n"
            "tst lr, #16\n"
            "it eq\n"
            "vldmiaeq r0!, {s16-s31}\n"
            "msr psp, r0\n"
            "bx lr\n");
}

static void prvIdleTask(void)
{
    for (;;)
        wait_for_interrupt();
}

void kernel_start(void)
{
    thread_create(&idle, "IDLE", 0, prvIdleTask);
    PENDSV_PRIORITY = 0xFF;
    __asm__ volatile("msr psp, %0" : : "r"(0));
    request_switch();
    interrupts_enable();
    for (;;)
        continue;
}
