#include "sim/usb/usb.h"

#include <string.h>

void sim_pipe_write(SimPipe *self, const guint8 *bytes, gsize size)
{
    for (gsize at = 0; at < size; at += self->packet_size)
        g_queue_push_tail(&self->packets,
                          g_bytes_new(bytes + at, MIN(size - at, self->packet_size)));
}

void sim_pipe_write_empty(SimPipe *self)
{
    g_queue_push_tail(&self->packets, g_bytes_new(NULL, 0));
}

SimUsbStatus sim_pipe_read(SimPipe *self, SimTransfer *transfer)
{
    while (!sim_pipe_is_empty(self)) {
        g_autoptr(GBytes) packet = g_queue_pop_head(&self->packets);
        gsize size = g_bytes_get_size(packet);
        gsize taken = MIN(size, transfer->length - transfer->actual);

        if (taken != 0)
            memcpy(transfer->data + transfer->actual, g_bytes_get_data(packet, NULL), taken);
        transfer->actual += taken;
        if (taken < size)
            return SIM_USB_OVERFLOW;
        if (size < self->packet_size || transfer->actual == transfer->length)
            return SIM_USB_OK;
    }
    return SIM_USB_PENDING;
}

gboolean sim_pipe_is_empty(const SimPipe *self)
{
    return self->packets.length == 0;
}

void sim_pipe_clear(SimPipe *self)
{
    g_queue_clear_full(&self->packets, (GDestroyNotify)g_bytes_unref);
}
