/* Three threads' stacks, listed and filled as one of these kernels would. Only the names and the
 * shapes of the variables are that kernel's. Each stack is used once, and `deepest` gets the number
 * of bytes by which the stack pointer went down.
 *
 *   CHIBIOS_6, CHIBIOS_7, CHIBIOS_8, RT_THREAD_4, RT_THREAD, NUTTX, NUTTX_10, RIOT
 *   UCOS, or none of those: µC/OS-III
 *   UNFILLED    the second thread's stack has no fill
 *   RED_ZONE=N  µC/OS-III's stacks start with N guard words
 *   OVERFLOWS   the second thread reaches three words into those
 */
#include <stddef.h>
#include <stdint.h>

#define THREADS 3
#define FRAME_BYTES 32

typedef void (*Entry)(void);
typedef struct Link {
    struct Link *next, *prev;
} Link;

extern uint32_t _estack[];
void Reset_Handler(void);

#if defined CHIBIOS_6 || defined CHIBIOS_7 || defined CHIBIOS_8
typedef struct ch_thread {
    uint32_t head[3];
    struct {
        uint32_t *sp;
    } ctx;
#ifdef CHIBIOS_6
    struct ch_thread *newer, *older;
#else
    Link rqueue;
#endif
    const char *name;
    uint32_t *wabase;
#ifdef CHIBIOS_8
    void *waend;
#endif
} Block;
#ifdef CHIBIOS_6
#define INSTANCE ch
#else
#define INSTANCE ch0
#endif
struct {
    struct {
        uint32_t head[4];
#ifdef CHIBIOS_6
        Block *newer, *older;
#endif
        Block *current;
    } rlist;
#ifndef CHIBIOS_6
    struct {
        Link queue;
    } reglist;
#endif
    Block mainthread;
} INSTANCE;
#define CURRENT INSTANCE.rlist.current
#define FIRST_BLOCK &INSTANCE.mainthread
#define FILL(word) 0x55555555
#define SP ctx.sp

#elif defined RT_THREAD_4 || defined RT_THREAD
typedef struct rt_thread {
#ifdef RT_THREAD_4
    char name[8];
    uint32_t type;
    Link list;
#define OBJECT(block) (*(block))
#else
    struct {
        char name[8];
        uint32_t type;
        Link list;
    } parent;
#define OBJECT(block) (block)->parent
#endif
    void *sp, *stack_addr;
    uint32_t stack_size;
} Block;
struct {
    uint32_t type;
    Link object_list;
} _object_container[2];
#ifdef RT_THREAD_4
Block *rt_current_thread;
#define CURRENT rt_current_thread
#else
struct {
    Block *current_thread;
} _cpu;
#define CURRENT _cpu.current_thread
#endif
#define FILL(word) 0x23232323
#define SP sp

#elif defined NUTTX || defined NUTTX_10
typedef struct tcb_s {
    uint32_t head[9];
    size_t adj_stack_size;
    void *stack_base_ptr;
    struct {
        uint32_t *regs;
    } xcp;
    char name[32];
} Block;
Block *g_running_tasks[1];
uint32_t g_intstackalloc[100];
#define HANDLER_STACK g_intstackalloc
#ifdef NUTTX
Block **g_pidhash;
volatile int g_npidhash;
#else
struct {
    Block *tcb;
    int16_t pid;
} g_pidhash[8];
#endif
#define CURRENT g_running_tasks[0]
#define FILL(word) 0xDEADBEEF
#define SP xcp.regs

#elif defined RIOT
typedef struct _thread {
    void *sp;
    uint32_t middle[7];
    void *stack_start;
    const char *name;
    int stack_size;
} Block;
volatile Block *sched_active_thread, *sched_threads[33];
volatile int sched_num_threads;
#define CURRENT sched_active_thread
#define FILL(word) (uint32_t)(word)
#define SP sp

#else
typedef struct os_tcb {
    uint32_t *StkPtr;
    const char *NamePtr;
    uint32_t *StkBasePtr;
    uint8_t PendOn, TaskState;
    uint32_t StkSize;
    struct os_tcb *DbgNextPtr;
} Block;
Block *OSTCBCurPtr, *OSTaskDbgListPtr;
uint32_t OSCfg_ISRStk[100];
#define HANDLER_STACK OSCfg_ISRStk
#define CURRENT OSTCBCurPtr
#define FILL(word) 0
#define SP StkPtr
#endif

