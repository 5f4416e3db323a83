/* What the debug information says of a source file, by which the right one can be told. */
#pragma once

#include "elf/image/program.h"

typedef struct {
    guint8 bytes[16];
} SwoopMd5;

typedef struct {
    GArray *checksums;       /* SwoopMd5; Clang gives one with DWARF 5 */
    GHashTable *code_lines;  /* the numbers of the lines that have instructions */
    GHashTable *definitions; /* a function's name, by the number of its line */
} SwoopSourceFacts;

/* Reads DWARF, of the units in which an address has been looked up. The names are the program's. */
SwoopSourceFacts swoop_program_source_facts(SwoopProgram *self, const char *path);
void swoop_source_facts_clear(SwoopSourceFacts *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopSourceFacts, swoop_source_facts_clear)
