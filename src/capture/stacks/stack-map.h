/* SwoopStackMap: how much of a stack to copy while the core is halted.
 *
 * Each word lengthens the halt, and beyond RAM lie faults and peripherals. So the copy ends where
 * earlier stacks were found to end, and stays in memory that is known to exist.
 *
 * Threading: the probe's thread asks, and the session's thread tells it what unwinding found.
 */
#pragma once

#include "elf/unwind/unwind.h"

#define SWOOP_STACK_MAX_BYTES 16384

typedef struct SwoopStackMap SwoopStackMap;

SwoopStackMap *swoop_stack_map_new(void);
void swoop_stack_map_free(SwoopStackMap *self);

/* Starts afresh from the program's sections and its initial stack pointer. */
void swoop_stack_map_reset(SwoopStackMap *self, const SwoopProgram *program);

/* How many words to copy from `sp` up. A stack pointer that is not `in_use` may hold anything. */
guint swoop_stack_map_reach(SwoopStackMap *self, guint32 sp, gboolean in_use);

/* The target has refused a copy, so the ELF or a stack has misled. */
void swoop_stack_map_distrust(SwoopStackMap *self);

void swoop_stack_map_learn(SwoopStackMap *self, const SwoopUnwound *unwound);
