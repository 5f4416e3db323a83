/* A libusb with one device, in place of the real one. Its strings and replies pass
 * through fuzz/faults.h.
 */
#pragma once

#include <glib.h>

#define FAKE_USB_COMMANDS 0x01
#define FAKE_USB_REPLIES 0x81

typedef struct {
    guint16 vendor, product;
    /* Appends a sound reply, if the command has one. */
    void (*answer)(const guint8 *command, gsize size, GByteArray *reply);
    gboolean hid;
} FakeUsbDevice;

/* NULL unplugs it. */
void fake_usb_plug(const FakeUsbDevice *device);
