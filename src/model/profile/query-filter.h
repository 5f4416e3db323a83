/* SwoopQueryFilter: a query applied to one session, which says of each key whether it counts, and
 * whether as idle time. The caller applies the query's range of time.
 *
 * Threading: belongs to its session's thread, and must not outlive the session.
 */
#pragma once

#include "model/profile/threads.h"
#include "model/records/query.h"

typedef struct {
    guint16 id;
    char *name;
} SwoopEventKind;

typedef struct {
    SwoopSession *session;
    SwoopQuery query; /* its `idle` has all the marks that apply */
    GArray *threads;  /* SwoopThreadInfo */
    GArray *events;   /* SwoopEventKind: those with samples, by rising id */
    GArray *cores;    /* guint8: those with samples, rising */
    int core;         /* SWOOP_ANY_CORE for all together */
    int event;        /* -1 if the session has none by the name asked for */
    GHashTable *chosen_threads;
    GHashTable *idle_functions;
    GHashTable *idle_thread_functions; /* those that are idle in a sample whose thread is unknown */
} SwoopQueryFilter;

SwoopQueryFilter *swoop_query_filter_new(SwoopSession *session, const SwoopQuery *query);
void swoop_query_filter_free(SwoopQueryFilter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopQueryFilter, swoop_query_filter_free)

/* Whether the key is of the chosen core, event and thread state; its thread is judged apart. */
gboolean swoop_query_filter_passes(const SwoopQueryFilter *self, const SwoopKey *key);
gboolean swoop_query_filter_passes_thread(const SwoopQueryFilter *self, guint32 thread);

gboolean swoop_query_filter_passes_mark(const SwoopQueryFilter *self, const SwoopMark *mark);

/* A span or a counter that names no thread, or no core, belongs to all. */
gboolean swoop_query_filter_passes_span(const SwoopQueryFilter *self, guint32 thread, guint core);

/* For a key of code. Marked lines and inlined functions are found only with SWOOP_DETAIL_LINES. */
gboolean swoop_query_filter_is_idle(const SwoopQueryFilter *self, const SwoopKey *key,
                                    const SwoopResolved *resolved);

/* Whether the two judge every key alike. */
gboolean swoop_query_filter_equal(const SwoopQueryFilter *a, const SwoopQueryFilter *b);
