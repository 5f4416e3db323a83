/* Which code a function's name stands for, once the compiler and the linker have copied, inlined
 * and folded it. Any thread may ask. It reads all the DWARF.
 */
#pragma once

#include "elf/code/transfers.h"

typedef struct {
    const SwoopFunction *function; /* of several copies, the one with the most callers */
    char *name; /* tells it from its namesakes, and names what shares its code; free it */
    gboolean has_copies;
} SwoopTimedFunction;

/* A failure is a SWOOP_ERROR_BAD_VALUE. */
gboolean swoop_timed_function_find(SwoopProgram *program, const SwoopTransfers *transfers,
                                   const char *text, SwoopTimedFunction *found, GError **error);

/* A text that finds this function and none of its namesakes, and if it can, one that still will
 * after a rebuild. It reads little DWARF. Free the result. */
char *swoop_timed_function_text(SwoopProgram *program, const SwoopFunction *function);
