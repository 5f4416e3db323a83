/* SwoopThreadTracker: follows the running thread by a DWT comparator's reports of writes to its
 * pointer.
 *
 * Threading: belongs to the session's thread.
 */
#pragma once

#include "swo/itm/packet.h"

typedef struct {
    guint comparator;
    guint size;      /* of the pointer; 0 while none is watched */
    guint32 thread;  /* 0 while it is unknown */
    GHashTable *ids; /* by pointer, for control blocks that have held more than one thread */
} SwoopThreadTracker;

/* The id of the first thread that a pointer stood for. */
static inline guint32 swoop_first_thread_id(guint32 pointer)
{
    return pointer != 0 ? pointer : G_MAXUINT32;
}

void swoop_thread_tracker_clear(SwoopThreadTracker *self);

/* Says which thread a pointer stands for from now on. */
void swoop_thread_tracker_set_id(SwoopThreadTracker *self, guint32 pointer, guint32 id);

void swoop_thread_tracker_set_pointer(SwoopThreadTracker *self, guint32 pointer);

/* Takes a data write packet, which may be another comparator's. */
void swoop_thread_tracker_add(SwoopThreadTracker *self, const SwoopPacket *packet);
