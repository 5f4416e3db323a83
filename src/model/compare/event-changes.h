/* SwoopEventChanges: the runs of two sessions or ranges side by side, name by name.
 *
 * Threading: made on the sessions' thread, and immutable after.
 */
#pragma once

#include "model/compare/matching.h"
#include "model/timeline/event-figures.h"

typedef struct {
    const SwoopEventRow *rows[2]; /* by SwoopSide; NULL where there was no run */
    const SwoopEventRow *either;  /* the later one, if it is there */
} SwoopEventChange;

typedef struct {
    SwoopEvents *events[2];
    GArray *rows; /* SwoopEventChange: those that still miss a deadline first */
} SwoopEventChanges;

/* Both sides are held to the same deadlines: the later session's, else the earlier one's. */
SwoopEventChanges *swoop_event_changes_new(SwoopSession *const sessions[2],
                                           const SwoopQuery *const queries[2], GError **error);
void swoop_event_changes_free(SwoopEventChanges *self);

/* What the tables compare. The times are elapsed ones, which a deadline is about. */
typedef enum {
    SWOOP_COMPARED_COUNT,
    SWOOP_COMPARED_MEAN,
    SWOOP_COMPARED_P99,
    SWOOP_COMPARED_MAX,
    SWOOP_COMPARED_PERIOD,
    SWOOP_COMPARED_MISSES,
    SWOOP_N_COMPARED,
} SwoopCompared;

const char *swoop_compared_title(SwoopCompared which);
void swoop_event_change_figures(const SwoopEventChanges *self, const SwoopEventChange *change,
                                SwoopSide side, SwoopFigure figures[SWOOP_N_COMPARED]);

/* A sentence if the later side misses its deadline; else NULL. */
char *swoop_event_change_describe_misses(const SwoopEventChange *change);
