/* The vendor's bits that keep a chip's clocks running for a debugger while its core sleeps.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "target/core.h"

/* Sets the bits. If the device has a `why_unclocked`, only finds out what works without them. */
gboolean swoop_debug_sleep_prepare(SwoopCore *core, GError **error);

/* Whether the flash has wait states just now. For a chip with the WFI erratum. */
gboolean swoop_debug_sleep_read_wait_states(SwoopCore *core, gboolean *has, GError **error);
