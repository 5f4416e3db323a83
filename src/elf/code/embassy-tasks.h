/* SwoopEmbassyTasks: the code of each of embassy's tasks. They share one stack, and no variable
 * says which is running, but each has an instance of TaskStorage::poll to itself.
 *
 * Ownership: borrows the program. Threading: immutable once made. It reads no DWARF.
 */
#pragma once

#include "elf/image/program.h"

typedef struct SwoopEmbassyTasks SwoopEmbassyTasks;

typedef struct {
    const SwoopFunction *poll;
    char *name; /* NULL if neither symbols nor DWARF tell it */
} SwoopEmbassyTask;

gboolean swoop_program_has_embassy_tasks(const SwoopProgram *program);

SwoopEmbassyTasks *swoop_embassy_tasks_new(const SwoopProgram *program);
void swoop_embassy_tasks_free(SwoopEmbassyTasks *self);

/* The only task that can run the code at this address, or NULL. */
const SwoopEmbassyTask *swoop_embassy_task_at(const SwoopEmbassyTasks *self, guint64 address);
