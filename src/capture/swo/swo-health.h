/* SwoopSwoHealth: judges each slice of SWO: whether it decodes, keeps pace, and has lost samples.
 *
 * Ownership: borrows the board and the set-up. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/swo/shortfall.h"
#include "capture/swo/swo-link.h"
#include "capture/swo/swo-tally.h"

typedef struct {
    const SwoopBoard *board;
    const SwoopTraceSetup *setup;
    SwoopCounterReading counter; /* after the last slice */
    gint64 stopped_us;

    gboolean has_sleep_sample;
    guint sleep_sightings;
    gint64 good_us; /* the end of the last good slice; at first, the start of the trace */
    guint bad_slices;
    guint garbled_slices;
    SwoopShortfall shortfall;

    SwoopCounterReading window; /* over which the core's clock is measured */
    gint64 window_stopped_us;
    guint windows_off_pace;
} SwoopSwoHealth;

/* What is known at the end of a slice. */
typedef struct {
    SwoopSwoCounts counts;
    SwoopCounterReading counter;
    gint64 stopped_us;   /* how long the counter has stood still in all, to shift the grid */
    gboolean drained;    /* the last poll emptied the probe */
    gboolean was_halted; /* to time a call, for a while that is not known */
} SwoopSwoEvidence;

/* Sets the slice's `expected`, `verdict`, `trouble` and missing samples, and drops overruns that
 * lost nothing. */
void swoop_swo_health_judge(SwoopSwoHealth *self, SwoopSlice *slice,
                            const SwoopSwoEvidence *evidence);
