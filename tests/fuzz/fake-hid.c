/* A hidapi whose one node leads to the device of fuzz/fake-usb.h. */
#include <errno.h>
#include <hidapi.h>
#include <libusb.h>

#include "fuzz/fake-usb.h"

static struct hid_device_info node = {"fake", .serial_number = L"000012345678"};

struct hid_device_info *hid_enumerate(unsigned short vendor_id, unsigned short product_id)
{
    return &node;
}

void hid_free_enumeration(struct hid_device_info *devs)
{
}

hid_device *hid_open_path(const char *path)
{
    return (void *)&node;
}

void hid_close(hid_device *dev)
{
}

int hid_write(hid_device *dev, const unsigned char *data, size_t length)
{
    g_assert_cmpuint(data[0], ==, 0); /* the report's id */
    g_autofree guint8 *report = g_memdup2(data + 1, length - 1);
    int moved;
    libusb_bulk_transfer(NULL, FAKE_USB_COMMANDS, report, (int)length - 1, &moved, 0);
    return moved + 1;
}

int hid_read_timeout(hid_device *dev, unsigned char *data, size_t length, int milliseconds)
{
    int moved, status = libusb_bulk_transfer(NULL, FAKE_USB_REPLIES, data, (int)length, &moved, 0);
    errno = EIO;
    return status == LIBUSB_SUCCESS || status == LIBUSB_ERROR_TIMEOUT ? moved : -1;
}
