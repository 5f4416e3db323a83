/* Sums over the stretches that a query chooses, which cost the same at any age of a recording.
 *
 * The session remembers the sums of the last few queries, up to a time that later records are not
 * expected to concern. Asking again reads only what came after that.
 */
#pragma once

#include "model/selection/stretches.h"

typedef struct {
    gpointer (*make)(const SwoopSelection *selection);
    gpointer (*copy)(gconstpointer sums);
    GDestroyNotify free;

    /* Adds the next piece of the selection's range. It may read the store. */
    void (*add)(gpointer sums, const SwoopSelection *selection, SwoopStretches *stretches,
                SwoopRange range);
    gboolean of_spans;

    /* Whether sums must be made anew though no record has changed them. It may be NULL. */
    gboolean (*is_stale)(gconstpointer sums, const SwoopSelection *selection);
} SwoopSumOps;

typedef struct {
    gpointer sums;                   /* the caller's to free; NULL after an error */
    const SwoopSelection *selection; /* the session's, until the next call */
    SwoopStretchTotals totals;
} SwoopRunningSum;

SwoopRunningSum swoop_session_sum_stretches(SwoopSession *session, const SwoopQuery *query,
                                            const SwoopSumOps *ops, GError **error);
