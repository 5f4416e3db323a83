/* ST-LINK V2, V2-1 and V3. */
#pragma once

#include "probe/usb/usb.h"

extern const SwoopProbeOps swoop_stlink_ops;

/* Takes `usb`, and closes it if this fails. */
SwoopProbe *swoop_stlink_open(SwoopUsb *usb, GError **error);
