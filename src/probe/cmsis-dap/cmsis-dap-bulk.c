/* CMSIS-DAP over bulk endpoints. The transfers are asynchronous, since a probe may take no further
 * command until its last reply has been collected. */
#include <string.h>

#include "probe/cmsis-dap/cmsis-dap-pipe.h"

#define STALE_TIMEOUT_MS 2

/* Each slot takes one USB packet, since the probe does not mark the end of a burst that fills its
 * last packet. */
#define STREAM_SLOTS 128

typedef struct {
    struct libusb_transfer *transfer;
    int idle;
    guint8 bytes[DAP_MAX_PACKET];
} Slot;

typedef struct {
    SwoopDapPipe pipe;
    SwoopUsbClaim claim;
    guint8 out_endpoint;
    guint8 in_endpoint;
    gsize endpoint_bytes;
    Slot commands[DAP_MAX_DEPTH];
    Slot replies[DAP_MAX_DEPTH];
    guint sent;
    guint received;

    guint8 stream_endpoint;
    gsize stream_packet_bytes;
    Slot *stream; /* NULL until it is first read */
    guint streamed;
} Bulk;

static gboolean is_bulk(const struct libusb_endpoint_descriptor *endpoint, guint direction)
{
    return (endpoint->bmAttributes & LIBUSB_TRANSFER_TYPE_MASK) == LIBUSB_TRANSFER_TYPE_BULK &&
           (endpoint->bEndpointAddress & LIBUSB_ENDPOINT_DIR_MASK) == direction &&
           endpoint->wMaxPacketSize >= 8 && endpoint->wMaxPacketSize <= DAP_MAX_PACKET;
}

gboolean swoop_dap_bulk_fits(const struct libusb_interface_descriptor *interface)
{
    /* A KitProg3 has class 0. Serial ports and disks have such endpoints too, in other classes. */
    return (interface->bInterfaceClass == 0xFF || interface->bInterfaceClass == 0) &&
           interface->bNumEndpoints >= 2 && is_bulk(&interface->endpoint[0], LIBUSB_ENDPOINT_OUT) &&
           is_bulk(&interface->endpoint[1], LIBUSB_ENDPOINT_IN);
}

static void on_done(struct libusb_transfer *transfer)
{
    ((Slot *)transfer->user_data)->idle = TRUE;
}

static gboolean submit(Bulk *self, Slot *slot, guint8 endpoint, gsize size, guint8 flags,
                       GError **error)
{
    libusb_fill_bulk_transfer(slot->transfer, self->claim.handle, endpoint, slot->bytes, (int)size,
                              on_done, slot,
                              endpoint == self->stream_endpoint ? 0 : self->pipe.timeout_ms);
    slot->transfer->flags = flags;
    slot->idle = libusb_submit_transfer(slot->transfer) != LIBUSB_SUCCESS;
    if (slot->idle)
        swoop_usb_fail(error, SWOOP_USB_GONE);
    return !slot->idle;
}

static gssize await(Bulk *self, Slot *slot, GError **error)
{
    while (!slot->idle)
        libusb_handle_events_completed(self->claim.context, &slot->idle);
    switch (slot->transfer->status) {
    case LIBUSB_TRANSFER_COMPLETED:
        return slot->transfer->actual_length;
    case LIBUSB_TRANSFER_TIMED_OUT:
        return swoop_usb_fail(error, SWOOP_USB_TIMEOUT);
    case LIBUSB_TRANSFER_STALL:
        return swoop_usb_fail(error, SWOOP_USB_STALL);
    case LIBUSB_TRANSFER_OVERFLOW:
        return swoop_usb_fail(error, SWOOP_USB_OVERFLOW);
    default:
        return swoop_usb_fail(error, SWOOP_USB_GONE);
    }
}

static gboolean bulk_send(SwoopDapPipe *pipe, const guint8 *bytes, gsize size, GError **error)
{
    Bulk *self = (Bulk *)pipe;
    g_assert(self->sent - self->received < DAP_MAX_DEPTH);
    guint index = self->sent++ % DAP_MAX_DEPTH;
    memcpy(self->commands[index].bytes, bytes, size);

    /* A command that fills USB packets but not the probe's own needs its end marked. */
    gboolean unmarked = size % self->endpoint_bytes == 0 && size < pipe->packet_bytes;
    return submit(self, &self->commands[index], self->out_endpoint, size,
                  unmarked ? LIBUSB_TRANSFER_ADD_ZERO_PACKET : 0, error) &&
           submit(self, &self->replies[index], self->in_endpoint, pipe->packet_bytes, 0, error);
}

static gssize bulk_receive(SwoopDapPipe *pipe, guint8 *bytes, GError **error)
{
    Bulk *self = (Bulk *)pipe;
    guint index = self->received++ % DAP_MAX_DEPTH;
    if (await(self, &self->commands[index], error) < 0)
        return -1;
    gssize size = await(self, &self->replies[index], error);
    if (size > 0)
        memcpy(bytes, self->replies[index].bytes, size);
    return size;
}

