/* Stack samples, from the queue through the unwinder into a session.
 *
 * Threading: belongs to the session's thread.
 */
#pragma once

#include "capture/source-queue.h"
#include "model/session/session.h"

/* What a SWOOP_ITEM_STACK item's bytes hold. */
typedef struct {
    SwoopActivity activity;
    guint32 thread;
    gint64 halted_ns;     /* for this sample */
    gint64 elapsed_ns;    /* since the one before, this halt included */
    SwoopHaltedCore core; /* the pointers to its stacks' words are not set */
    guint32 words[];      /* of one stack, and then of the other */
} SwoopStackSample;

/* Starts zeroed. */
typedef struct {
    SwoopUnwinder *unwinder;
    guint64 endings[SWOOP_UNWIND_TOO_DEEP + 1];
    GHashTable *last_frames; /* how often a stack was cut in each SwoopFunction */
} SwoopStackRecords;

void swoop_stack_records_add(SwoopStackRecords *self, SwoopSession *session,
                             SwoopSourceQueue *queue, const SwoopSourceItem *item);

/* Warns if many stacks could not be finished, and frees what it holds. */
void swoop_stack_records_finish(SwoopStackRecords *self, SwoopSession *session);
