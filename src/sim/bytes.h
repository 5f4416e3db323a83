/* Little-endian fields at any alignment. */
#pragma once

#include <glib.h>

static inline guint32 sim_get_le(const guint8 *bytes, guint size)
{
    guint32 value = 0;

    for (guint i = 0; i < size; i++)
        value |= (guint32)bytes[i] << (8 * i);
    return value;
}

static inline void sim_put_le(guint8 *bytes, guint size, guint32 value)
{
    for (guint i = 0; i < size; i++)
        bytes[i] = value >> (8 * i);
}

static inline void sim_append_le(GByteArray *array, guint size, guint32 value)
{
    guint8 bytes[4];

    sim_put_le(bytes, size, value);
    g_byte_array_append(array, bytes, size);
}
