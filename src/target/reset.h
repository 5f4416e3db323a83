/* Resets the target, and holds its core before the first instruction. Only for when the user has
 * asked for that.
 *
 * From swoop_reset_catch() on, the core is owed a resumption, as after swoop_halt_begin(). So
 * swoop_device_restore() lets it run, with C_DEBUGEN and the vector catch as they were found.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "target/core.h"

#define SWOOP_FIRST_PCS 24 /* with the resumption, they fit one exchange of most probes */

#define SWOOP_NO_RESET_THROUGH_OPENOCD                                                             \
    "--from-reset does not work through OpenOCD, which would act on the reset and the halt too. "  \
    "Close it, and use the probe itself."

typedef struct {
    gint64 earliest_us, latest_us; /* when the core began to run, on the monotonic clock */
    gint64 likely_us;
    gint64 ended_us;
    guint32 pcs[SWOOP_FIRST_PCS]; /* what DWT_PCSR read from about `likely_us` until `ended_us` */
    guint count;
} SwoopRelease;

/* Whether this core can be reset and caught through this probe. It touches nothing. */
gboolean swoop_reset_check(const SwoopCore *core, GError **error);

/* Asks for one reset, whatever comes of it. That wipes some of what swoop_core_prepare() did. */
gboolean swoop_reset_catch(SwoopCore *core, GError **error);

gboolean swoop_reset_release(SwoopCore *core, SwoopRelease *release, GError **error);
