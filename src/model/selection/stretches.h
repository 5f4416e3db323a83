/* SwoopStretches: the stretches of a range that lie in the selected runs while every condition
 * holds.
 *
 * They are worked out for one part of the range at a time, as they are asked for, so memory does
 * not grow with the range. Asking in the order of time reads each record once. That reads the
 * store: ask between swoop_session_begin_reading() and swoop_session_end_reading(), and from a
 * reader of tracks only about the part that has just been prepared or stepped to.
 */
#pragma once

#include "model/selection/selection.h"

/* How a condition fared among the polled readings of its variable. */
typedef struct {
    guint64 held;
    guint64 ends;   /* it failed after it had held */
    guint64 lapses; /* of those, how often it held again at the very next reading */
} SwoopFlips;

typedef struct {
    gint64 length_ns;
    guint64 stretches;
    guint64 runs; /* that begin in them */
    SwoopFlips flips[SWOOP_MAX_CONDITIONS];
} SwoopStretchTotals;

void swoop_stretch_totals_add(SwoopStretchTotals *self, const SwoopStretchTotals *more);

typedef struct SwoopStretches SwoopStretches;

/* It borrows the selection. Both ends of `range` are times. */
SwoopStretches *swoop_stretches_new(const SwoopSelection *selection, SwoopRange range);
void swoop_stretches_free(SwoopStretches *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopStretches, swoop_stretches_free)

/* Whether the moment is chosen. `around`, which may be NULL, gets a range that holds it and of
 * which the same is true. */
gboolean swoop_stretches_hold(SwoopStretches *self, gint64 time_ns, SwoopRange *around);

/* The first chosen stretch, or piece of one, within `range`. */
gboolean swoop_stretches_first(SwoopStretches *self, SwoopRange range, SwoopRange *found);

/* Reads the part that holds a time, and returns the time until which no question reads again. */
gint64 swoop_stretches_prepare(SwoopStretches *self, gint64 time_ns);

/* Steps through the parts that have something chosen, and gives the time from the first of that to
 * the last. Start with `*index` at 0. */
gboolean swoop_stretches_next_part(SwoopStretches *self, guint *index, SwoopRange *part);

SwoopStretchTotals swoop_stretches_totals(SwoopStretches *self);
