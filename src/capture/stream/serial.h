/* A serial adapter, as a receiver of SWO or the way to a shell. */
#pragma once

#include <gio/gio.h>

/* Returns a descriptor that reads raw 8N1 and does not block, or -1. With a `baud` of 0 the rate
 * stays as it is. Sets `*actual` to the rate in force. */
int swoop_serial_open(const char *path, guint32 baud, gboolean writable, guint32 *actual,
                      GError **error);
