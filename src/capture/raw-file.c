#include "capture/raw-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/arrays.h"
#include "base/output.h"

struct SwoopRawFile {
    char *path;
    char *draft; /* until the first bytes */
    gboolean replace;
    int fd;
};

SwoopRawFile *swoop_raw_file_new(const char *path, gboolean replace, GError **error)
{
    /* A pipe or a device is written to, never replaced. */
    GStatBuf info;
    gboolean special =
        g_stat(path, &info) == 0 && (S_ISFIFO(info.st_mode) || S_ISCHR(info.st_mode));
    char *draft = special ? NULL : swoop_output_draft(path, replace, error);
    if (!special && draft == NULL)
        return NULL;

    SwoopRawFile *self = SWOOP_NEW(SwoopRawFile, g_strdup(path), draft, replace,
                                   g_open(special ? path : draft, O_WRONLY | O_CLOEXEC, 0));
    if (draft != NULL)
        swoop_output_claim(self->fd, TRUE);
    if (self->fd >= 0)
        return self;
    swoop_output_fail(error, path, errno);
    swoop_raw_file_free(self);
    return NULL;
}

gboolean swoop_raw_file_write(SwoopRawFile *self, GBytes *bytes, GError **error)
{
    gsize size;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    for (gsize at = 0; at < size;) {
        gssize count = write(self->fd, data + at, size - at);
        if (count < 0 && errno != EINTR)
            return swoop_output_fail(error, self->path, errno);
        at += MAX(count, 0);
    }
    if (self->draft != NULL && !swoop_output_publish(self->draft, self->path, self->replace, error))
        return FALSE;
    g_clear_pointer(&self->draft, g_free);
    return TRUE;
}

void swoop_raw_file_free(SwoopRawFile *self)
{
    if (self->fd >= 0)
        close(self->fd);
    if (self->draft != NULL)
        g_unlink(self->draft);
    g_free(self->draft);
    g_free(self->path);
    g_free(self);
}
