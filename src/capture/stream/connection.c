#include "capture/stream/connection.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "capture/stream/serial.h"

#define WAKE_MS 20
#define WRITE_TIMEOUT_MS 2000
#define CONNECT_TIMEOUT_S 10
#define SERIAL_PREFIX "serial:"

static GSocketConnectable *parse_tcp(const char *spec)
{
    g_autoptr(GSocketConnectable) address =
        g_str_has_prefix(spec, "tcp:") ? g_network_address_parse(spec + 4, 0, NULL) : NULL;
    if (address == NULL || g_network_address_get_port(G_NETWORK_ADDRESS(address)) == 0 ||
        g_network_address_get_hostname(G_NETWORK_ADDRESS(address))[0] == '\0')
        return NULL;
    return g_steal_pointer(&address);
}

static gboolean is_serial(const char *spec)
{
    return g_str_has_prefix(spec, SERIAL_PREFIX) && strlen(spec) > strlen(SERIAL_PREFIX);
}

gboolean swoop_connection_is_spec(const char *spec)
{
    g_autoptr(GSocketConnectable) address = parse_tcp(spec);
    return address != NULL || is_serial(spec);
}

static GSocketConnection *connect_to(const char *spec, GCancellable *stop, GError **error)
{
    g_autoptr(GSocketConnectable) address = parse_tcp(spec);
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, CONNECT_TIMEOUT_S);
    g_autoptr(GError) failure = NULL;
    GSocketConnection *connection = g_socket_client_connect(client, address, stop, &failure);
    if (connection == NULL)
        g_set_error(error, failure->domain, failure->code,
                    "Cannot reach %s (%s). Start the program that serves the trace, and check its "
                    "port.",
                    spec, failure->message);
    return connection;
}

SwoopConnection *swoop_connection_open(const char *spec, guint64 baud, gboolean writable,
                                       GCancellable *stop, GError **error)
{
    SwoopConnection connection = {-1, spec};
    if (is_serial(spec)) {
        connection.name += strlen(SERIAL_PREFIX);
        connection.fd = swoop_serial_open(connection.name, MIN(baud, G_MAXUINT32), writable,
                                          &connection.baud, error);
    } else if ((connection.connection = connect_to(spec, stop, error)) != NULL) {
        connection.fd = g_socket_get_fd(g_socket_connection_get_socket(connection.connection));
    }
    return connection.fd >= 0 ? g_memdup2(&connection, sizeof connection) : NULL;
}

void swoop_connection_free(SwoopConnection *self)
{
    if (self->connection != NULL)
        g_object_unref(self->connection);
    else
        close(self->fd);
    g_free(self);
}

gssize swoop_read_briefly(int fd, guint8 *buffer, gsize size)
{
    gboolean ready = g_poll(&(GPollFD){fd, G_IO_IN, 0}, 1, WAKE_MS) > 0;
    gssize count = ready ? read(fd, buffer, size) : -1;
    if (count < 0 && (!ready || errno == EINTR))
        errno = EAGAIN;
    return count;
}

gboolean swoop_connection_write(SwoopConnection *self, const char *text)
{
    while (*text != '\0') {
        if (g_poll(&(GPollFD){self->fd, G_IO_OUT, 0}, 1, WRITE_TIMEOUT_MS) == 0)
            return FALSE;
        gssize count = self->connection != NULL ? send(self->fd, text, strlen(text), MSG_NOSIGNAL)
                                                : write(self->fd, text, strlen(text));
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return FALSE;
        text += MAX(count, 0);
    }
    return TRUE;
}
