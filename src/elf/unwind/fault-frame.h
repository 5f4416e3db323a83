/* Finds the code that a fault interrupted, from a core that has been halted in the handler.
 *
 * Threading: as the unwinder.
 */
#pragma once

#include "elf/unwind/unwind.h"

typedef struct {
    SwoopHaltedCore core; /* as it was at the fault; it borrows the halted core's stacks */
    guint32 xpsr;
    guint32 main_sp;
    guint doubted;     /* those of `core.known` that serve for unwinding, but may have changed */
    gboolean searched; /* the handler could not be unwound */
} SwoopFaultedCore;

/* `has_pc` is FALSE for a core that has locked up. Fails if there is no such frame. */
gboolean swoop_find_faulted_core(SwoopUnwinder *unwinder, SwoopProgram *program,
                                 const SwoopHaltedCore *halted, gboolean has_pc,
                                 SwoopFaultedCore *faulted);
