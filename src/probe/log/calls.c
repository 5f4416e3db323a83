#include "probe/log/calls.h"

#define ANY_COUNT G_MAXSIZE

static guint32 *add_results(SwoopCall *self, gsize count)
{
    g_array_set_size(self->results, self->results->len + count);
    return (guint32 *)self->results->data + self->results->len - count;
}

static gboolean refuse(const SwoopCall *self, GError **error)
{
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_BAD_SPEC,
                            "The driver has no call “%s” with such arguments.", self->name);
}

static gboolean call_connect(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    probe->core = self->args[1];
    if (!probe->ops->connect(probe, self->args[0], error))
        return FALSE;
    g_array_append_vals(self->results, (guint32[]){probe->speed_khz, probe->target_id}, 2);
    return TRUE;
}

static gboolean call_select_port(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    return probe->ops->select_port(probe, self->args[0], error);
}

static gboolean call_read(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    guint32 address = self->args[0], count = self->args[1];
    if (address % 4 != 0 || count == 0 || count > SWOOP_CALL_MOST_WORDS)
        return refuse(self, error);
    return probe->ops->read(probe, address, add_results(self, count), count, error);
}

static gboolean call_read_repeatedly(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    guint32 count = self->args[1];
    if (count == 0 || count > probe->max_burst)
        return refuse(self, error);
    return probe->ops->read_repeatedly(probe, self->args[0], add_results(self, count), count,
                                       error);
}

static gboolean call_write(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    return probe->ops->write(probe, self->args[0], self->args[1], error);
}

static gboolean call_write_byte(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    return probe->ops->write_byte(probe, self->args[0], self->args[1], error);
}

static gboolean call_access(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    gsize count = self->count / SWOOP_CALL_ITEM_WORDS, total = 0;
    g_autofree SwoopAccess *list = g_new(SwoopAccess, count);
    for (gsize i = 0; i < count; i++) {
        const guint32 *args = self->args + i * SWOOP_CALL_ITEM_WORDS;
        gboolean is_block = args[0] == SWOOP_ACCESS_READ_BLOCK;
        list[i] = (SwoopAccess){args[0], args[1], args[2], is_block ? args[2] : 0};
        total += list[i].count + (args[0] == SWOOP_ACCESS_READ);
        if (args[0] > SWOOP_ACCESS_RESUME || args[1] % 4 != 0 || total > SWOOP_CALL_MOST_WORDS)
            return refuse(self, error);
    }
    guint32 *words = add_results(self, total);
    for (gsize i = 0, at = 0; i < count; i++) {
        list[i].words = words + at;
        at += list[i].count + (list[i].kind == SWOOP_ACCESS_READ);
    }
    if (!probe->ops->access(probe, list, count, error))
        return FALSE;
    for (gsize i = 0; i < count; i++)
        if (list[i].kind == SWOOP_ACCESS_READ)
            *list[i].words = list[i].value;
    return TRUE;
}

static gboolean call_scatter(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    *add_results(self, 1) = swoop_probe_scatter(probe);
    return TRUE;
}

static gboolean call_read_registers(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    return probe->reads_registers
               ? probe->ops->read_registers(probe, add_results(self, SWOOP_PROBE_REGISTERS), error)
               : refuse(self, error);
}

static gboolean call_trace_start(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    return probe->ops->trace_start(probe, self->args[0], error);
}

static gboolean call_trace_stop(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    return probe->ops->trace_stop(probe, error);
}

/* An overrun is no result, since on an ST-LINK it depends on the host's timing. */
static gboolean call_trace_read(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    guint before = self->trace->len;
    if (!probe->ops->trace_read(probe, self->trace, &self->overrun, error))
        return FALSE;
    *add_results(self, 1) = self->trace->len - before;
    return TRUE;
}

static const struct {
    const char *name;
    gsize count;
    gboolean (*make)(SwoopCall *self, SwoopProbe *probe, GError **error);
} calls[] = {
    {"connect", 2, call_connect},
    {"select-port", 1, call_select_port},
    {"read", 2, call_read},
    {"read-repeatedly", 2, call_read_repeatedly},
    {"write", 2, call_write},
    {"write-byte", 2, call_write_byte},
    {"access", ANY_COUNT, call_access},
    {"scatter", 0, call_scatter},
    {"read-registers", 0, call_read_registers},
    {"trace-start", 1, call_trace_start},
    {"trace-stop", 0, call_trace_stop},
    {"trace-read", 0, call_trace_read},
};

gboolean swoop_call_make(SwoopCall *self, SwoopProbe *probe, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(calls); i++)
        if (g_str_equal(calls[i].name, self->name) &&
            (calls[i].count == self->count || calls[i].count == ANY_COUNT))
            return calls[i].make(self, probe, error);
    return refuse(self, error);
}
