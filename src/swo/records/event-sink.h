/* SwoopEventSink: turns one core's timed events into a session's records.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "swo/records/event.h"
#include "swo/records/routes.h"

typedef struct SwoopEventSink SwoopEventSink;

SwoopEventSink *swoop_event_sink_new(SwoopSession *session, guint core);
void swoop_event_sink_free(SwoopEventSink *self);

/* Call it before the first event, or after a finish. */
void swoop_event_sink_set_routes(SwoopEventSink *self, const SwoopRoutes *routes);

/* `now_ns` is the time of the last sample or timestamp: no event to come is earlier. */
void swoop_event_sink_add(SwoopEventSink *self, const SwoopEvent *events, gsize count,
                          gint64 now_ns);

/* Ends what is open, at the time of `end`, which has no packet. Events that are added afterwards do
 * not follow on. */
void swoop_event_sink_finish(SwoopEventSink *self, const SwoopEvent *end);
