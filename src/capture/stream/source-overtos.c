/* One more client of the WebSocket bridge that serves oveRTOS's dashboard. Its messages go to the
 * queue in the form of a saved stream. */
#include <libsoup/soup.h>

#include "base/text.h"
#include "capture/source.h"
#include "import/overtos/overtos.h"
#include "model/records/warning.h"

#define DEFAULT_PATH "/ws"
#define WAKE_MS 20
#define CONNECT_TIMEOUT_S 10
#define CAPS_WAIT_US 3000000   /* the bridge repeats the last caps to a new client */
#define ANSWER_WAIT_US 1500000 /* new caps are the only answer to a command */
#define CLOSE_WAIT_US 1000000

typedef struct {
    const SwoopConfig *config;
    SwoopSourceQueue *queue;
    SoupWebsocketConnection *socket;
    gboolean connecting;
    GError *failure;
    gint64 connected_us;

    SwoopOvertosCaps caps;
    guint32 found_hz; /* the rate to put back */
    guint32 set_hz;   /* what the target made of the last request, or 0 */
    guint32 asked_hz;
    gint64 asked_us; /* 0 unless an answer is awaited */
    guint tries;
    gboolean older; /* the firmware knows the command by its older number */

    guint64 samples; /* since `counted_us` */
    gint64 counted_us;
    double achieved_hz;
} Bridge;

gboolean swoop_overtos_is_spec(const char *spec)
{
    g_autoptr(GUri) uri =
        g_str_has_prefix(spec, "ws://") ? g_uri_parse(spec, SOUP_HTTP_URI_FLAGS, NULL) : NULL;
    return uri != NULL && g_uri_get_host(uri) != NULL && g_uri_get_host(uri)[0] != '\0';
}

static void on_message(SoupWebsocketConnection *socket, int type, GBytes *message, gpointer data)
{
    Bridge *self = data;
    gsize size;
    const guint8 *bytes = g_bytes_get_data(message, &size);
    if (type != SOUP_WEBSOCKET_DATA_BINARY || !swoop_overtos_is_wanted(bytes, size))
        return;
    if (swoop_overtos_read_caps(bytes, size, &self->caps)) {
        if (self->asked_us != 0)
            self->set_hz = self->caps.rate_hz;
        else if (self->set_hz == 0)
            self->found_hz = self->caps.rate_hz;
        self->asked_us = 0;
    }
    self->samples += swoop_overtos_count_samples(bytes, size);

    GByteArray *frame = g_byte_array_sized_new(size + 4);
    g_byte_array_append(frame, (guint8 *)&(guint32){GUINT32_TO_LE(size)}, 4);
    swoop_source_queue_bytes(self->queue,
                             g_byte_array_free_to_bytes(g_byte_array_append(frame, bytes, size)));
}

static void on_error(SoupWebsocketConnection *socket, GError *error, gpointer data)
{
    Bridge *self = data;
    if (self->failure == NULL)
        self->failure = g_error_copy(error);
}

static void on_connected(GObject *session, GAsyncResult *result, gpointer data)
{
    Bridge *self = data;
    self->connecting = FALSE;
    self->socket =
        soup_session_websocket_connect_finish(SOUP_SESSION(session), result, &self->failure);
    if (self->socket == NULL)
        return;
    soup_websocket_connection_set_max_incoming_payload_size(self->socket, SWOOP_MESSAGE_MAX_BYTES);
    g_signal_connect(self->socket, "message", G_CALLBACK(on_message), self);
    g_signal_connect(self->socket, "error", G_CALLBACK(on_error), self);

    SwoopSettings settings = {0};
    g_strlcpy(settings.mode, swoop_format_overtos.id, sizeof settings.mode);
    swoop_copy_text(settings.source, sizeof settings.source, self->config->stream);
    swoop_source_queue_settings(self->queue, &settings);
    swoop_source_queue_bytes(
        self->queue, g_bytes_new_static(SWOOP_OVERTOS_MAGIC, sizeof SWOOP_OVERTOS_MAGIC - 1));
    self->counted_us = self->connected_us = g_get_monotonic_time();
}

static gboolean is_open(const Bridge *self)
{
    return soup_websocket_connection_get_state(self->socket) == SOUP_WEBSOCKET_STATE_OPEN;
}

static void send_rate(Bridge *self, guint32 rate_hz)
{
    g_autoptr(GBytes) command = swoop_overtos_rate_command(rate_hz, self->older);
    soup_websocket_connection_send_message(self->socket, SOUP_WEBSOCKET_DATA_BINARY, command);
    self->asked_us = g_get_monotonic_time();
}

