/* Where a kernel keeps its running thread, and what it keeps about it. A new kernel is a row in
 * kernels.c. */
#pragma once

#include "elf/image/program.h"
#include "target/coresight/comparators.h"

/* Within a thread's control block. */
typedef struct {
    guint32 offset;
    guint32 size; /* 0 if this build lacks it */
} SwoopKernelField;

typedef struct {
    const char *name; /* NULL for a kernel that is not in the table */
    SwoopVariable current;
    SwoopKernelField thread_name;
    gboolean name_is_array; /* rather than a pointer */
    SwoopKernelField entry;

    guint32 idle_pointer;   /* the address of a pointer to the idle thread, or 0 */
    guint32 idle_block;     /* the address of the idle thread, or 0 */
    const char *idle_name;  /* of that thread or its entry function, or NULL */
    gboolean idles_on_null; /* it has no idle thread */
} SwoopKernel;

/* Reads DWARF. `pointer` is what --thread-pointer gave, or NULL to look for a known kernel. */
gboolean swoop_kernel_find(SwoopProgram *program, const char *pointer, guint core,
                           SwoopKernel *kernel, GError **error);
