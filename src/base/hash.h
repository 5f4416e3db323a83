/* Hashing 64-bit numbers. GLib's g_int64_hash() may ignore their upper half. */
#pragma once

#include <glib.h>

static inline guint swoop_hash64(gconstpointer number)
{
    return (guint)((*(const guint64 *)number * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15)) >> 32);
}
