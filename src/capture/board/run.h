/* SwoopRun: one recording through a probe, shared by the files that carry it out.
 *
 * It goes in segments. Each sets the target up, samples until something interrupts it, and is
 * undone before the next. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/board/board.h"
#include "capture/source-queue.h"
#include "capture/swo/swo-budget.h"

typedef struct {
    SwoopBoard board;
    SwoopSourceQueue *queue;
    const char *mode;  /* of the next segment: "auto" starts as "swo", and may fall back */
    gboolean started;  /* the recording's clock runs */
    gint64 sampled_us; /* when the last samples were passed on; 0 before the first */
    gint64 resumed_us; /* and the first since an interruption */
    gboolean in_gap;
    guint resets;             /* how many of the core's resets have been dealt with */
    GPtrArray *interruptions; /* SwoopWarning: those that the next samples will end */
    gboolean unproven;  /* the firmware may be another, so the queue is holding all its samples */
    gint64 round_us;    /* when the flash check's last round began */
    gboolean owes_turn; /* to the code that has never been read, once that round has ended */
    gint64 proven_us;   /* the queue has passed on the samples up to then */
    gboolean refusal_told;
    gboolean threads_refusal_told;
    gboolean has_reset; /* the one reset that the user asked for has been tried */

    gboolean counter_taken; /* the firmware has written the cycle counter or its control */
    guint32 clock_hz;       /* as last found, or 0 */
    SwoopSwoBudget budget;  /* from the first attempt at SWO on */
    gboolean swo_worked;
    const char *why_no_swo; /* once it has been given up; interned */
    guint swo_attempts;     /* since SWO last worked */
    gint64 first_attempt_us;
    guint reconnections; /* since the last samples */
} SwoopRun;

/* Says how samples are taken from now on: by SWO with this `setup`, which may be NULL while it is
 * not known. The first call starts the recording's clock, as of `since_us`. */
void swoop_run_announce(SwoopRun *self, const SwoopTraceSetup *setup, gint64 since_us);

/* Call it after passing samples on. The queue holds them until some of the flash has been read
 * again, since a reflash need leave no other sign. It fails if they are another build's. */
gboolean swoop_run_sampled(SwoopRun *self, GError **error);

/* Passes polled samples on, each with its thread if those are followed. */
void swoop_run_pass_burst_on(SwoopRun *self, const SwoopBurst *burst);

/* Acts on what the flash check has found so far. */
gboolean swoop_run_check_flash(SwoopRun *self, GError **error);

/* Marks a gap from the last samples on, unless one is open. */
void swoop_run_gap(SwoopRun *self);

/* Marks a gap, with a warning that concerns the time until the next samples. `code` is static. */
void swoop_run_interrupted(SwoopRun *self, const char *code, const char *message);

/* Gives those warnings their end, if samples have come since that are not in doubt. */
void swoop_run_end_interruptions(SwoopRun *self);

/* Passes on what the queue holds, unless the firmware is in doubt. Call it when the core's status
 * shows that there has been no reset since those samples. */
void swoop_run_release(SwoopRun *self);

/* Holds further samples back until the flash is known to be as it was. */
void swoop_run_recheck_firmware(SwoopRun *self);

/* Tells the user's control whether the core is halted, and resumes it if they have asked. */
gboolean swoop_run_apply_control(SwoopRun *self, GError **error);

/* Whether the core is halted or locked up. If so, the recording gets a warning and a gap. */
gboolean swoop_run_note_stall(SwoopRun *self);

/* Takes the reference. They hold from the next segment on. */
void swoop_run_take_instruments(SwoopRun *self, SwoopInstruments *instruments);

/* Takes up what the user has chosen to watch and time since, and returns whether there was any. */
gboolean swoop_run_adopt_instruments(SwoopRun *self);

/* Has the watches polled, but for those with a bit in `traced`. */
void swoop_run_poll_watches(SwoopRun *self, guint32 traced);

/* A function that cannot be timed is an error before the recording's start, and else a warning. */
gboolean swoop_run_choose_timing(SwoopRun *self, gboolean has_swo, SwoopTimingChoice *choice,
                                 GError **error);
gboolean swoop_run_cannot_time(SwoopRun *self, const SwoopCallBounds *bounds, const char *why,
                               GError **error);

static inline gboolean swoop_run_was_reset(const SwoopRun *self)
{
    return self->board.core->resets != self->resets;
}

/* Each mode's way to record one segment, on a prepared board. A segment that a reset or a halt ends
 * has not failed. */
gboolean swoop_run_swo(SwoopRun *self, GError **error);
gboolean swoop_run_poll(SwoopRun *self, GError **error);
gboolean swoop_run_stacks(SwoopRun *self, GError **error);

/* The same for the segment that begins with a reset. It ends in the mode's own way. */
gboolean swoop_run_boot(SwoopRun *self, GError **error);

/* Gives SWO up for polling, with a warning, if it is plain without trying that it cannot work. */
gboolean swoop_run_rule_swo_out(SwoopRun *self, GError **error);
