/* SwoopMoment: a landmark of a recording that began at a reset. Each is stored as a mark, whose
 * `count` is the bound. */
#pragma once

#include "model/records/record.h"

#define SWOOP_MAX_MOMENTS 1024 /* in a session's list; later ones are only marks */

typedef struct {
    SwoopMarkKind kind;
    gint64 time_ns;
    gint64 bound_ns;            /* the true time is within this of it */
    char function[64];          /* whose first call it is; else empty */
    guint64 clock_hz, bound_hz; /* of the core from then on; else 0 */
} SwoopMoment;

/* The `text` of its mark. */
char *swoop_moment_encode(const SwoopMoment *self);

/* FALSE for a mark of another kind, or a damaged one. */
gboolean swoop_moment_from_mark(SwoopMoment *self, const SwoopMark *mark);

/* Adds the mark to an array of SwoopMoment in the order of time, if it is one. */
void swoop_moments_add(const SwoopMark *mark, gpointer moments);

/* "reset", "main", "scheduler" or "clock" */
const char *swoop_moment_id(const SwoopMoment *self);

/* "Reset", "main", "Scheduler", "168 MHz" */
char *swoop_moment_label(const SwoopMoment *self);

/* "The scheduler starts (vTaskStartScheduler)" */
char *swoop_moment_describe(const SwoopMoment *self);
