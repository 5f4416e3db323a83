/* SwoopInstruments: the variables that a recording watches and the functions that it times.
 *
 * Ownership: reference counted. Threading: immutable, so any thread may read it.
 */
#pragma once

#include "capture/rtos/kernels.h"
#include "elf/code/call-bounds.h"
#include "elf/variables/watch.h"

/* Say this before the first halt. */
#define SWOOP_TIMING_CAUTION                                                                       \
    "Calls are timed by halting the core at their start and their end, for some milliseconds "     \
    "each, while its peripherals run on. Firmware that drives a motor, a power stage or a radio "  \
    "may not tolerate that. Killing Swoop or unplugging the probe can leave the core halted."

typedef struct {
    SwoopProgram *program;
    GPtrArray *watches;   /* SwoopWatch */
    GPtrArray *functions; /* SwoopCallBounds */
    gboolean by_halting;  /* is allowed, where the core has no other way */
    SwoopKernel kernel;   /* for runs' own times; zeros without runs or without a known one */
} SwoopInstruments;

/* Each has a bit for the functions that are timed in that way. */
typedef struct {
    guint32 by_comparators, by_halting;
    guint32 by_exceptions; /* handlers */
} SwoopTimingChoice;

/* Reads DWARF. Either list may be NULL. A failure is a SWOOP_ERROR_BAD_VALUE. */
SwoopInstruments *swoop_instruments_new(SwoopProgram *program, char *const *expressions,
                                        char *const *functions, gboolean by_halting,
                                        GError **error);
SwoopInstruments *swoop_instruments_ref(const SwoopInstruments *self);
void swoop_instruments_unref(SwoopInstruments *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopInstruments, swoop_instruments_unref)
