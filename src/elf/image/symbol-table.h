/* SwoopSymbolTable: the functions of a plain list of names, for a source that brings no ELF.
 *
 * Threading: immutable once made.
 */
#pragma once

#include "elf/image/program.h"

typedef struct {
    GArray *functions; /* SwoopFunction, by address */
    GStringChunk *strings;
} SwoopSymbolTable;

/* Of symbols with one start, the last counts. Functions are numbered from `first_index`. */
SwoopSymbolTable *swoop_symbol_table_new(const SwoopPlainSymbol *symbols, guint count,
                                         gboolean only_made_up, guint first_index);
void swoop_symbol_table_free(SwoopSymbolTable *self);
