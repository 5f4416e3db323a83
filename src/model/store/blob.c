#include "model/store/blob.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <zstd.h>

#define PAGE_BYTES 4096
#define PLAIN_BYTES (32 << 20) /* up to this, a blob is unpacked in one piece */

/* No ELF packs this well but for its padding, which is mostly zeros and then takes no memory. */
#define MOST_GROWTH 100
#define ALLOWED_BYTES (128 << 20)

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

guint64 swoop_blob_size(GBytes *blob)
{
    unsigned long long size =
        ZSTD_getFrameContentSize(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob));
    return size < ZSTD_CONTENTSIZE_ERROR ? size : 0;
}

/* `data` is fresh from the system, so the pages that are never written are never there. */
static gboolean unpack_sparsely(guint8 *data, gsize size, const void *blob, gsize blob_size)
{
    static const guint8 zeros[PAGE_BYTES];
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_inBuffer in = {blob, blob_size};
    gsize at = 0, written = 0, more = 1, most = MAX(ALLOWED_BYTES, blob_size * MOST_GROWTH);
    while (more != 0 && written <= most) {
        guint8 page[PAGE_BYTES];
        ZSTD_outBuffer out = {page, sizeof page};
        gsize taken = in.pos;
        more = ZSTD_decompressStream(context, &out, &in);
        if (ZSTD_isError(more) || out.pos > size - at || (out.pos == 0 && in.pos == taken))
            break;
        if (memcmp(page, zeros, out.pos) != 0) {
            memcpy(data + at, page, out.pos);
            written += PAGE_BYTES;
        }
        at += out.pos;
    }
    ZSTD_freeDCtx(context);
    return more == 0 && at == size;
}

static void unmap(gpointer data)
{
    g_autofree struct iovec *pages = data;
    munmap(pages->iov_base, pages->iov_len);
}

static GBytes *unpack_large(const void *blob, gsize blob_size, gsize size)
{
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return NULL;
    struct iovec pages = {data, size};
    g_autoptr(GBytes) bytes =
        g_bytes_new_with_free_func(data, size, unmap, g_memdup2(&pages, sizeof pages));
    return unpack_sparsely(data, size, blob, blob_size) ? g_steal_pointer(&bytes) : NULL;
}

GBytes *swoop_blob_unpack(const void *blob, gsize blob_size, gsize max_size)
{
    /* The values for an unknown size and for an error are above any limit. */
    unsigned long long size = ZSTD_getFrameContentSize(blob, blob_size);
    if (size > max_size)
        return NULL;
    if (size > PLAIN_BYTES)
        return unpack_large(blob, blob_size, size);
    g_autofree void *data = g_malloc(MAX(size, 1));
    if (ZSTD_decompress(data, size, blob, blob_size) != size)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&data), size);
}

GBytes *swoop_blob_unpack_bytes(GBytes *blob, gsize max_size)
{
    if (blob == NULL)
        return NULL;
    return swoop_blob_unpack(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob), max_size);
}
