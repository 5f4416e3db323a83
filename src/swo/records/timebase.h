/* SwoopTimebase: gives one core's samples their times.
 *
 * The target's own pace is used where it is known: its timestamps, else its sampling interval. A
 * live stream also has the host's clock, which takes over after a loss and stops any drift.
 */
#pragma once

#include "model/records/record.h"

#define SWOOP_TIMEBASE_LEADS 4

typedef struct {
    double period_ns; /* between samples; 0 if unknown */
    double tick_ns;   /* of a timestamp; 0 if unknown */
    double base_ns;   /* where counting last started */
    guint64 counted;  /* samples or ticks since then */
    double unit_ns;   /* what each of those took */

    double least_lag_ns; /* of timestamps behind the host, since that time; 0 if they keep up */
    gint64 lagging_since_ns;

    gboolean follows_host; /* the host's times are exact, and other records are placed by them */
    double leads_ns[SWOOP_TIMEBASE_LEADS]; /* over the host's clock, the newest first */
    double excess; /* the share by which the target's clock has proved faster than stated */
} SwoopTimebase;

/* Changes the pace from here on. */
void swoop_timebase_set_pace(SwoopTimebase *self, guint64 clock_hz, guint64 interval_cycles);

/* Times the next `count` samples by their interval. `host_ns` is when the last one arrived, or
 * SWOOP_NO_TIME. Returns when its interval ends, or SWOOP_NO_TIME if there is no way to tell. */
gint64 swoop_timebase_assign(SwoopTimebase *self, gint64 *times, gsize count, gboolean after_loss,
                             gint64 host_ns);

/* In place of swoop_timebase_assign(), for a stream with timestamps and a known clock: goes on by
 * so many ticks. `after_loss` says that some timestamps may be missing. */
void swoop_timebase_advance(SwoopTimebase *self, guint64 ticks, gboolean after_loss,
                            gint64 host_ns);

/* The time of one of those ticks, counted back from the last. */
gint64 swoop_timebase_ago(const SwoopTimebase *self, guint64 ticks);

/* Turns tick counts into times, in place. `last` is the count that the last advance reached. */
void swoop_timebase_convert(const SwoopTimebase *self, gint64 *ticks, gsize count, guint64 last);
