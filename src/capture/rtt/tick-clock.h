/* SwoopTickClock: places a target's 32-bit timestamps on the recording's time axis.
 *
 * Each batch of stamps was written between two known times, which bounds the offset between the
 * clocks from both sides. The bounds tighten with every batch, and loosen as the clocks may drift.
 * Once settled, the offset in use only creeps towards their middle, so that times between events
 * stay the target's own.
 */
#pragma once

#include "model/records/record.h"

typedef struct {
    guint64 hz;
    gboolean is_set;
    gint64 offset_ns; /* to add to the target's time */
    gint64 low_ns;
    gint64 high_ns;
    guint doubts;      /* batches in a row that came later than the bounds allow */
    gint64 doubted_ns; /* when the first of them came */

    gint64 ticks; /* the last stamp, counted across its wraps */
    gint64 seen_ns;
    gint64 first_ticks;
    gint64 first_seen_ns;
} SwoopTickClock;

/* The target's time for a stamp that had been written by `by_ns`. */
gint64 swoop_tick_clock_read(const SwoopTickClock *self, guint32 stamp, gint64 by_ns);

/* Takes a batch's first and last stamps. It was written after `after_ns`, which may be
 * SWOOP_NO_TIME, and by `by_ns`. */
void swoop_tick_clock_observe(SwoopTickClock *self, guint32 first, guint32 last, gint64 after_ns,
                              gint64 by_ns);

/* At first the offset jumps about, so times are better placed once this is so. */
gboolean swoop_tick_clock_has_settled(const SwoopTickClock *self, gint64 now_ns);

/* The stamps' rate by the recording's clock; 0 until they span long enough to tell. */
double swoop_tick_clock_measured_hz(const SwoopTickClock *self);
