/* SwoopHaltTurns: timing by halting while samples are polled. A polled sample cannot fall inside a
 * call that is being timed, so the two take turns, and neither biases the other.
 *
 * Ownership: borrows the run. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/board/jobs.h"
#include "capture/board/run.h"
#include "capture/instruments/halt-timer.h"

/* Starts zeroed. */
typedef struct {
    SwoopRun *run;
    SwoopHaltTimer *timer; /* NULL if no function is timed */
    SwoopRoutes routes;
    guint32 clock_hz;
    gint64 sampling_since_us;
    gint64 called_us;
} SwoopHaltTurns;

/* Goes by the run's instruments as they are now. It may measure the core's clock. */
gboolean swoop_halt_turns_start(SwoopHaltTurns *self, SwoopRun *run, GError **error);
void swoop_halt_turns_clear(SwoopHaltTurns *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopHaltTurns, swoop_halt_turns_clear)

/* Call it between two bursts. If the timer's turn has come, it returns after that. */
gboolean swoop_halt_turns_take(SwoopHaltTurns *self, SwoopJobs *jobs, GError **error);
