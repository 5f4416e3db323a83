/* The brief halt of a core that has faulted. It only copies; the session's thread unwinds.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "elf/unwind/unwind.h"
#include "target/core.h"

typedef struct {
    SwoopHaltedCore core; /* the pointers to its stacks' words are not set */
    guint32 msp;
    gboolean locked_up;
    guint32 words[]; /* of one stack, and then of the other */
} SwoopInspection;

/* Gives a SwoopInspection, or NULL if the core is no longer in a fault. A core that was running
 * runs on, one that had locked up does so again, and one that was halted stays so. */
gboolean swoop_inspect_core(SwoopCore *core, const SwoopProgram *program, GBytes **inspection,
                            GError **error);
