/* SwoopTimeSlices: turns one core's thread switches into a span for each activation of a thread.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "swo/records/event.h"

/* Starts zeroed, but for the first three. */
typedef struct {
    SwoopSession *session;
    guint core;
    gboolean hide_idle_time; /* a slice may hold several activations and the waits between them */
    guint32 thread;          /* that is running, or 0 */
    SwoopEvent begin;
    gboolean saw_begin; /* rather than found it running */
    gint64 period_ns;
    guint stretch;
    GHashTable *periods; /* SwoopPeriod by thread, or NULL */
} SwoopTimeSlices;

void swoop_time_slices_clear(SwoopTimeSlices *self);

/* Takes a SWOOP_PACKET_SWITCH. One that is no true switch cuts the slice short. */
void swoop_time_slices_add(SwoopTimeSlices *self, const SwoopEvent *event);
