/* The demo board: swoop-sim behind a socket in place of a USB cable, with the usual ST-LINK driver
 * at this end. docs/simulator.md describes what goes over the socket. */
#pragma once

#include "probe/probe.h"

SwoopProbe *swoop_demo_open(GError **error);

/* The path of the firmware that it runs. */
char *swoop_demo_elf(GError **error);
