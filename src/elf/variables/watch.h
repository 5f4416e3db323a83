/* SwoopWatch: where one scalar of the firmware lies, from an expression as in C.
 *
 * Threading: any thread may ask, and a watch never changes. Everything here reads DWARF.
 */
#pragma once

#include "elf/variables/globals.h"
#include "elf/variables/value-type.h"

#define SWOOP_MOST_WATCHES 32

/* Start at `address`. For each hop, add its offset and read the pointer that lies there. Then add
 * `offset`. The value is the type's bits from bit `first_bit` of that byte on, lowest first. */
typedef struct {
    char *name; /* the expression, in one spelling: "motor.speed", "*current", "0x20000010:u16" */
    guint32 address;
    guint32 hop_offsets[SWOOP_MAX_HOPS];
    guint hops;
    guint32 offset;
    guint first_bit; /* below 8 */
    SwoopValueType *type;
    gboolean is_raw_address; /* the user gave the address itself */
} SwoopWatch;

/* An array of SwoopWatch pointers that owns them. */
GPtrArray *swoop_watches_new(void);

/* Appends the scalar that `expression` names, or each one of a structure or an array, unless a
 * watch of that name is there. A failure adds none, is a SWOOP_ERROR_BAD_VALUE, and says why and
 * what the nearest names are. That includes going past SWOOP_MOST_WATCHES. */
gboolean swoop_watches_add(GPtrArray *watches, SwoopProgram *program, const char *expression,
                           GError **error);

/* The same, and quicker for many expressions. */
gboolean swoop_watches_add_from(GPtrArray *watches, const SwoopGlobals *globals,
                                const char *expression, GError **error);
