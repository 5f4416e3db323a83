/* SwoopVariableTracer: turns the comparators' reports of writes into variables' readings.
 *
 * A variable is unknown until it is written or read over SWD, and again after anything that may
 * have hidden a write.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "swo/records/event.h"
#include "swo/records/routes.h"

typedef struct {
    gboolean is_known;
    guint32 value;
    gint64 sure_ns; /* when it last had that value for certain */
} SwoopUnitState;

typedef struct {
    gboolean is_known; /* by its last reading */
    gint64 last_ns;    /* of that reading */

    /* Of one with 64 bits: a bit for the comparator whose word alone has been written. */
    guint half;
    SwoopEvent half_written;
    guint64 late_ticks; /* since the other word was written alone, or 0 */
    guint first_half;   /* the bit of the word that the firmware stores first, once that is seen */
} SwoopVariableState;

/* Starts zeroed, but for the first three. */
typedef struct {
    SwoopSession *session;
    guint core;
    SwoopRoutes routes;
    SwoopUnitState units[SWOOP_COMPARATORS];
    SwoopVariableState variables[SWOOP_MOST_TRACED_VARIABLES];
} SwoopVariableTracer;

/* Takes a data write or a SWOOP_PACKET_SEEN. */
void swoop_variable_tracer_add(SwoopVariableTracer *self, const SwoopEvent *event);

/* At a loss, or at the end of the trace. */
void swoop_variable_tracer_cut(SwoopVariableTracer *self, const SwoopEvent *event);
