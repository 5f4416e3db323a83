#include "probe/openocd/openocd-link.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>

#include "probe/log/log.h"

#define END_OF_MESSAGE '\x1a'
#define TRACE_PREFIX "type target_trace data "
#define RESET_PREFIX "type target_reset "
#define CONNECT_TIMEOUT_S 5
#define REPLY_TIMEOUT_US (30 * G_TIME_SPAN_SECOND) /* a debugger may be programming the flash */
#define STOPPING_TIMEOUT_US (2 * G_TIME_SPAN_SECOND)
#define READ_BYTES 65536
#define MAX_MESSAGE_BYTES (64 << 20)
#define QUOTED_CHARACTERS 200

gboolean swoop_tcl_open(SwoopTcl *self, GSocketConnectable *address, SwoopLogReader *log,
                        GError **error)
{
    *self = (SwoopTcl){.log = log, .input = g_byte_array_new(), .trace = g_byte_array_new()};
    if (address == NULL)
        return TRUE;
    g_set_object(&self->stop, g_cancellable_get_current());
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, CONNECT_TIMEOUT_S);
    g_autoptr(GError) failure = NULL;
    self->connection = g_socket_client_connect(client, address, NULL, &failure);
    if (self->connection == NULL) {
        g_autofree char *where = g_socket_connectable_to_string(address);
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NOT_FOUND,
                                "Cannot reach OpenOCD at %s (%s). Start it, and give its Tcl port, "
                                "not the one for GDB or telnet.",
                                where, failure->message);
    }
    GSocket *socket = g_socket_connection_get_socket(self->connection);
    g_socket_set_timeout(socket, 0);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
    return TRUE;
}

void swoop_tcl_clear(SwoopTcl *self)
{
    g_clear_object(&self->connection);
    g_clear_object(&self->stop);
    g_clear_pointer(&self->input, g_byte_array_unref);
    g_clear_pointer(&self->trace, g_byte_array_unref);
    g_clear_error(&self->failure);
}

static gboolean lose(SwoopTcl *self)
{
    return swoop_probe_fail(&self->failure, SWOOP_PROBE_ERROR_GONE,
                            "OpenOCD closed the connection. Start it again.");
}

static gboolean reject(SwoopTcl *self)
{
    return swoop_probe_fail(&self->failure, SWOOP_PROBE_ERROR_PROTOCOL,
                            "What answers there is not OpenOCD's Tcl port. That is 6666 unless "
                            "OpenOCD was told otherwise.");
}

static gboolean fill_from_log(SwoopTcl *self, gboolean awaited)
{
    for (; awaited || swoop_log_reader_has_reply(self->log); awaited = FALSE) {
        g_autoptr(GBytes) message = swoop_log_reader_receive(self->log, &self->failure);
        if (message == NULL)
            return FALSE;
        g_byte_array_append(self->input, g_bytes_get_data(message, NULL),
                            g_bytes_get_size(message));
        g_byte_array_append(self->input, (const guint8[]){END_OF_MESSAGE}, 1);
    }
    return TRUE;
}

/* Returns FALSE if nothing came in time or before `stop`, or the connection failed. */
static gboolean fill(SwoopTcl *self, gint64 timeout_us, GCancellable *stop)
{
    if (self->log != NULL)
        return fill_from_log(self, timeout_us > 0);
    GSocket *socket = g_socket_connection_get_socket(self->connection);
    if (self->input->len > MAX_MESSAGE_BYTES || self->trace->len > MAX_MESSAGE_BYTES)
        return swoop_probe_fail(
            &self->failure, SWOOP_PROBE_ERROR_PROTOCOL,
            "OpenOCD's answer is past the limit of 64 MiB. Check that this is its Tcl port.");
    if (timeout_us > 0 ? !g_socket_condition_timed_wait(socket, G_IO_IN, timeout_us, stop, NULL)
                       : g_socket_condition_check(socket, G_IO_IN) == 0)
        return FALSE;
    guint before = self->input->len;
    g_byte_array_set_size(self->input, before + READ_BYTES);
    gssize count =
        g_socket_receive(socket, (char *)self->input->data + before, READ_BYTES, NULL, NULL);
    g_byte_array_set_size(self->input, before + MAX(count, 0));

    /* OpenOCD may hold a reply back until the trace before it has been acknowledged. */
    g_socket_set_option(socket, IPPROTO_TCP, TCP_QUICKACK, 1, NULL);
    return count > 0 || lose(self);
}

static void take_trace(SwoopTcl *self, const char *hex)
{
    for (; g_ascii_isxdigit(hex[0]) && g_ascii_isxdigit(hex[1]); hex += 2) {
        guint8 byte = g_ascii_xdigit_value(hex[0]) * 16 + g_ascii_xdigit_value(hex[1]);
        g_byte_array_append(self->trace, &byte, 1);
    }
}

