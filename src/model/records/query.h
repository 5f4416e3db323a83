/* SwoopQuery: which of a session's records a view is about. It borrows its strings. */
#pragma once

#include "model/session/resolver.h"

/* Trace streams may be of different firmware, so of those this is the lowest that has samples. The
 * CPUs of one system are taken together. */
#define SWOOP_ANY_CORE (-1)

typedef struct {
    gint64 from_ns;  /* SWOOP_NO_TIME for the start */
    gint64 until_ns; /* exclusive; SWOOP_NO_TIME for the end */
    int core;
    SwoopDetail detail;
    char **threads;         /* only these, by name or id; NULL for all */
    char **idle;            /* idle marks (model/session/idle-marks.h), besides the session's own */
    char *event;            /* what was counted; NULL for the first that has samples */
    gboolean running_only;  /* leave out the samples of threads that were waiting */
    gboolean of_busy;       /* shares are of the busy time, and idle code has none */
    gboolean flat;          /* leave the callers out */
    gint64 last_ns;         /* only so much, back from the end of the range; 0 for all of it */
    char **borrowed_idle;   /* marks of a comparison's other side, which may mean nothing here */
    gboolean no_saved_idle; /* leave the session's own marks aside */

    /* Only the time inside the runs of this handler, function, marker, thread or event; or NULL. */
    char *during;
    gint64 longer_than_ns;  /* of those, only the runs whose elapsed time is more; 0 for no limit */
    gint64 shorter_than_ns; /* and less; 0 for no limit */
    gboolean ordinary;      /* instead, the runs of that name that those two leave out */

    char **when; /* only while each NAME=VALUE, NAME<VALUE and NAME>VALUE holds; NULL for always */
} SwoopQuery;

#define SWOOP_QUERY_ALL(detail) ((SwoopQuery){SWOOP_NO_TIME, SWOOP_NO_TIME, SWOOP_ANY_CORE, detail})

/* For a result that rests on a choice of runs or of values, which is known only after the fact. The
 * session lowers `since_ns` to the earliest time that each new record has a bearing on. */
typedef struct {
    gint64 since_ns;
    const char *run;   /* other spans have none; NULL for none at all */
    guint32 thread;    /* if the runs are a thread's, else 0 */
    gboolean of_spans; /* every span has one after all */
} SwoopChanges;

gboolean swoop_query_has_range(const SwoopQuery *query);
SwoopRange swoop_query_range(const SwoopQuery *query); /* leaves `last_ns` aside */

/* Whether it keeps only some stretches of its range, by `during` or `when`. */
gboolean swoop_query_has_stretches(const SwoopQuery *query);

/* Whether it keeps only some of the runs of a name, so that the others are the ordinary ones. */
gboolean swoop_query_splits_runs(const SwoopQuery *query);

/* A copy owns its strings, until it is cleared. */
SwoopQuery swoop_query_copy(const SwoopQuery *query);
void swoop_query_clear(SwoopQuery *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopQuery, swoop_query_clear)

/* Puts `name` into one of a copy's lists, or takes it out. An empty list becomes NULL. */
void swoop_query_list_set(char ***list, const char *name, gboolean listed);
gboolean swoop_query_list_has(char **list, const char *name);
