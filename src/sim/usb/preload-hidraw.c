#include "sim/usb/preload-hidraw.h"

#include "sim/usb/hidraw-wire.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/hidraw.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MAX_NODES 16

static atomic_int fds_plus_one[MAX_NODES]; /* 0 for a free place */
static ssize_t (*next_write)(int, const void *, size_t);

/* Other libraries' constructors may call in before this one has run. */
__attribute__((constructor)) static void find_next_write(void)
{
    if (next_write == NULL)
        next_write = dlsym(RTLD_NEXT, "write");
}

static bool replace(int from, int to)
{
    for (int i = 0; i < MAX_NODES; i++) {
        int expected = from + 1;

        if (atomic_compare_exchange_strong(&fds_plus_one[i], &expected, to + 1))
            return true;
    }
    return false;
}

bool sim_preload_connect(int socket, const char *variable)
{
    const char *path = getenv(variable);
    struct sockaddr_un address = {AF_UNIX};

    if (path == NULL)
        return false;
    strncpy(address.sun_path, path, sizeof address.sun_path - 1);
    return connect(socket, (struct sockaddr *)&address, sizeof address) == 0;
}

int sim_preload_hidraw_open(void)
{
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    int error = ENOENT;

    if (fd < 0)
        return -1;
    if (sim_preload_connect(fd, SIM_HIDRAW_SOCKET_VARIABLE))
        TEMP_FAILURE_RETRY(recv(fd, &error, sizeof error, 0));
    if (error == 0 && replace(-1, fd))
        return fd;
    close(fd);
    errno = error != 0 ? error : EMFILE;
    return -1;
}

bool sim_preload_is_hidraw(int fd)
{
    for (int i = 0; fd >= 0 && i < MAX_NODES; i++) {
        if (fds_plus_one[i] - 1 == fd)
            return true;
    }
    return false;
}

void sim_preload_hidraw_forget(int fd)
{
    if (sim_preload_is_hidraw(fd))
        replace(fd, -1);
}

int sim_preload_hidraw_ioctl(unsigned request, void *argument)
{
    struct hidraw_report_descriptor *descriptor = argument;

    if (request == HIDIOCGRDESCSIZE) {
        *(int *)argument = SIM_HID_REPORT_DESCRIPTOR_SIZE;
    } else if (request == HIDIOCGRDESC) {
        memcpy(descriptor->value, SIM_HID_REPORT_DESCRIPTOR, SIM_HID_REPORT_DESCRIPTOR_SIZE);
    } else {
        errno = ENOTTY;
        return -1;
    }
    return 0;
}

/* A node whose device has gone gives ENODEV, where a socket would raise SIGPIPE. */
ssize_t write(int fd, const void *buf, size_t n)
{
    find_next_write();
    if (!sim_preload_is_hidraw(fd))
        return next_write(fd, buf, n);

    ssize_t sent = TEMP_FAILURE_RETRY(send(fd, buf, n, MSG_NOSIGNAL));
    if (sent < 0)
        errno = ENODEV;
    return sent;
}
