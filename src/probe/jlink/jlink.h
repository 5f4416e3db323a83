/* SEGGER's J-Links on USB. */
#pragma once

#include "probe/usb/usb.h"

extern const SwoopProbeOps swoop_jlink_ops;

/* Takes `usb`, and closes it if this fails. */
SwoopProbe *swoop_jlink_open(SwoopUsb *usb, guint8 out_endpoint, guint8 in_endpoint,
                             GError **error);
