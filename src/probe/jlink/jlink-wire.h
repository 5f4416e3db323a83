/* SwoopJlinkWire: SWD clock by clock, for a J-Link, which only shifts bits.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "probe/jlink/jlink-link.h"
#include "probe/swd/swd.h"

#define JLINK_WIRE_MAX_BYTES 7168
#define JLINK_WIRE_MIN_BYTES 63

typedef struct {
    SwoopSwd swd;
    SwoopJlinkLink *link;
    guint room_bytes; /* of each array: what the probe has memory for */
    guint extra_idle; /* clocks after each access, learned from WAITs */

    guint bits;
    guint8 drive[JLINK_WIRE_MAX_BYTES];
    guint8 out[JLINK_WIRE_MAX_BYTES];
    guint8 in[JLINK_WIRE_MAX_BYTES + 1]; /* and a status */
} SwoopJlinkWire;

/* For a SwoopSwdLink, whose `swd` is a wire's. Transfers need the debug port to detect overruns. */
gboolean swoop_jlink_wire_sequence(SwoopSwd *swd, const guint8 *bytes, gsize size, GError **error);
gboolean swoop_jlink_wire_select_target(SwoopSwd *swd, guint32 target, GError **error);
SwoopSwdResult swoop_jlink_wire_transfer(SwoopSwd *swd, SwoopSwdTransfer *list, gsize count,
                                         GError **error);
