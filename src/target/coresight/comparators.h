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

#define SWOOP_TRACING_COMPARATORS 4 /* a packet has two bits to name one */

/* What a comparator is set to. Zeros stand for nothing. */
typedef struct {
    SwoopVariable of; /* an instruction has no size */
    gboolean of_instruction;
    guint32 mask, function; /* the bits of DWT_FUNCTION that matter, and their value */
} SwoopMatch;

static inline gboolean swoop_match_equal(SwoopMatch a, SwoopMatch b)
{
    return a.of.address == b.of.address && a.of.size == b.of.size && a.function == b.function;
}

/* These send a packet, and never halt the core: with each value that is written to the variable;
 * and on Armv8-M, each time that the instruction starts. */
SwoopMatch swoop_match_writes(const SwoopCore *core, SwoopVariable variable);
SwoopMatch swoop_match_instruction(guint32 address);

/* Sends nothing, and never halts the core: the instruction only sets DWT_FUNCTION's MATCHED. */
SwoopMatch swoop_match_quietly(const SwoopCore *core, guint32 address);

/* A bit for each comparator that nothing else uses, by what it can match. */
typedef struct {
    guint for_data, for_code;
} SwoopFreeComparators;

gboolean swoop_comparators_find_free(SwoopCore *core, SwoopFreeComparators *free, GError **error);

/* For the rest, the DWT must be unlocked, and swoop_core_undo() gives the comparator back. */

/* `*works` says whether the comparator has kept the setting. */
gboolean swoop_comparator_set(SwoopCore *core, guint n, SwoopMatch match, gboolean *works,
                              GError **error);

/* Turns one that has been set off, or on again. */
gboolean swoop_comparator_switch(SwoopCore *core, guint n, SwoopMatch match, gboolean on,
                                 GError **error);

/* Sets a comparator that nothing else uses; `*comparator` is -1 if there is none. */
gboolean swoop_comparator_take(SwoopCore *core, SwoopMatch match, int *comparator, GError **error);
