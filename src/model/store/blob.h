/* The compressed values of a session file: each is one zstd frame with its size and a checksum. */
#pragma once

#include <glib.h>

GBytes *swoop_blob_pack(const void *data, gsize size);

/* The unpacked size that the blob declares, or 0. */
guint64 swoop_blob_size(GBytes *blob);

/* NULL if the blob is damaged or would expand past `max_size`, or to over 128 MiB of other bytes
 * than zeros and a hundred times its size. */
GBytes *swoop_blob_unpack(const void *blob, gsize blob_size, gsize max_size);
GBytes *swoop_blob_unpack_bytes(GBytes *blob, gsize max_size); /* also NULL if `blob` is */
