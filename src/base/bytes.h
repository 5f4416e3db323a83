/* Numbers in files, packets, and the commands and replies of probes. */
#pragma once

#include <glib.h>

#define LE16(value) (guint8)(value), (guint8)((value) >> 8)
#define LE32(value) LE16(value), LE16((value) >> 16)

static inline guint16 swoop_le16(const guint8 *bytes)
{
    return bytes[0] | bytes[1] << 8;
}

static inline guint32 swoop_le32(const guint8 *bytes)
{
    return swoop_le16(bytes) | (guint32)swoop_le16(bytes + 2) << 16;
}

/* An unsigned number of `size` bytes, at most 8. */
static inline guint64 swoop_read_number(const guint8 *bytes, guint size, gboolean big_endian)
{
    guint64 value = 0;
    for (guint i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}
