/* Going through all of a program's Thumb instructions, without decoding them. */
#pragma once

#include "elf/image/program.h"

/* `second` is the halfword after the first, or 0 at the function's end. */
typedef void SwoopInstructionFunc(gpointer data, const SwoopFunction *function, guint64 address,
                                  guint16 first, guint16 second);

/* In each image's order of addresses. What mapping symbols mark as data is left out. */
void swoop_program_walk(const SwoopProgram *self, SwoopInstructionFunc *visit, gpointer data);
