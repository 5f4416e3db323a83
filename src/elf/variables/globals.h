/* SwoopGlobals: the variables of a program that have an address, by DWARF or by their symbols.
 *
 * Ownership: keeps a reference to the program, and owns all that it hands out.
 * Threading: immutable. Making one reads all the DWARF, once for each image.
 */
#pragma once

#include "elf/image/data.h"

typedef struct SwoopGlobals SwoopGlobals;

typedef struct {
    const char *name;       /* with its namespaces, classes and function */
    const char *expression; /* with as much of its file before that as tells it from the others */
    const char *file;       /* that was compiled; empty if unknown */
    const char *type;       /* as in C; NULL if it has only a symbol */
    SwoopDataKind kind;
    guint64 address;
    guint64 size;       /* by its symbol; 0 if unknown */
    gboolean is_in_ram; /* its section can be written */
    gboolean is_label;  /* a linker script's or an assembler's, with no size */
    const SwoopImage *image;
    guint64 entry; /* in that image's DWARF, if it has a type */
} SwoopGlobal;

SwoopGlobals *swoop_globals_new(SwoopProgram *program);
void swoop_globals_free(SwoopGlobals *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopGlobals, swoop_globals_free)

const GArray *swoop_globals_list(const SwoopGlobals *self); /* of SwoopGlobal, by name */

/* `text` is a name, perhaps without its outer scopes, and perhaps after "FILE::". A failure is a
 * SWOOP_ERROR_BAD_VALUE, which tells apart a name that is ambiguous, local, optimised away or
 * unknown, and gives the nearest ones. */
const SwoopGlobal *swoop_globals_find(const SwoopGlobals *self, const char *text, GError **error);

/* What a name stands for within a function of a file, either of which may be NULL: the name with
 * the function or the file before it, if it is theirs. Free the result. */
char *swoop_globals_qualify(const SwoopGlobals *self, const char *name, const char *function,
                            const char *file);

/* Reading there can have side effects. */
static inline gboolean swoop_address_is_peripheral(guint64 address)
{
    return (address >= 0x40000000 && address < 0x60000000) || address >= 0xE0000000;
}
