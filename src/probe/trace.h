/* Setting a running core up to send PC samples over SWO. swoop_target_undo() reverses all of it. */
#pragma once

#include "probe/target.h"

#define SWOOP_LONGEST_INTERVAL 16384

/* What is 0 is worked out and filled in. */
typedef struct {
    guint32 interval_cycles;
    guint32 clock_hz;
    guint32 trace_clock_hz;
    guint32 baud;
    gboolean claim_pin;      /* even if the firmware uses it */
    gboolean no_debug_sleep; /* leave the vendor's debug-in-sleep bits alone */
} SwoopTraceSetup;

/* Whether the DWT can sample at this interval. The error names the nearest ones that it can. */
gboolean swoop_trace_check_interval(guint64 cycles, GError **error);

/* When this returns, samples are flowing and the probe must be read without delay. */
gboolean swoop_trace_start(SwoopTarget *target, SwoopTraceSetup *setup, GError **error);

/* Stops the samples at their source, so that the last of them can be read from the probe. */
gboolean swoop_trace_pause(SwoopTarget *target, GError **error);
