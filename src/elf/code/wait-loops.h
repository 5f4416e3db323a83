/* Finds busy waits: short loops that read the same place until it changes, and do nothing else.
 * A loop that only counts to a number is a fixed amount of work, and is none.
 *
 * Threading: any thread may ask. It reads no DWARF.
 */
#pragma once

#include "elf/image/program.h"

typedef struct {
    guint64 start;
    guint64 branch;              /* the address of its last instruction, which jumps back */
    const SwoopFunction *getter; /* what it calls to do the reading, or NULL */
} SwoopWaitLoop;

static inline gboolean swoop_wait_loop_holds(const SwoopWaitLoop *loop, guint64 address)
{
    return address >= loop->start && address <= loop->branch;
}

/* A new array of SwoopWaitLoop by address, none of which overlap. */
GArray *swoop_find_wait_loops(const SwoopProgram *program, const SwoopFunction *function);
