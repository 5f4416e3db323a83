/* Halting debug: DHCSR, core register access, DEMCR, and the breakpoint unit.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/bus.h"

#define SIM_FPB_COMPARATORS 8

typedef struct {
    guint32 control; /* DHCSR's C_ bits */
    guint32 dcrdr, demcr, dfsr;
    guint32 stale_dcrdr; /* what DCRDR reads as until a transfer is done */
    guint64 ready_cycle; /* when that is, or SIM_NEVER */
    gboolean reset_seen;
    gboolean halted_from_elsewhere;
    guint32 fp_ctrl;
    guint32 fp_comp[SIM_FPB_COMPARATORS];
    guint32 breakpoints[2 * SIM_FPB_COMPARATORS]; /* the addresses that those match */
    guint breakpoint_count;
} SimDebug;

extern const SimDevice sim_debug_device;
extern const SimDevice sim_fpb_device;

gboolean sim_debug_trace_enabled(const SimBoard *board);
void sim_debug_after_reset(SimBoard *board);
void sim_debug_halt_from_elsewhere(SimBoard *board, gboolean halted); /* another debugger */
void sim_debug_breakpoint(SimBoard *board);         /* the firmware executed BKPT */
void sim_debug_breakpoint_matched(SimBoard *board); /* by the FPB, at the next instruction */
void sim_debug_catch_vector(SimBoard *board, guint32 catches); /* if DEMCR has one of them */
gboolean sim_debug_masks_interrupts(const SimBoard *board);

/* Whether a breakpoint is armed in these bytes. */
gboolean sim_fpb_matches(const SimBoard *board, guint32 address, guint32 size);
