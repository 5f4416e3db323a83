/* SwoopShortfall: how many of the samples that the cycle counter made due have not arrived.
 *
 * The counter is read a moment before the trace, so a varying few more samples have arrived than
 * were due. A loss therefore shows as a shortfall beyond the largest so far, perhaps only some
 * steps later. Plain data, which starts zeroed.
 */
#pragma once

#include <glib.h>

typedef struct {
    double unexplained; /* due, less what has arrived, was called lost or was written off */
    guint hinted_steps; /* for so many more, any shortfall is put down to the last hint */
} SwoopShortfall;

typedef struct {
    double due;
    guint64 arrived;
    double most_early; /* how many can have come after the counter was read */
    double tolerance;  /* by how many the two may differ with nothing lost */
    gboolean drained;  /* the probe held no more */
    gboolean has_hint; /* of a loss: an overflow, an overrun or damage */
} SwoopShortfallStep;

/* Returns how many more samples are now known to be lost. */
guint64 swoop_shortfall_add(SwoopShortfall *self, SwoopShortfallStep step);
