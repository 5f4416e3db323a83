/* Three threads that take turns, kept as one of the known kernels would keep them. Only the names
 * and the shapes of the variables are that kernel's. The threads are coroutines of main(), which
 * spends 3, 2 and 1 parts of its time in them; the last stands for the idle thread.
 *
 *   FREERTOS, FREERTOS_SMP, ZEPHYR, THREADX, RTX5, EARLY_RTX5, LITEOS_M, LITEOS_5, EARLY_LITEOS,
 *   CHIBIOS, CHIBIOS_6, RT_THREAD_4, RT_THREAD_5, RT_THREAD, NUTTX, EARLY_NUTTX, UCOS, RIOT
 *   NO_IDLE_THREAD  RIOT sleeps in PendSV, with the pointer left on the second thread
 *   IMITATES    also has the variables of FreeRTOS and µC/OS-III, which nothing writes
 *   (none)      a kernel of its own, which keeps the running thread's number in a byte
 *   UNNAMED     gives no thread a name
 *   REUSES      puts another thread in the second control block, after about a second
 *   IDLE_WRITES writes the pointer all the time that it idles
 *   TAKES_COMPARATORS=N  uses the last N of the DWT's four for itself
 *   MUTES_WATCH=N  turns the last comparator off, in each round of turns from the Nth on
 *   BRIEF       turns last a few hundred microseconds
 *   TICKS       has a 1 kHz tick, whose handler and a second one take 7 us each
 *   STAYS       never leaves the first thread, and has bursts of trace that overflow
 */
#include <stddef.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define DEMCR REGISTER(0xE000EDFC)
#define DWT_FUNCTION(n) REGISTER(0xE0001028 + 16 * (n))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define SYST_CVR REGISTER(0xE000E018)
#define SHPR3 REGISTER(0xE000ED20)
#define ICSR REGISTER(0xE000ED04)
#define PENDSVSET (1 << 28)
#define ITM_PORT(n) REGISTER(0xE0000000 + 4 * (n))
#define ITM_TER REGISTER(0xE0000E00)
#define ITM_LAR REGISTER(0xE0000FB0)

typedef void (*Entry)(void);
extern uint32_t _estack[];
void Reset_Handler(void);

#if defined FREERTOS || defined FREERTOS_SMP
typedef struct tskTaskControlBlock {
    uint32_t lists[12];
    char pcTaskName[10];
} Block;
#define NAME_ARRAY pcTaskName
#ifdef FREERTOS
Block *volatile pxCurrentTCB;
static Block *volatile xIdleTaskHandle;
#define CURRENT pxCurrentTCB
#define IDLE xIdleTaskHandle
#else
Block *volatile pxCurrentTCBs[2];
static Block *volatile xIdleTaskHandles[2];
#define CURRENT pxCurrentTCBs[0]
#define IDLE xIdleTaskHandles[0]
#endif

#elif defined ZEPHYR
typedef struct k_thread {
    uint32_t base[20];
    struct {
        Entry pEntry;
        void *parameter1;
    } entry;
    uint8_t odd;
    char name[32];
} Block;
struct {
    struct {
        uint32_t nested;
        char *irq_stack;
        Block *volatile current, *volatile idle_thread;
    } cpus[1];
} _kernel;
#define NAME_ARRAY name
#define ENTRY entry.pEntry
#define CURRENT _kernel.cpus[0].current
#define IDLE _kernel.cpus[0].idle_thread

#elif defined THREADX
typedef struct TX_THREAD_STRUCT {
    uint32_t head[10];
    const char *tx_thread_name;
    uint32_t middle[6];
    Entry tx_thread_entry;
} Block;
Block *volatile _tx_thread_current_ptr;
#define NAME tx_thread_name
#define ENTRY tx_thread_entry
#define CURRENT _tx_thread_current_ptr
#define IDLE_BLOCK NULL

#elif defined RTX5 || defined EARLY_RTX5
typedef struct {
    uint32_t head;
    const char *name;
    uint32_t middle[13];
#ifdef RTX5
    uint32_t thread_addr;
#define ENTRY thread_addr
#define INFO osRtxInfo
#else
#define INFO os_Info
#endif
} Block;
struct {
    uint32_t head[5];
    struct {
        struct {
            Block *volatile curr, *next;
        } run;
        Block *volatile idle;
    } thread;
} INFO;
#define NAME name
#define CURRENT INFO.thread.run.curr
#define IDLE INFO.thread.idle

