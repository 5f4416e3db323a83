/* SwoopHaltGaps: how long the core runs between two halts for a sample.
 *
 * A halt's length follows the firmware, since a sleeping core has no stack to copy. A gap that
 * followed the last halt's length, or made up for it, would sample some states more often than
 * others. So every gap is drawn from one distribution, which leaves room for the longest usual
 * halt, and which changes seldom.
 *
 * Start from zeros. Threading: belongs to the probe's thread.
 */
#pragma once

#include <glib.h>

#define SWOOP_HALT_SIZES 128

/* The halts that copied about the same amount. */
typedef struct {
    guint64 count;
    guint64 latest; /* the number of the last of them, among all halts */
    double total_us;
} SwoopHaltSize;

typedef struct {
    SwoopHaltSize sizes[SWOOP_HALT_SIZES];
    guint64 halts;
    double halted_us;
    double sampling_us; /* all that they took, with the exchanges around them */
    gint64 last_halt_us;

    guint64 rate_hz; /* that the distribution was chosen for */
    double least_us;
    double mean_us;
} SwoopHaltGaps;

/* Takes note of a halt that copied so many words. Returns whether that has changed the rate,
 * once the first few halts have settled it. */
gboolean swoop_halt_gaps_add(SwoopHaltGaps *self, gsize words, gint64 halted_us,
                             gint64 sampling_us);

/* The rate at which halts like those so far take a twentieth of the time. */
guint64 swoop_halt_gaps_gentle_rate(const SwoopHaltGaps *self);

/* The next gap has two parts: one that is never shorter than the last halt, and a random one. The
 * same `chance`, two numbers from 0 to 1, gives the same gap for as long as the rate stays. */
typedef struct {
    gint64 least_us;
    gint64 random_us;
} SwoopHaltGap;

SwoopHaltGap swoop_halt_gaps_next(SwoopHaltGaps *self, guint64 rate_hz, const double chance[2]);
