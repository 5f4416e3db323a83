/* SwoopEventSink: turns one core's timed events into a session's spans, counters and marks.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "swo/records/event.h"

typedef struct SwoopEventSink SwoopEventSink;

SwoopEventSink *swoop_event_sink_new(SwoopSession *session, guint core);
void swoop_event_sink_free(SwoopEventSink *self);

/* `now_ns` is the time of the last sample or timestamp: no event to come is earlier. */
void swoop_event_sink_add(SwoopEventSink *self, const SwoopEvent *events, gsize count,
                          gint64 now_ns);

/* Ends what is open. Events that are added afterwards do not follow on. */
void swoop_event_sink_finish(SwoopEventSink *self, gint64 now_ns);
