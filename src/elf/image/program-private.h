#pragma once

#include "elf/image/image-private.h"

/* The image that a function of this program comes from, and where it was placed. */
const SwoopImage *swoop_program_image_of(const SwoopProgram *self, const SwoopFunction *function,
                                         gint64 *offset);