#elif defined LITEOS_M || defined LITEOS_5
typedef struct {
    uint32_t head[9];
    Entry taskEntry;
    uint32_t middle[3];
    const char *taskName;
} LosTaskCB;
#define Block LosTaskCB
#define NAME taskName
#define ENTRY taskEntry
#define rest OsIdleTask
#ifdef LITEOS_M
struct {
    LosTaskCB *volatile runTask, *newTask;
} g_losTask;
#define CURRENT g_losTask.runTask
#else
void *volatile g_runTask;
#define CURRENT g_runTask
#endif

#elif defined EARLY_LITEOS
typedef struct {
    uint32_t head[5];
    Entry pfnTaskEntry;
    const char *pcTaskName;
} Block;
struct {
    Block *volatile pstRunTask, *pstNewTask;
} g_stLosTask;
#define NAME pcTaskName
#define ENTRY pfnTaskEntry
#define CURRENT g_stLosTask.pstRunTask
#define rest osIdleTask

#elif defined CHIBIOS || defined CHIBIOS_6
typedef struct ch_thread {
    uint32_t head[7];
    const char *name;
} Block;
#ifdef CHIBIOS
uint32_t ch_system;
#define INSTANCE ch0
#define rest __idle_thread
#else
uint32_t ch_idle_thread_wa[8];
#define INSTANCE ch
#define rest _idle_thread
#endif
struct {
    struct {
        uint32_t pqueue[3];
        Block *volatile current;
    } rlist;
} INSTANCE;
#define NAME name
#define CURRENT INSTANCE.rlist.current
#define IDLE_NAME "idle"

#elif defined RT_THREAD_4 || defined RT_THREAD_5 || defined RT_THREAD
typedef struct rt_thread {
#ifdef RT_THREAD_4
    char name[8];
#define NAME_ARRAY name
#define rest rt_thread_idle_entry
#else
    struct {
        char name[8];
    } parent;
#define NAME_ARRAY parent.name
#define rest idle_thread_entry
#endif
    uint32_t middle[4];
    void *entry;
} Block;
uint32_t _object_container[4];
#ifdef RT_THREAD
static struct {
    Block *volatile current_thread, *volatile idle_thread;
} _cpu;
#define CURRENT _cpu.current_thread
#else
Block *volatile rt_current_thread;
#define CURRENT rt_current_thread
#endif
#define ENTRY entry
#define IDLE_NAME "tidle0"

#elif defined NUTTX || defined EARLY_NUTTX
typedef struct tcb_s {
    uint32_t head[7];
    union {
        Entry pthread, main;
    } entry;
    char name[32];
} Block;
struct {
    struct dq_entry_s *volatile head, *tail;
} g_readytorun;
#ifdef NUTTX
Block *volatile g_running_tasks[1];
static Block g_idletcb[1];
#define CURRENT g_running_tasks[0]
#define IDLE_BLOCK g_idletcb
#else
static Block g_idletcb;
#define CURRENT g_readytorun.head
#define IDLE_BLOCK &g_idletcb
#endif
#define NAME_ARRAY name
#define ENTRY entry.main
#define rest up_idle

#elif defined UCOS
typedef struct os_tcb {
    uint32_t head[3];
    const char *NamePtr;
    uint32_t middle[5];
    Entry TaskEntryAddr;
} Block;
Block *volatile OSTCBCurPtr;
Block OSIdleTaskTCB;
#define NAME NamePtr
#define ENTRY TaskEntryAddr
#define CURRENT OSTCBCurPtr
#define IDLE_BLOCK &OSIdleTaskTCB
#define rest OS_IdleTask

#elif defined RIOT
typedef struct _thread {
    uint32_t head[9];
    const char *name;
} Block;
Block *volatile sched_active_thread;
#ifdef NO_IDLE_THREAD
#define on_pendsv isr_pendsv
#else
char idle_stack[32];
#endif
#define NAME name
#define CURRENT sched_active_thread
#define IDLE_NAME "idle"
#define rest idle_thread

#else
#define NUMBERED
typedef uint32_t Block;
struct {
    uint8_t flags;
    volatile uint8_t running;
} scheduler;
#endif

#ifdef IMITATES
Block *pxCurrentTCB, *OSTCBCurPtr;
#endif

#ifndef IDLE_NAME
#define IDLE_NAME "rest"
#endif

