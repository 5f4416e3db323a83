/* Finds out from an image's bytes alone whether its firmware may use a register. */
#pragma once

#include "elf/image/program.h"

/* Whether an address from `first` to `last` stands in initialised data, or in a function that
 * something calls or points to: as a literal, or in a MOVW and a MOVT. Chance matches count too. An
 * address that the code works out from another is not found. Reads no DWARF. */
gboolean swoop_program_mentions(const SwoopProgram *self, guint32 first, guint32 last);

/* Whether code that something calls or points to loads a word from that range, through a
 * register that it has just set to a constant. Chance matches count too. */
gboolean swoop_program_loads(const SwoopProgram *self, guint32 first, guint32 last);
