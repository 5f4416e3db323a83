/* SwoopContextTracker: follows which handler or thread a core is running, by its exception trace
 * and its thread switches.
 *
 * Plain data, which starts zeroed.
 */
#pragma once

#include "swo/records/event.h"

#define SWOOP_MOST_NESTED_HANDLERS 32

typedef struct {
    guint exception; /* 0 in thread mode */
    guint32 thread;  /* 0 in a handler, and where threads are not followed */
} SwoopContext;

static inline gboolean swoop_context_equal(SwoopContext a, SwoopContext b)
{
    return a.exception == b.exception && a.thread == b.thread;
}

typedef struct {
    guint16 handlers[SWOOP_MOST_NESTED_HANDLERS]; /* outermost first */
    guint depth;
    guint32 thread;
    gboolean sees_handlers;
    gboolean switches_anywhere; /* and not only in PendSV and SVCall */
    guint blind_switches; /* how often a kernel may have switched to a thread that is not known */
} SwoopContextTracker;

static inline SwoopContext swoop_context_now(const SwoopContextTracker *self)
{
    return self->depth > 0 ? (SwoopContext){self->handlers[self->depth - 1]}
                           : (SwoopContext){0, self->thread};
}

/* Takes an exception or a switch. After a loss the core is taken to be in thread mode, so this
 * returns FALSE when the packet shows that the context had been another than it seemed. */
gboolean swoop_context_tracker_add(SwoopContextTracker *self, const SwoopPacket *packet);
void swoop_context_tracker_note_loss(SwoopContextTracker *self);
