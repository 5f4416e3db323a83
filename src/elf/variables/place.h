/* The parts of a variable: members, elements, and what pointers lead to.
 *
 * Threading: any thread may ask. Everything here reads DWARF.
 */
#pragma once

#include "elf/dwarf/data-facts.h"
#include "elf/variables/globals.h"

/* Follows the steps of a SwoopExpression from a variable, which messages call `name`. A failure is
 * a SWOOP_ERROR_BAD_VALUE, and says which step cannot be taken and why. */
SwoopPlaceFacts *swoop_place_find(const SwoopGlobal *global, const char *name, const char *steps,
                                  GError **error);

typedef struct {
    char *expression; /* the whole of it: "motor.taps[2]" */
    char *label;      /* its last step: "taps", "[2]" */
    char *type;
    SwoopDataKind kind;
} SwoopPart;

/* A new array of SwoopPart: the members of a structure, the first `most` elements of an array, or
 * what a pointer leads to. It is empty for anything else, and for a bad expression. */
GArray *swoop_place_parts(const SwoopGlobals *globals, const char *expression, guint most);
