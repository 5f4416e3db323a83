/* Whether the edges of a selection's stretches are known well enough to sort records by them. */
#pragma once

#include "model/selection/stretches.h"

/* Fails if a polled variable changes too often for its readings to tell when a condition held.
 * Conditions on `except`, which may be NULL, are not judged. */
gboolean swoop_selection_check_flips(const SwoopSelection *self, const SwoopStretchTotals *totals,
                                     const SwoopVariableInfo *except, GError **error);

/* The same, and fails too if the stretches are short beside the error between their clock and that
 * of the samples. `misplaced` gets the share of the chosen samples that may not belong. */
gboolean swoop_selection_check_samples(const SwoopSelection *self, const SwoopStretchTotals *totals,
                                       double *misplaced, GError **error);
