/* SwoopCallGraph: which functions call which, as far as their instructions tell. A tail call counts
 * as a call; a call through a pointer is not seen.
 *
 * Ownership: borrows the program. Threading: immutable once made. Making one reads no DWARF.
 */
#pragma once

#include "elf/image/program.h"

typedef struct SwoopCallGraph SwoopCallGraph;

SwoopCallGraph *swoop_call_graph_new(const SwoopProgram *program);
void swoop_call_graph_free(SwoopCallGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopCallGraph, swoop_call_graph_free)

typedef enum {
    SWOOP_CALLEES_ALL,
    SWOOP_CALLEES_PRIVATE, /* those that nothing else calls, and whose address is not taken */
} SwoopCallees;

/* `flags` has a byte for each function. Those with a bit of `from` get the bit `to`, and so do
 * their callees at any depth. No function may have `to` yet. */
void swoop_call_graph_spread(const SwoopCallGraph *self, SwoopCallees callees, guint8 *flags,
                             guint8 from, guint8 to);
