/* SwoopSwoTally: counts what each slice of SWO holds, for judging it.
 *
 * Ownership: borrows the board, which it tells of each sampled PC and each thread that runs.
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/board/board.h"
#include "capture/swo/swo-budget.h"
#include "swo/slice-decoder.h"

typedef struct {
    guint32 value; /* as last reported */
    gboolean is_known;
} SwoopReportedValue;

typedef struct {
    SwoopBoard *board;
    const SwoopTraceSetup *setup;
    SwoopReportedValue values[SWOOP_COMPARATORS];
    guint held_samples; /* that have been counted, though they still wait to be decoded */
} SwoopSwoTally;

typedef struct {
    SwoopTraffic traffic;
    gboolean has_sleep;
    guint64 damaged_bytes;

    /* A bit for each comparator whose memory was read with a value that SWO never reported, or is
     * mostly written in parts. */
    guint failed_comparators;
} SwoopSwoCounts;

/* The memory whose writes a comparator of this set-up reports. */
SwoopTracedUnit swoop_setup_unit(const SwoopTraceSetup *setup, guint comparator);

/* `sightings` are as the decoder has left them. */
SwoopSwoCounts swoop_swo_tally_slice(SwoopSwoTally *self, const SwoopDecodedSlice *slice,
                                     const GArray *sightings, gboolean overrun);
