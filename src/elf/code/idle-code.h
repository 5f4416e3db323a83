/* SwoopIdleCode: the functions in which a known kernel passes its idle time. A new kernel is a row
 * in idle-code.c.
 *
 * Ownership: borrows the program. Threading: belongs to one thread at a time. It reads no DWARF.
 */
#pragma once

#include "elf/image/program.h"

typedef struct SwoopIdleCode SwoopIdleCode;

SwoopIdleCode *swoop_idle_code_new(const SwoopProgram *program);
void swoop_idle_code_free(SwoopIdleCode *self);

/* Whether the program has any. */
gboolean swoop_idle_code_exists(const SwoopIdleCode *self);

/* The kernel's idle functions, and whatever only they call. `function` may be NULL. */
gboolean swoop_idle_code_has(SwoopIdleCode *self, const SwoopFunction *function);

/* Whether the idle loop spends much of its time in this function, which other code calls too. */
gboolean swoop_idle_code_shares(SwoopIdleCode *self, const SwoopFunction *function);

/* Whether a sample in this function, taken while the idle thread was the current one, is that
 * thread's own rather than that of a handler which interrupted it. */
gboolean swoop_idle_code_fits_thread(SwoopIdleCode *self, const SwoopFunction *function);

/* Whether the current-thread pointer stays on the last thread while the kernel idles. */
gboolean swoop_kernel_idles_in_last_thread(const SwoopProgram *program);

/* Whether the kernel idles inside this handler, whose runs then include the idle time. */
gboolean swoop_handler_idles(const SwoopProgram *program, const SwoopFunction *handler);
