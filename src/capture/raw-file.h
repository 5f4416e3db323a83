/* SwoopRawFile: where --save-raw keeps the bytes. A file of that name stays until bytes come. */
#pragma once

#include <glib.h>

typedef struct SwoopRawFile SwoopRawFile;

SwoopRawFile *swoop_raw_file_new(const char *path, gboolean replace, GError **error);
gboolean swoop_raw_file_write(SwoopRawFile *self, GBytes *bytes, GError **error);
void swoop_raw_file_free(SwoopRawFile *self);
