/* SimCalls: the true call stack, kept by watching calls, returns and exceptions. It reads neither
 * debug information nor the firmware's stack, so that it cannot share an unwinder's mistakes.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/blocks.h"
#include "sim/core/faults.h"
#include "sim/truth/timing.h"

#include <json-glib/json-glib.h>

typedef struct {
    guint32 address; /* where execution will go on */
    guint32 frame;   /* the address of an exception's frame, or 0 for a call */
    guint8 with_fp, padded, on_psp;
    guint64 handler_began; /* an exception's, by sim_timing_now() */
    SimTimedCall timed;    /* if it has a function, this entry only marks where that began */
} SimCall;

typedef struct {
    GArray *stack;         /* of SimCall, outermost first */
    GHashTable *suspended; /* the other threads' stacks, by the frame that resumes each */
    JsonArray *halts;
    JsonArray *faults;
} SimCalls;

void sim_calls_init(SimBoard *board);
void sim_calls_clear(SimBoard *board);
void sim_calls_reset(SimBoard *board);

/* `block`, which ends in a call or in what may be a return, has run and led to `address`. */
void sim_calls_follow(SimBoard *board, const SimBlock *block, guint32 address);

void sim_calls_interrupt(SimBoard *board, const SimCall *interrupted);
void sim_calls_enter_handler(SimBoard *board); /* once the entry's cycles have passed */

/* FALSE if the function has only looped back to its entry, with no call in between. */
gboolean sim_calls_begin_timed(SimBoard *board, SimTimedCall call);

/* An exception has returned to `address` through `frame`, which may be another thread's. */
void sim_calls_resume(SimBoard *board, guint32 frame, guint32 address);

/* Adds the present stack to `halts`. */
void sim_calls_note_halt(SimBoard *board, gboolean asleep);

/* Adds a fault to `faults`, with the present stack and registers. `taken` is 0 for a lock-up. */
void sim_calls_note_fault(SimBoard *board, const SimFault *fault, guint32 pc, guint taken);
