/* SimDurations: how often and for how long each exception's handler ran while it was traced.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/nvic.h"

#include <json-glib/json-glib.h>

typedef struct {
    guint64 total, min, max;
} SimSpread;

typedef struct {
    guint64 count;
    SimSpread own, elapsed;

    /* Of the run under way. An exception cannot preempt itself, so there is at most one. */
    gboolean traced;
    guint preempted; /* the exception that it interrupted, or 0 */
    guint64 entry_cycle;
    guint64 nested_cycles;
} SimRuns;

typedef struct {
    SimRuns runs[SIM_EXCEPTIONS];
} SimDurations;

void sim_durations_enter(SimBoard *board, guint number, guint preempted);
void sim_durations_exit(SimBoard *board, guint number);
JsonObject *sim_durations_describe(const SimBoard *board);
