/* SwoopRunTracker: pairs the beginnings and ends of one core's timed functions and marked regions,
 * and gives the session a span for each run.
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

typedef struct SwoopRunTracker SwoopRunTracker;

SwoopRunTracker *swoop_run_tracker_new(SwoopSession *session, guint core);
void swoop_run_tracker_free(SwoopRunTracker *self);

/* Call it while no run is open. */
void swoop_run_tracker_set_routes(SwoopRunTracker *self, const SwoopRoutes *routes);

/* Takes an exception or a thread switch. */
void swoop_run_tracker_add_context(SwoopRunTracker *self, const SwoopEvent *event);

/* Takes a comparator's match, or a SWOOP_PACKET_CALLED or SWOOP_PACKET_RETURNED. */
void swoop_run_tracker_add_match(SwoopRunTracker *self, const SwoopEvent *event);
void swoop_run_tracker_add_halt(SwoopRunTracker *self, const SwoopEvent *event);

/* Equal names must be the same pointer, which lasts. */
void swoop_run_tracker_begin_region(SwoopRunTracker *self, const char *name,
                                    const SwoopEvent *event);
void swoop_run_tracker_end_region(SwoopRunTracker *self, const char *name, const SwoopEvent *event);

/* Ends the open runs, at a loss or at the end of the trace. */
void swoop_run_tracker_cut(SwoopRunTracker *self, const SwoopEvent *event);

/* The same, and opens no more until it has new routes. */
void swoop_run_tracker_stop(SwoopRunTracker *self, const SwoopEvent *event);
