/* SwoopCollector: turns packets into a session's records.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "swo/records/routes.h"
#include "swo/records/thread-tracker.h"

typedef struct SwoopCollector SwoopCollector;

SwoopCollector *swoop_collector_new(SwoopSession *session);
void swoop_collector_free(SwoopCollector *self);

/* What it says of the thread holds for the packets that are added next. */
SwoopThreadTracker *swoop_collector_thread_tracker(SwoopCollector *self);

/* For a board's trace: before its first packet, and after each commit at an end. */
void swoop_collector_set_routes(SwoopCollector *self, const SwoopRoutes *routes);

/* A SwoopPacketsFunc. */
void swoop_collector_add(guint trace_id, const SwoopPacket *packets, gsize count,
                         gpointer collector);

/* Passes what has been added to the session, timed by its settings. `host_ns` is when the last
 * packet arrived, or SWOOP_NO_TIME. Unless `at_end`, samples may wait for their timestamp. */
void swoop_collector_commit(SwoopCollector *self, gint64 host_ns, gboolean at_end);
