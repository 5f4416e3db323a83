/* What in a firmware's code makes it unsafe for a debugger to do some things. Reads no DWARF. */
#pragma once

#include "elf/image/program.h"

/* The first function with a WFI or WFE in flash that neither an ISB nor three NOPs follow, or NULL.
 */
const SwoopFunction *swoop_program_find_bare_wait(const SwoopProgram *self);

/* A function whose name says that it erases or programs flash, or NULL. Code that takes away the
 * flash it would run from lies in RAM, so it is never inlined, and keeps its name. */
const SwoopFunction *swoop_program_find_flash_writer(const SwoopProgram *self);
