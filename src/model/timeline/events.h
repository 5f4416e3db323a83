/* SwoopEvents: how often handlers, functions, markers, threads and events ran, and for how long.
 *
 * A run belongs to the range in which it begins. docs/runs.md defines the figures.
 * Threading: made on the session's thread, and immutable after.
 */
#pragma once

#include "model/records/query.h"
#include "model/records/span-tally.h"
#include "model/session/deadlines.h"

/* The runs of one name in one lane, of all chosen threads together. */
typedef struct {
    char *lane; /* both are fit to show */
    char *name;
    guint64 count;
    SwoopRuns runs;
    SwoopMisses misses;
    guint32 thread;   /* whose activations they are, or 0 */
    guint64 clock_hz; /* whose cycles its times were counted in, or 0 */

    gboolean has_losses;           /* in the range, of what brings this lane */
    gboolean count_is_lower_bound; /* and so is its rate: that, or some runs went unseen */
    gboolean total_is_lower_bound; /* that, or some took a time that is not known */
    gboolean max_is_lower_bound;   /* of own times */
    gboolean total_elapsed_is_lower_bound;
    gboolean max_elapsed_is_lower_bound;
    gboolean misses_are_lower_bound;
} SwoopEventRow;

typedef struct {
    GArray *rows;   /* SwoopEventRow: functions and markers first, threads last; then by time */
    gint64 span_ns; /* or SWOOP_NO_TIME */
} SwoopEvents;

/* With the session's deadlines, or with others. */
SwoopEvents *swoop_events_new(SwoopSession *session, const SwoopQuery *query, GError **error);
SwoopEvents *swoop_events_new_against(SwoopSession *session, const SwoopQuery *query,
                                      SwoopDeadlines *deadlines, GError **error);
void swoop_events_free(SwoopEvents *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopEvents, swoop_events_free)

/* NULL if there is none. A `lane` of NULL is any. */
const SwoopEventRow *swoop_events_find(const SwoopEvents *self, const char *lane, const char *name);

/* Whether the user asked for it to be timed: it is a function or a marker. */
gboolean swoop_event_row_was_asked_for(const SwoopEventRow *row);

/* Fails, with the nearest names, unless some run of the whole session has this one. */
gboolean swoop_session_check_run_name(SwoopSession *session, const char *name, GError **error);

typedef struct {
    void (*span)(const SwoopSpan *span, gpointer data);
    gpointer data;

    /* No span that is still to come was submitted or begins before `time_ns`. It may be NULL. */
    void (*reached)(gint64 time_ns, gpointer data);

    /* Spans of a kind for which this is FALSE may be left out. It may be NULL. */
    gboolean (*wants)(const SwoopTrackSummary *summary, gpointer data);
} SwoopSpanVisitor;

/* Gives every span that the query chooses, time slices too, in no order. The session needs a store.
 */
gboolean swoop_session_foreach_span(SwoopSession *session, const SwoopQuery *query,
                                    const SwoopSpanVisitor *visitor, GError **error);

/* An array of SwoopSpan that owns its strings, and a way to add to it. */
GArray *swoop_span_list_new(void);
void swoop_span_list_add(GArray *list, const SwoopSpan *span);