static void steer(Bridge *self)
{
    gint64 now_us = g_get_monotonic_time();
    guint64 wish_hz = swoop_control_asked_rate(self->config->control);
    wish_hz = wish_hz > 0 ? wish_hz : self->config->rate_hz;
    guint32 rate_hz = wish_hz > 0          ? MIN(wish_hz, G_MAXUINT32)
                      : self->asked_hz > 0 ? self->found_hz
                                           : 0;

    if (self->asked_us != 0 && now_us - self->asked_us > ANSWER_WAIT_US) {
        self->older = !self->older;
        self->asked_us = 0;
        if (self->tries++ == 0)
            send_rate(self, self->asked_hz);
        else
            swoop_source_queue_warning(self->queue, SWOOP_WARNING_FELL_BACK,
                                       "The target did not answer the request for another rate.");
    } else if (self->asked_us == 0 && rate_hz != 0 && rate_hz != self->asked_hz &&
               (self->caps.max_hz > 0 || now_us - self->connected_us > CAPS_WAIT_US)) {
        self->tries = 0;
        send_rate(self, self->asked_hz = rate_hz);
    }

    if (now_us - self->counted_us >= G_USEC_PER_SEC) {
        self->achieved_hz = self->samples * 1e6 / (now_us - self->counted_us);
        self->samples = 0;
        self->counted_us = now_us;
    }
    swoop_control_report_rates(self->config->control, self->caps.rate_hz, self->caps.max_hz,
                               self->achieved_hz);
}

/* The rate is put back, unless the firmware or another client has changed it since. */
static void leave(Bridge *self, GMainContext *context)
{
    gboolean ours = self->asked_us != 0 ||
                    (self->set_hz == self->caps.rate_hz && self->set_hz != self->found_hz);
    g_signal_handlers_disconnect_by_data(self->socket, self);
    if (is_open(self) && ours && self->found_hz > 0)
        send_rate(self, self->found_hz);
    if (is_open(self))
        soup_websocket_connection_close(self->socket, SOUP_WEBSOCKET_CLOSE_NORMAL, NULL);
    gint64 until_us = g_get_monotonic_time() + CLOSE_WAIT_US;
    while (soup_websocket_connection_get_state(self->socket) != SOUP_WEBSOCKET_STATE_CLOSED &&
           g_get_monotonic_time() < until_us)
        g_main_context_iteration(context, TRUE);
}

static gboolean listen_to(Bridge *self, GMainContext *context, GError **error)
{
    while (is_open(self) && swoop_source_queue_is_wanted(self->queue)) {
        steer(self);
        g_main_context_iteration(context, TRUE);
    }
    gboolean too_big =
        g_error_matches(self->failure, SOUP_WEBSOCKET_ERROR, SOUP_WEBSOCKET_CLOSE_TOO_BIG);
    if (too_big)
        swoop_fail(error, SWOOP_ERROR_FAILED, "%s sent a message past the limit of 64 MiB.",
                   self->config->stream);
    else if (swoop_source_queue_is_wanted(self->queue))
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_PROBE_LOST,
            "The recording ended early: the connection to the bridge was closed.");
    leave(self, context);
    return !too_big;
}

static SoupMessage *new_request(const char *spec)
{
    g_autoptr(GUri) given = g_uri_parse(spec, SOUP_HTTP_URI_FLAGS, NULL);
    const char *path = g_uri_get_path(given);
    gboolean bare = path[0] == '\0' || (g_str_equal(path, "/") && !g_str_has_suffix(spec, "/"));
    g_autoptr(GUri) uri =
        soup_uri_copy(given, SOUP_URI_PATH, bare ? DEFAULT_PATH : path, SOUP_URI_NONE);
    SoupMessage *request = soup_message_new_from_uri(SOUP_METHOD_GET, uri);
    soup_message_add_flags(request, SOUP_MESSAGE_NO_REDIRECT);
    return request;
}

static gboolean attend(Bridge *self, GMainContext *context, GError **error)
{
    /* The bridge refuses a foreign Origin, so none is sent. Without compression, a message's size
     * is known before it is taken in. */
    g_autoptr(SoupSession) session =
        soup_session_new_with_options("proxy-resolver", NULL, "timeout", CONNECT_TIMEOUT_S, NULL);
    soup_session_remove_feature_by_type(session, SOUP_TYPE_WEBSOCKET_EXTENSION_MANAGER);
    g_autoptr(SoupMessage) request = new_request(self->config->stream);
    self->connecting = TRUE;
    soup_session_websocket_connect_async(session, request, NULL, NULL, G_PRIORITY_DEFAULT,
                                         swoop_source_queue_stop(self->queue), on_connected, self);
    while (self->connecting)
        g_main_context_iteration(context, TRUE);
    if (self->socket != NULL)
        return listen_to(self, context, error);
    return swoop_fail(
        error, SWOOP_ERROR_FAILED,
        "Cannot reach %s (%s). Start the simulated target with its dashboard, which serves "
        "ws://127.0.0.1:8080/ws.",
        self->config->stream, self->failure->message);
}

static gboolean wake(gpointer data)
{
    return G_SOURCE_CONTINUE;
}

gboolean swoop_source_overtos(const SwoopConfig *config, SwoopProgram *program,
                              SwoopSourceQueue *queue, GError **error)
{
    g_autoptr(GMainContext) context = g_main_context_new();
    g_autoptr(GSource) timer = g_timeout_source_new(WAKE_MS);
    g_source_set_callback(timer, wake, NULL, NULL);
    g_source_attach(timer, context);
    g_main_context_push_thread_default(context);

    Bridge self = {config, queue};
    gboolean done = attend(&self, context, error);
    g_clear_object(&self.socket);
    g_clear_error(&self.failure);
    g_source_destroy(timer);
    while (g_main_context_iteration(context, FALSE)) /* libsoup lets go of things when idle */
        continue;
    g_main_context_pop_thread_default(context);
    return done;
}
