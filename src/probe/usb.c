#include "probe/usb.h"

#include "probe/usb-device.h"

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