/* The words in a reply are all written as 0x and hex digits. */
static void log_message(const char *message)
{
    if (!swoop_probe_log_is_on())
        return;
    g_autoptr(GString) shown = g_string_new(NULL);
    gboolean conceals = swoop_probe_log_conceals() && g_str_has_prefix(message, "0 ");
    for (const char *at = message; *at != '\0';) {
        gboolean hidden = conceals && g_str_has_prefix(at, "0x");
        g_string_append_c(shown, *at);
        at += hidden ? 2 + strspn(at + 2, G_CSET_DIGITS "abcdefABCDEF") : 1;
    }
    swoop_probe_log_bytes("tcl", TRUE, (const guint8 *)shown->str, shown->len);
}

/* Takes whole messages from the input, up to the first that is no notification. */
static char *take_reply(SwoopTcl *self)
{
    const guint8 *end;
    while (self->input->len > 0 && (end = memchr(self->input->data + self->searched, END_OF_MESSAGE,
                                                 self->input->len - self->searched)) != NULL) {
        self->searched = 0;
        guint length = end - self->input->data;
        g_autofree char *message = g_strndup((const char *)self->input->data, length);
        log_message(message);
        g_byte_array_remove_range(self->input, 0, length + 1);
        if (!g_str_has_prefix(message, "type "))
            return g_steal_pointer(&message);
        self->was_reset |= g_str_has_prefix(message, RESET_PREFIX);
        if (g_str_has_prefix(message, TRACE_PREFIX))
            take_trace(self, message + strlen(TRACE_PREFIX));
    }
    self->searched = self->input->len;
    return NULL;
}

static gboolean send_command(SwoopTcl *self, const char *command)
{
    gsize size = strlen(command);
    swoop_probe_log_bytes("tcl", FALSE, (const guint8 *)command, size);
    if (self->log != NULL)
        return swoop_log_reader_send(self->log, (const guint8 *)command, size, &self->failure) >= 0;
    return g_output_stream_write_all(g_io_stream_get_output_stream(G_IO_STREAM(self->connection)),
                                     command, size, NULL, NULL, NULL) ||
           lose(self);
}

static char *exchange(SwoopTcl *self, const char *command)
{
    send_command(self, command);
    gint64 sent_us = g_get_monotonic_time();
    gboolean overdue = FALSE;
    char *reply;
    while ((reply = take_reply(self)) == NULL && self->failure == NULL) {
        gboolean stopping = g_cancellable_is_cancelled(self->stop);
        gint64 left_us =
            sent_us + (stopping ? STOPPING_TIMEOUT_US : REPLY_TIMEOUT_US) - g_get_monotonic_time();
        if (self->input->len > 0 && strchr("01t", self->input->data[0]) == NULL)
            reject(self); /* the telnet port greets, and then never ends a message */
        else if (left_us > 0 || !overdue) /* one more look: it may be Swoop that was held up */
            fill(self, left_us, stopping ? NULL : self->stop);
        else
            swoop_probe_fail(&self->failure, SWOOP_PROBE_ERROR_TIMEOUT,
                             "OpenOCD does not answer. Check that this is its Tcl port, and look "
                             "at its log.");
        overdue = left_us <= 0;
    }
    if (reply == NULL)
        swoop_probe_log_failure("tcl", self->failure);
    return reply;
}

char *swoop_tcl_run(SwoopTcl *self, GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *script = g_strdup_vprintf(format, args);
    va_end(args);

    /* An error comes back as ordinary text unless it is caught. */
    g_autofree char *command = g_strdup_printf(
        "apply {{} {format {%%d %%s} [catch {%s} result] $result}}%c", script, END_OF_MESSAGE);
    g_autofree char *reply = self->failure == NULL ? exchange(self, command) : NULL;
    if (reply != NULL && g_str_has_prefix(reply, "0 "))
        return g_strstrip(g_strdup(reply + 2));
    if (reply != NULL && g_str_has_prefix(reply, "1 ")) {
        for (char *at = reply; *at != '\0'; at++)
            *at = g_ascii_isprint(*at) ? *at : ' ';
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_FAULT, "OpenOCD says: %.*s", QUOTED_CHARACTERS,
                         g_strstrip(reply + 2));
        return NULL;
    }
    if (reply != NULL)
        reject(self);
    swoop_pass_on(error, self->failure);
    return NULL;
}

gboolean swoop_tcl_poll(SwoopTcl *self, GError **error)
{
    if (self->failure == NULL && !fill(self, 0, NULL) && self->failure != NULL)
        swoop_probe_log_failure("tcl", self->failure);
    g_autofree char *unasked = self->failure == NULL ? take_reply(self) : NULL;
    if (unasked != NULL)
        reject(self);
    return swoop_pass_on(error, self->failure);
}
