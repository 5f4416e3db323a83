/* Exception entry and return, which Unicorn leaves to its user.
 * Call these between runs of Unicorn, never from one of its hooks. */
#pragma once

#include "sim/core/bus.h"

void sim_exception_enter(SimBoard *board, guint number);
void sim_exception_return(SimBoard *board, guint32 exc_return);
void sim_exception_call_supervisor(SimBoard *board);

/* Fills the room that lazy stacking reserved. This one may be called from a hook. */
void sim_exception_preserve_fp(SimBoard *board);

/* Every fault escalates to HardFault, or to lock-up where that cannot be taken. */
void sim_exception_fault(SimBoard *board);
