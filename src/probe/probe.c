#include "probe/probe.h"

static const struct {
    const char *name;
    SwoopProbeError error;
} states[] = {
    [SWOOP_PROBE_READY] = {"ready", SWOOP_PROBE_ERROR_NOT_FOUND},
    [SWOOP_PROBE_BUSY] = {"busy", SWOOP_PROBE_ERROR_BUSY},
    [SWOOP_PROBE_BLOCKED] = {"blocked", SWOOP_PROBE_ERROR_PERMISSION},
    [SWOOP_PROBE_UNSUPPORTED] = {"unsupported", SWOOP_PROBE_ERROR_UNSUPPORTED},
};

void swoop_probe_info_set_error(SwoopProbeInfo *info, const GError *error)
{
    info->state = SWOOP_PROBE_BUSY;
    while (info->state < SWOOP_PROBE_UNSUPPORTED && (int)states[info->state].error != error->code)
        info->state++;
    info->remedy = g_strdup(error->message);
}

gboolean swoop_probe_info_fail(const SwoopProbeInfo *info, GError **error)
{
    return swoop_probe_fail(error, states[info->state].error, "%s", info->remedy);
}

const char *swoop_probe_state_name(SwoopProbeState state)
{
    return states[state].name;
}

char *swoop_probe_info_spec(const SwoopProbeInfo *info)
{
    return g_strjoin(":", info->ops->id, info->serial, NULL);
}

void swoop_probe_close(SwoopProbe *self)
{
    self->ops->close(self);
}

guint swoop_probe_scatter(SwoopProbe *self)
{
    return self->ops->scatter != NULL ? self->ops->scatter(self) : 0;
}

gboolean swoop_probe_access_singly(SwoopProbe *self, SwoopAccess *list, gsize count, GError **error)
{
    gboolean done = TRUE;
    for (SwoopAccess *item = list; done && item < list + count; item++) {
        if (item->kind == SWOOP_ACCESS_READ)
            done = self->ops->read(self, item->address, &item->value, 1, error);
        else if (item->kind == SWOOP_ACCESS_READ_BLOCK)
            done = self->ops->read(self, item->address, item->words, item->count, error);
        else
            done = self->ops->write(self, item->address, item->value, error);
    }
    return done;
}
