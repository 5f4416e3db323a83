/* SwoopRuns: pairs the beginnings and ends of one core's timed functions and marked regions, and
 * gives the session a span for each run.
 *
 * A run belongs to the handler or thread in which it began, and its own time stands still while
 * another runs. It counts once its beginning has been seen. It gets a time only if no other pairing
 * can be true.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "swo/records/event.h"
#include "swo/records/routes.h"

typedef struct SwoopRuns SwoopRuns;

SwoopRuns *swoop_runs_new(SwoopSession *session, guint core);
void swoop_runs_free(SwoopRuns *self);

/* Call it while no run is open. */
void swoop_runs_set_routes(SwoopRuns *self, const SwoopRoutes *routes);

/* Takes an exception or a thread switch. */
void swoop_runs_add_context(SwoopRuns *self, const SwoopEvent *event);

/* Takes a comparator's match, or a SWOOP_PACKET_CALLED or SWOOP_PACKET_RETURNED. */
void swoop_runs_add_match(SwoopRuns *self, const SwoopEvent *event);
void swoop_runs_add_halt(SwoopRuns *self, const SwoopEvent *event);

/* Equal names must be the same pointer, which lasts. */
void swoop_runs_begin_region(SwoopRuns *self, const char *name, const SwoopEvent *event);
void swoop_runs_end_region(SwoopRuns *self, const char *name, const SwoopEvent *event);

/* Ends the open runs, at a loss or at the end of the trace. */
void swoop_runs_cut(SwoopRuns *self, const SwoopEvent *event);
