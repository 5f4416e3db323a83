/* Finds the functions that handle exceptions. These calls only read the image. */
#pragma once

#include "elf/image/image-private.h"

#define SWOOP_SYSTEM_VECTORS 16
#define SWOOP_MAX_VECTORS 512

/* The words of the image's own vector table, found by name or else by shape; perhaps none. */
GArray *swoop_vectors_find(const SwoopImage *image);

/* Adds to `handlers` the index in the image's function map of each function that a table's words
 * lead to, with the image placed at `offset`. */
void swoop_vectors_apply(const SwoopImage *image, gint64 offset, const guint32 *words, guint count,
                         GHashTable *handlers);

/* The function that does the work if `vectored` is a known wrapper, or else `vectored`. */
const SwoopOwner *swoop_vectors_unwrap(const SwoopImage *image, const SwoopOwner *vectored,
                                       guint exception);
