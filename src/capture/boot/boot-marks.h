/* SwoopBootMarks: puts the moments of a boot into the recording, each with a bound that also allows
 * for not knowing exactly when the core began to run.
 *
 * Ownership: plain data, which borrows the queue. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/source-queue.h"
#include "model/records/moment.h"

/* Something happened between these two, on the monotonic clock. */
typedef struct {
    gint64 from_us, until_us;
} SwoopBracket;

static inline gint64 swoop_bracket_middle(SwoopBracket self)
{
    return (self.from_us + self.until_us) / 2;
}

typedef struct {
    SwoopSourceQueue *queue;
    SwoopBracket start;
    gint64 zero_us; /* the recording's time 0, which lies in that */
} SwoopBootMarks;

/* Fills in the moment's time, which is `likely_us` if that lies in the bracket, and its bound. */
static inline void swoop_boot_marks_add(const SwoopBootMarks *self, SwoopMoment moment,
                                        SwoopBracket when, gint64 likely_us)
{
    gint64 time_us = MAX(CLAMP(likely_us, when.from_us, when.until_us), self->zero_us);
    gint64 bound_us = MAX(time_us - when.from_us + self->start.until_us - self->zero_us,
                          when.until_us - time_us + self->zero_us - self->start.from_us);
    g_autofree char *text = swoop_moment_encode(&moment);
    swoop_source_queue_mark(self->queue, moment.kind, bound_us * 1000, text, time_us);
}
