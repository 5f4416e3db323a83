/* Turns linker symbols into the names that their authors wrote. Any thread may call these. */
#pragma once

#include <glib.h>

#define SWOOP_SECURE_ENTRY "__acle_se_"

typedef struct {
    const char *whole;
    const char *brief;
} SwoopName;

/* Demangles, and drops the suffixes that compilers give to copies and pieces of a function. The
 * strings belong to `strings`, which is the caller's to lock. */
SwoopName swoop_name_from_symbol(const char *symbol, GStringChunk *strings);

/* Whether it is in Rust's legacy mangling, which leaves a generic function's arguments out. */
gboolean swoop_name_is_legacy_rust(const char *symbol);

/* Puts DWARF's name for a Rust function, which has the generic arguments, in place of the last
 * part of `whole`. */
SwoopName swoop_name_with_arguments(const char *whole, const char *dwarf_name,
                                    GStringChunk *strings);

/* The symbol that a linker's veneer jumps to, or NULL if this is no veneer. Free the result. */
char *swoop_name_veneer_target(const char *symbol);

/* For one of many: once their names have `spent` 128 MiB, the rest stay mangled. `symbol` is
 * printable, and lives as long as `strings`. */
SwoopName swoop_name_in_table(const char *symbol, GStringChunk *strings, gsize *spent);
