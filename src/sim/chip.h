/* SimChip: what a vendor adds around the core. A new chip is a file and a row in chips.c. */
#pragma once

#include "sim/bus.h"
#include "sim/config.h"

#define SIM_ROM_TABLE_BASE 0xE00FF000U

struct SimChip {
    const char *name;
    int unicorn_model;
    guint32 cpuid;
    guint32 mvfr[2];
    guint8 priority_mask; /* the implemented bits of an NVIC priority */
    guint32 dpidr;
    guint32 ap_idr;
    const SimRegion *regions;        /* the boot memory first */
    const SimDevice *const *devices; /* ends with NULL; the first match wins */
    gsize state_size;

    void (*reset)(SimBoard *board);
    gboolean (*clocked_in_sleep)(const SimBoard *board);
    guint32 (*trace_clock_hz)(const SimBoard *board); /* 0 while it is off */
    gboolean (*swo_pin_connected)(const SimBoard *board);
};

extern const SimChip sim_stm32f4;

const SimChip *sim_chip_find(const char *name, GError **error);
