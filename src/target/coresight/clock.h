#pragma once

#include "target/core.h"

/* Measures the core's clock by its cycle counter against the host's clock, in about a quarter of a
 * second. The counter must be running. */
gboolean swoop_clock_measure(SwoopCore *core, guint32 *clock_hz, GError **error);

/* SysTick's period, or 0 if it is not running. */
gboolean swoop_clock_read_tick(SwoopCore *core, guint32 *period_cycles, GError **error);
