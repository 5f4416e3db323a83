#include "probe/log/logged-probe.h"

#include <string.h>

#include "probe/log/calls.h"
#include "probe/log/log.h"

/* A call's name and arguments, as the start of a SwoopCall. */
#define CALL(name, ...)                                                                            \
    name, (const guint32[]){__VA_ARGS__}, sizeof((const guint32[]){__VA_ARGS__}) / sizeof(guint32)

typedef struct {
    SwoopProbe probe;
    SwoopProbe *driver;
    GArray *results;
} Logged;

static const SwoopProbeOps logged_ops;

static void mirror(Logged *self)
{
    self->probe = *self->driver;
    self->probe.ops = &logged_ops;
}

/* Copies the results to `words`, unless that is NULL. */
static gboolean make(SwoopProbe *probe, SwoopCall *call, gboolean reads_memory, guint32 *words,
                     GError **error)
{
    Logged *self = (Logged *)probe;
    g_autofree char *line = g_strconcat("call ", call->name, NULL);
    swoop_probe_log_words(line, call->args, call->count);
    swoop_probe_log_set_private(reads_memory);

    GError *failure = NULL;
    GArray *results = call->results = g_array_set_size(self->results, 0);
    gboolean done = swoop_call_make(call, self->driver, &failure);
    if (done) {
        g_autofree guint32 *zeros = g_new0(guint32, results->len + 1);
        swoop_probe_log_words("done", swoop_probe_log_conceals() ? zeros : (guint32 *)results->data,
                              results->len);
    } else {
        swoop_probe_log_failure("failed", failure);
        g_propagate_error(error, failure);
    }
    if (done && words != NULL)
        memcpy(words, results->data, results->len * sizeof *words);
    swoop_probe_log_set_private(FALSE);
    mirror(self);
    return done;
}

static gboolean logged_connect(SwoopProbe *probe, guint speed_khz, GError **error)
{
    return make(probe, &(SwoopCall){CALL("connect", speed_khz, probe->core)}, FALSE, NULL, error);
}

static gboolean logged_select_port(SwoopProbe *probe, guint port, GError **error)
{
    return make(probe, &(SwoopCall){CALL("select-port", port)}, FALSE, NULL, error);
}

static gboolean logged_read(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                            GError **error)
{
    return make(probe, &(SwoopCall){CALL("read", address, count)},
                swoop_probe_log_is_private(address, count), words, error);
}

static gboolean logged_read_repeatedly(SwoopProbe *probe, guint32 address, guint32 *words,
                                       gsize count, GError **error)
{
    return make(probe, &(SwoopCall){CALL("read-repeatedly", address, count)},
                swoop_probe_log_is_private(address, 1), words, error);
}

static gboolean logged_write(SwoopProbe *probe, guint32 address, guint32 word, GError **error)
{
    return make(probe, &(SwoopCall){CALL("write", address, word)}, FALSE, NULL, error);
}

static gboolean logged_write_byte(SwoopProbe *probe, guint32 address, guint8 byte, GError **error)
{
    return make(probe, &(SwoopCall){CALL("write-byte", address, byte)}, FALSE, NULL, error);
}

static gboolean logged_access(SwoopProbe *probe, SwoopAccess *list, gsize count, GError **error)
{
    g_autoptr(GArray) args = g_array_new(FALSE, FALSE, sizeof(guint32));
    gboolean reads_memory = FALSE;
    for (const SwoopAccess *item = list; item < list + count; item++) {
        gboolean is_block = item->kind == SWOOP_ACCESS_READ_BLOCK;
        gboolean is_word = item->kind == SWOOP_ACCESS_READ;
        guint32 last = is_block ? item->count : is_word ? 0 : item->value;
        g_array_append_vals(args, (guint32[]){item->kind, item->address, last},
                            SWOOP_CALL_ITEM_WORDS);
        reads_memory |=
            (is_block || is_word) && swoop_probe_log_is_private(item->address, MAX(last, 1));
    }
    SwoopCall call = {"access", (guint32 *)args->data, args->len};
    if (!make(probe, &call, reads_memory, NULL, error))
        return FALSE;
    const guint32 *word = (guint32 *)call.results->data;
    for (SwoopAccess *item = list; item < list + count; item++) {
        if (item->kind == SWOOP_ACCESS_READ)
            item->value = *word++;
        for (guint i = 0; item->kind == SWOOP_ACCESS_READ_BLOCK && i < item->count; i++)
            item->words[i] = *word++;
    }
    return TRUE;
}

static guint logged_scatter(SwoopProbe *probe)
{
    guint32 delay_us = 0;
    if (((Logged *)probe)->driver->ops->scatter != NULL)
        make(probe, &(SwoopCall){"scatter"}, FALSE, &delay_us, NULL);
    return delay_us;
}

static gboolean logged_read_registers(SwoopProbe *probe, guint32 values[SWOOP_PROBE_REGISTERS],
                                      GError **error)
{
    return make(probe, &(SwoopCall){"read-registers"}, TRUE, values, error);
}

static guint32 logged_nearest_baud(SwoopProbe *probe, guint32 baud)
{
    SwoopProbe *driver = ((Logged *)probe)->driver;
    return driver->ops->nearest_baud(driver, baud);
}

static gboolean logged_trace_start(SwoopProbe *probe, guint32 baud, GError **error)
{
    return make(probe, &(SwoopCall){CALL("trace-start", baud)}, FALSE, NULL, error);
}

static gboolean logged_trace_stop(SwoopProbe *probe, GError **error)
{
    return make(probe, &(SwoopCall){"trace-stop"}, FALSE, NULL, error);
}

static gboolean logged_trace_read(SwoopProbe *probe, GByteArray *bytes, gboolean *overrun,
                                  GError **error)
{
    SwoopCall call = {"trace-read", .trace = bytes};
    gboolean done = make(probe, &call, FALSE, NULL, error);
    *overrun = call.overrun;
    return done;
}

static void logged_close(SwoopProbe *probe)
{
    Logged *self = (Logged *)probe;
    swoop_probe_log_text("close");
    swoop_probe_close(self->driver);
    g_array_unref(self->results);
    g_free(self);
}

static const SwoopProbeOps logged_ops = {
    .close = logged_close,
    .connect = logged_connect,
    .select_port = logged_select_port,
    .read = logged_read,
    .write = logged_write,
    .write_byte = logged_write_byte,
    .read_repeatedly = logged_read_repeatedly,
    .access = logged_access,
    .scatter = logged_scatter,
    .read_registers = logged_read_registers,
    .nearest_baud = logged_nearest_baud,
    .trace_start = logged_trace_start,
    .trace_stop = logged_trace_stop,
    .trace_read = logged_trace_read,
};

SwoopProbe *swoop_logged_probe_new(SwoopProbe *driver)
{
    Logged *self = g_new(Logged, 1);
    self->driver = driver;
    self->results = g_array_sized_new(FALSE, TRUE, sizeof(guint32), 1);
    mirror(self);
    return &self->probe;
}
