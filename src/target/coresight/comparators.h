/* Hands out a core's DWT comparators, which Swoop shares with debuggers and the firmware. */
#pragma once

#include "target/core.h"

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

/* What a comparator is set to. */
typedef struct {
    guint32 address;
    guint32 mask, function; /* the bits of DWT_FUNCTION that matter, and their value */
} SwoopMatch;

/* Sends each value that is written to the variable. It never halts the core. */
SwoopMatch swoop_match_writes(const SwoopCore *core, SwoopVariable variable);

/* Takes a comparator that nothing else uses; `*comparator` is -1 if there is none. The DWT must be
 * unlocked. swoop_core_undo() gives it back. */
gboolean swoop_comparator_take(SwoopCore *core, SwoopMatch match, int *comparator, GError **error);
