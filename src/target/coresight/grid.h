/* Keeps SWO's samples from falling in step with periodic firmware.
 *
 * The DWT samples only where a bit of the cycle counter toggles: on a grid of 64 or 1,024 cycles,
 * whatever the interval. Firmware whose period is a multiple of the grid is seen at the same few
 * points for ever. Stopping the counter for a random moment shifts the grid against every other
 * timer. That would disturb firmware that uses the counter, and would not shift the grid against
 * it.
 */
#pragma once

#include "target/coresight/trace.h"

/* After swoop_trace_start_counter(): finds whether the counter runs only to pace PC samples. So it
 * does if Swoop started it, or a recording that was killed left PC sampling on. */
gboolean swoop_grid_owns_counter(SwoopCore *core, gboolean *owns, GError **error);

/* Stops the counter for a random moment, and says about how long that was. If the firmware has
 * rewritten DWT_CTRL, it does nothing, and `*paused_us` is -1. */
gboolean swoop_grid_shift(SwoopCore *core, const SwoopTraceSetup *setup, gint64 *paused_us,
                          GError **error);
