/* SwoopEvents: how often interrupts and other spans occurred, and how long they took.
 *
 * A span belongs to the range in which it begins. Threads' time slices are not listed.
 * Threading: made on the session's thread, and immutable after.
 */
#pragma once

#include "base/units.h"
#include "model/records/query.h"
#include "model/records/span-tally.h"
#include "model/session/session.h"

typedef struct {
    GArray *rows;   /* SwoopSpanTotal of all chosen threads together, the most time first */
    gint64 span_ns; /* or SWOOP_NO_TIME */
} SwoopEvents;

SwoopEvents *swoop_events_new(SwoopSession *session, const SwoopQuery *query, GError **error);
void swoop_events_free(SwoopEvents *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopEvents, swoop_events_free)

/* Occurrences a second; NAN without time. */
double swoop_events_rate(const SwoopEvents *self, const SwoopSpanTotal *row);

/* A row's figures as they are shown, after "≥" where they are lower bounds. */
typedef struct {
    SwoopQuantity count, rate, total;
} SwoopEventTexts;

SwoopEventTexts swoop_events_texts(const SwoopEvents *self, const SwoopSpanTotal *row);

/* In nanoseconds, and all NAN without durations. */
typedef struct {
    double total, min, mean, max;
} SwoopDurationFigures;

SwoopDurationFigures swoop_durations_figures(const SwoopDurations *self);

typedef struct {
    void (*span)(const SwoopSpan *span, gpointer data);
    gpointer data;
    const char *const *names; /* unless NULL, spans of other names may be left out */

    /* No span that is still to come was submitted or begins before `time_ns`. It may be NULL. */
    void (*reached)(gint64 time_ns, gpointer data);
} SwoopSpanVisitor;

/* Gives every span that the query chooses, time slices too, in no order. The session needs a store.
 */
gboolean swoop_session_foreach_span(SwoopSession *session, const SwoopQuery *query,
                                    const SwoopSpanVisitor *visitor, GError **error);

/* An array of SwoopSpan that owns its strings, and a way to add to it. */
GArray *swoop_span_list_new(void);
void swoop_span_list_add(GArray *list, const SwoopSpan *span);
