/* Bytes that something else captured: from a file, standard input or TCP. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "capture/source.h"
#include "formats/format.h"
#include "model/text.h"

#define BLOCK_BYTES (256 << 10)
#define WAKE_MS 20
#define CONNECT_TIMEOUT_S 10

/* Waits briefly, so that a silent source still notices the end of its time. */
static gboolean is_readable(int fd)
{
    return g_poll(&(GPollFD){fd, G_IO_IN, 0}, 1, WAKE_MS) > 0;
}

/* The first block has at least `head_bytes`, if there are as many, so that it can be recognised. */
static gboolean pump(int fd, const char *name, gsize head_bytes, const SwoopConfig *config,
                     SwoopFeed *feed, GError **error)
{
    SwoopSettings settings = {.interval_cycles = config->interval_cycles,
                              .clock_hz = config->clock_hz};
    swoop_copy_text(settings.source, sizeof settings.source, name);
    swoop_feed_settings(feed, &settings);

    g_autofree guint8 *block = g_malloc(BLOCK_BYTES);
    for (gsize filled = 0; swoop_feed_is_wanted(feed);) {
        if (!is_readable(fd))
            continue;
        gssize count = read(fd, block + filled, BLOCK_BYTES - filled);
        if (count < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (count < 0) {
            g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno), "Cannot read %s: %s.",
                        name, g_strerror(errno));
            return FALSE;
        }
        filled += count;
        if (filled > 0 && (filled >= head_bytes || count == 0)) {
            swoop_feed_bytes(feed, g_bytes_new(block, filled));
            filled = head_bytes = 0;
        }
        if (count == 0)
            break;
    }
    return TRUE;
}

gboolean swoop_source_file(const SwoopConfig *config, SwoopProgram *program, SwoopFeed *feed,
                           GError **error)
{
    if (g_str_equal(config->file, "-"))
        return pump(STDIN_FILENO, "standard input", SWOOP_FORMAT_HEAD_BYTES, config, feed, error);

    int fd = open(config->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno),
                    "Cannot open %s: %s. Check the name and its permissions.", config->file,
                    g_strerror(errno));
        return FALSE;
    }
    g_autofree char *name = g_path_get_basename(config->file);
    gboolean done = pump(fd, name, SWOOP_FORMAT_HEAD_BYTES, config, feed, error);
    close(fd);
    return done;
}

static GSocketConnectable *parse_tcp(const char *spec)
{
    g_autoptr(GSocketConnectable) address =
        g_str_has_prefix(spec, "tcp:") ? g_network_address_parse(spec + 4, 0, NULL) : NULL;
    if (address == NULL || g_network_address_get_port(G_NETWORK_ADDRESS(address)) == 0 ||
        g_network_address_get_hostname(G_NETWORK_ADDRESS(address))[0] == '\0')
        return NULL;
    return g_steal_pointer(&address);
}

gboolean swoop_stream_check_spec(const char *spec, GError **error)
{
    g_autoptr(GSocketConnectable) address = parse_tcp(spec);
    if (address != NULL || g_str_equal(spec, "-"))
        return TRUE;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "“%s” is not a stream. Give tcp:HOST:PORT, or - for standard input.", spec);
    return FALSE;
}

gboolean swoop_source_stream(const SwoopConfig *config, SwoopProgram *program, SwoopFeed *feed,
                             GError **error)
{
    if (g_str_equal(config->stream, "-"))
        return pump(STDIN_FILENO, "standard input", 0, config, feed, error);

    g_autoptr(GSocketConnectable) address = parse_tcp(config->stream);
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, CONNECT_TIMEOUT_S);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GSocketConnection) connection =
        g_socket_client_connect(client, address, swoop_feed_stop(feed), &failure);
    if (connection == NULL) {
        g_set_error(error, failure->domain, failure->code,
                    "Cannot reach %s (%s). Start the program that serves the trace, and check its "
                    "port.",
                    config->stream, failure->message);
        return FALSE;
    }
    return pump(g_socket_get_fd(g_socket_connection_get_socket(connection)), config->stream, 0,
                config, feed, error);
}
