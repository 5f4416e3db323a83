#include "capture/stream/serial.h"

/* libserialport cannot open a pseudo-terminal, such as an emulator's console or one from socat.
 * The kernel's termios2 takes any rate. It cannot be included beside the C library's termios. */
#include <asm/termbits.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"

#define BAUD_TOLERANCE 0.03

static gboolean fail(const char *path, GError **error)
{
    int code = errno;
    const char *remedy = "Check its name, and that it is plugged in.";
    if (code == EACCES)
        remedy = "Join the group that owns it, usually dialout, and log in again.";
    else if (code == EBUSY || code == EWOULDBLOCK)
        remedy = "Close the program that is using it.";
    else if (code == ENOTTY)
        remedy = "Give a serial port, such as /dev/ttyUSB0.";
    else if (code == EINVAL)
        remedy = "Try another --baud.";
    return swoop_fail(error, SWOOP_ERROR_FAILED, "Cannot use %s: %s. %s", path,
                      g_strerror(code == EWOULDBLOCK ? EBUSY : code), remedy);
}

static gboolean set_up(int fd, const char *path, guint32 baud, guint32 *actual, GError **error)
{
    /* Two readers would each get some of the bytes. */
    struct termios2 mode;
    if (ioctl(fd, TCGETS2, &mode) != 0 || flock(fd, LOCK_EX | LOCK_NB) != 0)
        return fail(path, error);
    mode.c_iflag = mode.c_oflag = mode.c_lflag = 0;
    mode.c_cflag = CS8 | CREAD | CLOCAL | (baud != 0 ? BOTHER : mode.c_cflag & CBAUD);
    mode.c_cc[VMIN] = 1;
    mode.c_cc[VTIME] = 0;
    if (baud != 0)
        mode.c_ispeed = mode.c_ospeed = baud;

    /* What has come so far was read at the old rate. */
    if (ioctl(fd, TCSETSF2, &mode) != 0 || ioctl(fd, TCGETS2, &mode) != 0)
        return fail(path, error);
    *actual = mode.c_ispeed;
    return baud == 0 || fabs((double)*actual - baud) <= BAUD_TOLERANCE * baud ||
           swoop_fail(
               error, SWOOP_ERROR_FAILED,
               "%s cannot run at %u baud, and chose %u. Have the target send at a rate that the "
               "adapter has.",
               path, baud, *actual);
}

int swoop_serial_open(const char *path, guint32 baud, gboolean writable, guint32 *actual,
                      GError **error)
{
    int fd = open(path, (writable ? O_RDWR : O_RDONLY) | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        fail(path, error);
        return -1;
    }
    if (set_up(fd, path, baud, actual, error))
        return fd;
    close(fd);
    return -1;
}
