/* The drivers' side of swoop_probe_set_log().
 *
 * Threading: any thread. Lines are never interleaved.
 */
#pragma once

#include <glib.h>

/* One line: the time, `channel`, whether the bytes came `in` from the probe, and their hex. */
void swoop_probe_log_bytes(const char *channel, gboolean in, const guint8 *bytes, gsize size);

/* The same for a USB transfer. `moved` is negative if it failed. */
void swoop_probe_log_transfer(guint8 endpoint, const guint8 *bytes, gssize moved);

void swoop_probe_log_text(const char *format, ...) G_GNUC_PRINTF(1, 2);
