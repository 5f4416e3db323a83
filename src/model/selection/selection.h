/* SwoopSelection: a query's runs and conditions, with their names looked up in one session.
 *
 * Threading: belongs to its session's thread, and must not outlive the session.
 */
#pragma once

#include "model/profile/query-filter.h"
#include "model/records/span-tally.h"
#include "model/selection/condition.h"

#define SWOOP_MAX_CONDITIONS 16

typedef struct {
    SwoopQueryFilter *filter;
    SwoopRange range; /* the query's, within the session's time */
    guint32 thread;   /* whose runs are meant, or 0 */
    gboolean has_nrf_runs;
    SwoopCondition conditions[SWOOP_MAX_CONDITIONS];
    guint condition_count;
} SwoopSelection;

/* Fails for a name that the session lacks, and for a session without time. */
SwoopSelection *swoop_selection_new(SwoopSession *session, const SwoopQuery *query, GError **error);
void swoop_selection_free(SwoopSelection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSelection, swoop_selection_free)

/* Whether the two choose the same runs and values. Their ranges play no part. */
gboolean swoop_selection_equal(const SwoopSelection *a, const SwoopSelection *b);

/* With no change noted yet. It borrows from the selection. */
SwoopChanges swoop_selection_changes(const SwoopSelection *self);

/* Whether spans of this kind have the name that `during` gives. */
gboolean swoop_selection_names(const SwoopSelection *self, const SwoopSpanKind *kind);

/* For a run of that name, by the time from its beginning to its end. */
gboolean swoop_selection_takes_run(const SwoopSelection *self, gint64 elapsed_ns);

/* "in the runs of control longer than 2 ms, while state=RUN"; NULL for a query that has neither. */
char *swoop_query_describe_stretches(const SwoopQuery *query);

/* "control longer than 2 ms" */
char *swoop_query_describe_runs(const SwoopQuery *query);
