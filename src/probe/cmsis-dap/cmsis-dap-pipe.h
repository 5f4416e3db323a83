/* SwoopDapPipe: carries a CMSIS-DAP probe's commands, and their replies in the same order.
 *
 * Threading: belongs to the probe's thread.
 */
#pragma once

#include "probe/usb/usb-device.h"

#define DAP_MAX_PACKET 1024
#define DAP_MAX_DEPTH 4 /* some firmware claims more than it can hold */

typedef struct SwoopDapPipe SwoopDapPipe;

struct SwoopDapPipe {
    /* Up to DAP_MAX_DEPTH commands may await their replies. */
    gboolean (*send)(SwoopDapPipe *self, const guint8 *bytes, gsize size, GError **error);

    /* `bytes` has room for DAP_MAX_PACKET. Returns the reply's size with any padding, or -1. */
    gssize (*receive)(SwoopDapPipe *self, guint8 *bytes, GError **error);
    void (*close)(SwoopDapPipe *self); /* also frees it */

    gsize packet_bytes; /* the USB packet's size, until the driver has asked the probe */
    gboolean is_hid;
    guint timeout_ms; /* for each reply */
    guint32 usb_id;   /* the vendor's and the product's */

    /* Appends what has come from the SWO endpoint since the last call, without waiting. NULL if
     * there is no such endpoint. */
    gboolean (*read_stream)(SwoopDapPipe *self, GByteArray *bytes, GError **error);
};

/* Version 2. */
gboolean swoop_dap_bulk_fits(const struct libusb_interface_descriptor *interface);
SwoopDapPipe *swoop_dap_bulk_open(const SwoopProbeInfo *info, GError **error);

/* Version 1. Examining sets the info's `path`, or its state. */
void swoop_dap_hid_examine(const SwoopUsbDevice *device,
                           const struct libusb_interface_descriptor *interface,
                           SwoopProbeInfo *info);
SwoopDapPipe *swoop_dap_hid_open(const SwoopProbeInfo *info, GError **error);
