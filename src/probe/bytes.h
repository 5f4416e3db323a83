/* Little-endian fields of probes' commands and replies. */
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
