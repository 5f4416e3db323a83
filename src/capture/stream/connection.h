/* SwoopConnection: the serial port or TCP connection that a config's stream names.
 *
 * Threading: belongs to the source's thread.
 */
#pragma once

#include "capture/config.h"

typedef struct {
    int fd;                        /* it does not block */
    const char *name;              /* the config's */
    guint32 baud;                  /* of a serial port */
    GSocketConnection *connection; /* NULL for a serial port */
} SwoopConnection;

gboolean swoop_connection_is_spec(const char *spec);

/* With a `baud` of 0 a serial port's rate stays as it is. */
SwoopConnection *swoop_connection_open(const char *spec, guint64 baud, gboolean writable,
                                       GCancellable *stop, GError **error);
void swoop_connection_free(SwoopConnection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopConnection, swoop_connection_free)

/* Waits briefly, so that a silent source still notices the end of its time. Returns the number of
 * bytes, 0 at the end, or -1 and an errno, which is EAGAIN if none came. */
gssize swoop_read_briefly(int fd, guint8 *buffer, gsize size);

/* FALSE if the other end has gone, or takes nothing. */
gboolean swoop_connection_write(SwoopConnection *self, const char *text);