#ifndef IDLE_BLOCK
#define IDLE_BLOCK &blocks[2]
#endif

#ifdef BRIEF
#define BREVITY 8
#else
#define BREVITY 1
#endif

static Block blocks[3];
static volatile uint32_t sum, seed;

static void switch_to(Block *block)
{
#ifdef NUMBERED
    scheduler.running = block - blocks;
#else
    CURRENT = (void *)block;
#endif
}

/* Turns vary in length, so that samples cannot lock to them. */
__attribute__((always_inline)) static inline void spin(uint32_t parts)
{
    seed = seed * 1664525 + 1013904223;
    for (uint32_t i = parts * (2000 + (seed >> 22)) / BREVITY; i > 0; i--)
        sum += i;
}

__attribute__((noipa)) static void measure(void)
{
    spin(3);
}

__attribute__((noipa)) static void report(void)
{
    spin(2);
}

__attribute__((noipa)) static void upgrade(void)
{
    spin(2);
}

__attribute__((noipa)) static void rest(void)
{
#ifdef IDLE_WRITES
    for (uint32_t i = 0; i < 40000; i++)
        switch_to(IDLE_BLOCK);
#endif
    spin(1);
}

static void create(Block *block, const char *name, Entry entry)
{
#ifdef UNNAMED
    name = NULL;
#endif
#ifdef NAME_ARRAY
    for (size_t i = 0; name != NULL && (block->NAME_ARRAY[i] = name[i]) != '\0'; i++)
        continue;
#elif defined NAME
    block->NAME = name;
#endif
#ifdef ENTRY
    block->ENTRY = (__typeof__(block->ENTRY))entry;
#endif
}

static void stay(void)
{
    DEMCR |= 1 << 24;
    ITM_LAR = 0xC5ACCE55;
    ITM_TER = 1 << 9;
    for (switch_to(&blocks[0]);;) {
        for (int i = 0; i < 60; i++)
            measure();
        for (int i = 0; i < 20; i++)
            ITM_PORT(9) = 0x01020304;
    }
}

#ifdef NO_IDLE_THREAD
__attribute__((noipa)) static void sched_arch_idle(void)
{
    SYST_RVR = 15000 + (seed >> 20);
    SYST_CVR = 0;
    SYST_CSR = 7;
    __asm__ volatile("wfi");
    SYST_CSR = 0;
}
#endif

__attribute__((noipa)) static void on_pendsv(void)
{
#ifdef NO_IDLE_THREAD
    sched_arch_idle();
#endif
    for (uint32_t i = 0; i < 12; i++)
        sum += i;
}

static void on_tick(void)
{
#ifndef NO_IDLE_THREAD
    on_pendsv();
    ICSR = PENDSVSET;
#endif
}

void Reset_Handler(void)
{
    create(&blocks[0], "sensor", measure);
    create(&blocks[1], "rädio", report);
    Block *idle = IDLE_BLOCK;
    if (idle != NULL)
        create(idle, IDLE_NAME, rest);
#ifdef IDLE
    IDLE = &blocks[2];
#endif
#ifdef TAKES_COMPARATORS
    DEMCR |= 1 << 24;
    for (int n = 4 - TAKES_COMPARATORS; n < 4; n++)
        DWT_FUNCTION(n) = 6;
#endif
#ifdef TICKS
    SYST_RVR = 16000 - 1;
    SYST_CSR = 7;
#endif
#ifdef STAYS
    stay();
#endif

    Entry second = report;
    for (uint32_t turn = 0;; turn++) {
#ifdef REUSES
        if (turn == 120)
            create(&blocks[1], "updater", second = upgrade);
#endif
#ifdef MUTES_WATCH
        volatile uint32_t *volatile last_function = &DWT_FUNCTION(3);
        if (turn >= MUTES_WATCH)
            *last_function = 0;
#endif
        switch_to(&blocks[0]);
        measure();
        switch_to(&blocks[1]);
        second();
#ifdef NO_IDLE_THREAD
        SHPR3 = 0xFF << 16; /* below SysTick, which ends the sleep */
        ICSR = PENDSVSET;
        __asm__ volatile("isb");
#else
        switch_to(IDLE_BLOCK);
        rest();
#endif
    }
}

__attribute__((section(".isr_vector"), used)) static const Entry vectors[16] = {
    (Entry)_estack, Reset_Handler, [14] = on_pendsv, on_tick};
