/* SwoopChosenSamples: the samples in the stretches that a query chooses, added up. */
#pragma once

#include "model/selection/stretches.h"
#include "model/statistics/estimator.h"

typedef struct {
    SwoopTally *tally; /* its marks are those that concern the stretches */
    SwoopSampling *sampling;
    SwoopSubset subset;
    gint64 length_ns;
    guint64 runs;
} SwoopChosenSamples;

/* Fails for an unknown name, and where the samples cannot be told apart (sharpness.h). */
SwoopChosenSamples *swoop_chosen_samples_new(SwoopSession *session, const SwoopQuery *query,
                                             GError **error);
void swoop_chosen_samples_free(SwoopChosenSamples *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopChosenSamples, swoop_chosen_samples_free)
