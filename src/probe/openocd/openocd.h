/* A running OpenOCD as a probe. It is never listed: only a spec that names it reaches it. */
#pragma once

#include "probe/log/log-reader.h"
#include "probe/probe.h"

/* `where` is "HOST:PORT", "HOST", or NULL for this machine's usual port. */
gboolean swoop_openocd_check_address(const char *where, GError **error);
SwoopProbe *swoop_openocd_open(const char *where, GError **error);

/* For a replay. Borrows `log`. */
SwoopProbe *swoop_openocd_open_log(SwoopLogReader *log, GError **error);
