#include "probe/usb.h"

#include <libusb.h>

#define LANGUAGE_US_ENGLISH 0x0409
#define BINARY_SERIAL_DESCRIPTOR_BYTES 26

typedef struct {
    SwoopUsb usb;
    libusb_context *context;
    libusb_device_handle *handle;
    int interface;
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

static gboolean explain(int status, const SwoopProbeInfo *info, GError **error)
{
    if (status == LIBUSB_ERROR_ACCESS)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_PERMISSION,
                                "No permission to use the %s (USB bus %u, device %u). Copy Swoop's "
                                "udev rules, 60-swoop.rules, to /etc/udev/rules.d, then plug the "
                                "probe in again.",
                                info->name, info->bus, info->address);
    if (status == LIBUSB_ERROR_BUSY)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_BUSY,
                                "The %s is busy: another program is using it. Close the debugger, "
                                "IDE or server that holds it.",
                                info->name);
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_GONE,
                            "Cannot open the %s: %s. Unplug it and plug it in again.", info->name,
                            libusb_strerror(status));
}

/* Old ST-LINKs put twelve raw bytes there, which libusb's ASCII function would damage. */
static char *read_serial(libusb_device_handle *handle, guint8 index)
{
    guint8 raw[255];
    int length = index == 0 ? 0
                            : libusb_get_string_descriptor(handle, index, LANGUAGE_US_ENGLISH, raw,
                                                           sizeof raw);
    if (length < 4)
        return NULL;
    GString *serial = g_string_new(NULL);
    for (int at = 2; at + 1 < MIN(length, raw[0]); at += 2) {
        if (raw[0] == BINARY_SERIAL_DESCRIPTOR_BYTES)
            g_string_append_printf(serial, "%02X", raw[at]);
        else
            g_string_append_c(serial,
                              g_ascii_isgraph(raw[at]) && raw[at + 1] == 0 ? (char)raw[at] : '?');
    }
    return g_string_free(serial, FALSE);
}

static void examine(SwoopProbeInfo *info, libusb_device *device, guint8 serial_index, int interface)
{
    libusb_device_handle *handle;
    int status = libusb_open(device, &handle);
    if (status == LIBUSB_SUCCESS) {
        info->serial = read_serial(handle, serial_index);
        status = libusb_claim_interface(handle, interface);
        if (status == LIBUSB_SUCCESS)
            libusb_release_interface(handle, interface);
        libusb_close(handle);
    }
    g_autoptr(GError) error = NULL;
    if (status != LIBUSB_SUCCESS && !explain(status, info, &error))
        swoop_probe_info_set_error(info, error);
}

void swoop_usb_list(GPtrArray *infos, const SwoopProbeOps *ops, guint16 vendor_id, int interface,
                    SwoopUsbIdentify identify)
{
    libusb_context *context;
    if (libusb_init(&context) != LIBUSB_SUCCESS)
        return; /* a machine without USB has no probes */
    libusb_device **devices = NULL;
    ssize_t count = libusb_get_device_list(context, &devices);

    for (ssize_t i = 0; i < count; i++) {
        struct libusb_device_descriptor descriptor;
        const char *name, *problem = NULL;
        if (libusb_get_device_descriptor(devices[i], &descriptor) != LIBUSB_SUCCESS ||
            descriptor.idVendor != vendor_id ||
            (name = identify(descriptor.idProduct, &problem)) == NULL)
            continue;
        SwoopProbeInfo *info = swoop_probe_info_add(infos, ops, name);
        info->product_id = descriptor.idProduct;
        info->bus = libusb_get_bus_number(devices[i]);
        info->address = libusb_get_device_address(devices[i]);
        info->state = problem != NULL ? SWOOP_PROBE_UNSUPPORTED : SWOOP_PROBE_READY;
        info->remedy = g_strdup(problem);
        if (problem == NULL)
            examine(info, devices[i], descriptor.iSerialNumber, interface);
    }
    libusb_free_device_list(devices, TRUE);
    libusb_exit(context);
}

static gssize device_transfer(SwoopUsb *usb, guint8 endpoint, guint8 *bytes, gsize size,
                              guint timeout_ms, GError **error)
{
    Device *self = (Device *)usb;
    int moved = 0;
    switch (libusb_bulk_transfer(self->handle, endpoint, bytes, (int)size, &moved, timeout_ms)) {
    case LIBUSB_SUCCESS:
        return moved;
    case LIBUSB_ERROR_TIMEOUT:
        return moved > 0 ? moved : swoop_usb_fail(error, SWOOP_USB_TIMEOUT);
    case LIBUSB_ERROR_PIPE:
        libusb_clear_halt(self->handle, endpoint);
        return swoop_usb_fail(error, SWOOP_USB_STALL);
    case LIBUSB_ERROR_OVERFLOW:
        return swoop_usb_fail(error, SWOOP_USB_OVERFLOW);
    default:
        return swoop_usb_fail(error, SWOOP_USB_GONE);
    }
}

static void device_reset(SwoopUsb *usb)
{
    libusb_reset_device(((Device *)usb)->handle);
}

static void device_close(SwoopUsb *usb)
{
    Device *self = (Device *)usb;
    if (self->handle != NULL) {
        libusb_release_interface(self->handle, self->interface);
        libusb_close(self->handle);
    }
    if (self->context != NULL)
        libusb_exit(self->context);
    g_free(self);
}

static int open_handle(Device *self, const SwoopProbeInfo *info)
{
    libusb_device **devices = NULL;
    ssize_t count = libusb_get_device_list(self->context, &devices);
    int status = LIBUSB_ERROR_NO_DEVICE;
    for (ssize_t i = 0; i < count; i++)
        if (libusb_get_bus_number(devices[i]) == info->bus &&
            libusb_get_device_address(devices[i]) == info->address)
            status = libusb_open(devices[i], &self->handle);
    libusb_free_device_list(devices, TRUE);
    return status;
}

SwoopUsb *swoop_usb_open(const SwoopProbeInfo *info, int interface, GError **error)
{
    Device *self = g_new0(Device, 1);
    self->usb = (SwoopUsb){device_transfer, device_reset, device_close, info->product_id};
    self->interface = interface;

    int status = libusb_init(&self->context);
    if (status == LIBUSB_SUCCESS)
        status = open_handle(self, info);
    if (status == LIBUSB_SUCCESS)
        status = libusb_claim_interface(self->handle, interface);
    if (status == LIBUSB_SUCCESS)
        return &self->usb;
    explain(status, info, error);
    device_close(&self->usb);
    return NULL;
}
