/* The files that a profile was made from, which no output may replace. */
#pragma once

#include "elf/image/program.h"

#define SWOOP_REPLACES_INPUT "The output would replace one of the inputs. Choose another name."

/* Refuses an `output` that is the file `input`, the other half of a dataset of that `mode`, or one
 * of the program's files. Any of those three, and `output`, may be NULL. "-" is a standard stream.
 */
gboolean swoop_check_spares_inputs(const char *output, const char *input, const char *mode,
                                   const SwoopProgram *program, GError **error);
