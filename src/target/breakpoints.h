/* Stops a running core at chosen instructions, by the FPB's comparators. Nothing is written to its
 * memory.
 *
 * From swoop_breakpoints_open() on, the core may halt at any moment. swoop_breakpoints_close() ends
 * that, and if it fails or is never called, so does swoop_device_restore().
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "target/halt.h"

/* Takes the comparators that no debugger uses, and sets none yet. */
gboolean swoop_breakpoints_open(SwoopCore *core, GError **error);

/* An M3's or M4's do not reach RAM. They need not be open for this. */
gboolean swoop_breakpoints_reach(const SwoopCore *core, guint32 address);

/* Whether there are enough, and they reach these addresses. */
gboolean swoop_breakpoints_fit(const SwoopCore *core, const guint32 *addresses, guint count);

/* In place of the earlier ones. It resumes a core that stands at one of those. */
gboolean swoop_breakpoints_set(SwoopCore *core, const guint32 *addresses, guint count,
                               GError **error);

typedef enum {
    SWOOP_BREAK_HIT,
    SWOOP_BREAK_ASTRAY,  /* by one of them, but not at its address; a Cortex-M7 can do that */
    SWOOP_BREAK_FOREIGN, /* by a debugger, or by the firmware's own BKPT */
} SwoopBreakReason;

typedef struct {
    SwoopBreakReason reason;
    SwoopHalt halt; /* its registers */
    guint32 cycles; /* DWT_CYCCNT */
    guint32 icsr;
} SwoopBreak;

/* For a core whose status says that it is halted. */
gboolean swoop_breakpoints_examine(SwoopCore *core, SwoopBreak *stop, GError **error);

/* Puts all back as it was found, and resumes the core unless a debugger has halted it. It does
 * nothing unless they are open. */
gboolean swoop_breakpoints_close(SwoopCore *core, GError **error);
