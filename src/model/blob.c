#include "model/blob.h"

#include <zstd.h>

GBytes *swoop_blob_pack(const void *data, gsize size)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    gsize room = ZSTD_compressBound(size);
    void *packed = g_malloc(room);
    gsize length = ZSTD_compress2(context, packed, room, data, size);
    ZSTD_freeCCtx(context);
    if (ZSTD_isError(length)) /* with room for the worst case, only memory can run out */
        g_error("Cannot compress: %s", ZSTD_getErrorName(length));
    return g_bytes_new_take(g_realloc(packed, length), length);
}

GBytes *swoop_blob_unpack(const void *blob, gsize blob_size, gsize max_size)
{
    /* The values for an unknown size and for an error are above any limit. */
    unsigned long long size = ZSTD_getFrameContentSize(blob, blob_size);
    if (size > max_size)
        return NULL;
    g_autofree void *data = g_try_malloc(MAX(size, 1));
    if (data == NULL || ZSTD_decompress(data, size, blob, blob_size) != size)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&data), size);
}
