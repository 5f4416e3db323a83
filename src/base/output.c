#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"

gboolean swoop_output_is_taken(const char *path)
{
    GStatBuf info;
    return g_stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > 0;
}

gboolean swoop_output_fail(GError **error, const char *path, int code)
{
    if (code == ENOSPC || code == EDQUOT || code == EFBIG)
        return swoop_fail(error, SWOOP_ERROR_DISK_FULL,
                          "Cannot write %s: the disk is full (%s). Free some space, or write "
                          "somewhere else.",
                          path, g_strerror(code));
    return swoop_fail(error, SWOOP_ERROR_FAILED,
                      "Cannot write %s: %s. Choose a folder that exists and is writable.", path,
                      g_strerror(code));
}

/* A byte that SQLite does not lock. This kind of lock outlasts other descriptors' closing. */
static struct flock claim_of(short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = G_MAXINT32, .l_len = 1};
}

void swoop_output_claim(int fd, gboolean claimed)
{
    struct flock claim = claim_of(claimed ? F_WRLCK : F_UNLCK);
    fcntl(fd, F_OFD_SETLK, &claim);
}

static gboolean is_claimed(const char *path)
{
    struct flock claim = claim_of(F_RDLCK);
    int fd = g_open(path, O_RDONLY | O_CLOEXEC, 0);
    gboolean claimed = fd >= 0 && fcntl(fd, F_OFD_GETLK, &claim) == 0 && claim.l_type != F_UNLCK;
    if (fd >= 0)
        close(fd);
    return claimed;
}

gboolean swoop_output_check(const char *path, gboolean replace, GError **error)
{
    GStatBuf info;
    if (g_stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return swoop_fail(error, SWOOP_ERROR_FAILED,
                          "Cannot write %s: it is %s. Give a file's name.", path,
                          S_ISDIR(info.st_mode) ? "a folder" : "a device or a pipe");
    if (is_claimed(path))
        return swoop_fail(error, SWOOP_ERROR_BUSY,
                          "Another recording is writing %s. Choose another name, or stop that "
                          "one first.",
                          path);
    if (!replace && swoop_output_is_taken(path))
        return swoop_fail(error, SWOOP_ERROR_EXISTS,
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
    if (!swoop_output_check(path, replace, error))
        return NULL;
    g_autofree char *target = follow_links(path);
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *draft = g_build_filename(folder, ".swoop-draft-XXXXXX", NULL);
    GStatBuf old;
    gboolean replaces = g_stat(target, &old) == 0;
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, replaces ? 0600 : 0666);
    if (fd < 0) {
        swoop_output_fail(error, path, errno);
        return NULL;
    }
    if (replaces) {
        /* The group's rights were given to that group, and to no other. */
        gboolean same_group =
            fchown(fd, old.st_uid, old.st_gid) == 0 || fchown(fd, -1, old.st_gid) == 0;
        fchmod(fd,
               (old.st_mode & (same_group ? ACCESSPERMS : S_IRWXU | S_IRWXO)) | S_IRUSR | S_IWUSR);
    }
    close(fd);
    return g_steal_pointer(&draft);
}

gboolean swoop_output_publish(const char *draft, const char *path, gboolean replace, GError **error)
{
    if (!swoop_output_check(path, replace, error))
        return FALSE;
    g_autofree char *target = follow_links(path);
    GStatBuf old, own;
    if (g_stat(target, &old) == 0 && g_stat(draft, &own) == 0)
        g_chmod(draft, (int)(own.st_mode & old.st_mode & ACCESSPERMS));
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

static gboolean is_same(const GStatBuf *a, const GStatBuf *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

gboolean swoop_output_is_at(int fd, const char *path)
{
    GStatBuf open, named;
    return fstat(fd, &open) == 0 && g_stat(path, &named) == 0 && is_same(&open, &named);
}

char *swoop_output_path_of(int fd)
{
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autofree char *path = g_file_read_link(link, NULL);
    return path != NULL && swoop_output_is_at(fd, path) ? g_steal_pointer(&path) : NULL;
}

gboolean swoop_same_file(const char *a, const char *b)
{
    GStatBuf first, second;
    if (g_stat(a, &first) == 0)
        return g_stat(b, &second) == 0 && is_same(&first, &second);
    g_autofree char *folder_a = g_path_get_dirname(a), *name_a = g_path_get_basename(a);
    g_autofree char *folder_b = g_path_get_dirname(b), *name_b = g_path_get_basename(b);
    return g_str_equal(name_a, name_b) && g_stat(folder_a, &first) == 0 &&
           g_stat(folder_b, &second) == 0 && is_same(&first, &second);
}
