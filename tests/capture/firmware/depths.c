/* Threads whose stacks have been used to known depths, listed as one of the known kernels would
 * list them. Only the names and the shapes of the variables are that kernel's.
 *
 *   FREERTOS, FREERTOS_SMP, ZEPHYR, THREADX, RTX5, LITEOS; or none, for firmware without threads
 *   HIGH_ADDRESS, HEAP  FreeRTOS keeps the stacks' ends; or has them in blocks of its heap
 *   MPU         FreeRTOS saves a thread's registers in its control block
 *   POOLED      all stacks are parts of one array
 *   SENTINEL, UNLISTED  Zephyr has a guard word; or no list of its threads
 *   RANDOM_FILL ThreadX has a fill for each thread
 *   NO_FILL     fills no stack
 *   OVERFLOWS   writes below the second thread's stack
 *   CHANGES=N   in turn N, ends the second thread, starts a fourth, and deepens the first
 *   CHURNS      all the time, starts and ends a fourth whose memory is used for other things in
 *               between, and moves the others from list to list
 *   DAMAGE=P    after a while, sets the second thread's link to P
 *   SLEEPS      sleeps for half of the time
 *   PAINTS      fills the top 2 KiB of the main stack, and uses 600 bytes of it
 *   RUNS_DEEP   spends its time 400 bytes deep in the third thread's stack
 */
#include <stddef.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define THREADS 4

typedef void (*Entry)(void);
typedef volatile uint32_t Word;
extern Word _estack[], _sbss[], _ebss[];
void Reset_Handler(void);

static const char *const names[THREADS] = {"sensor", "=rädio<b>", "parked", "visitor"};
static const uint32_t sizes[THREADS] = {256, 128, 201, 64}, depths[THREADS] = {100, 120, 16, 20};

static void copy_name(volatile char *to, const char *name)
{
    while ((*to++ = *name++) != '\0')
        continue;
}

#if defined FREERTOS || defined FREERTOS_SMP
#define FILL 0xA5A5A5A5
typedef volatile struct xLIST_ITEM {
    uint32_t xItemValue;
    volatile struct xLIST_ITEM *pxNext, *pxPrevious;
    volatile void *pvOwner, *pxContainer;
} Item;
typedef volatile struct {
    uint32_t uxNumberOfItems;
    Item *pxIndex;
    struct {
        uint32_t xItemValue;
        Item *pxNext, *pxPrevious;
    } xListEnd;
} List;
typedef volatile struct {
    Word *pxTopOfStack;
#ifdef MPU
    Word xMPUSettings[20];
#endif
    Item xStateListItem, xEventListItem;
    Word *pxStack;
    char pcTaskName[16];
#ifdef HIGH_ADDRESS
    Word *pxEndOfStack;
#endif
} Block;
#ifdef FREERTOS
Block *volatile pxCurrentTCB;
#define CURRENT pxCurrentTCB
#else
Block *volatile pxCurrentTCBs[2];
#define CURRENT pxCurrentTCBs[0]
#endif
List pxReadyTasksLists[5], xDelayedTaskList1, xSuspendedTaskList;
Word uxCurrentNumberOfTasks;
#define NEXT xStateListItem.pxNext

static void put_in(List *list, Block *block)
{
    Item *end = (Item *)&list->xListEnd, *item = &block->xStateListItem;
    if (end->pxNext == NULL)
        end->pxNext = end->pxPrevious = end;
    item->pxNext = end;
    item->pxPrevious = end->pxPrevious;
    end->pxPrevious->pxNext = item;
    end->pxPrevious = item;
    item->pxContainer = list;
}

static void take_out(Block *block)
{
    Item *item = &block->xStateListItem;
    item->pxNext->pxPrevious = item->pxPrevious;
    item->pxPrevious->pxNext = item->pxNext;
    item->pxContainer = NULL;
}

static void add(Block *block, int n, Word *low, Word *sp)
{
    block->pxTopOfStack = sp;
#ifdef MPU
    block->pxTopOfStack = &block->xMPUSettings[19];
#endif
    block->pxStack = low;
#ifdef HIGH_ADDRESS
    block->pxEndOfStack = (Word *)((uint32_t)(low + sizes[n] - 1) & ~7U);
#endif
    copy_name(block->pcTaskName, names[n]);
    block->xStateListItem.pvOwner = block;
    uxCurrentNumberOfTasks++;
    put_in(n == 2 ? &xSuspendedTaskList : &pxReadyTasksLists[3], block);
}

static void drop(Block *block)
{
    take_out(block);
    uxCurrentNumberOfTasks--;
}

#define MOVES
static void move(Block *block, uint32_t choice)
{
    take_out(block);
    put_in(choice % 2 ? &xDelayedTaskList1 : &pxReadyTasksLists[choice % 5], block);
}

