/* SwoopMarkerReader: turns what swoop-markers.h writes to a stimulus port into runs and readings.
 *
 * Ownership: borrows the session and the runs. Threading: belongs to the session's thread.
 */
#pragma once

#include "swo/records/run-tracker.h"

/* Starts zeroed, but for the first three. */
typedef struct {
    SwoopSession *session;
    SwoopRunTracker *runs;
    guint core;
    const SwoopMarker *announced; /* whose value comes next, or NULL if that is not certain */
    guint awaited;                /* values whose ids have come */
    GHashTable *known;            /* the names of the values that hold now, or NULL */
} SwoopMarkerReader;

void swoop_marker_reader_clear(SwoopMarkerReader *self);

/* Takes a stimulus packet. Returns FALSE if its port is not one of the markers'. */
gboolean swoop_marker_reader_add(SwoopMarkerReader *self, const SwoopEvent *event);

/* At a loss, or at the end of the trace. */
void swoop_marker_reader_cut(SwoopMarkerReader *self, const SwoopEvent *event);
