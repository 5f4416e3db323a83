#include "probe/usb/usb-device.h"

#include "base/arrays.h"

#define LANGUAGE_US_ENGLISH 0x0409
#define NOT_TRIED 1
#define MAX_HUB_DEPTH 7

gboolean swoop_usb_explain(int status, const SwoopProbeInfo *info, GError **error)
{
    if (status == LIBUSB_ERROR_ACCESS)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_PERMISSION,
                                "No permission to use the %s (USB bus %u, device %u). Copy Swoop's "
                                "udev rules, 60-swoop.rules, to /etc/udev/rules.d, then plug the "
                                "probe in again. If they are there already, add this line: "
                                "ATTRS{idVendor}==\"%04x\", ATTRS{idProduct}==\"%04x\", "
                                "MODE=\"0660\", GROUP=\"plugdev\", TAG+=\"uaccess\"",
                                info->name, info->bus, info->address, info->vendor_id,
                                info->product_id);
    if (status == LIBUSB_ERROR_BUSY)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_BUSY,
                                "The %s is busy: another program is using it. Close the debugger, "
                                "IDE or server that holds it. If that is OpenOCD, use --probe "
                                "openocd instead.",
                                info->name);
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_GONE,
                            "Cannot open the %s: %s. Unplug it and plug it in again.", info->name,
                            libusb_strerror(status));
}

void swoop_usb_scan(void (*examine)(SwoopUsbDevice *device, GPtrArray *infos), GPtrArray *infos)
{
    libusb_context *context;
    if (libusb_init(&context) != LIBUSB_SUCCESS)
        return; /* a machine without USB has no probes */
    libusb_device **devices = NULL;
    ssize_t count = libusb_get_device_list(context, &devices);

    for (ssize_t i = 0; i < count; i++) {
        SwoopUsbDevice device = {devices[i], .open_status = NOT_TRIED};
        if (libusb_get_device_descriptor(devices[i], &device.descriptor) != LIBUSB_SUCCESS)
            continue;
        if (libusb_get_config_descriptor(devices[i], 0, &device.config) != LIBUSB_SUCCESS)
            device.config = NULL;
        examine(&device, infos);
        libusb_free_config_descriptor(device.config);
        if (device.open_status == LIBUSB_SUCCESS)
            libusb_close(device.handle);
    }
    libusb_free_device_list(devices, TRUE);
    libusb_exit(context);
}

const struct libusb_interface_descriptor *swoop_usb_device_interface(const SwoopUsbDevice *self,
                                                                     guint index)
{
    if (self->config == NULL || index >= self->config->bNumInterfaces ||
        self->config->interface[index].num_altsetting < 1)
        return NULL;
    return self->config->interface[index].altsetting;
}

static int open_device(SwoopUsbDevice *self)
{
    if (self->open_status == NOT_TRIED)
        self->open_status = libusb_open(self->device, &self->handle);
    return self->open_status;
}

gsize swoop_usb_device_raw_text(SwoopUsbDevice *self, guint8 index, guint8 raw[255])
{
    if (index == 0 || open_device(self) != LIBUSB_SUCCESS)
        return 0;
    int length = libusb_get_string_descriptor(self->handle, index, LANGUAGE_US_ENGLISH, raw, 255);
    return length >= 4 ? MIN(length, raw[0]) : 0;
}

/* `suffix` leads from the device's name in sysfs to the attribute. */
static char *read_kernel_copy(const SwoopUsbDevice *self, const char *suffix)
{
    guint8 ports[MAX_HUB_DEPTH];
    int depth = libusb_get_port_numbers(self->device, ports, sizeof ports);
    g_autoptr(GString) path = g_string_new(NULL);
    g_string_printf(path, "/sys/bus/usb/devices/%u", libusb_get_bus_number(self->device));
    for (int i = 0; i < depth; i++)
        g_string_append_printf(path, "%c%u", i == 0 ? '-' : '.', ports[i]);
    char *text = NULL;
    if (!g_file_get_contents(g_string_append(path, suffix)->str, &text, NULL, NULL))
        return NULL;
    for (char *at = g_strchomp(text); *at != '\0'; at++)
        if (!g_ascii_isprint(*at))
            *at = '?';
    return text;
}

static char *read_text(SwoopUsbDevice *self, guint8 index, const char *suffix)
{
    guint8 raw[255];
    gsize length = swoop_usb_device_raw_text(self, index, raw);
    if (length == 0)
        return index != 0 ? read_kernel_copy(self, suffix) : NULL;
    GString *text = g_string_new(NULL);
    for (gsize at = 2; at + 1 < length && (raw[at] != 0 || raw[at + 1] != 0); at += 2)
        g_string_append_c(text, g_ascii_isprint(raw[at]) && raw[at + 1] == 0 ? (char)raw[at] : '?');
    return g_string_free(text, text->len == 0);
}

char *swoop_usb_device_serial(SwoopUsbDevice *self)
{
    return read_text(self, self->descriptor.iSerialNumber, "/serial");
}

char *swoop_usb_device_product(SwoopUsbDevice *self)
{
    return read_text(self, self->descriptor.iProduct, "/product");
}

char *swoop_usb_device_interface_name(SwoopUsbDevice *self,
                                      const struct libusb_interface_descriptor *interface)
{
    g_autofree char *suffix = g_strdup_printf(":%u.%u/interface", self->config->bConfigurationValue,
                                              interface->bInterfaceNumber);
    return read_text(self, interface->iInterface, suffix);
}

SwoopProbeInfo *swoop_usb_device_add(const SwoopUsbDevice *self, GPtrArray *infos,
                                     const SwoopProbeOps *ops, const char *name)
{
    SwoopProbeInfo *info = SWOOP_NEW(SwoopProbeInfo, ops, g_strdup(name));
    g_ptr_array_add(infos, info);
    info->vendor_id = self->descriptor.idVendor;
    info->product_id = self->descriptor.idProduct;
    info->release = self->descriptor.bcdDevice;
    info->bus = libusb_get_bus_number(self->device);
    info->address = libusb_get_device_address(self->device);
    return info;
}

void swoop_usb_device_try(SwoopUsbDevice *self, int interface, SwoopProbeInfo *info)
{
    info->interface = interface;
    int status = open_device(self);
    if (status == LIBUSB_SUCCESS)
        status = libusb_claim_interface(self->handle, interface);
    g_autoptr(GError) error = NULL;
    if (status == LIBUSB_SUCCESS)
        libusb_release_interface(self->handle, interface);
    else if (!swoop_usb_explain(status, info, &error))
        swoop_probe_info_set_error(info, error);
}

static int open_handle(SwoopUsbClaim *self, const SwoopProbeInfo *info)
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

gboolean swoop_usb_claim(SwoopUsbClaim *self, const SwoopProbeInfo *info, GError **error)
{
    *self = (SwoopUsbClaim){.interface = info->interface};
    int status = libusb_init(&self->context);
    if (status == LIBUSB_SUCCESS)
        status = open_handle(self, info);
    if (status == LIBUSB_SUCCESS)
        status = libusb_claim_interface(self->handle, self->interface);
    return status == LIBUSB_SUCCESS || swoop_usb_explain(status, info, error);
}

void swoop_usb_release(SwoopUsbClaim *self)
{
    if (self->handle != NULL) {
        libusb_release_interface(self->handle, self->interface);
        libusb_close(self->handle);
    }
    if (self->context != NULL)
        libusb_exit(self->context);
}