#elif defined ZEPHYR
#define FILL 0xAAAAAAAA
#ifdef SENTINEL
#define GUARD 0xF0F0F0F0
#endif
typedef volatile struct k_thread {
    struct {
        uint8_t user_options, thread_state;
    } base;
    struct {
        uint32_t v[8], psp;
    } callee_saved;
    volatile struct k_thread *next_thread;
    char name[32];
    struct {
        uintptr_t start;
        size_t size;
    } stack_info;
} Block;
volatile struct {
    struct {
        Block *current;
    } cpus[1];
#ifndef UNLISTED
    Block *threads;
#define HEAD _kernel.threads
#endif
} _kernel;
#ifdef UNLISTED
static Block *volatile HEAD;
#endif
Word z_interrupt_stacks[160];
#define CURRENT _kernel.cpus[0].current
#define NEXT next_thread

static void add(Block *block, int n, Word *low, Word *sp)
{
    block->base.thread_state = 0;
    block->callee_saved.psp = (uint32_t)sp;
    block->stack_info.start = (uintptr_t)low;
    block->stack_info.size = 4 * sizes[n];
    copy_name(block->name, names[n]);
    block->next_thread = HEAD;
    HEAD = block;
}

static void drop(Block *block)
{
    Block *volatile *link = &HEAD;
    while (*link != block)
        link = &(*link)->next_thread;
    block->base.thread_state = 8;
    *link = block->next_thread;
}

#elif defined THREADX
typedef volatile struct TX_THREAD_STRUCT {
    uint32_t tx_thread_id;
    Word *tx_thread_stack_ptr, *tx_thread_stack_start;
    uint32_t tx_thread_stack_size;
    const char *tx_thread_name;
    volatile struct TX_THREAD_STRUCT *tx_thread_created_next, *tx_thread_created_previous;
#ifdef RANDOM_FILL
    uint32_t tx_thread_stack_fill_value;
#define FILL (0x17171717U * (n + 1))
#else
#define FILL 0xEFEFEFEF
#endif
} Block;
Block *volatile _tx_thread_current_ptr, *volatile _tx_thread_created_ptr;
Word _tx_thread_created_count;
#define CURRENT _tx_thread_current_ptr
#define NEXT tx_thread_created_next

static void add(Block *block, int n, Word *low, Word *sp)
{
    block->tx_thread_stack_ptr = sp;
    block->tx_thread_stack_start = low;
    block->tx_thread_stack_size = 4 * sizes[n];
    block->tx_thread_name = names[n];
#ifdef RANDOM_FILL
    block->tx_thread_stack_fill_value = FILL;
#endif
    block->tx_thread_id = 0x54485244;
    if (_tx_thread_created_count++ == 0)
        _tx_thread_created_ptr = block->NEXT = block->tx_thread_created_previous = block;
    Block *first = _tx_thread_created_ptr, *last = first->tx_thread_created_previous;
    block->NEXT = first;
    block->tx_thread_created_previous = last;
    first->tx_thread_created_previous = last->NEXT = block;
}

static void drop(Block *block)
{
    block->tx_thread_id = 0;
    _tx_thread_created_count--;
    block->NEXT->tx_thread_created_previous = block->tx_thread_created_previous;
    block->tx_thread_created_previous->NEXT = block->NEXT;
}

#elif defined RTX5
#define FILL 0xCCCCCCCC
#define GUARD 0xE25A2EA5
typedef volatile struct osRtxThread_s {
    uint8_t id, state;
    const char *name;
    volatile struct osRtxThread_s *thread_next, *delay_next;
    Word *stack_mem;
    uint32_t stack_size, sp;
} Block;
volatile struct {
    struct {
        struct {
            Block *curr, *next;
        } run;
        struct {
            Block *thread_list;
        } ready;
        Block *delay_list, *wait_list;
    } thread;
} osRtxInfo;
#define CURRENT osRtxInfo.thread.run.curr
#define NEXT thread_next

/* The running thread is in no list. */
static void add(Block *block, int n, Word *low, Word *sp)
{
    block->name = names[n];
    block->stack_mem = low;
    block->stack_size = 4 * sizes[n];
    block->sp = (uint32_t)sp;
    block->thread_next = block->delay_next = NULL;
    block->state = n == 0 ? 2 : n == 1 ? 1 : 0x13;
    block->id = 0xF1;
    if (n > 0)
        *(n == 1   ? &osRtxInfo.thread.ready.thread_list
          : n == 2 ? &osRtxInfo.thread.wait_list
                   : &osRtxInfo.thread.delay_list) = block;
}

static void drop(Block *block)
{
    *(block->state == 1 ? &osRtxInfo.thread.ready.thread_list : &osRtxInfo.thread.delay_list) =
        NULL;
    block->id = block->state = 0;
}

