/* The ways in which a user may name a function. Any thread may ask. */
#pragma once

#include "elf/image/program.h"

/* Whether `text` is its name, short name, symbol, "FILE:name" or an address within it. The form
 * with a file reads DWARF. */
gboolean swoop_function_matches(SwoopProgram *program, const SwoopFunction *function,
                                const char *text);
