/* Turns linker symbols into the names that their authors wrote. Any thread may call these. */
#pragma once

#include <glib.h>

typedef struct {
    const char *whole;
    const char *brief;
} SwoopName;

/* Demangles, and drops the suffixes that compilers give to copies and pieces of a function. The
 * strings belong to `strings`, which is the caller's to lock. */
SwoopName swoop_name_from_symbol(const char *symbol, GStringChunk *strings);

/* The symbol that a linker's veneer jumps to, or NULL if this is no veneer. Free the result. */
char *swoop_name_veneer_target(const char *symbol);

/* For one of many: once their names have `spent` 128 MiB, the rest stay mangled. `symbol` is
 * printable, and lives as long as `strings`. */
SwoopName swoop_name_in_table(const char *symbol, GStringChunk *strings, gsize *spent);
