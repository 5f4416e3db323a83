#pragma once

#include "base/arrays.h"
#include "base/error.h"

#define SWOOP_PROBE_ERROR (swoop_probe_error_quark())
GQuark swoop_probe_error_quark(void);

typedef enum {
    SWOOP_PROBE_ERROR_BAD_SPEC,
    SWOOP_PROBE_ERROR_NOT_FOUND,
    SWOOP_PROBE_ERROR_SEVERAL,
    SWOOP_PROBE_ERROR_PERMISSION,
    SWOOP_PROBE_ERROR_BUSY,
    SWOOP_PROBE_ERROR_UNSUPPORTED,
    SWOOP_PROBE_ERROR_GONE,     /* unplugged */
    SWOOP_PROBE_ERROR_TIMEOUT,  /* the probe did not answer */
    SWOOP_PROBE_ERROR_PROTOCOL, /* the probe answered wrongly */
    SWOOP_PROBE_ERROR_NO_TARGET,
    SWOOP_PROBE_ERROR_LINK,  /* an SWD transfer was garbled */
    SWOOP_PROBE_ERROR_WAIT,  /* the target's bus stood still for seconds */
    SWOOP_PROBE_ERROR_FAULT, /* the target refused this one access; the link still works */
    SWOOP_PROBE_ERROR_NO_SWO,
} SwoopProbeError;

/* "no-target", and back. A name that is not known gives SWOOP_PROBE_ERROR_PROTOCOL. */
const char *swoop_probe_error_name(SwoopProbeError code);
SwoopProbeError swoop_probe_error_named(const char *name);

/* What every driver says in these cases. */
#define SWOOP_NO_TARGET_ADVICE                                                                     \
    "No target answers on SWD. Check that the board has power and that SWDIO, SWCLK and ground "   \
    "are connected. Firmware that reuses those pins, or sleeps deeply, also does this."
#define SWOOP_WAIT_ADVICE                                                                          \
    "The target keeps answering WAIT. Its bus has no clock, as in deep sleep: wake it, or reset "  \
    "the board."
#define SWOOP_NO_POWER_ADVICE "The target's debug logic does not power up. Power-cycle the board."

/* Sets `error` and returns FALSE. */
gboolean swoop_probe_fail(GError **error, SwoopProbeError code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Passes `failure` on, unless it is NULL or has the code `tolerated`. Returns FALSE if it did. */
gboolean swoop_probe_tolerate(const GError *failure, SwoopProbeError tolerated, GError **error);
