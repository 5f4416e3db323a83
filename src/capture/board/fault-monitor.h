/* SwoopFaultMonitor: looks now and then whether the core is in a fault handler, and for the signs
 * of firmware that has stopped working. It halts the core only to inspect a fault, if the user
 * asks.
 *
 * Ownership: borrows all that it is given. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/rtos/thread-registry.h"
#include "capture/source-queue.h"
#include "elf/image/program.h"
#include "target/core.h"

typedef struct SwoopFaultMonitor SwoopFaultMonitor;

SwoopFaultMonitor *swoop_fault_monitor_new(const SwoopConfig *config, SwoopProgram *program,
                                           SwoopThreadRegistry *const *threads,
                                           SwoopSourceQueue *queue);
void swoop_fault_monitor_free(SwoopFaultMonitor *self);

/* Call it once the program has the vector table that is in use. */
void swoop_fault_monitor_find_handlers(SwoopFaultMonitor *self);

void swoop_fault_monitor_note_pc(SwoopFaultMonitor *self, guint32 pc);

/* A look is about the samples before it, so one is due only after more have been passed on. It
 * takes one short exchange or a few. Stepping takes a NULL monitor too. */
void swoop_fault_monitor_note_sampled(SwoopFaultMonitor *self);
gboolean swoop_fault_monitor_step(SwoopFaultMonitor *self, SwoopCore *core, GError **error);

/* A last look, which waits for a fault handler that is running to return. */
gboolean swoop_fault_monitor_finish(SwoopFaultMonitor *self, SwoopCore *core, GError **error);

void swoop_fault_monitor_note_reset(SwoopFaultMonitor *self);
void swoop_fault_monitor_note_lock_up(SwoopFaultMonitor *self, SwoopCore *core);

/* Whether a fault's handler has been seen to run, but not yet for long enough to say so. */
gboolean swoop_fault_monitor_has_suspect(const SwoopFaultMonitor *self);

/* An inspection takes place between two segments, so a mode ends its own while one is wanted. The
 * second does nothing unless one is. */
gboolean swoop_fault_monitor_wants_halt(SwoopFaultMonitor *self);
gboolean swoop_fault_monitor_inspect(SwoopFaultMonitor *self, SwoopCore *core, GError **error);
