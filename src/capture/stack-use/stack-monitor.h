/* SwoopStackMonitor: the job that finds how much of each stack has been used. In rounds, it walks
 * the kernel's lists and looks at every stack. It only reads, and never halts the core.
 *
 * Every function takes a NULL `self`, for a recording without it, and then does nothing.
 * Ownership: borrows the program and the queue. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/config.h"
#include "capture/source-queue.h"
#include "target/core.h"

typedef struct SwoopStackMonitor SwoopStackMonitor;

/* Reads DWARF, so call it before the probe is opened. `*monitor` is NULL if none is wanted. */
gboolean swoop_stack_monitor_open(const SwoopConfig *config, SwoopProgram *program,
                                  SwoopSourceQueue *queue, SwoopStackMonitor **monitor,
                                  GError **error);
void swoop_stack_monitor_free(SwoopStackMonitor *self);

/* Drops the round that is under way, as after a gap. */
void swoop_stack_monitor_restart(SwoopStackMonitor *self);

/* Makes one read of at most `most_words`, and more until `turn_us` have passed. It may set how
 * long it can rest. */
gboolean swoop_stack_monitor_step(SwoopStackMonitor *self, SwoopCore *core, guint most_words,
                                  gint64 turn_us, gint64 *wait_us, GError **error);

/* Takes the stack pointers of a halted core; 0 for one that is not known. */
void swoop_stack_monitor_note_pointers(SwoopStackMonitor *self, guint32 msp, guint32 psp);

/* Takes a last look at every stack. */
gboolean swoop_stack_monitor_finish(SwoopStackMonitor *self, SwoopCore *core, GError **error);
