/* SwoopTcl: a connection to OpenOCD's Tcl port.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include <gio/gio.h>

#include "probe/error.h"
#include "probe/log/log-reader.h"

typedef struct {
    GSocketConnection *connection;
    SwoopLogReader *log; /* stands in for that in a replay; borrowed */
    GByteArray *input;   /* read, and not yet a whole message */
    guint searched;      /* how much of that is known to hold no end */
    GByteArray *trace;   /* SWO bytes, which arrive between replies */
    gboolean
        was_reset; /* OpenOCD has told of a reset that it was asked for; the reader clears it */
    GCancellable *stop;
    GError *failure; /* once replies are out of step, every later command fails with it */
} SwoopTcl;

/* Connects to `address`, or if that is NULL, replays `log`. Clear it even if this fails. Once the
 * thread's current GCancellable of that moment is cancelled, commands still run, but get only a
 * moment to be answered. */
gboolean swoop_tcl_open(SwoopTcl *self, GSocketConnectable *address, SwoopLogReader *log,
                        GError **error);
void swoop_tcl_clear(SwoopTcl *self);

/* Runs a script, whose variables stay its own, and returns the result. An error of the script's is
 * SWOOP_PROBE_ERROR_FAULT. */
char *swoop_tcl_run(SwoopTcl *self, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds to `trace` what has arrived, without waiting. */
gboolean swoop_tcl_poll(SwoopTcl *self, GError **error);
