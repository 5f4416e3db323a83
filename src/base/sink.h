/* SwoopSink: an output that is written as it is made. A file appears whole or not at all.
 *
 * Writing cannot fail: the first error is kept for swoop_sink_finish().
 * Threading: belongs to one thread.
 */
#pragma once

#include <gio/gio.h>

typedef struct SwoopSink SwoopSink;

/* "-" is standard output. `cancellable` may be NULL. */
SwoopSink *swoop_sink_open(const char *path, gboolean replace, GCancellable *cancellable,
                           GError **error);

/* Unless it was finished, this leaves no file behind. */
void swoop_sink_free(SwoopSink *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSink, swoop_sink_free)

/* Before the first write. */
void swoop_sink_use_gzip(SwoopSink *self);

void swoop_sink_write(SwoopSink *self, const void *bytes, gsize size);
void swoop_sink_print(SwoopSink *self, const char *text);

/* Not for fractions, which printf writes by the locale. */
void swoop_sink_printf(SwoopSink *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* FALSE once more writing would be in vain. */
gboolean swoop_sink_is_open(const SwoopSink *self);

gboolean swoop_sink_finish(SwoopSink *self, GError **error);
