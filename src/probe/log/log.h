/* The drivers' side of swoop_probe_set_log(). docs/reporting.md describes the lines.
 *
 * A probe's buffers may still hold firmware from earlier replies, so a driver logs the bytes that
 * it does not use as zeros.
 *
 * Threading: any thread. Lines are never interleaved.
 */
#pragma once

#include <glib.h>

gboolean swoop_probe_log_is_on(void);
gboolean swoop_probe_log_is_private(guint32 address, gsize count);

/* Says whether this thread's next replies carry the target's memory or its core's registers. */
void swoop_probe_log_set_private(gboolean is_private);

/* Whether the words that are being read from the target must be logged as zeros. */
gboolean swoop_probe_log_conceals(void);

/* One line: the time, `channel`, whether the bytes came `in` from the probe, and their hex. NULL
 * stands for zeros. */
void swoop_probe_log_bytes(const char *channel, gboolean in, const guint8 *bytes, gsize size);

/* One line in place of that. */
void swoop_probe_log_failure(const char *channel, const GError *failure);

/* Either of the two for a USB transfer. `failure` may be NULL. */
void swoop_probe_log_transfer(guint8 endpoint, const guint8 *bytes, gsize size,
                              const GError *failure);

/* One line: the time, `name`, and the numbers in hex. */
void swoop_probe_log_words(const char *name, const guint32 *words, gsize count);

void swoop_probe_log_text(const char *format, ...) G_GNUC_PRINTF(1, 2);
