/* Reads a file that should be an ELF, and says what it is when it is not. Any thread may call
 * these. An error's message continues a sentence that starts with the file's name. */
#pragma once

#include <gio/gio.h>

#define SWOOP_IMAGE_MAX_BYTES (G_GUINT64_CONSTANT(1) << 30)

/* Returns a copy rather than a mapping, which a rebuild would change or cut short. */
GBytes *swoop_elf_file_read(const char *path, gint64 *mtime_us, GError **error);

/* Fails unless `bytes` start as an ELF does and are within the size limit. */
gboolean swoop_elf_file_check(GBytes *bytes, GError **error);
