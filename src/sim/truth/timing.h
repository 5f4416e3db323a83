/* SimTiming: every call of the functions of --time. A call begins when the function's first
 * instruction runs, and SimCalls says when it is interrupted and when it returns.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/truth/truth.h"

typedef struct SimTimed SimTimed;

typedef struct {
    SimTimed *functions; /* parallel to the config's `timed` */
    guint count;
    guint32 last_cycles; /* of the last instruction that was charged */
} SimTiming;

/* One call that is under way. */
typedef struct {
    SimTimed *function;
    guint index;
} SimTimedCall;

void sim_timing_init(SimBoard *board);
void sim_timing_clear(SimBoard *board);

/* FALSE unless the address is in memory. */
gboolean sim_timing_start(SimBoard *board, guint index, guint32 address);

/* The cycles so far, without those halted. */
guint64 sim_timing_now(const SimBoard *board);

void sim_timing_enter_span(SimBoard *board); /* begins the calls in the core's current one */
void sim_timing_exclude(SimTimedCall call, guint64 cycles); /* from its own time */
void sim_timing_end(SimBoard *board, SimTimedCall call);

JsonObject *sim_timing_describe(const SimBoard *board);
