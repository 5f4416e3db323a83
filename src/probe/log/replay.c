#include "probe/log/replay.h"

#include <gio/gio.h>
#include <string.h>

#include "probe/cmsis-dap/cmsis-dap.h"
#include "probe/jlink/jlink.h"
#include "probe/log/calls.h"
#include "probe/openocd/openocd.h"
#include "probe/stlink/stlink.h"

#define SMALLEST_DAP_PACKET 8

static gssize receive(SwoopLogReader *log, guint8 *bytes, gsize room, GError **error)
{
    g_autoptr(GBytes) reply = swoop_log_reader_receive(log, error);
    if (reply == NULL)
        return -1;
    gsize size = g_bytes_get_size(reply);
    if (size > room)
        return swoop_usb_fail(error, SWOOP_USB_OVERFLOW);
    if (size > 0)
        memcpy(bytes, g_bytes_get_data(reply, NULL), size);
    return (gssize)size;
}

typedef struct {
    SwoopUsb usb;
    SwoopLogReader *log;
} Usb;

static gssize usb_transfer(SwoopUsb *usb, guint8 endpoint, guint8 *bytes, gsize size,
                           guint timeout_ms, GError **error)
{
    SwoopLogReader *log = ((Usb *)usb)->log;
    return endpoint >= 0x80 ? receive(log, bytes, size, error)
                            : swoop_log_reader_send(log, bytes, size, error);
}

static void usb_reset(SwoopUsb *usb)
{
}

static void usb_close(SwoopUsb *usb)
{
    g_free(usb);
}

static SwoopUsb *usb_new(SwoopLogReader *log, guint16 product_id, gboolean resets)
{
    Usb *self =
        SWOOP_NEW(Usb, {usb_transfer, resets ? usb_reset : NULL, usb_close, product_id}, log);
    return &self->usb;
}

typedef struct {
    SwoopDapPipe pipe;
    SwoopLogReader *log;
} Pipe;

static gboolean pipe_send(SwoopDapPipe *pipe, const guint8 *bytes, gsize size, GError **error)
{
    return swoop_log_reader_send(((Pipe *)pipe)->log, bytes, size, error) >= 0;
}

static gssize pipe_receive(SwoopDapPipe *pipe, guint8 *bytes, GError **error)
{
    return receive(((Pipe *)pipe)->log, bytes, DAP_MAX_PACKET, error);
}

static gboolean pipe_read_stream(SwoopDapPipe *pipe, GByteArray *bytes, GError **error)
{
    g_autoptr(GBytes) trace = swoop_log_reader_receive(((Pipe *)pipe)->log, error);
    if (trace != NULL)
        g_byte_array_append(bytes, g_bytes_get_data(trace, NULL), g_bytes_get_size(trace));
    return trace != NULL;
}

static void pipe_close(SwoopDapPipe *pipe)
{
    g_free(pipe);
}

static SwoopProbe *open_cmsis_dap(SwoopLogReader *log, const guint32 *args, GError **error)
{
    Pipe *self = SWOOP_NEW(Pipe,
                           {pipe_send, pipe_receive, pipe_close,
                            CLAMP(args[0], SMALLEST_DAP_PACKET, DAP_MAX_PACKET), args[1] != 0,
                            .read_stream = args[2] != 0 ? pipe_read_stream : NULL},
                           log);
    return swoop_cmsis_dap_open(&self->pipe, "CMSIS-DAP probe", args[3], args[4], error);
}

static SwoopProbe *open_stlink(SwoopLogReader *log, const guint32 *args, GError **error)
{
    return swoop_stlink_open(usb_new(log, args[0], args[1] != 0), error);
}

static SwoopProbe *open_jlink(SwoopLogReader *log, const guint32 *args, GError **error)
{
    return swoop_jlink_open(usb_new(log, args[0], FALSE), args[1] & 0x7F, args[2] | 0x80, error);
}

static SwoopProbe *open_openocd(SwoopLogReader *log, const guint32 *args, GError **error)
{
    return swoop_openocd_open_log(log, error);
}

static const struct {
    const char *name;
    guint count;
    SwoopProbe *(*open)(SwoopLogReader *log, const guint32 *args, GError **error);
} drivers[] = {
    {"open-stlink", 2, open_stlink},
    {"open-jlink", 3, open_jlink},
    {"open-cmsis-dap", 5, open_cmsis_dap},
    {"open-openocd", 0, open_openocd},
};