/* Some kernels keep the block at the top of the stack. */
static struct {
    uint32_t stack[256];
    Block block;
} first;
static struct {
    uint32_t stack[128];
    Block block;
} second;
static struct {
    uint32_t stack[200];
    Block block;
} third;
__asm__(".global __main_thread_stack_end__\n.set __main_thread_stack_end__, first + 1024");

#ifndef FIRST_BLOCK
#define FIRST_BLOCK &first.block
#endif

static volatile uint32_t deepest[THREADS + 1];

__attribute__((unused)) static void append(Link *ring, Link *link)
{
    if (ring->next == NULL)
        ring->next = ring->prev = ring;
    *link = (Link){ring, ring->prev};
    ring->prev = ring->prev->next = link;
}

__attribute__((unused)) static void copy(char *to, const char *from)
{
    while ((*to++ = *from++) != '\0')
        continue;
}

static void list(int index, Block *block, const char *name, uint32_t *stack, uint32_t words)
{
#if defined CHIBIOS_6 || defined CHIBIOS_7 || defined CHIBIOS_8
    block->name = name;
    block->wabase = stack;
#ifdef CHIBIOS_8
    block->waend = index == 0 ? (void *)(stack + words) : block + 1;
#endif
#ifdef CHIBIOS_6
    block->newer = index == 0 ? (Block *)&ch.rlist : ch.rlist.newer;
    ch.rlist.newer = block;
#else
    append(&ch0.reglist.queue, &block->rqueue);
#endif
#elif defined RT_THREAD_4 || defined RT_THREAD
    copy(OBJECT(block).name, name);
    block->stack_addr = stack;
    block->stack_size = 4 * words;
    append(&_object_container[0].object_list, &OBJECT(block).list);
#elif defined NUTTX || defined NUTTX_10
    copy(block->name, name);
    block->stack_base_ptr = stack;
    block->adj_stack_size = 4 * words;
#ifdef NUTTX
    static Block *table[8];
    table[3 * index] = block;
    g_pidhash = table;
    g_npidhash = 8;
#else
    g_pidhash[3 * index].tcb = block;
    g_pidhash[3 * index].pid = 3 * index;
#endif
#elif defined RIOT
    block->name = name;
    block->stack_start = stack;
    block->stack_size = 4 * words + sizeof *block;
    stack[0] = (uint32_t)stack;
    sched_threads[1 + 2 * index] = block;
    sched_num_threads++;
#else
    block->NamePtr = name;
    block->StkBasePtr = stack;
    block->StkSize = words;
    block->DbgNextPtr = OSTaskDbgListPtr;
    OSTaskDbgListPtr = block;
#endif
}

/* Pushes `words` on that stack, and returns how far its pointer went. */
static uint32_t use(uint32_t *high, uint32_t words)
{
    uint32_t own, sp;
    __asm__ volatile("mov %0, sp\n mov sp, %3\n"
                     "1: push {%2}\n subs %2, #1\n bne 1b\n"
                     "mov %1, sp\n mov sp, %0"
                     : "=&r"(own), "=&r"(sp), "+r"(words)
                     : "r"(high)
                     : "cc", "memory");
    return (uint32_t)high - sp;
}

static void create(int index, Block *block, const char *name, uint32_t *stack, uint32_t words,
                   uint32_t used_words)
{
    for (volatile uint32_t *word = stack; word < stack + words; word++) {
        *word = FILL(word);
#ifdef UNFILLED
        if (index == 1)
            *word = 0x1234;
#endif
#ifdef RED_ZONE
        if (word < stack + RED_ZONE)
            *word = 0xABCD2345;
#endif
    }
    block->SP = stack + words - FRAME_BYTES / 4;
    list(index, block, name, stack, words);
    deepest[index] = use(stack + words, used_words);
}

void Reset_Handler(void)
{
    create(0, FIRST_BLOCK, "sensor", first.stack, 256, 100);
#ifdef OVERFLOWS
    create(1, &second.block, "rädio", second.stack, 128, 128 - RED_ZONE + 3);
#else
    create(1, &second.block, "rädio", second.stack, 128, 105);
#endif
    create(2, &third.block, "parked", third.stack, 200, FRAME_BYTES / 4);
#ifdef HANDLER_STACK
    for (volatile uint32_t *word = HANDLER_STACK; word < HANDLER_STACK + 100; word++)
        *word = FILL(word);
    deepest[THREADS] = use(HANDLER_STACK + 100, 30);
#endif
    CURRENT = FIRST_BLOCK;
    for (;;)
        __asm__ volatile("nop" ::: "memory");
}

__attribute__((section(".isr_vector"), used)) static const Entry vectors[16] = {(Entry)_estack,
                                                                                Reset_Handler};
