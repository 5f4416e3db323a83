/* SwoopImage: one ELF file, held in memory.
 *
 * Ownership: reference counted. It holds a copy of the file, so a rebuild cannot disturb it.
 * Threading: any thread may use it.
 */
#pragma once

#include "elf/object/file.h"

typedef struct SwoopImage SwoopImage;

/* Reads the symbols, and DWARF only where they leave a function without a name. Errors name the
 * file, the cause and the remedy. */
SwoopImage *swoop_image_load(const char *path, GError **error);

/* The same from bytes that were kept, touching no file: `path` only names the image.
 * `debug_bytes` is its .gnu_debuglink companion, or NULL. */
SwoopImage *swoop_image_new(const char *path, GBytes *bytes, GBytes *debug_bytes, gint64 mtime_us,
                            GError **error);

SwoopImage *swoop_image_ref(SwoopImage *self);
void swoop_image_unref(SwoopImage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopImage, swoop_image_unref)

const char *swoop_image_path(const SwoopImage *self);       /* absolute when loaded from a file */
const char *swoop_image_debug_path(const SwoopImage *self); /* NULL unless it read a companion */
GBytes *swoop_image_bytes(const SwoopImage *self);
GBytes *swoop_image_debug_bytes(const SwoopImage *self); /* NULL without a companion */
gint64 swoop_image_mtime_us(const SwoopImage *self);     /* since the Unix epoch */