/* A line's first word, and the numbers after it. Returns NULL if any is none. */
static GArray *parse(const char *line, char **name)
{
    g_autoptr(GArray) numbers = g_array_sized_new(FALSE, TRUE, sizeof(guint32), 1);
    *name = g_strndup(line, strcspn(line, " "));
    for (const char *at = line + strlen(*name); *at != '\0';) {
        char *end;
        guint32 number = g_ascii_strtoull(at, &end, 16);
        if (end == at)
            return NULL;
        g_array_append_val(numbers, number);
        at = end;
    }
    return g_steal_pointer(&numbers);
}

static SwoopProbe *open_probe(SwoopLogReader *log, SwoopReplayed *replayed)
{
    g_autofree char *name = NULL;
    g_autoptr(GArray) args = parse(swoop_log_reader_peek(log), &name);
    for (gsize i = 0; args != NULL && i < G_N_ELEMENTS(drivers); i++) {
        if (!g_str_equal(name, drivers[i].name) || args->len != drivers[i].count)
            continue;
        swoop_log_reader_skip(log);
        SwoopProbe *probe = drivers[i].open(log, (guint32 *)args->data, NULL);
        if (probe != NULL)
            g_strlcpy(replayed->probe, probe->name, sizeof replayed->probe);
        replayed->calls++;
        replayed->failures += probe == NULL;
        return probe;
    }
    swoop_log_reader_differ(log, "no probe is open");
    return NULL;
}

/* Messages may be reworded, so only the kind of a failure must be the same. */
static gboolean has_outcome(const char *line, const SwoopCall *call, const GError *failure)
{
    if (line == NULL)
        return FALSE;
    if (failure != NULL) {
        g_autofree char *start =
            g_strconcat("failed ! ", swoop_probe_error_name(failure->code), " ", NULL);
        return g_str_has_prefix(line, start);
    }
    g_autofree char *name = NULL;
    g_autoptr(GArray) logged = parse(line, &name);
    return logged != NULL && g_str_equal(name, "done") && logged->len == call->results->len &&
           memcmp(logged->data, call->results->data, logged->len * sizeof(guint32)) == 0;
}

static void repeat_call(SwoopLogReader *log, SwoopProbe *probe, SwoopReplayed *replayed)
{
    const char *line = swoop_log_reader_peek(log);
    g_autofree char *name = NULL;
    g_autoptr(GArray) args =
        g_str_has_prefix(line, "call ") ? parse(line + strlen("call "), &name) : NULL;
    if (args == NULL) {
        swoop_log_reader_differ(log, "the driver has finished its call");
        return;
    }
    swoop_log_reader_skip(log);
    g_autoptr(GArray) results = g_array_sized_new(FALSE, TRUE, sizeof(guint32), 1);
    g_autoptr(GByteArray) trace = g_byte_array_new();
    g_autoptr(GError) failure = NULL;
    SwoopCall call = {name, (guint32 *)args->data, args->len, results, trace};
    replayed->calls++;
    replayed->failures += !swoop_call_make(&call, probe, &failure);
    if (has_outcome(swoop_log_reader_peek(log), &call, failure))
        swoop_log_reader_skip(log);
    else if (failure != NULL)
        swoop_log_reader_differ(log, "%s fails (%s)", name, failure->message);
    else
        swoop_log_reader_differ(log, "%s is done, with another result", name);
}

gboolean swoop_probe_replay(const char *text, SwoopReplayed *replayed, GError **error)
{
    g_autoptr(SwoopLogReader) log = swoop_log_reader_new(text);
    *replayed = (SwoopReplayed){0};
    if (!g_str_has_prefix(swoop_log_reader_peek(log) != NULL ? swoop_log_reader_peek(log) : "",
                          "open-"))
        return swoop_fail(error, SWOOP_ERROR_FAILED,
                          "It opens no probe, so there is nothing to replay. Give a file that "
                          "swoop-cli doctor --log wrote with a probe plugged in.");
    SwoopProbe *probe = NULL;
    for (const char *line; (line = swoop_log_reader_peek(log)) != NULL;) {
        if (probe == NULL) {
            probe = open_probe(log, replayed);
        } else if (g_str_equal(line, "close")) {
            swoop_log_reader_skip(log);
            g_clear_pointer(&probe, swoop_probe_close);
        } else {
            repeat_call(log, probe, replayed);
        }
    }
    if (probe != NULL) {
        swoop_log_reader_differ(log, "the probe is still open");
        swoop_probe_close(probe);
    }
    return swoop_log_reader_check(log, error);
}
