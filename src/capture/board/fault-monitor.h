/* SwoopFaultMonitor: looks now and then whether the core is in a fault handler, and for the signs
 * of firmware that has stopped working. It halts nothing, and writes nothing.
 *
 * Ownership: borrows the program and the queue. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/source-queue.h"
#include "elf/image/program.h"
#include "target/core.h"

typedef struct SwoopFaultMonitor SwoopFaultMonitor;

SwoopFaultMonitor *swoop_fault_monitor_new(SwoopProgram *program, SwoopSourceQueue *queue);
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
void swoop_fault_monitor_note_lock_up(SwoopFaultMonitor *self);
