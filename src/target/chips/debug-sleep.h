/* The vendor's bits that keep a chip's clocks running for a debugger while its core sleeps.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "target/core.h"

/* Sets them, or with the target's `why_unclocked`, finds out what goes without them. */
gboolean swoop_debug_sleep_prepare(SwoopCore *core, GError **error);

/* Whether the flash has wait states just now. For a chip with the WFI erratum. */
gboolean swoop_debug_sleep_read_wait_states(SwoopCore *core, gboolean *has, GError **error);
