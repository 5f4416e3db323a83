/* SwoopThreadRegistry: the target's threads, by the values that the kernel's current-thread pointer
 * has had. It reads their names from the target a little at a time, and tells the queue.
 *
 * Every function takes a NULL `self`, for a recording without threads, and then does nothing.
 * Ownership: borrows the program and the queue. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/config.h"
#include "capture/rtos/kernels.h"
#include "capture/source-queue.h"

typedef struct SwoopThreadRegistry SwoopThreadRegistry;

SwoopThreadRegistry *swoop_thread_registry_new(SwoopProgram *program, SwoopSourceQueue *queue,
                                               const SwoopKernel *kernel);

/* Reads DWARF, so call it before the probe is opened. `*threads` is NULL if none are wanted. */
gboolean swoop_thread_registry_open(const SwoopConfig *config, SwoopProgram *program,
                                    SwoopSourceQueue *queue, SwoopThreadRegistry **threads,
                                    GError **error);
void swoop_thread_registry_free(SwoopThreadRegistry *self);

SwoopVariable swoop_thread_registry_pointer(const SwoopThreadRegistry *self);

/* Says that the pointer has had this value. Returns the id for SwoopKey.thread. */
guint32 swoop_thread_registry_note(SwoopThreadRegistry *self, guint32 pointer);

/* The id for a polled sample, from the word that holds the pointer as it was read just before and
 * just after. It notes both values. */
guint32 swoop_thread_registry_of_sample(SwoopThreadRegistry *self, guint32 pc, guint32 before,
                                        guint32 after);

/* Reads the pointer, and notes it. `*id` is 0 if it cannot be read. `pointer` may be NULL. */
gboolean swoop_thread_registry_read(SwoopThreadRegistry *self, SwoopCore *core, guint32 *id,
                                    guint32 *pointer, GError **error);

/* Fails if the target has no memory where the ELF puts the pointer. */
gboolean swoop_thread_registry_check(SwoopThreadRegistry *self, SwoopCore *core, GError **error);

/* Whether a thread has run that should be looked at. */
gboolean swoop_thread_registry_has_work(const SwoopThreadRegistry *self);

/* Goes on with that, in one short read. */
gboolean swoop_thread_registry_step(SwoopThreadRegistry *self, SwoopCore *core, GError **error);

/* Looks at all the threads that are waiting for it. */
gboolean swoop_thread_registry_finish(SwoopThreadRegistry *self, SwoopCore *core, GError **error);
