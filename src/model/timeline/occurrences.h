/* SwoopOccurrences: a closer look at the spans of one name.
 *
 * Threading: made on the session's thread, and immutable after.
 */
#pragma once

#include "model/timeline/events.h"

typedef struct {
    GArray *longest; /* SwoopSpan, longest first; of spans alike, the latest */

    /* From each one's start to the next start of the other name, unless it starts again before
     * that. A span starts when it is submitted, or else when it begins. */
    SwoopDurations until_other;
} SwoopOccurrences;

/* `other` may be `name` itself, which gives the period, or NULL. The session needs a store. */
SwoopOccurrences *swoop_occurrences_new(SwoopSession *session, const SwoopQuery *query,
                                        const char *name, const char *other, guint limit,
                                        GError **error);
void swoop_occurrences_free(SwoopOccurrences *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopOccurrences, swoop_occurrences_free)
