/* SwoopSampling: what a tally cannot say of its samples: their weights, their scatter, and whether
 * they are locked to the firmware. It is given them in their order, and its size does not grow with
 * time.
 *
 * Ownership: reference counted; it borrows the session.
 * Threading: belongs to its session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "model/statistics/aliasing.h"
#include "model/statistics/scatter.h"
#include "model/statistics/weights.h"

typedef struct {
    SwoopSession *session;
    guint64 samples;
    SwoopWeights weights;
    SwoopScatterTable scatter;
    SwoopAliasing aliasing;
} SwoopSampling;

SwoopSampling *swoop_sampling_new(SwoopSession *session);
SwoopSampling *swoop_sampling_copy(const SwoopSampling *self);
void swoop_sampling_unref(SwoopSampling *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSampling, swoop_sampling_unref)

void swoop_sampling_add_samples(SwoopSampling *self, const SwoopSamples *samples);
void swoop_sampling_add_mark(SwoopSampling *self, const SwoopMark *mark);

/* Instead of those two, for samples that were picked from among others and weighed with them. They
 * have times, which their scatter takes to be `shift_ns` later. */
void swoop_sampling_add_weighed(SwoopSampling *self, const SwoopSamples *samples, double weight,
                                gint64 shift_ns);

/* Takes note of a chunk without its samples, or returns FALSE if it needs them. Of a long recording
 * at one rate it needs few. The chunk's times may be SWOOP_NO_TIME. */
gboolean swoop_sampling_skip(SwoopSampling *self, guint64 count, SwoopRange covered);

/* A reference to read from, in which every sample has its weight, until more are added. */
SwoopSampling *swoop_sampling_settle(SwoopSampling *self);

/* These are by key, or with `groups` by the key that leads each group: a table of SwoopScatter,
 * and an array of each one's weight less its count. */
GHashTable *swoop_sampling_scatters(const SwoopSampling *self, SwoopKeyGroups *groups);
double *swoop_sampling_excess(const SwoopSampling *self, SwoopKeyGroups *groups);
