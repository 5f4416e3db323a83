/* SwoopControl: steers a recording while it runs. Put one in SwoopConfig.control.
 *
 * Ownership: reference counted. Threading: any thread may call anything; nothing waits for I/O.
 */
#pragma once

#include "capture/instruments/instruments.h"

typedef struct SwoopControl SwoopControl;

/* The ways in which a core can time a function's calls, through this probe and in this mode. */
typedef struct {
    gboolean comparators; /* every call, with no halt; experimental */
    gboolean halting;
    gboolean swo; /* markers work, and so does timing a handler, by the exception trace */
} SwoopTimingMethods;

typedef enum {
    SWOOP_WATCH_UNREAD, /* not yet, or not among the recording's */
    SWOOP_WATCH_TRACED,
    SWOOP_WATCH_POLLED,
} SwoopWatchMethod;

typedef struct {
    guint64 rate_hz;       /* what is aimed at, after clamping */
    guint64 max_rate_hz;   /* 0 while the rate cannot be changed: before the start, and with SWO */
    double achieved_hz;    /* over about the last second */
    gboolean halted;       /* the core stands still, and not for a sample: offer to resume it */
    gboolean can_inspect;  /* it is in a fault that has not been inspected */
    gboolean knows_timing; /* the core has been identified */
    SwoopTimingMethods timing;
} SwoopControlState;

SwoopControl *swoop_control_new(void);
SwoopControl *swoop_control_ref(SwoopControl *self);
void swoop_control_unref(SwoopControl *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopControl, swoop_control_unref)

/* Samples a second from now on, in place of the config's. 0 goes back to that. */
void swoop_control_set_rate(SwoopControl *self, guint64 rate_hz);

/* The rates to offer are 1, 2, 5, 10, 20, and so on. A rate between two is at the higher step. */
guint64 swoop_control_rate_at(guint step);
guint swoop_control_step_of(guint64 rate_hz);

/* Goes to the next rate above or below the one last asked for, within the limits. */
void swoop_control_step_rate(SwoopControl *self, gboolean up);

/* Resumes the core if it is halted now. The wish is not kept for a later halt. */
void swoop_control_resume(SwoopControl *self);

/* Halts the core briefly, if it is in a fault now. The wish is not kept for a later one. */
void swoop_control_inspect(SwoopControl *self);

/* What to watch and to time from now on, in place of all before. With SWO, that leaves a short gap.
 * A function that cannot be timed then gets a warning. */
void swoop_control_set_instruments(SwoopControl *self, const SwoopInstruments *instruments);

SwoopControlState swoop_control_state(SwoopControl *self);

/* By the watch's name. */
SwoopWatchMethod swoop_control_watch_method(SwoopControl *self, const char *name);

/* The recording's side. `self` may be NULL. */
guint64 swoop_control_asked_rate(SwoopControl *self);
void swoop_control_report_rates(SwoopControl *self, guint64 rate_hz, guint64 max_rate_hz,
                                double achieved_hz);

/* Returns whether the user has asked to resume a core that is still halted, once for each wish. */
gboolean swoop_control_report_halted(SwoopControl *self, gboolean halted);

/* Returns whether the user has asked to inspect a fault that still can be. */
gboolean swoop_control_report_fault(SwoopControl *self, gboolean can_inspect);

/* Those that have been set since the last were taken, or NULL. */
gboolean swoop_control_has_new_instruments(SwoopControl *self);
SwoopInstruments *swoop_control_take_instruments(SwoopControl *self);

/* `traced` has a bit for each of the watches. The others are polled. */
void swoop_control_report_watches(SwoopControl *self, const SwoopInstruments *instruments,
                                  guint32 traced);
void swoop_control_report_timing(SwoopControl *self, SwoopTimingMethods methods);
