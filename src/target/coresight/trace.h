/* Setting a running core up to send PC samples over SWO. swoop_core_undo() reverses all of it. */
#pragma once

#include "target/coresight/comparators.h"

#define SWOOP_BITS_PER_SAMPLE 50 /* five bytes, each with a start and a stop bit */
#define SWOOP_LINK_HEADROOM 0.8  /* the share of the baud rate that is planned for */

/* What is sent besides samples. All but the counters and the console come with timestamps, in core
 * cycles. */
typedef struct {
    gboolean exceptions;
    gboolean counters; /* all the profiling counters but that of sleep */
    gboolean sleep_counter;
    gboolean console;    /* stimulus port 0 */
    SwoopVariable watch; /* the current-thread pointer, on any comparator that is left */
    SwoopMatch matches[SWOOP_TRACING_COMPARATORS];
    guint32 marker_ports; /* stimulus ports whose writers never wait */
    gboolean has_halts;   /* for timing, which need the timestamps too */
} SwoopTraceEvents;

/* What is 0 is worked out and filled in. */
typedef struct {
    guint32 interval_cycles;
    guint32 rate_hz; /* what to aim at, without an interval; stays 0 for the most */
    guint32 clock_hz;
    guint32 trace_clock_hz;
    guint32 baud;
    guint32 tick_cycles; /* SysTick's period; stays 0 if it is not running */
    gboolean claim_pin;  /* even if the firmware uses it */
    gboolean tries_any_chip;

    SwoopTraceEvents events; /* those that the core turns out to lack are cleared */
    guint32 least_interval;
    gboolean fast;        /* take the highest baud, for bursts; cleared if that is the usual one */
    gboolean sparse;      /* leave most of the link free, as exceptions and counters do anyway */
    gboolean read_seldom; /* the probe has other work, so leave half of the link free */
    gboolean untimed;     /* a watch does without timestamps */
    gboolean events_only; /* the samples only show that the link works, so send the fewest */
    gboolean shifts_grid; /* see target/coresight/grid.h */

    guint comparator;          /* the watch's */
    guint32 first_value;       /* of the watched variable, as the samples began */
    guint32 dwt_ctrl;          /* as it was set */
    guint refused_comparators; /* a bit for each that did not keep its match */
    guint console_mark;        /* these two in the core's undo log */
    guint pause_mark;
} SwoopTraceSetup;

/* Whether it times runs or traces variables. */
gboolean swoop_trace_has_instruments(const SwoopTraceEvents *events);

/* Whether the core, the chip and the probe have SWO at all. */
gboolean swoop_trace_check_path(SwoopCore *core, GError **error);

/* Whether Swoop knows what else this chip needs for that. */
gboolean swoop_trace_has_recipe(const SwoopCore *core);

/* These need swoop_core_prepare(). SWOOP_PROBE_ERROR_NO_SWO says why SWO cannot work. */

/* What swoop_trace_start() would refuse before it changed anything. */
gboolean swoop_trace_check_chip(SwoopCore *core, const SwoopTraceSetup *setup, GError **error);

/* For the comparators. Starting the counter does it too. */
gboolean swoop_trace_unlock_dwt(SwoopCore *core, GError **error);

/* Starts the core's cycle counter, which swoop_trace_start() also does. */
gboolean swoop_trace_start_counter(SwoopCore *core, GError **error);

/* When this returns, samples are flowing and the probe must be read without delay. */
gboolean swoop_trace_start(SwoopCore *core, SwoopTraceSetup *setup, GError **error);

/* The share of the link that the samples of a busy core take, once the set-up is filled in. */
double swoop_trace_sample_load(const SwoopTraceSetup *setup);

/* Stops the samples at their source, so that the last of them can be read from the probe. */
gboolean swoop_trace_pause(SwoopCore *core, const SwoopTraceSetup *setup, GError **error);

/* After that: closes the stimulus port, if it was opened, when firmware is not waiting for it. */
gboolean swoop_trace_close_console(SwoopCore *core, const SwoopTraceSetup *setup, GError **error);

typedef struct {
    gint64 time_us;
    guint32 cycles;
    gboolean rewritten; /* the counter has been set back at some time */
} SwoopCounterReading;

/* Reads the cycle counter. Call it often, with a zeroed `watch` at first. */
gboolean swoop_trace_read_counter(SwoopCore *core, guint32 clock_hz, SwoopCounterReading *watch,
                                  GError **error);

/* Firmware that starts the counter finds it running and so leaves no mark, except that it usually
 * zeroes it. After this, undoing leaves the counter on. */
void swoop_trace_leave_counter(SwoopCore *core);
