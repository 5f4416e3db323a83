#pragma once

#include "target/target.h"

/* Measures the core's clock by its cycle counter against the host's clock, in about a quarter of a
 * second. The counter must be running. */
gboolean swoop_clock_measure(SwoopTarget *target, guint32 *clock_hz, GError **error);

/* SysTick's period, or 0 if it is not running. */
gboolean swoop_clock_read_tick(SwoopTarget *target, guint32 *period_cycles, GError **error);
