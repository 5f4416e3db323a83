/* The integers in a session's blobs: unsigned LEB128, with zigzag coding for differences. */
#pragma once

#include <glib.h>

#define SWOOP_MAX_VARINT_BYTES 10

/* Returns the end of what it wrote. */
static inline guint8 *swoop_put_varint(guint8 *out, guint64 value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (guint8)(value | 0x80);
    *out++ = (guint8)value;
    return out;
}

static inline gboolean swoop_take_varint(const guint8 **at, const guint8 *end, guint64 *value)
{
    if (G_LIKELY(*at < end && **at < 0x80)) {
        *value = *(*at)++;
        return TRUE;
    }
    *value = 0;
    for (guint shift = 0; shift < 64 && *at < end; shift += 7) {
        guint8 byte = *(*at)++;
        *value |= (guint64)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return TRUE;
    }
    return FALSE;
}

static inline guint64 swoop_zigzag(guint64 difference)
{
    return (difference << 1) ^ (0 - (difference >> 63));
}

static inline guint64 swoop_unzigzag(guint64 coded)
{
    return (coded >> 1) ^ (0 - (coded & 1));
}
