#include "probe/usb/usb.h"

#include "probe/log/log.h"
#include "probe/usb/usb-device.h"

#define LARGEST_PACKET 512
#define MOST_STALE_PACKETS 256

typedef struct {
    SwoopUsb usb;
    SwoopUsbClaim claim;
} Device;

gssize swoop_usb_fail(GError **error, SwoopUsbFailure failure)
{
    if (failure == SWOOP_USB_GONE)
        swoop_probe_fail(
            error, SWOOP_PROBE_ERROR_GONE,
            "The probe was unplugged, or its USB connection failed. Plug it in again.");
    else if (failure == SWOOP_USB_TIMEOUT)
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_TIMEOUT,
                         "The probe stopped answering. Unplug it and plug it in again.");
    else
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_PROTOCOL,
                         "The probe %s. Unplug it and plug it in again.",
                         failure == SWOOP_USB_STALL ? "refused a USB transfer"
                                                    : "sent more than it was asked for");
    return -1;
}

static gssize transfer(SwoopUsb *self, guint8 endpoint, guint8 *bytes, gsize size, guint timeout_ms,
                       GError **error)
{
    GError *failure = NULL;
    gssize moved = self->transfer(self, endpoint, bytes, size, timeout_ms, &failure);
    if (moved < 0) {
        swoop_probe_log_transfer(endpoint, NULL, 0, failure);
        g_propagate_error(error, failure);
    }
    return moved;
}

gssize swoop_usb_send(SwoopUsb *self, guint8 endpoint, const guint8 *bytes, gsize size,
                      GError **error)
{
    gssize moved = transfer(self, endpoint, (guint8 *)bytes, size, SWOOP_USB_TIMEOUT_MS, error);
    if (moved >= 0)
        swoop_probe_log_transfer(endpoint, bytes, moved, NULL);
    return moved;
}

gssize swoop_usb_receive(SwoopUsb *self, guint8 endpoint, guint8 *bytes, gsize size, GError **error)
{
    return transfer(self, endpoint, bytes, size, SWOOP_USB_TIMEOUT_MS, error);
}

void swoop_usb_drain(SwoopUsb *self, guint8 endpoint)
{
    guint8 stale[LARGEST_PACKET];
    for (guint i = 0; i < MOST_STALE_PACKETS; i++) {
        gssize moved = transfer(self, endpoint, stale, sizeof stale, 1, NULL);
        if (moved < 0)
            return;
        swoop_probe_log_transfer(endpoint, NULL, moved, NULL);
    }
}

static gssize device_transfer(SwoopUsb *usb, guint8 endpoint, guint8 *bytes, gsize size,
                              guint timeout_ms, GError **error)
{
    Device *self = (Device *)usb;
    int moved = 0;
    switch (
        libusb_bulk_transfer(self->claim.handle, endpoint, bytes, (int)size, &moved, timeout_ms)) {
    case LIBUSB_SUCCESS:
        return moved;
    case LIBUSB_ERROR_TIMEOUT:
        return moved > 0 ? moved : swoop_usb_fail(error, SWOOP_USB_TIMEOUT);
    case LIBUSB_ERROR_PIPE:
        libusb_clear_halt(self->claim.handle, endpoint);
        return swoop_usb_fail(error, SWOOP_USB_STALL);
    case LIBUSB_ERROR_OVERFLOW:
        return swoop_usb_fail(error, SWOOP_USB_OVERFLOW);
    default:
        return swoop_usb_fail(error, SWOOP_USB_GONE);
    }
}

static void device_reset(SwoopUsb *usb)
{
    libusb_reset_device(((Device *)usb)->claim.handle);
}

static void device_close(SwoopUsb *usb)
{
    swoop_usb_release(&((Device *)usb)->claim);
    g_free(usb);
}

SwoopUsb *swoop_usb_open(const SwoopProbeInfo *info, GError **error)
{
    Device *self = g_new0(Device, 1);
    self->usb = (SwoopUsb){device_transfer, device_reset, device_close, info->product_id};
    if (swoop_usb_claim(&self->claim, info, error))
        return &self->usb;
    device_close(&self->usb);
    return NULL;
}