#elif defined LITEOS
#define FILL 0xCACACACA
#define GUARD 0xCCCCCCCC
typedef volatile struct {
    Word *stackPointer;
    uint16_t taskStatus, priority;
    uint32_t stackSize, topOfStack;
    const char *taskName;
} Block;
volatile struct {
    Block *runTask, *newTask;
} g_losTask;
Block *volatile g_taskCBArray;
Word g_taskMaxNum;
#define CURRENT g_losTask.runTask

static void add(Block *block, int n, Word *low, Word *sp)
{
    g_taskCBArray = block - n;
    g_taskMaxNum = THREADS;
    block->stackPointer = sp;
    block->stackSize = 4 * sizes[n];
    block->topOfStack = (uint32_t)low;
    block->taskName = names[n];
    block->taskStatus = 4;
}

static void drop(Block *block)
{
    block->taskStatus = 1;
}
#endif

static volatile uint32_t sum, seed;

__attribute__((noipa)) static void spin(uint32_t least)
{
    seed = seed * 1664525 + 1013904223;
    for (uint32_t i = least + (seed >> 16) % least; i > 0; i--)
        sum += i;
}

static void set_words(Word *from, Word *until, uint32_t word)
{
    while (from < until)
        *from++ = word;
}

#ifdef FILL
static Block blocks[THREADS];
#if defined HEAP || defined POOLED
static _Alignas(8) Word pool[1024];
static Word *const lows[THREADS] = {pool + 2, pool + 260, pool + 390, pool + 600};
#else
static _Alignas(8) Word first[256], second[128], third[201], fourth[64];
static Word *const lows[THREADS] = {first, second, third, fourth};
#endif
#ifdef HEAP
Word xMinimumEverFreeBytesRemaining;
#endif

/* As on a real stack, the top word stays as it is, and the deepest may be zero. */
static void use(int n, uint32_t depth)
{
    Word *high = lows[n] + sizes[n];
    set_words(high - depth, high - 1, n);
}

static void create(int n)
{
#ifdef HEAP
    lows[n][-1] = 0x80000000 | (8 + (4 * sizes[n] + 7) / 8 * 8 + (n == 2 ? 16 : 0));
#endif
#ifndef NO_FILL
    set_words(lows[n], lows[n] + sizes[n], FILL);
#endif
#ifdef GUARD
    lows[n][0] = GUARD;
#endif
    use(n, depths[n]);
    add(&blocks[n], n, lows[n], lows[n] + sizes[n] - 16);
}

static void destroy(int n)
{
    drop(&blocks[n]);
    set_words(lows[n] + 3, lows[n] + sizes[n], 0x40000000);
}

static void take_turn(uint32_t turn)
{
#ifdef CHANGES
    if (turn == CHANGES) {
        destroy(1);
        create(3);
        use(0, 180);
    }
#endif
#ifdef CHURNS
    create(3);
    spin(seed & 0x100000 ? 12000 : 300);
    destroy(3);
#ifdef MOVES
    for (int i = 0; i < 9; i++) {
        move(&blocks[i % 3], seed >> 20);
        spin(100);
    }
#endif
#endif
#ifdef DAMAGE
    if (turn == 260)
        blocks[1].NEXT = (void *)(DAMAGE);
#endif
}
#endif

static void on_tick(void)
{
}

__attribute__((noipa)) static void work(void)
{
    for (uint32_t turn = 0;; turn++) {
#ifdef FILL
        take_turn(turn);
#endif
        spin(2000);
#ifdef SLEEPS
        __asm__ volatile("wfi\nisb");
#endif
    }
}

void Reset_Handler(void)
{
    set_words(_sbss, _ebss, 0);
#ifdef PAINTS
    set_words(_estack - 512, _estack - 32, 0xDEADBEEF);
    _estack[-150] = 0;
#endif
#ifdef FILL
    for (int n = 0; n < 3; n++)
        create(n);
    CURRENT = &blocks[0];
#endif
#if defined ZEPHYR && !defined NO_FILL
    set_words(z_interrupt_stacks, z_interrupt_stacks + 110, FILL);
#endif
#ifdef OVERFLOWS
    use(1, sizes[1]);
#endif
#ifdef SLEEPS
    SYST_RVR = 64000 - 1;
    SYST_CSR = 7;
#endif
#ifdef RUNS_DEEP
    __asm__ volatile("msr psp, %0\nmsr control, %1\nisb\n1: b 1b"
                     :
                     : "r"(lows[2] + sizes[2] - 100), "r"(2));
#endif
    work();
}

__attribute__((section(".isr_vector"), used)) static const Entry vectors[16] = {
    (Entry)_estack, Reset_Handler, [15] = on_tick};
