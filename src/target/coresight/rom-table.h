/* Finds a core's CoreSight components from the ROM tables of its access port. */
#pragma once

#include "target/core.h"

/* Base addresses, each 0 if no table lists that component. */
typedef struct {
    guint32 dwt, itm, etm;
    guint32 swo;          /* a TPIU or an SWO block that can drive the pin as a UART */
    gboolean is_complete; /* every table was read to its end */
} SwoopComponents;

/* Set TRCENA and the chip's trace clocks first: a component without a clock may hang the bus. */
gboolean swoop_rom_table_walk(SwoopCore *core, SwoopComponents *found, GError **error);