static gboolean post_read(Bulk *self, Slot *slot, GError **error)
{
    return submit(self, slot, self->stream_endpoint, self->stream_packet_bytes, 0, error);
}

static gboolean start_stream(Bulk *self, GError **error)
{
    self->stream = g_new(Slot, STREAM_SLOTS);
    for (guint i = 0; i < STREAM_SLOTS; i++)
        self->stream[i] = (Slot){libusb_alloc_transfer(0), TRUE};
    for (guint i = 0; i < STREAM_SLOTS; i++)
        if (!post_read(self, &self->stream[i], error))
            return FALSE;
    return TRUE;
}

/* Transfers finish while a reply is awaited, and the driver asks for one before each read. */
static gboolean bulk_read_stream(SwoopDapPipe *pipe, GByteArray *bytes, GError **error)
{
    Bulk *self = (Bulk *)pipe;
    if (self->stream == NULL)
        return start_stream(self, error);
    for (guint i = 0; i < STREAM_SLOTS; i++, self->streamed++) {
        Slot *slot = &self->stream[self->streamed % STREAM_SLOTS];
        if (!slot->idle)
            break;
        gssize size = await(self, slot, error);
        if (size < 0)
            return FALSE;
        g_byte_array_append(bytes, slot->bytes, size);
        if (!post_read(self, slot, error))
            return FALSE;
    }
    return TRUE;
}

static void clear_slot(Bulk *self, Slot *slot)
{
    if (!slot->idle) {
        libusb_cancel_transfer(slot->transfer);
        await(self, slot, NULL);
    }
    libusb_free_transfer(slot->transfer);
}

static void bulk_close(SwoopDapPipe *pipe)
{
    Bulk *self = (Bulk *)pipe;
    for (guint i = 0; i < DAP_MAX_DEPTH; i++) {
        clear_slot(self, &self->commands[i]);
        clear_slot(self, &self->replies[i]);
    }
    for (guint i = 0; self->stream != NULL && i < STREAM_SLOTS; i++)
        clear_slot(self, &self->stream[i]);
    g_free(self->stream);
    swoop_usb_release(&self->claim);
    g_free(self);
}

static gboolean find_endpoints(Bulk *self, const SwoopProbeInfo *info, GError **error)
{
    SwoopUsbDevice device = {libusb_get_device(self->claim.handle)};
    int status = libusb_get_config_descriptor(device.device, 0, &device.config);
    if (status != LIBUSB_SUCCESS)
        return swoop_usb_explain(status, info, error);
    const struct libusb_interface_descriptor *interface;
    for (guint i = 0; (interface = swoop_usb_device_interface(&device, i)) != NULL; i++) {
        if (interface->bInterfaceNumber != info->interface || !swoop_dap_bulk_fits(interface))
            continue;
        self->out_endpoint = interface->endpoint[0].bEndpointAddress;
        self->in_endpoint = interface->endpoint[1].bEndpointAddress;
        self->endpoint_bytes = interface->endpoint[0].wMaxPacketSize;
        self->pipe.packet_bytes = interface->endpoint[1].wMaxPacketSize;
        if (interface->bNumEndpoints > 2 && is_bulk(&interface->endpoint[2], LIBUSB_ENDPOINT_IN)) {
            self->stream_endpoint = interface->endpoint[2].bEndpointAddress;
            self->stream_packet_bytes = interface->endpoint[2].wMaxPacketSize;
            self->pipe.read_stream = bulk_read_stream;
        }
    }
    libusb_free_config_descriptor(device.config);
    return self->endpoint_bytes > 0 || swoop_usb_explain(LIBUSB_ERROR_NOT_FOUND, info, error);
}

SwoopDapPipe *swoop_dap_bulk_open(const SwoopProbeInfo *info, GError **error)
{
    Bulk *self = g_new0(Bulk, 1);
    self->pipe = (SwoopDapPipe){bulk_send, bulk_receive, bulk_close};
    for (guint i = 0; i < DAP_MAX_DEPTH; i++) {
        self->commands[i] = (Slot){libusb_alloc_transfer(0), TRUE};
        self->replies[i] = (Slot){libusb_alloc_transfer(0), TRUE};
    }
    if (!swoop_usb_claim(&self->claim, info, error) || !find_endpoints(self, info, error)) {
        bulk_close(&self->pipe);
        return NULL;
    }

    /* Replies carry no tag, so those that an earlier program left would shift all of ours. */
    int moved;
    for (guint i = 0; i < 256; i++)
        if (libusb_bulk_transfer(self->claim.handle, self->in_endpoint, self->replies[0].bytes,
                                 (int)self->pipe.packet_bytes, &moved,
                                 STALE_TIMEOUT_MS) != LIBUSB_SUCCESS)
            break;
    return &self->pipe;
}
