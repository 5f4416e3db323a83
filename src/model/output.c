#include "model/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/error.h"

gboolean swoop_output_is_taken(const char *path)
{
    GStatBuf info;
    return g_stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > 0;
}

gboolean swoop_output_fail(GError **error, const char *path, int code)
{
    if (code == ENOSPC || code == EDQUOT || code == EFBIG)
        return swoop_model_fail(error, SWOOP_MODEL_ERROR_DISK_FULL,
                                "Cannot write %s: the disk is full (%s). Free some space, or write "
                                "somewhere else.",
                                path, g_strerror(code));
    return swoop_model_fail(error, SWOOP_MODEL_ERROR_FAILED,
                            "Cannot write %s: %s. Choose a folder that exists and is writable.",
                            path, g_strerror(code));
}

static gboolean check_target(const char *path, gboolean replace, GError **error)
{
    GStatBuf info;
    if (g_stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return swoop_model_fail(error, SWOOP_MODEL_ERROR_FAILED,
                                "Cannot write %s: it is %s. Give a file's name.", path,
                                S_ISDIR(info.st_mode) ? "a folder" : "a device or a pipe");
    if (!replace && swoop_output_is_taken(path))
        return swoop_model_fail(error, SWOOP_MODEL_ERROR_EXISTS,
                                "%s already exists. Choose another name, or replace it with "
                                "--force.",
                                path);
    return TRUE;
}

/* Renaming over a symbolic link would replace the link rather than write through it. */
static char *follow_links(const char *path)
{
    char *real = realpath(path, NULL);
    char *copy = g_strdup(real != NULL ? real : path);
    free(real);
    return copy;
}

char *swoop_output_draft(const char *path, gboolean replace, GError **error)
{
    if (!check_target(path, replace, error))
        return NULL;
    g_autofree char *target = follow_links(path);
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *draft = g_build_filename(folder, ".swoop-draft-XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0) {
        swoop_output_fail(error, path, errno);
        return NULL;
    }
    close(fd);
    return g_steal_pointer(&draft);
}

gboolean swoop_output_publish(const char *draft, const char *path, gboolean replace, GError **error)
{
    if (!check_target(path, replace, error))
        return FALSE;
    g_autofree char *target = follow_links(path);
    if (g_rename(draft, target) != 0)
        return swoop_output_fail(error, path, errno);

    /* The new name survives a power cut only once its folder is on disk. */
    g_autofree char *folder = g_path_get_dirname(target);
    int fd = g_open(folder, O_RDONLY | O_CLOEXEC, 0);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    return TRUE;
}

gboolean swoop_same_file(const char *a, const char *b)
{
    GStatBuf first, second;
    return g_stat(a, &first) == 0 && g_stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
