/* The vendor's bits that keep a chip's clocks running for a debugger while its core sleeps.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "target/target.h"

/* Sets them, or with the target's `why_unclocked`, finds out what goes without them. */
gboolean swoop_debug_sleep_prepare(SwoopTarget *target, GError **error);

/* Whether the flash has wait states just now. For a chip with the WFI erratum. */
gboolean swoop_debug_sleep_read_wait_states(SwoopTarget *target, gboolean *has, GError **error);
