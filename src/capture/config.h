/* SwoopConfig: what to record or open, and how. Zero, or NULL, asks for the default. */
#pragma once

#include "capture/control.h"
#include "model/records/mode.h"
#include "model/sources/source-rules.h"

#define SWOOP_STACKS_DEFAULT_HZ 50
#define SWOOP_STACKS_MAX_HZ 1000

/* Say this before the first halt. */
#define SWOOP_STACKS_CAUTION                                                                       \
    "Call stacks are taken by halting the core for some milliseconds at a time, while its "        \
    "peripherals run on. Firmware that drives a motor, a power stage or a radio may not tolerate " \
    "that. Killing Swoop or unplugging the probe can leave the core halted."

typedef struct {
    char **elves; /* "FILE" or "FILE@OFFSET" */
    SwoopSourceRules source_rules;

    /* Where from: a file, else a stream, else a probe. */
    char *file; /* "-" is standard input */
    char *input_format;
    char *stream;
    char *probe;

    char *mode; /* "auto", "swo", "poll" or "stacks" */
    guint core;
    guint64 interval_cycles;
    guint64 rate_hz; /* samples a second; `interval_cycles` overrides it for SWO */
    guint64 clock_hz;
    guint64 trace_clock_hz;
    guint64 baud;
    gint64 duration_ns;
    gboolean claim_swo_pin;
    gboolean no_debug_sleep;
    gboolean debug_sleep; /* even where an erratum says that it can crash the firmware */
    gboolean read_external_flash;
    gboolean resume;       /* the core, if it is halted at the start */
    gboolean from_reset;   /* reset the target, once, and record from its first instruction */
    SwoopControl *control; /* a reference of the config's own, or NULL */
    gboolean threads;      /* attribute samples to the threads of a known kernel */
    char *thread_pointer;  /* the symbol of any other kernel's current thread; implies `threads` */
    gboolean exceptions;   /* trace every interrupt; needs SWO */
    gboolean counters;     /* trace the DWT's profiling counters; needs SWO */
    gboolean console;      /* turn ITM stimulus port 0 on, as `exceptions` also does */
    gboolean no_console;
    char **watches;           /* expressions */
    char **timed;             /* functions */
    gboolean time_by_halting; /* where the core has no other way */
    gboolean can_ask;         /* the user, so a function that cannot be timed stops nothing */
    gboolean stack_use;
    gboolean no_markers;
    gboolean inspect_faults; /* halt a core that has faulted, briefly */
    gboolean only_inspects;  /* look at the board once, and record nothing */
    gboolean rtt;            /* read RTT: its text, and the nRF Profiler's events */
    guint64 rtt_address;     /* of its control block; implies `rtt` */
    guint64 event_clock_hz;  /* of the nRF Profiler's timestamps */

    /* For on-target profilers; the first three are as in SwoopFormatOptions. */
    guint stack_limit;
    char *address_variant;
    char *section;
    char *target_thread; /* Zephyr samples only this one: its k_thread's address or symbol */
    gint64 batch_ns;     /* the length of each `perf record` */

    char *save_raw;
    char *output; /* the session file to write */
    gboolean force;
    gboolean no_sources;
    gboolean keep_samples; /* without an output, in a temporary file: for time ranges and Save As */
} SwoopConfig;

SwoopConfig swoop_config_copy(const SwoopConfig *self);
void swoop_config_clear(SwoopConfig *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopConfig, swoop_config_clear)

static inline gboolean swoop_config_is_demo(const SwoopConfig *self)
{
    return g_strcmp0(self->probe, "demo") == 0;
}

/* For a face, when the demo board is chosen: turns on the options that show what it has, where the
 * others allow them. */
void swoop_config_preset_demo(SwoopConfig *self);

/* Whether the samples may be polled although SWO works. */
static inline gboolean swoop_config_lets_swo_yield(const SwoopConfig *self)
{
    return !swoop_mode_has(self->mode, SWOOP_TRAIT_SWO) && self->interval_cycles == 0;
}

static inline gboolean swoop_config_wants_nrf_profiler(const SwoopConfig *self)
{
    return self->file == NULL && g_strcmp0(self->input_format, "nrf-profiler") == 0;
}

static inline gboolean swoop_config_uses_rtt(const SwoopConfig *self)
{
    return self->file == NULL &&
           (self->rtt || self->rtt_address != 0 || swoop_config_wants_nrf_profiler(self));
}

static inline gboolean swoop_config_drives_zephyr(const SwoopConfig *self)
{
    return self->stream != NULL && !g_str_equal(self->stream, "-") &&
           g_strcmp0(self->input_format, "zephyr-perf") == 0;
}

/* Finds what is wrong before anything is touched. */
gboolean swoop_config_check(const SwoopConfig *self, GError **error);

/* The FILE of "FILE@OFFSET"; all of it if what follows the "@" is no offset. */
char *swoop_config_image_path(const char *spec);

/* Loads the ELF files; for the demo board, given none, its own firmware. */
SwoopProgram *swoop_config_load_program(const SwoopConfig *self, GError **error);
