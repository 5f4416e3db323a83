/* The sizes of stacks that are arrays of the firmware's, where the kernel does not keep them. */
#pragma once

#include "elf/image/program.h"

/* Reads DWARF. `rows` are SwoopStackUse. */
void swoop_size_static_stacks(SwoopProgram *program, GArray *rows);
