#include "sim/usb/descriptors.h"

#include "sim/usb/hidraw-wire.h"

#include <linux/hid.h>
#include <linux/usb/ch9.h>

enum {
    STRING_LANGUAGES,
    STRING_MANUFACTURER,
    STRING_PRODUCT,
    STRING_SERIAL,
    STRING_INTERFACE,
};

/* HID 1.11, with one report descriptor. */
static const guint8 hid_descriptor[] = {
    9, HID_DT_HID, 0x11, 0x01, 0, 1, HID_DT_REPORT, SIM_HID_REPORT_DESCRIPTOR_SIZE, 0};

GByteArray *sim_descriptors_new(const SimProbeModel *model)
{
    guint endpoints = strnlen((const char *)model->endpoints, SIM_PROBE_MAX_ENDPOINTS);
    guint hid_size = model->hid ? sizeof hid_descriptor : 0;
    struct usb_device_descriptor device = {
        .bLength = USB_DT_DEVICE_SIZE,
        .bDescriptorType = USB_DT_DEVICE,
        .bcdUSB = GUINT16_TO_LE(0x0200),
        .bMaxPacketSize0 = 64,
        .idVendor = GUINT16_TO_LE(model->vendor_id),
        .idProduct = GUINT16_TO_LE(model->product_id),
        .bcdDevice = GUINT16_TO_LE(0x0100),
        .iManufacturer = STRING_MANUFACTURER,
        .iProduct = STRING_PRODUCT,
        .iSerialNumber = STRING_SERIAL,
        .bNumConfigurations = 1,
    };
    struct usb_config_descriptor config = {
        .bLength = USB_DT_CONFIG_SIZE,
        .bDescriptorType = USB_DT_CONFIG,
        .wTotalLength = GUINT16_TO_LE(USB_DT_CONFIG_SIZE + USB_DT_INTERFACE_SIZE + hid_size +
                                      endpoints * USB_DT_ENDPOINT_SIZE),
        .bNumInterfaces = 1,
        .bConfigurationValue = 1,
        .bmAttributes = USB_CONFIG_ATT_ONE,
        .bMaxPower = 50,
    };
    struct usb_interface_descriptor interface = {
        .bLength = USB_DT_INTERFACE_SIZE,
        .bDescriptorType = USB_DT_INTERFACE,
        .bNumEndpoints = endpoints,
        .bInterfaceClass = model->interface_class[0],
        .bInterfaceSubClass = model->interface_class[1],
        .bInterfaceProtocol = model->interface_class[2],
        .iInterface = model->interface_name != NULL ? STRING_INTERFACE : 0,
    };
    GByteArray *all = g_byte_array_new();

    g_byte_array_append(all, (const guint8 *)&device, device.bLength);
    g_byte_array_append(all, (const guint8 *)&config, config.bLength);
    g_byte_array_append(all, (const guint8 *)&interface, interface.bLength);
    g_byte_array_append(all, hid_descriptor, hid_size);
    for (guint i = 0; i < endpoints; i++) {
        struct usb_endpoint_descriptor endpoint = {
            .bLength = USB_DT_ENDPOINT_SIZE,
            .bDescriptorType = USB_DT_ENDPOINT,
            .bEndpointAddress = model->endpoints[i],
            .bmAttributes = model->hid ? USB_ENDPOINT_XFER_INT : USB_ENDPOINT_XFER_BULK,
            .bInterval = model->hid ? 1 : 0,
            .wMaxPacketSize = GUINT16_TO_LE(sim_probe_packet_size(model)),
        };

        g_byte_array_append(all, (const guint8 *)&endpoint, endpoint.bLength);
    }
    return all;
}

static SimUsbStatus give(SimTransfer *transfer, const guint8 *bytes, gsize size)
{
    transfer->actual = MIN(size, transfer->length);
    memcpy(transfer->data, bytes, transfer->actual);
    return SIM_USB_OK;
}

static SimUsbStatus give_text(SimTransfer *transfer, const char *text, gsize length)
{
    guint8 descriptor[256] = {2 + 2 * length, USB_DT_STRING};

    for (gsize i = 0; i < length; i++)
        descriptor[2 + 2 * i] = text[i];
    return give(transfer, descriptor, descriptor[0]);
}

static SimUsbStatus give_string(const SimProbe *probe, guint index, SimTransfer *transfer)
{
    switch (index) {
    case STRING_LANGUAGES:
        return give(transfer, (const guint8[]){4, USB_DT_STRING, 0x09, 0x04}, 4);
    case STRING_MANUFACTURER:
        return give_text(transfer, probe->model->manufacturer, strlen(probe->model->manufacturer));
    case STRING_PRODUCT:
        return give_text(transfer, probe->model->product, strlen(probe->model->product));
    case STRING_SERIAL:
        return give_text(transfer, g_bytes_get_data(probe->serial, NULL),
                         g_bytes_get_size(probe->serial));
    case STRING_INTERFACE:
        if (probe->model->interface_name == NULL)
            return SIM_USB_STALL;
        return give_text(transfer, probe->model->interface_name,
                         strlen(probe->model->interface_name));
    default:
        return SIM_USB_STALL;
    }
}

SimUsbStatus sim_descriptors_answer(const SimProbe *probe, const guint8 *setup,
                                    SimTransfer *transfer)
{
    g_autoptr(GByteArray) all = sim_descriptors_new(probe->model);

    if (probe->model->hid && setup[0] == (USB_DIR_IN | USB_RECIP_INTERFACE) &&
        setup[1] == USB_REQ_GET_DESCRIPTOR && setup[3] == HID_DT_REPORT)
        return give(transfer, (const guint8 *)SIM_HID_REPORT_DESCRIPTOR,
                    SIM_HID_REPORT_DESCRIPTOR_SIZE);
    if (setup[0] != USB_DIR_IN)
        return SIM_USB_STALL;
    if (setup[1] == USB_REQ_GET_STATUS)
        return give(transfer, (const guint8[]){0, 0}, 2);
    if (setup[1] == USB_REQ_GET_CONFIGURATION)
        return give(transfer, (const guint8[]){1}, 1);

    switch (setup[1] == USB_REQ_GET_DESCRIPTOR ? setup[3] : 0) {
    case USB_DT_DEVICE:
        return give(transfer, all->data, USB_DT_DEVICE_SIZE);
    case USB_DT_CONFIG:
        return give(transfer, all->data + USB_DT_DEVICE_SIZE, all->len - USB_DT_DEVICE_SIZE);
    case USB_DT_STRING:
        return give_string(probe, setup[2], transfer);
    default:
        return SIM_USB_STALL;
    }
}
