#include "probe/log/log.h"

#include "probe/probe.h"

static GMutex lock;
static FILE *file;
static gint64 start_us;
static _Atomic SwoopIsPrivateFunc private_words;
static _Thread_local gboolean reads_memory;

void swoop_probe_set_log(FILE *log, SwoopIsPrivateFunc is_private)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (file != NULL)
        fflush(file);
    g_atomic_pointer_set(&file, log);
    private_words = is_private;
    start_us = g_get_monotonic_time();
}

gboolean swoop_probe_log_is_on(void)
{
    return g_atomic_pointer_get(&file) != NULL;
}

gboolean swoop_probe_log_is_private(guint32 address, gsize count)
{
    SwoopIsPrivateFunc is_private = private_words;
    return is_private != NULL && is_private(address, count);
}

void swoop_probe_log_set_private(gboolean is_private)
{
    reads_memory = is_private;
}

gboolean swoop_probe_log_conceals(void)
{
    return reads_memory && private_words != NULL;
}

void swoop_probe_log_text(const char *format, ...)
{
    if (!swoop_probe_log_is_on())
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
    if (!swoop_probe_log_is_on())
        return;
    static const char digits[] = "0123456789abcdef";
    g_autoptr(GString) hex = g_string_sized_new(3 * size);
    for (gsize i = 0; i < size; i++) {
        guint8 byte = bytes != NULL ? bytes[i] : 0;
        const char text[] = {' ', digits[byte >> 4], digits[byte & 15]};
        g_string_append_len(hex, text, sizeof text);
    }
    swoop_probe_log_text("%s %c%s", channel, in ? '<' : '>', hex->str);
}

void swoop_probe_log_failure(const char *channel, const GError *failure)
{
    swoop_probe_log_text("%s ! %s %s", channel, swoop_probe_error_name(failure->code),
                         failure->message);
}

void swoop_probe_log_transfer(guint8 endpoint, const guint8 *bytes, gsize size,
                              const GError *failure)
{
    if (!swoop_probe_log_is_on())
        return;
    char channel[8];
    g_snprintf(channel, sizeof channel, "ep%02x", endpoint);
    if (failure != NULL)
        swoop_probe_log_failure(channel, failure);
    else
        swoop_probe_log_bytes(channel, endpoint >= 0x80, bytes, size);
}

void swoop_probe_log_words(const char *name, const guint32 *words, gsize count)
{
    if (!swoop_probe_log_is_on())
        return;
    g_autoptr(GString) line = g_string_new(name);
    for (gsize i = 0; i < count; i++)
        g_string_append_printf(line, " %x", words[i]);
    swoop_probe_log_text("%s", line->str);
}
