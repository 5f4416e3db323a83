/* SwoopInterrupts: turns one core's exception trace into a span for each run of a handler.
 *
 * A run counts if its entry or its exit was seen. It has a duration only if both were, with
 * nothing lost in between, and an exact one only if their timestamps are.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"
#include "swo/records/event.h"

typedef struct SwoopInterrupts SwoopInterrupts;

/* Free with g_free(). */
SwoopInterrupts *swoop_interrupts_new(SwoopSession *session, guint core);

/* Takes an exception packet. */
void swoop_interrupts_add(SwoopInterrupts *self, const SwoopEvent *event);

/* `damage` may also have left false packets, which an overflow does not. */
void swoop_interrupts_note_loss(SwoopInterrupts *self, gboolean damage);

/* Counts the runs that are still open. What is added afterwards does not follow on. */
void swoop_interrupts_finish(SwoopInterrupts *self, const SwoopEvent *end);
