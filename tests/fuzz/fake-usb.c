#include "fuzz/fake-usb.h"

#include <libusb.h>

#include "fuzz/faults.h"

#define PACKET_BYTES 64

static const FakeUsbDevice *plugged;
static GQueue replies; /* GByteArray */
static guint64 object; /* what every context, device and handle points to */

void fake_usb_plug(const FakeUsbDevice *device)
{
    g_queue_clear_full(&replies, (GDestroyNotify)g_byte_array_unref);
    plugged = device;
}

static int spoil(guint8 *bytes, gsize size, gsize room, int *moved)
{
    static const int failures[] = {LIBUSB_ERROR_TIMEOUT, LIBUSB_ERROR_PIPE, LIBUSB_ERROR_OVERFLOW,
                                   LIBUSB_ERROR_NO_DEVICE};
    guint failure = faults_apply(bytes, &size, room);
    *moved = failure > 0 ? 0 : (int)size;
    return failure > 0 ? failures[failure % G_N_ELEMENTS(failures)]
           : size == 0 ? LIBUSB_ERROR_TIMEOUT
                       : LIBUSB_SUCCESS;
}

int libusb_bulk_transfer(libusb_device_handle *dev_handle, unsigned char endpoint,
                         unsigned char *data, int length, int *actual_length, unsigned int timeout)
{
    *actual_length = 0;
    if (!(endpoint & LIBUSB_ENDPOINT_IN)) {
        g_autoptr(GByteArray) reply = g_byte_array_new();
        plugged->answer(data, length, reply);
        if (reply->len > 0)
            g_queue_push_tail(&replies, g_steal_pointer(&reply));
        *actual_length = length;
        return LIBUSB_SUCCESS;
    }
    memset(data, 0x70, length); /* trace; and a sanitizer checks the buffer's size */
    if (endpoint != FAKE_USB_REPLIES)
        return spoil(data, length, length, actual_length);
    g_autoptr(GByteArray) reply = g_queue_pop_head(&replies);
    gsize size = reply != NULL ? MIN(reply->len, (guint)length) : 0;
    if (size > 0)
        memcpy(data, reply->data, size);
    if (size > 0 && size < reply->len)
        g_queue_push_head(&replies, g_byte_array_remove_range(g_steal_pointer(&reply), 0, size));
    return spoil(data, size, length, actual_length);
}

int libusb_submit_transfer(struct libusb_transfer *transfer)
{
    int status = libusb_bulk_transfer(NULL, transfer->endpoint, transfer->buffer, transfer->length,
                                      &transfer->actual_length, 0);
    transfer->status = status == LIBUSB_SUCCESS         ? LIBUSB_TRANSFER_COMPLETED
                       : status == LIBUSB_ERROR_TIMEOUT ? LIBUSB_TRANSFER_TIMED_OUT
                                                        : LIBUSB_TRANSFER_STALL;
    return LIBUSB_SUCCESS;
}

/* A transfer is over by the time that anyone waits for it. */
int libusb_handle_events_completed(libusb_context *ctx, int *completed)
{
    *completed = TRUE;
    return LIBUSB_SUCCESS;
}

static const char *string_at(guint8 index)
{
    return index == 1 ? "CMSIS-DAP" : "000012345678";
}

int libusb_control_transfer(libusb_device_handle *dev_handle, uint8_t request_type,
                            uint8_t bRequest, uint16_t wValue, uint16_t wIndex, unsigned char *data,
                            uint16_t wLength, unsigned int timeout)
{
    const char *text = string_at(wValue & 0xFF);
    memset(data, 0, wLength);
    data[0] = 2 + 2 * strlen(text);
    for (gsize i = 0; text[i] != '\0'; i++)
        data[2 + 2 * i] = text[i];
    int moved, status = spoil(data, data[0], wLength, &moved);
    return status == LIBUSB_SUCCESS ? moved : status;
}

int libusb_get_device_descriptor(libusb_device *dev, struct libusb_device_descriptor *desc)
{
    *desc = (struct libusb_device_descriptor){.idVendor = plugged->vendor,
                                              .idProduct = plugged->product,
                                              .iProduct = 1,
                                              .iSerialNumber = 2};
    return LIBUSB_SUCCESS;
}

int libusb_get_config_descriptor(libusb_device *dev, uint8_t config_index,
                                 struct libusb_config_descriptor **config)
{
    static const struct libusb_endpoint_descriptor endpoints[] = {
        {0, 0, FAKE_USB_COMMANDS, LIBUSB_TRANSFER_TYPE_BULK, PACKET_BYTES},
        {0, 0, FAKE_USB_REPLIES, LIBUSB_TRANSFER_TYPE_BULK, PACKET_BYTES},
    };
    static struct libusb_interface_descriptor setting = {
        .bNumEndpoints = 2, .bInterfaceSubClass = 0xFF, .iInterface = 1, endpoints};
    setting.bInterfaceClass = plugged->hid ? LIBUSB_CLASS_HID : LIBUSB_CLASS_VENDOR_SPEC;
    static const struct libusb_interface interface = {&setting, 1};
    static struct libusb_config_descriptor only = {.bNumInterfaces = 1, .interface = &interface};
    *config = &only;
    return LIBUSB_SUCCESS;
}

ssize_t libusb_get_device_list(libusb_context *ctx, libusb_device ***list)
{
    static libusb_device *devices[] = {(void *)&object, NULL};
    *list = devices;
    return 1;
}

int libusb_init(libusb_context **ctx)
{
    *ctx = (void *)&object;
    return LIBUSB_SUCCESS;
}

int libusb_open(libusb_device *dev, libusb_device_handle **dev_handle)
{
    *dev_handle = (void *)&object;
    return LIBUSB_SUCCESS;
}

#define GIVES(type, function, result)                                                              \
    type function                                                                                  \
    {                                                                                              \
        return result;                                                                             \
    }

GIVES(libusb_device *, libusb_get_device(libusb_device_handle *dev_handle), (void *)&object)
GIVES(uint8_t, libusb_get_bus_number(libusb_device *dev), 0)
GIVES(uint8_t, libusb_get_device_address(libusb_device *dev), 0)
GIVES(int, libusb_get_port_numbers(libusb_device *dev, uint8_t *port_numbers, int port_numbers_len),
      0)
GIVES(int, libusb_claim_interface(libusb_device_handle *dev_handle, int interface_number), 0)
GIVES(int, libusb_release_interface(libusb_device_handle *dev_handle, int interface_number), 0)
GIVES(int, libusb_clear_halt(libusb_device_handle *dev_handle, unsigned char endpoint), 0)
GIVES(int, libusb_reset_device(libusb_device_handle *dev_handle), 0)
GIVES(int, libusb_cancel_transfer(struct libusb_transfer *transfer), 0)

void libusb_exit(libusb_context *ctx)
{
}

void libusb_close(libusb_device_handle *dev_handle)
{
}

void libusb_free_device_list(libusb_device **list, int unref_devices)
{
}

void libusb_free_config_descriptor(struct libusb_config_descriptor *config)
{
}
