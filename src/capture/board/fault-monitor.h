/* SwoopCoreWatch: looks now and then whether the core is in a fault handler, and for the signs of
 * firmware that has stopped working. It halts nothing, and writes nothing.
 *
 * Ownership: borrows the program and the feed. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/source-queue.h"
#include "elf/image/program.h"
#include "target/target.h"

typedef struct SwoopCoreWatch SwoopCoreWatch;

SwoopCoreWatch *swoop_core_watch_new(SwoopProgram *program, SwoopFeed *feed);
void swoop_core_watch_free(SwoopCoreWatch *self);

/* Call it once the program has the vector table that is in use. */
void swoop_core_watch_find_handlers(SwoopCoreWatch *self);

void swoop_core_watch_note_pc(SwoopCoreWatch *self, guint32 pc);

/* Call it after passing samples on. If a look is due, it takes one short exchange or a few. */
gboolean swoop_core_watch_step(SwoopCoreWatch *self, SwoopTarget *target, GError **error);

/* A last look, which waits for a fault handler that is running to return. */
gboolean swoop_core_watch_finish(SwoopCoreWatch *self, SwoopTarget *target, GError **error);

void swoop_core_watch_note_reset(SwoopCoreWatch *self);
void swoop_core_watch_note_lock_up(SwoopCoreWatch *self);
