#include "base/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/arrays.h"
#include "base/output.h"

#define BUFFER_BYTES 65536

struct SwoopSink {
    char *path;
    char *draft; /* NULL for standard output, and once published */
    gboolean replace;
    int fd;
    int failure; /* the errno of the first write that failed */
    GString *pending;
    GConverter *gzip;
    GCancellable *cancellable;
};

SwoopSink *swoop_sink_open(const char *path, gboolean replace, GCancellable *cancellable,
                           GError **error)
{
    g_autoptr(SwoopSink) self = SWOOP_NEW(SwoopSink, g_strdup(path), .replace = replace, .fd = -1,
                                          .pending = g_string_sized_new(BUFFER_BYTES));
    g_set_object(&self->cancellable, cancellable);
    if (g_str_equal(path, "-"))
        self->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    else if ((self->draft = swoop_output_draft(path, replace, error)) != NULL)
        self->fd = g_open(self->draft, O_WRONLY | O_CLOEXEC, 0);
    else
        return NULL;
    if (self->fd >= 0)
        return g_steal_pointer(&self);
    swoop_output_fail(error, path, errno);
    return NULL;
}

void swoop_sink_free(SwoopSink *self)
{
    if (self->fd >= 0)
        close(self->fd);
    if (self->draft != NULL)
        g_unlink(self->draft);
    g_clear_object(&self->gzip);
    g_clear_object(&self->cancellable);
    g_string_free(self->pending, TRUE);
    g_free(self->draft);
    g_free(self->path);
    g_free(self);
}

void swoop_sink_use_gzip(SwoopSink *self)
{
    self->gzip = G_CONVERTER(g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1));
}

gboolean swoop_sink_is_open(const SwoopSink *self)
{
    return self->failure == 0 && !g_cancellable_is_cancelled(self->cancellable);
}

static void put(SwoopSink *self, const char *bytes, gsize size)
{
    while (size > 0 && swoop_sink_is_open(self)) {
        gssize written = write(self->fd, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= written;
        } else if (errno == EAGAIN) { /* whoever made the pipe chose not to block */
            g_poll(&(GPollFD){self->fd, G_IO_OUT}, 1, 100);
        } else if (errno != EINTR) {
            self->failure = errno;
        }
    }
}

static void put_compressed(SwoopSink *self, const char *bytes, gsize size, gboolean last)
{
    GConverterResult result = G_CONVERTER_CONVERTED;
    while (result == G_CONVERTER_CONVERTED && (size > 0 || last)) {
        char packed[4096];
        gsize taken = 0, made = 0;
        result = g_converter_convert(self->gzip, bytes, size, packed, sizeof packed,
                                     last ? G_CONVERTER_INPUT_AT_END : G_CONVERTER_NO_FLAGS, &taken,
                                     &made, NULL);
        put(self, packed, made);
        bytes += taken;
        size -= taken;
    }
    if (result == G_CONVERTER_ERROR)
        self->failure = ENOMEM;
}

static void drain(SwoopSink *self, gboolean last)
{
    if (self->pending->len < BUFFER_BYTES && !last)
        return;
    if (self->gzip != NULL)
        put_compressed(self, self->pending->str, self->pending->len, last);
    else
        put(self, self->pending->str, self->pending->len);
    g_string_truncate(self->pending, 0);
}

void swoop_sink_write(SwoopSink *self, const void *bytes, gsize size)
{
    g_string_append_len(self->pending, bytes, (gssize)size);
    drain(self, FALSE);
}

void swoop_sink_print(SwoopSink *self, const char *text)
{
    swoop_sink_write(self, text, strlen(text));
}

void swoop_sink_printf(SwoopSink *self, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(self->pending, format, args);
    va_end(args);
    drain(self, FALSE);
}

gboolean swoop_sink_finish(SwoopSink *self, GError **error)
{
    drain(self, TRUE);
    if (g_cancellable_is_cancelled(self->cancellable)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The export was cancelled.");
        return FALSE;
    }
    if (self->draft == NULL) /* a reader that has seen enough, such as head, is no failure */
        return self->failure == 0 || self->failure == EPIPE ||
               swoop_output_fail(error, "the result", self->failure);

    if (self->failure == 0 && fsync(self->fd) != 0 && errno != EINVAL)
        self->failure = errno;
    if (self->failure != 0)
        return swoop_output_fail(error, self->path, self->failure);
    if (!swoop_output_publish(self->draft, self->path, self->replace, error))
        return FALSE;
    g_clear_pointer(&self->draft, g_free);
    return TRUE;
}
