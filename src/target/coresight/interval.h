/* The intervals at which a core can sample, and how they fall against a periodic interrupt. */
#pragma once

#include <glib.h>

#define SWOOP_LONGEST_INTERVAL 16384

/* With fewer phases than this, each stands for more than half a percent of the time. */
#define SWOOP_ENOUGH_PHASES 200

/* Whether the DWT can sample at this interval. The error names one that it can. */
gboolean swoop_interval_check(guint64 cycles, GError **error);

/* The next interval that the DWT has, or its longest. */
guint32 swoop_interval_at_least(double cycles);

/* At how many different points of the tick's period samples ever land. G_MAXUINT32 without a tick
 * (a period of 0). */
guint32 swoop_interval_phases(guint32 cycles, guint32 tick_cycles);

/* The interval nearest to `wanted` that is at least `densest` and has enough phases; failing that,
 * the one near it with the most. With `wanted` 0, it also shuns powers of two. */
guint32 swoop_interval_choose(double densest, double wanted, guint32 tick_cycles);
