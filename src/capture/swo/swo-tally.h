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
    SwoopBoard *board;
    const SwoopTraceSetup *setup;
    guint32 pointer; /* the current-thread pointer, as last reported */
    gboolean knows_pointer;
    guint held_samples; /* that have been counted, though they still wait to be decoded */
} SwoopSwoTally;

typedef struct {
    SwoopTraffic traffic;
    gboolean has_sleep;
    guint64 damaged_bytes;
    gboolean watch_missed; /* the thread pointer was read with a value that SWO never reported */
} SwoopSwoCounts;

/* `sightings` are as the decoder has left them. */
SwoopSwoCounts swoop_swo_tally_slice(SwoopSwoTally *self, const SwoopDecodedSlice *slice,
                                     const GArray *sightings, gboolean overrun);
