/* A DWT comparator that sends each value that is written to a variable. It never halts the core. */
#pragma once

#include "target/target.h"

/* Of 1, 2 or 4 bytes, and aligned to that. */
typedef struct {
    guint32 address;
    guint size; /* 0 for none */
} SwoopVariable;

/* Its value, from the word that holds it. */
static inline guint32 swoop_variable_in(SwoopVariable variable, guint32 word)
{
    return word >> variable.address % 4 * 8 & G_MAXUINT32 >> (4 - variable.size) * 8;
}

/* Takes a comparator that nothing else uses; `*comparator` is -1 if there is none. The DWT must be
 * unlocked. swoop_target_undo() gives it back. */
gboolean swoop_dwt_comparator_start(SwoopTarget *target, SwoopVariable variable, int *comparator,
                                    GError **error);
