#include "model/store/chunk.h"

#include "model/store/blob.h"
#include "model/store/varint.h"

/* Sums of counts stay far from wrapping when no key's total passes this. */
#define MAX_KEY_TOTAL (G_GUINT64_CONSTANT(1) << 53)

void swoop_chunk_init(SwoopChunk *self)
{
    self->keys = g_array_new(FALSE, FALSE, sizeof(guint32));
    self->times_ns = g_array_new(FALSE, FALSE, sizeof(gint64));
    self->weights = g_array_new(FALSE, FALSE, sizeof(guint64));
}

void swoop_chunk_clear(SwoopChunk *self)
{
    g_clear_pointer(&self->keys, g_array_unref);
    g_clear_pointer(&self->times_ns, g_array_unref);
    g_clear_pointer(&self->weights, g_array_unref);
}

void swoop_chunk_reset(SwoopChunk *self)
{
    g_array_set_size(self->keys, 0);
    g_array_set_size(self->times_ns, 0);
    g_array_set_size(self->weights, 0);
}

void swoop_chunk_blobs_clear(SwoopChunkBlobs *self)
{
    g_clear_pointer(&self->counts, g_bytes_unref);
    g_clear_pointer(&self->keys, g_bytes_unref);
    g_clear_pointer(&self->times, g_bytes_unref);
    g_clear_pointer(&self->weights, g_bytes_unref);
}

gsize swoop_chunk_append(SwoopChunk *self, const SwoopSamples *samples)
{
    if (self->keys->len > 0 && ((self->times_ns->len > 0) != (samples->times_ns != NULL) ||
                                (self->weights->len > 0) != (samples->weights != NULL)))
        return 0;
    guint count = MIN(samples->count, SWOOP_CHUNK_MAX_SAMPLES - self->keys->len);
    g_array_append_vals(self->keys, samples->keys, count);
    if (samples->times_ns != NULL)
        g_array_append_vals(self->times_ns, samples->times_ns, count);
    if (samples->weights != NULL)
        g_array_append_vals(self->weights, samples->weights, count);
    return count;
}

SwoopSamples swoop_samples_skip(const SwoopSamples *samples, gsize count)
{
    if (count == samples->count)
        return (SwoopSamples){0};
    return (SwoopSamples){samples->count - count, samples->keys + count,
                          samples->times_ns != NULL ? samples->times_ns + count : NULL,
                          samples->weights != NULL ? samples->weights + count : NULL};
}

SwoopSamples swoop_chunk_samples(const SwoopChunk *self, gsize first)
{
    SwoopSamples all = {self->keys->len, (void *)self->keys->data,
                        self->times_ns->len > 0 ? (void *)self->times_ns->data : NULL,
                        self->weights->len > 0 ? (void *)self->weights->data : NULL};
    return swoop_samples_skip(&all, first);
}

static GBytes *encode_counts(const SwoopSamples *samples, guint32 key_count)
{
    g_autoptr(SwoopTally) tally = swoop_tally_new();
    swoop_tally_add(tally, samples, key_count);

    g_autofree guint8 *bytes =
        g_malloc(MIN(samples->count, key_count) * 2 * SWOOP_MAX_VARINT_BYTES);
    guint8 *out = bytes;
    for (guint32 key = 0, previous = 0; key < key_count; key++) {
        guint64 count = swoop_tally_get(tally, key);
        if (count > 0) {
            out = swoop_put_varint(swoop_put_varint(out, key - previous), count);
            previous = key;
        }
    }
    return swoop_blob_pack(bytes, out - bytes);
}

/* The high bytes of key numbers hardly vary, so they compress far better side by side. */
static GBytes *encode_keys(const SwoopSamples *samples)
{
    const gsize count = samples->count;
    g_autofree guint8 *planes = g_malloc(count * 4);
    for (gsize i = 0; i < count; i++) {
        guint32 key = samples->keys[i];
        planes[i] = (guint8)key;
        planes[count + i] = (guint8)(key >> 8);
        planes[2 * count + i] = (guint8)(key >> 16);
        planes[3 * count + i] = (guint8)(key >> 24);
    }
    return swoop_blob_pack(planes, count * 4);
}

