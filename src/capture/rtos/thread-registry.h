/* SwoopThreads: the target's threads, by the values that the kernel's current-thread pointer has
 * had. It reads their names from the target a little at a time, and tells the feed.
 *
 * Every function takes a NULL `self`, for a recording without threads, and then does nothing.
 * Ownership: borrows the program and the feed. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/config.h"
#include "capture/source-queue.h"
#include "target/coresight/dwt-comparator.h"

typedef struct SwoopThreads SwoopThreads;

/* Reads DWARF, so call it before the probe is opened. `*threads` is NULL if none are wanted. */
gboolean swoop_threads_open(const SwoopConfig *config, SwoopProgram *program, SwoopFeed *feed,
                            SwoopThreads **threads, GError **error);
void swoop_threads_free(SwoopThreads *self);

SwoopVariable swoop_threads_pointer(const SwoopThreads *self);

/* Says that the pointer has had this value. Returns the id for SwoopKey.thread. */
guint32 swoop_threads_note(SwoopThreads *self, guint32 pointer);

/* The id for a polled sample, from the word that holds the pointer as it was read just before and
 * just after. It notes both values. */
guint32 swoop_threads_of_sample(SwoopThreads *self, guint32 pc, guint32 before, guint32 after);

/* Reads the pointer, and notes it. `*id` is 0 if it cannot be read. `pointer` may be NULL. */
gboolean swoop_threads_read(SwoopThreads *self, SwoopTarget *target, guint32 *id, guint32 *pointer,
                            GError **error);

/* Fails if the target has no memory where the ELF puts the pointer. */
gboolean swoop_threads_check(SwoopThreads *self, SwoopTarget *target, GError **error);

/* Whether a thread has run that should be looked at. */
gboolean swoop_threads_has_work(const SwoopThreads *self);

/* Goes on with that, in one short read. */
gboolean swoop_threads_step(SwoopThreads *self, SwoopTarget *target, GError **error);

/* Looks at all the threads that are waiting for it. */
gboolean swoop_threads_finish(SwoopThreads *self, SwoopTarget *target, GError **error);
