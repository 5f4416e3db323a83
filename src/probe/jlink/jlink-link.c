#include "probe/jlink/jlink-link.h"

#include <string.h>

#include "probe/log/log.h"

#define MOST_EMPTY_PACKETS 4

gboolean swoop_jlink_refused(const char *what, GError **error)
{
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_PROTOCOL,
                            "The J-Link failed to %s. Unplug it and plug it in again.", what);
}

gboolean swoop_jlink_reject(SwoopJlinkLink *self, GError **error)
{
    swoop_jlink_refused("answer as it should", &self->failure);
    return swoop_pass_on(error, self->failure);
}

gboolean swoop_jlink_send(SwoopJlinkLink *self, const guint8 *command, gsize size, GError **error)
{
    self->input_at = self->input_size;
    if (self->failure == NULL &&
        swoop_usb_send(self->usb, self->out_endpoint, command, size, &self->failure) <
            (gssize)size &&
        self->failure == NULL)
        swoop_usb_fail(&self->failure, SWOOP_USB_TIMEOUT);
    return swoop_pass_on(error, self->failure);
}

static gboolean fill(SwoopJlinkLink *self)
{
    for (guint i = 0; i < MOST_EMPTY_PACKETS; i++) {
        gssize moved = swoop_usb_receive(self->usb, self->in_endpoint, self->input,
                                         sizeof self->input, &self->failure);
        self->input_at = 0;
        self->input_size = MAX(moved, 0);
        if (moved != 0)
            return moved > 0;
    }
    swoop_usb_fail(&self->failure, SWOOP_USB_TIMEOUT);
    swoop_probe_log_transfer(self->in_endpoint, NULL, 0, self->failure);
    return FALSE;
}

gboolean swoop_jlink_receive_unlogged(SwoopJlinkLink *self, guint8 *bytes, gsize size,
                                      GError **error)
{
    for (gsize at = 0, part; at < size && (self->input_at < self->input_size || fill(self));
         at += part, self->input_at += part) {
        part = MIN(size - at, self->input_size - self->input_at);
        memcpy(bytes + at, self->input + self->input_at, part);
    }
    return swoop_pass_on(error, self->failure);
}

void swoop_jlink_log_reply(const SwoopJlinkLink *self, const guint8 *shown, gsize size)
{
    for (gsize at = 0; at < size; at += JLINK_READ_BYTES)
        swoop_probe_log_transfer(self->in_endpoint, shown + at, MIN(size - at, JLINK_READ_BYTES),
                                 NULL);
}

gboolean swoop_jlink_receive(SwoopJlinkLink *self, guint8 *bytes, gsize size, GError **error)
{
    if (!swoop_jlink_receive_unlogged(self, bytes, size, error))
        return FALSE;
    swoop_jlink_log_reply(self, bytes, size);
    return TRUE;
}

gboolean swoop_jlink_exchange(SwoopJlinkLink *self, const guint8 *command, gsize size,
                              guint8 *reply, gsize reply_size, GError **error)
{
    return swoop_jlink_send(self, command, size, error) &&
           swoop_jlink_receive(self, reply, reply_size, error);
}
