/* The functions of a plain list of names, for a source that brings no ELF. */
#pragma once

#include "elf/image/program.h"

/* A new array of SwoopFunction, by address and numbered from `first_index`. Their names are kept in
 * `strings`. Of symbols with one start, the last counts. */
GArray *swoop_plain_functions(const SwoopPlainSymbol *symbols, guint count, gboolean only_made_up,
                              guint first_index, GStringChunk *strings);
