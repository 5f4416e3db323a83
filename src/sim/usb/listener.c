#include "sim/usb/listener.h"

#include <sys/socket.h>
#include <sys/un.h>

int sim_listen(const char *path, GError **error)
{
    struct sockaddr_un address = {AF_UNIX};
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    gboolean fits =
        g_strlcpy(address.sun_path, path, sizeof address.sun_path) < sizeof address.sun_path;

    if (fits && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                "Cannot listen on %s: %s; set TMPDIR to a short, writable path", path,
                g_strerror(fits ? errno : ENAMETOOLONG));
    close(listener);
    return -1;
}
