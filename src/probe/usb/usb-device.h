/* Finding and claiming USB devices, for the drivers. Threading: each belongs to one thread. */
#pragma once

#include <libusb.h>

#include "probe/usb/usb.h"

/* A device that is plugged in. It lasts for one call of a scan's function. */
struct SwoopUsbDevice {
    libusb_device *device;
    struct libusb_device_descriptor descriptor;
    struct libusb_config_descriptor *config; /* NULL if it cannot be read */
    libusb_device_handle *handle;            /* opened only when something needs it */
    int open_status;
};

void swoop_usb_scan(void (*examine)(SwoopUsbDevice *device, GPtrArray *infos), GPtrArray *infos);

/* The first setting of the device's `index`th interface; NULL past the last. */
const struct libusb_interface_descriptor *swoop_usb_device_interface(const SwoopUsbDevice *self,
                                                                     guint index);

/* A string descriptor's bytes, header included. Returns how many, or 0. */
gsize swoop_usb_device_raw_text(SwoopUsbDevice *self, guint8 index, guint8 raw[255]);

/* Printable ASCII, or NULL. The kernel's copy serves for a device that may not be opened. */
char *swoop_usb_device_serial(SwoopUsbDevice *self);
char *swoop_usb_device_product(SwoopUsbDevice *self);
char *swoop_usb_device_interface_name(SwoopUsbDevice *self,
                                      const struct libusb_interface_descriptor *interface);

/* Adds it to `infos`, as ready and with no serial number. */
SwoopProbeInfo *swoop_usb_device_add(const SwoopUsbDevice *self, GPtrArray *infos,
                                     const SwoopProbeOps *ops, const char *name);

/* Claims `interface` for a moment, and marks `info` busy or blocked if that fails. */
void swoop_usb_device_try(SwoopUsbDevice *self, int interface, SwoopProbeInfo *info);

/* Explains why the probe cannot be had, from libusb's `status`. Returns FALSE. */
gboolean swoop_usb_explain(int status, const SwoopProbeInfo *info, GError **error);

/* A listed probe's interface, held for this program. */
typedef struct {
    libusb_context *context;
    libusb_device_handle *handle;
    int interface;
} SwoopUsbClaim;

/* Release it even if this fails. */
gboolean swoop_usb_claim(SwoopUsbClaim *self, const SwoopProbeInfo *info, GError **error);
void swoop_usb_release(SwoopUsbClaim *self);
