/* SwoopSwoTally: decodes SWO on the probe's thread, a slice at a time, only to count what it holds.
 *
 * Ownership: borrows the board, which it tells of each sampled PC and each thread that runs.
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/board/board.h"
#include "capture/swo/swo-budget.h"

typedef struct SwoopSwoTally SwoopSwoTally;

typedef struct {
    SwoopTraffic traffic;
    gboolean has_sleep;
    guint64 damaged_bytes;
    gboolean watch_missed; /* the thread pointer was read with a value that SWO never reported */
} SwoopSwoCounts;

SwoopSwoTally *swoop_swo_tally_new(SwoopBoard *board, const SwoopTraceSetup *setup);
void swoop_swo_tally_free(SwoopSwoTally *self);

/* `sightings` holds a SwoopThreadUpdate for each read of the thread pointer that these bytes cover.
 */
SwoopSwoCounts swoop_swo_tally_slice(SwoopSwoTally *self, const GByteArray *bytes,
                                     const GArray *sightings, gboolean overrun);
