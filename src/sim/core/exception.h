/* Exception entry and return, which Unicorn leaves to its user.
 * Call these between runs of Unicorn, never from one of its hooks. */
#pragma once

#include "sim/core/faults.h"

void sim_exception_enter(SimBoard *board, guint number);
void sim_exception_return(SimBoard *board, guint32 exc_return);
void sim_exception_call_supervisor(SimBoard *board);

/* Fills the room that lazy stacking reserved. This one may be called from a hook. */
void sim_exception_preserve_fp(SimBoard *board);

/* At the core's PC. Enters the fault's handler, or HardFault's, or locks up. */
void sim_exception_fault(SimBoard *board, SimFault fault);
