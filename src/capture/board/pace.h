/* SwoopPace: keeps sampling over SWD to the rate that is asked for, which may change meanwhile.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/config.h"
#include "capture/source-queue.h"

typedef struct {
    const SwoopConfig *config;
    SwoopSourceQueue *queue;
    guint64 default_hz; /* 0 for as many as the link carries */
    guint64 max_hz;

    guint64 rate_hz; /* in force, or 0 for as many as the link carries */
    double due;      /* samples */
    gint64 counted_us;
    guint taken; /* since `window_us` */
    gint64 window_us;
    double achieved_hz;
} SwoopPace;

SwoopPace swoop_pace_start(const SwoopConfig *config, SwoopSourceQueue *queue, guint64 default_hz,
                           guint64 max_hz);

/* Tells the control that the rate can no longer be changed. */
void swoop_pace_clear(SwoopPace *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopPace, swoop_pace_clear)

/* Returns how many samples to take now, which after a short nap may be none. */
guint swoop_pace_await(SwoopPace *self);

/* Also takes up a new rate, and marks that in the recording. */
void swoop_pace_count(SwoopPace *self, guint samples);
