/* SwoopUsb: the bulk endpoints of one claimed USB interface.
 *
 * Threading: belongs to one thread.
 */
#pragma once

#include "probe/probe.h"

/* A halted target that is itself a USB device can stall the probe's bus for five seconds. */
#define SWOOP_USB_TIMEOUT_MS 6000

typedef struct SwoopUsb SwoopUsb;

struct SwoopUsb {
    /* Bit 7 of `endpoint` is set for IN. Returns how many bytes moved, or -1. */
    gssize (*transfer)(SwoopUsb *self, guint8 endpoint, guint8 *bytes, gsize size, guint timeout_ms,
                       GError **error);
    void (*reset)(SwoopUsb *self); /* may be NULL */
    void (*close)(SwoopUsb *self); /* also frees it */
    guint16 product_id;
};

SwoopUsb *swoop_usb_open(const SwoopProbeInfo *info, GError **error);

/* These return how many bytes moved, or -1. The log gets all but the bytes that are received, since
 * only the driver can tell which of those it may show. */
gssize swoop_usb_send(SwoopUsb *self, guint8 endpoint, const guint8 *bytes, gsize size,
                      GError **error);
gssize swoop_usb_receive(SwoopUsb *self, guint8 endpoint, guint8 *bytes, gsize size,
                         GError **error);

/* Discards the replies that an earlier program left unread, which would shift all later ones. */
void swoop_usb_drain(SwoopUsb *self, guint8 endpoint);

typedef enum {
    SWOOP_USB_TIMEOUT = 1,
    SWOOP_USB_STALL,
    SWOOP_USB_OVERFLOW,
    SWOOP_USB_GONE,
} SwoopUsbFailure;

/* Explains a failed transfer, and returns -1. */
gssize swoop_usb_fail(GError **error, SwoopUsbFailure failure);
