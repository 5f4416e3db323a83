/* What the probe's thread has learnt about the target's threads, on its way to the session. */
#pragma once

#include "model/session/session.h"
#include "swo/records/thread-tracker.h"

#define SWOOP_THREAD_NAME_BYTES 48

typedef enum {
    SWOOP_THREAD_DESCRIBED, /* `pointer` stands for this thread from now on */
    SWOOP_THREAD_WATCHED,   /* SWO reports the pointer, which starts as `pointer` if `known` */
} SwoopThreadUpdateKind;

typedef struct {
    SwoopThreadUpdateKind kind;
    guint32 pointer;

    guint32 id;
    char name[SWOOP_THREAD_NAME_BYTES + 1];
    guint32 entry;
    gboolean idle;

    guint comparator;
    guint size; /* of the pointer; 0 when the watch has ended */
    gboolean known;
} SwoopThreadUpdate;

/* On the session's thread. */
void swoop_thread_update_apply(const SwoopThreadUpdate *update, SwoopSession *session,
                               SwoopThreadTracker *tracker);
