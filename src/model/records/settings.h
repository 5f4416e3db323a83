/* SwoopSettings: how a recording was made. Plain data; zero or empty means unknown. */
#pragma once

#include "model/records/mode.h"

typedef struct {
    char mode[16];    /* an id of model/records/mode.h */
    char source[160]; /* the probe, stream or file */
    char target[96];  /* the chip and its core */
    char notes[256];  /* what an on-target profiler says of its sampling */
    guint64 interval_cycles;
    guint64 clock_hz;
    guint64 trace_clock_hz;
    guint64 baud;
    guint64 swd_hz;
    guint64 tick_cycles; /* SysTick's period */
    guint64 started_unix_us;
    guint64 begin_ns;         /* when the recording began, if its times count from earlier */
    guint64 expected_samples; /* how many should have arrived, gaps left out */
    guint64 burst_samples;    /* at worst, so many polled samples say no more than one */
    guint64 halted_ns;        /* how long the core stood still for stack samples */
    guint64 halting_ns;       /* for how long stack samples were taken */
    guint64 grid_shifted;  /* 1 if SWO's sampling grid was shifted at random, and so cannot lock */
    guint64 clock_changed; /* 1 if `clock_hz` was another for a part of the recording */
    gboolean follows_host; /* keep samples close to the host's clock, for what is timed by it */
    gboolean swo_events_only; /* the samples are polled, and those on SWO are to be left out */
    char core_state[16];      /* as an inspection found it: "running", "faulted" and so on */
} SwoopSettings;

/* NAN unless the core was sampled by halting it. */
double swoop_settings_halted_share(const SwoopSettings *self);

/* The Profile line: "SWO, every 16384 cycles, 4,394 samples/s (core 72 MHz, 2 Mbaud)".
 * `samples_per_s` may be 0. */
char *swoop_settings_describe(const SwoopSettings *self, double samples_per_s);

/* The source and the target, in one line. */
char *swoop_settings_details(const SwoopSettings *self);

/* Whether Swoop took the samples at random points of the firmware's period. */
gboolean swoop_settings_randomised(const SwoopSettings *self);

/* Whether the samples are SWO's at a fixed interval, which can lock to the firmware's period. */
gboolean swoop_settings_may_lock(const SwoopSettings *self);

/* Whether a key's core is a trace id, rather than one CPU of a system. */
gboolean swoop_settings_has_streams(const SwoopSettings *self);
