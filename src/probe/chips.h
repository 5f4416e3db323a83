/* What each chip family needs, beyond the core's own blocks, to get trace to its SWO pin. */
#pragma once

#include "probe/target.h"

/* Lists here end with an entry whose address is 0. */
typedef struct {
    const char *name;
    SwoopChange clock;     /* turns on the port's registers, if they need it */
    SwoopChange traced[3]; /* it is set for trace if all of these hold */
    SwoopChange unused[3]; /* it is in its reset state, or parked, if any of these holds */
    SwoopChange claim[4];
} SwoopPin;

struct SwoopChip {
    const char *name;
    guint16 maker; /* JEP106: continuation count << 8 | id */
    guint32 id_address;
    guint32 id_mask;
    guint32 ids[12];

    SwoopChange debug_sleep[2]; /* keeps the debug logic and the cycle counter running in WFI */
    SwoopChange enable[6];      /* before the TPIU is touched, since it may have no clock yet */
    SwoopPin pin;
    guint32 swo_block; /* if one drives the pin in the TPIU's place */

    /* NULL if the trace clock is the core's. */
    gboolean (*trace_clock)(SwoopTarget *target, guint32 clock_hz, guint32 *trace_hz,
                            GError **error);
};

/* Sets the target's chip, which stays NULL if no row of the table fits. */
gboolean swoop_chip_identify(SwoopTarget *target, GError **error);
