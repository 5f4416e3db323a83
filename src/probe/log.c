#include "probe/log.h"

#include "probe/probe.h"

static GMutex lock;
static FILE *file;
static gint64 start_us;

void swoop_probe_set_log(FILE *log)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (file != NULL)
        fflush(file);
    g_atomic_pointer_set(&file, log);
    start_us = g_get_monotonic_time();
}

static gboolean is_on(void)
{
    return g_atomic_pointer_get(&file) != NULL;
}

void swoop_probe_log_text(const char *format, ...)
{
    if (!is_on())
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    gint64 us = g_get_monotonic_time() - start_us;
    if (file != NULL)
        fprintf(file, "%4u.%06u %s\n", (guint)(us / G_USEC_PER_SEC), (guint)(us % G_USEC_PER_SEC),
                text);
}

void swoop_probe_log_bytes(const char *channel, gboolean in, const guint8 *bytes, gsize size)
{
    if (!is_on())
        return;
    static const char digits[] = "0123456789abcdef";
    g_autoptr(GString) hex = g_string_sized_new(3 * size);
    for (gsize i = 0; i < size; i++) {
        const char text[] = {' ', digits[bytes[i] >> 4], digits[bytes[i] & 15]};
        g_string_append_len(hex, text, sizeof text);
    }
    swoop_probe_log_text("%s %c%s", channel, in ? '<' : '>', hex->str);
}

void swoop_probe_log_transfer(guint8 endpoint, const guint8 *bytes, gssize moved)
{
    if (!is_on())
        return;
    char channel[8];
    g_snprintf(channel, sizeof channel, "ep%02x", endpoint);
    if (moved < 0)
        swoop_probe_log_text("%s failed or timed out", channel);
    else
        swoop_probe_log_bytes(channel, endpoint >= 0x80, bytes, moved);
}
