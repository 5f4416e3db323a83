#include "probe/demo.h"

#include <errno.h>
#include <gio/gio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/arrays.h"
#include "base/bytes.h"
#include "probe/stlink/stlink.h"

#define SIMULATOR_FD 3

typedef struct {
    SwoopUsb usb;
    GSubprocess *simulator;
    int socket;
} Cable;

static char *find_simulator(GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self != NULL ? self : ".");
    g_autofree char *beside = g_build_filename(folder, "swoop-sim", NULL);
    char *path = g_find_program_in_path(beside);
    if (path == NULL && (path = g_find_program_in_path("swoop-sim")) == NULL)
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_NOT_FOUND,
                         "The demo board needs the program swoop-sim, which is not installed. "
                         "Build Swoop with -Dsim=true.");
    return path;
}

char *swoop_demo_elf(GError **error)
{
    g_autofree char *simulator = find_simulator(error);
    g_autofree char *output = NULL;
    int status;
    if (simulator == NULL ||
        !g_spawn_sync(NULL, (char *[]){simulator, "--print-elf", NULL}, NULL, G_SPAWN_DEFAULT, NULL,
                      NULL, &output, NULL, &status, error))
        return NULL;
    if (!g_spawn_check_wait_status(status, error)) {
        g_prefix_error(error, "The demo firmware is missing; install Swoop again. ");
        return NULL;
    }
    return g_strchomp(g_steal_pointer(&output));
}

static gboolean move_all(int socket, guint8 *bytes, gsize size, gboolean receive)
{
    for (gsize at = 0; at < size;) {
        gssize moved = receive ? recv(socket, bytes + at, size - at, 0)
                               : send(socket, bytes + at, size - at, MSG_NOSIGNAL);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return FALSE;
        at += MAX(moved, 0);
    }
    return TRUE;
}

static gssize cable_transfer(SwoopUsb *usb, guint8 endpoint, guint8 *bytes, gsize size,
                             guint timeout_ms, GError **error)
{
    int socket = ((Cable *)usb)->socket;
    gboolean in = endpoint >= 0x80;
    guint8 request[] = {endpoint, 0, 0, 0, LE32(size), LE32(timeout_ms)}, reply[8];
    if (!move_all(socket, request, sizeof request, FALSE) ||
        (!in && !move_all(socket, bytes, size, FALSE)) ||
        !move_all(socket, reply, sizeof reply, TRUE))
        return swoop_usb_fail(error, SWOOP_USB_GONE);

    guint32 status = swoop_le32(reply), moved = swoop_le32(reply + 4);
    if (moved > size || (in && !move_all(socket, bytes, moved, TRUE)))
        return swoop_usb_fail(error, SWOOP_USB_GONE);
    return status == 0 ? (gssize)moved : swoop_usb_fail(error, MIN(status, SWOOP_USB_GONE));
}

static void cable_close(SwoopUsb *usb)
{
    Cable *self = (Cable *)usb;
    close(self->socket);
    if (self->simulator != NULL) {
        g_subprocess_wait(self->simulator, NULL, NULL);
        g_object_unref(self->simulator);
    }
    g_free(self);
}

static gboolean read_greeting(Cable *self, GError **error)
{
    guint8 greeting[12], path[PATH_MAX];
    if (!move_all(self->socket, greeting, sizeof greeting, TRUE) ||
        swoop_le32(greeting + 8) > sizeof path ||
        !move_all(self->socket, path, swoop_le32(greeting + 8), TRUE))
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_GONE,
                                "The demo board did not start. Run swoop-sim in a terminal to see "
                                "why.");
    self->usb.product_id = swoop_le32(greeting + 4);
    return TRUE;
}

SwoopProbe *swoop_demo_open(GError **error)
{
    g_autofree char *simulator = find_simulator(error);
    if (simulator == NULL)
        return NULL;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_GONE, "Cannot start the demo board: %s.",
                         g_strerror(errno));
        return NULL;
    }

    Cable *self =
        SWOOP_NEW(Cable, {.transfer = cable_transfer, .close = cable_close}, .socket = ends[0]);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_take_fd(launcher, ends[1], SIMULATOR_FD);
    /* Bursts of interrupts need the faster probe's baud rate. */
    self->simulator =
        g_subprocess_launcher_spawn(launcher, error, simulator, "--probe", "stlink-v3",
                                    "--serve-fd", G_STRINGIFY(SIMULATOR_FD), NULL);
    g_subprocess_launcher_close(launcher);
    if (self->simulator == NULL || !read_greeting(self, error)) {
        cable_close(&self->usb);
        return NULL;
    }

    SwoopProbe *probe = swoop_stlink_open(&self->usb, error);
    if (probe != NULL) {
        g_strlcpy(probe->name, "Demo board (simulated)", sizeof probe->name);
        g_strlcpy(probe->spec, "demo", sizeof probe->spec);
    }
    return probe;
}
