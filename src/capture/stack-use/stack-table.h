/* How each kernel lists its threads, and where their stacks lie. A new kernel is a row in
 * stack-table.c. Its running thread and its names come from capture/rtos/kernels.c.
 *
 * Paths are written as in C. A # stands for the core's number, and of "a|b" the first that the
 * firmware has counts. A "member" is a path within a thread's control block.
 */
#pragma once

#include <glib.h>

#define SWOOP_MOST_THREAD_LISTS 8
#define SWOOP_MOST_BLOCK_TESTS 2
#define SWOOP_MOST_APART_BLOCKS 2

typedef enum {
    SWOOP_LIST_CHAIN,    /* `head` points to the first; it ends at null, or back at the first */
    SWOOP_LIST_RING,     /* `head` is a link that belongs to no thread, and the ring ends there */
    SWOOP_LIST_POINTERS, /* `head` is a pointer, or an array of what starts with one; or null */
    SWOOP_LIST_BLOCKS,   /* `head` is an array of the control blocks themselves */
} SwoopListKind;

/* One that the firmware lacks is left out. */
typedef struct {
    SwoopListKind kind;
    const char *head;   /* for chains and rings, a [] in it stands for each element */
    const char *next;   /* the member that leads on */
    const char *link;   /* the member that it points to; NULL for the block itself */
    const char *length; /* the variable with an array's length; `head` then points to the array */
} SwoopListRow;

/* Holds while the thread exists: the member's bits under `mask` are `value`, or differ from it. */
typedef struct {
    const char *member;
    guint32 mask;
    guint32 value;
    gboolean differs;
} SwoopBlockTestRow;

typedef struct {
    const char *kernel; /* as kernels.c names it */
    const char *block;  /* what a member's path is appended to: "current->" or "struct tag." */

    SwoopListRow lists[SWOOP_MOST_THREAD_LISTS];
    const char *count; /* the variable with the number of threads in them */

    /* Threads move between the lists as they run, so only the tests tell that one has ended. */
    gboolean moves;
    SwoopBlockTestRow tests[SWOOP_MOST_BLOCK_TESTS];
    const char *owner; /* a member that points to its own block */

    /* Members. The first of `size`, `high` and `ends_at_block` that the firmware has counts. */
    const char *low;
    const char *size;
    gboolean size_in_words;
    const char *high;       /* just past the stack */
    gboolean high_is_inner; /* rather its last word, rounded down to 8 bytes */
    gboolean ends_at_block; /* as it also does if the block lies below `high` */
    const char *saved_sp;

    /* With `ends_at_block`: a variable that is a control block away from its stack, and the symbol
     * just past that stack. */
    struct {
        const char *block, *high;
    } apart[SWOOP_MOST_APART_BLOCKS];

    /* A symbol which shows that stacks may come from FreeRTOS's heap_4 or heap_5. */
    const char *heap_symbol;

    guint32 fill;            /* a fill byte is given four times */
    const char *fill_member; /* where the firmware has one of these two, it holds the fill */
    const char *fill_variable;
    gboolean fill_is_address;    /* each word holds its own */
    gboolean fill_is_per_thread; /* so one filled stack says nothing of the others */

    guint guard_words; /* at the low end */
    guint32 guard;     /* with `fill_is_address`, each word holds its own too */
    gboolean guard_is_optional;
    gboolean guard_varies; /* `guard_words` is only its usual length */

    /* These follow "Build with". */
    const char *fill_option;
    const char *bounds_option;
    const char *list_option;
} SwoopStackRow;

/* It ends with a row without a kernel. */
extern const SwoopStackRow swoop_stack_table[];
