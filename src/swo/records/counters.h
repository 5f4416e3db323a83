/* SwoopDwtCounters: turns the wraps of the DWT's profiling counters into shares of the cycles.
 *
 * It needs the time and the core's clock. Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "swo/records/event.h"

#define SWOOP_DWT_COUNTERS 5

/* Starts zeroed, but for `core`. */
typedef struct {
    guint seen; /* a bit for each counter that has ever wrapped */
    gboolean counting;
    gint64 began_ns;
    guint wraps[SWOOP_DWT_COUNTERS];
    guint packets;
    guint losses;
    guint core;
} SwoopDwtCounters;

/* Takes a counter packet or a loss. */
void swoop_dwt_counters_add(SwoopDwtCounters *self, SwoopSession *session, const SwoopEvent *event);

/* Gives the session the periods that have ended by this time. */
void swoop_dwt_counters_pass_time(SwoopDwtCounters *self, SwoopSession *session, gint64 time_ns);
