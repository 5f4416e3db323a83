/* SwoopStackLayout: a row of stack-table.h, as addresses and offsets in one firmware. */
#pragma once

#include "capture/rtos/kernels.h"
#include "capture/stack-use/stack-table.h"

/* A SwoopKernelField or SwoopVariable of size 0 is one that the firmware lacks. */
typedef struct {
    SwoopListKind kind;
    guint32 head;
    guint32 count;  /* of the heads, or of an array's elements */
    guint32 stride; /* between those */
    SwoopVariable length;
    guint32 next, link;
} SwoopThreadList;

typedef struct {
    const SwoopStackRow *row; /* NULL without a known kernel */
    SwoopKernel kernel;
    SwoopThreadList lists[SWOOP_MOST_THREAD_LISTS + 1];
    guint list_count;
    gboolean lists_all; /* or only the running thread can be found */
    gboolean moves;
    SwoopVariable count, fill_variable;

    SwoopKernelField tests[SWOOP_MOST_BLOCK_TESTS], owner, low, size, high, saved_sp, fill;
    guint32 first_offset, end_offset; /* the words of a block that hold all of its fields */
    struct {
        guint32 block, high;
    } apart[SWOOP_MOST_APART_BLOCKS];
    gboolean has_heap_headers;
} SwoopStackLayout;

/* Reads DWARF. */
SwoopStackLayout swoop_stack_layout_find(SwoopProgram *program, guint core);

/* A linker's symbol, whether or not it lies in a section. */
gboolean swoop_find_linker_symbol(const SwoopProgram *program, const char *name, guint32 *value);
