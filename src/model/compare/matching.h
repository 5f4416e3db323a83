/* SwoopMatching: which functions of two builds are the same one.
 *
 * They go by name, which is without the compiler's suffixes, so a function's clones and cold parts
 * are one. Where a name is in several files, the files whose paths end most alike are paired.
 *
 * Threading: one thread at a time. It reads DWARF, and borrows the programs.
 */
#pragma once

#include "elf/image/program.h"

typedef enum {
    SWOOP_BEFORE,
    SWOOP_AFTER,
} SwoopSide;

typedef struct {
    const SwoopFunction *functions[2]; /* by SwoopSide; NULL if that build has none */
    SwoopLocation defined;             /* in the later build, if it is there */
} SwoopFunctionMatch;

typedef struct SwoopMatching SwoopMatching;

SwoopMatching *swoop_matching_new(SwoopProgram *before, SwoopProgram *after);
void swoop_matching_free(SwoopMatching *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopMatching, swoop_matching_free)

/* The same pointer for all that are the same function. */
const SwoopFunctionMatch *swoop_matching_find(SwoopMatching *self, SwoopSide side,
                                              const SwoopFunction *function);
