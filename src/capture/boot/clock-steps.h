/* SwoopClockSteps: finds the core's clock and its changes in readings of the cycle counter.
 *
 * A reading is made at some time within its exchange. Readings belong to one plateau for as long as
 * some steady clock could have given them all, and those clocks bound the true one.
 *
 * Ownership: plain data, which starts zeroed. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/boot/boot-marks.h"

#define SWOOP_PLATEAU_POINTS 64

typedef struct {
    SwoopBracket when;
    double cycles; /* since the first reading */
} SwoopClockPoint;

typedef struct {
    SwoopClockPoint points[SWOOP_PLATEAU_POINTS]; /* of the present plateau, thinned out */
    guint count;
    double shortest_us, longest_us; /* that a cycle of it can take */
    gboolean is_marked;
    guint32 counter;

    gint64 changed_us; /* when the pace was last seen to change; 0 if never */
    guint marks;
    double marked_hz, marked_bound_hz;
    SwoopClockPoint last_at_marked; /* the latest reading that fitted that clock */
    gboolean was_set_back;          /* the firmware has written the counter */
} SwoopClockSteps;

/* `counted` is FALSE if the counter may have stood still at some time since the last reading. */
void swoop_clock_steps_add(SwoopClockSteps *self, const SwoopBootMarks *marks, guint32 counter,
                           SwoopBracket when, gboolean counted);

/* Marks the present clock, if that is still to do. */
void swoop_clock_steps_finish(SwoopClockSteps *self, const SwoopBootMarks *marks);

/* The present clock, or 0 unless it is known well enough for SWO. */
guint32 swoop_clock_steps_hz(const SwoopClockSteps *self);
