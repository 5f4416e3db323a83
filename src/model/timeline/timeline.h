/* SwoopTimeline: what happened when, in as much detail as a screen can show.
 *
 * Threading: made on the session's thread, and immutable after. It borrows from the program.
 */
#pragma once

#include "model/records/moment.h"
#include "model/records/query.h"
#include "model/session/session.h"
#include "model/timeline/value-bins.h"

/* Which part of the session to show. */
typedef struct {
    gint64 length_ns; /* 0 for all of it */
    gint64 until_ns;  /* SWOOP_NO_TIME follows the session's end */
} SwoopTimeWindow;

typedef struct {
    const SwoopFunction *function; /* NULL for all other busy code */
    float *shares;                 /* for each column */
} SwoopSeries;

typedef enum {
    SWOOP_TRACK_THREAD,
    SWOOP_TRACK_SPANS,
    SWOOP_TRACK_COUNTER,
    SWOOP_TRACK_VARIABLE,
} SwoopTrackKind;

typedef struct {
    SwoopTrackKind kind;
    char *group; /* the spans' lane */
    char *name;
    guint32 thread;
    gboolean idle;
    /* For each slice: the part of it that was taken up, or a counter's mean; NAN for nothing. */
    float *values;
    GArray *spans; /* SwoopSpan; NULL if there are too many to tell apart, or none were traced */

    gint64 deadline_ns; /* or 0 */
    gboolean *missed;   /* for each slice, whether a run that missed it began there; or NULL */

    /* A variable has these in place of `values`: what it was in each slice, and in all of them. */
    SwoopVariableInfo variable;
    SwoopValueSpread *spreads;
    SwoopValueSpread extremes;
} SwoopTrack;

typedef struct {
    SwoopMarkKind kind;
    gint64 time_ns;
    guint64 marks; /* how many it stands for */
    char *text;    /* or NULL */
} SwoopTimelineMark;

typedef struct {
    gint64 from_ns; /* of the first slice and column, a little before the window */
    gint64 slice_ns;
    guint slice_count;

    /* The chart's columns are whole slices, as many as it takes to hold some samples. */
    gint64 column_ns;
    guint column_count;
    float *load;    /* NAN where there are no samples */
    GArray *series; /* SwoopSeries; they add up to the load */

    float *chosen; /* for each slice, its part in the query's stretches; NULL if that has none */

    GArray *tracks;  /* SwoopTrack */
    GArray *marks;   /* SwoopTimelineMark, by rising time */
    GArray *moments; /* SwoopMoment, likewise. They are not among the marks, and never summed */
} SwoopTimeline;

/* The query's range plays no part. The `top` busiest functions in the window each get a series.
 * The session needs time and a store. Asking again for the same window, or for one that follows,
 * reads no samples. */
SwoopTimeline *swoop_timeline_new(SwoopSession *session, const SwoopQuery *query,
                                  SwoopTimeWindow window, guint top, GError **error);
void swoop_timeline_free(SwoopTimeline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopTimeline, swoop_timeline_free)
