/* SwoopThreadGuess: gives each polled sample to a thread.
 *
 * The current-thread pointer is read just before and just after the PC, and the thread may switch
 * in between. Leaving those samples out would shortchange the threads that switch most. So a sample
 * goes to the thread that its function has mostly been seen in, but such that each thread's samples
 * keep up with its share of the pointer's reads, which no switch biases.
 *
 * Ownership: borrows the program. Threading: belongs to the probe's thread.
 */
#pragma once

#include "elf/image/program.h"

/* If more of the samples than this have a switch between their two reads, each thread's share is
 * still right, but it gets functions that ran just before or after it. */
#define SWOOP_MOST_UNSTEADY_SHARE 0.3

typedef struct SwoopThreadGuess SwoopThreadGuess;

SwoopThreadGuess *swoop_thread_guess_new(const SwoopProgram *program);
void swoop_thread_guess_free(SwoopThreadGuess *self);

/* `pc` may be SWOOP_PC_SLEEP. `before` and `after` are threads' ids, and so is the result. */
guint32 swoop_thread_guess(SwoopThreadGuess *self, guint32 pc, guint32 before, guint32 after);
