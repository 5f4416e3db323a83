/* A small preemptive scheduler: the most urgent thread that is ready runs.
 *
 * What a debugger reads has FreeRTOS's names, so that tools which know that kernel see the threads.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define THREAD_STACK_WORDS 512

typedef struct xLIST_ITEM {
    struct xLIST_ITEM *pxNext;
    void *pvOwner;
} ListItem;

typedef struct tskTaskControlBlock {
    uint32_t *pxTopOfStack;
    uint32_t uxPriority; /* higher is more urgent */
    uint32_t *pxStack;
    char pcTaskName[16];

    struct tskTaskControlBlock *next; /* by falling priority */
    uint32_t sleep_ticks;
    bool waiting;
    bool notified;

    ListItem xStateListItem;
    uint32_t *pxEndOfStack;
    _Alignas(8) uint32_t stack[THREAD_STACK_WORDS];
} Thread;

/* Before kernel_start(). `entry` must not return. */
void thread_create(Thread *thread, const char *name, uint32_t priority, void (*entry)(void));
_Noreturn void kernel_start(void);

/* For interrupt handlers. */
void kernel_tick(void);
void thread_notify(Thread *thread);

/* For threads. A notification that came since the last wait ends the next one at once. */
void thread_wait(void);
void thread_sleep(uint32_t ticks);