/* Samples come at a steady pace, so the change in the step between them is nearly always 0 or 1. */
static GBytes *encode_times(const SwoopSamples *samples)
{
    g_autofree guint8 *bytes = g_malloc(samples->count * SWOOP_MAX_VARINT_BYTES);
    guint8 *out = bytes;
    guint64 time = 0, step = 0;
    for (gsize i = 0; i < samples->count; i++) {
        guint64 change = (guint64)samples->times_ns[i] - time - step;
        out = swoop_put_varint(out, swoop_zigzag(change));
        step += change;
        time += step;
    }
    return swoop_blob_pack(bytes, out - bytes);
}

static GBytes *encode_weights(const SwoopSamples *samples)
{
    g_autofree guint8 *bytes = g_malloc(samples->count * SWOOP_MAX_VARINT_BYTES);
    guint8 *out = bytes;
    for (gsize i = 0; i < samples->count; i++)
        out = swoop_put_varint(out, samples->weights[i]);
    return swoop_blob_pack(bytes, out - bytes);
}

SwoopChunkBlobs swoop_chunk_encode(const SwoopSamples *samples, guint32 key_count)
{
    return (SwoopChunkBlobs){encode_counts(samples, key_count), encode_keys(samples),
                             samples->times_ns != NULL ? encode_times(samples) : NULL,
                             samples->weights != NULL ? encode_weights(samples) : NULL};
}

static gboolean decode_keys(GArray *keys, GBytes *blob, guint32 key_count)
{
    g_autoptr(GBytes) bytes = swoop_blob_unpack_bytes(blob, SWOOP_CHUNK_MAX_SAMPLES * 4);
    if (bytes == NULL || g_bytes_get_size(bytes) % 4 != 0)
        return FALSE;
    const guint8 *planes = g_bytes_get_data(bytes, NULL);
    gsize count = g_bytes_get_size(bytes) / 4;
    g_array_set_size(keys, count);
    for (gsize i = 0; i < count; i++) {
        guint32 key = planes[i] | planes[count + i] << 8 | planes[2 * count + i] << 16 |
                      (guint32)planes[3 * count + i] << 24;
        if (key >= key_count)
            return FALSE;
        g_array_index(keys, guint32, i) = key;
    }
    return TRUE;
}

static gboolean decode_varints(GArray *values, GBytes *blob, gsize count)
{
    g_autoptr(GBytes) bytes = swoop_blob_unpack_bytes(blob, count * SWOOP_MAX_VARINT_BYTES);
    if (bytes == NULL)
        return FALSE;
    const guint8 *at = g_bytes_get_data(bytes, NULL), *end = at + g_bytes_get_size(bytes);
    g_array_set_size(values, count);
    for (gsize i = 0; i < count; i++)
        if (!swoop_take_varint(&at, end, &g_array_index(values, guint64, i)))
            return FALSE;
    return at == end;
}

gboolean swoop_chunk_decode(SwoopChunk *self, const SwoopChunkBlobs *blobs, guint32 key_count)
{
    swoop_chunk_reset(self);
    if (!decode_keys(self->keys, blobs->keys, key_count) ||
        (blobs->times != NULL && !decode_varints(self->times_ns, blobs->times, self->keys->len)) ||
        (blobs->weights != NULL && !decode_varints(self->weights, blobs->weights, self->keys->len)))
        return FALSE;

    guint64 time = 0, step = 0;
    SWOOP_FOR_ARRAY (guint64, value, self->times_ns) {
        step += swoop_unzigzag(*value);
        time += step;
        *value = time;
    }
    return TRUE;
}

gboolean swoop_chunk_add_counts(GBytes *counts, guint32 key_count, SwoopTally *tally)
{
    g_autoptr(GBytes) bytes = swoop_blob_unpack_bytes(
        counts, (gsize)MIN(key_count, SWOOP_CHUNK_MAX_SAMPLES) * 2 * SWOOP_MAX_VARINT_BYTES);
    if (bytes == NULL)
        return FALSE;
    guint64 *totals = swoop_tally_reserve(tally, key_count);
    const guint8 *at = g_bytes_get_data(bytes, NULL), *end = at + g_bytes_get_size(bytes);
    for (guint64 key = 0, step, count; at < end;) {
        if (!swoop_take_varint(&at, end, &step) || !swoop_take_varint(&at, end, &count) ||
            step >= key_count - key)
            return FALSE;
        key += step;
        if (count > MAX_KEY_TOTAL || (totals[key] += count) > MAX_KEY_TOTAL)
            return FALSE;
    }
    return TRUE;
}
