/* Recognises a short loop of Thumb code that has no way out, as `for (;;) {}` compiles to. */
#pragma once

#include "elf/image/program.h"

/* Whether the instruction at `address` lies in such a loop. FALSE if its code is not known. */
gboolean swoop_program_loops_endlessly(const SwoopProgram *self, guint64 address);
