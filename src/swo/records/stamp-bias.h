/* SwoopStampBias: finds out whether a core's local timestamps are each one cycle short, as a
 * Cortex-M7's are.
 *
 * PC samples come at taps of the cycle counter, which are multiples of 64 cycles apart whatever the
 * interval. So the timestamps between two of them add up to such a multiple, or fall short of one
 * by their number. Gaps that do neither, as when the counter was paused, say nothing.
 *
 * Start from zeros, with `ticks` set to what the core is expected to need.
 */
#pragma once

#include <glib.h>

typedef struct {
    guint ticks;      /* what to add to each timestamp: 0 or 1 */
    gboolean settled; /* it needs no more timestamps */

    gboolean anchored; /* the sums began at a tap */
    guint sum;
    guint stamps;
    guint seen;
    guint gaps;
    guint votes[2]; /* the gaps that fit each value of `ticks` */
} SwoopStampBias;

/* `at_tap` says that the timestamp gives the exact time of a tap. */
void swoop_stamp_bias_add(SwoopStampBias *self, guint32 value, gboolean at_tap);
