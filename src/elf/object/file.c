#include "elf/object/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define CHOOSE_ELF "Choose the ELF file that the linker wrote (.elf, .axf or .out)."

static gboolean is_hex_text(const guint8 *data, gsize size)
{
    for (gsize i = 1; i < 10; i++) {
        if (i >= size || !g_ascii_isxdigit(data[i]))
            return FALSE;
    }
    return TRUE;
}

static const char *describe(const guint8 *data, gsize size)
{
    if (size == 0)
        return "is empty. If the linker is still writing it, wait; otherwise build it again.";
    if (data[0] == ':' && is_hex_text(data, size))
        return "is an Intel HEX file, which has no function names. " CHOOSE_ELF;
    if (data[0] == 'S' && is_hex_text(data, size))
        return "is an S-record file, which has no function names. " CHOOSE_ELF;
    if (size >= 4 && memcmp(data, "UF2\n", 4) == 0)
        return "is a UF2 file, which has no function names. " CHOOSE_ELF;
    if (size >= 7 && memcmp(data, "!<arch>", 7) == 0)
        return "is a library of object files, not an ELF. " CHOOSE_ELF;
    if (memchr(data, '\0', MIN(size, 1024)) != NULL)
        return "is not an ELF file. If it is a raw flash image (.bin), it has no function "
               "names. " CHOOSE_ELF;
    return "is not an ELF file. " CHOOSE_ELF;
}

static gboolean check_size(guint64 size, GError **error)
{
    return size < SWOOP_IMAGE_MAX_BYTES ||
           swoop_fail(error, SWOOP_ERROR_FAILED,
                      "is too large: the limit for an ELF is 1 GiB. Shrink it with `objcopy "
                      "--compress-debug-sections`.");
}

gboolean swoop_elf_file_check(GBytes *bytes, GError **error)
{
    gsize size;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    if (size >= 4 && memcmp(data, "\177ELF", 4) == 0)
        return check_size(size, error);
    return swoop_fail(error, SWOOP_ERROR_FAILED, "%s", describe(data, size));
}

static GBytes *fail_with_errno(GError **error)
{
    int code = errno;
    if (code == ENOENT)
        swoop_fail(error, SWOOP_ERROR_FAILED,
                   "does not exist. Check the path, or build the firmware first.");
    else
        swoop_fail(error, SWOOP_ERROR_FAILED,
                   "cannot be read: %s. Check the path and its permissions.", g_strerror(code));
    return NULL;
}

static GBytes *read_open_file(int fd, gint64 *mtime_us, GError **error)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return fail_with_errno(error);
    if (!S_ISREG(status.st_mode)) {
        swoop_fail(error, SWOOP_ERROR_FAILED, "is %s. " CHOOSE_ELF,
                   S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
        return NULL;
    }
    if (!check_size(status.st_size, error))
        return NULL;
    *mtime_us = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;

    gsize size = status.st_size, filled = 0;
    g_autofree guint8 *data = g_malloc(size);
    while (filled < size) {
        gssize count = TEMP_FAILURE_RETRY(read(fd, data + filled, size - filled));
        if (count < 0)
            return fail_with_errno(error);
        if (count == 0)
            break;
        filled += count;
    }
    return g_bytes_new_take(g_steal_pointer(&data), filled);
}

GBytes *swoop_elf_file_read(const char *path, gint64 *mtime_us, GError **error)
{
    /* Without O_NONBLOCK, opening a named pipe waits for a writer. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return fail_with_errno(error);
    GBytes *bytes = read_open_file(fd, mtime_us, error);
    close(fd);
    return bytes;
}
