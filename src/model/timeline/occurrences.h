/* SwoopOccurrences: a closer look at the spans of one name.
 *
 * Threading: made on the session's thread, and immutable after.
 */
#pragma once

#include "model/timeline/events.h"

typedef enum {
    SWOOP_BY_OWN_TIME, /* a run without one goes by its elapsed time */
    SWOOP_BY_ELAPSED_TIME,
} SwoopRunOrder;

typedef struct {
    const char *name;  /* as in a SwoopEventRow */
    const char *other; /* it may be `name` itself, which gives the period, or NULL */
    guint limit;
    SwoopRunOrder order;
    const char *lane; /* of the runs of `name`; NULL for any */
} SwoopRunSearch;

typedef struct {
    GArray *longest; /* SwoopSpan, longest first; of spans alike, the latest */

    /* From each one's start to the next start of the other name, unless it starts again before
     * that. A span starts when it is submitted, or else when it begins. */
    SwoopDurations until_other;
} SwoopOccurrences;

/* The session needs a store. */
SwoopOccurrences *swoop_occurrences_new(SwoopSession *session, const SwoopQuery *query,
                                        SwoopRunSearch wanted, GError **error);
void swoop_occurrences_free(SwoopOccurrences *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopOccurrences, swoop_occurrences_free)
