/* Finds the functions that handle exceptions. Both calls only read the image, and add to
 * `handlers` the index of each such function in its layout. */
#pragma once

#include "elf/image-private.h"

#define SWOOP_SYSTEM_VECTORS 16
#define SWOOP_MAX_VECTORS 512

/* From the image's own vector table, found by name or else by shape. */
void swoop_vectors_find(const SwoopImage *image, GHashTable *handlers);

/* From a table's words, with the image placed at `offset`. */
void swoop_vectors_apply(const SwoopImage *image, gint64 offset, const guint32 *words, guint count,
                         GHashTable *handlers);
