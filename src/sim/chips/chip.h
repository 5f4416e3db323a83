/* SimChip: what a vendor adds around the core. A new chip is a file and a row in chips.c,
 * or a description (sim/chips/described.h). */
#pragma once

#include "sim/config.h"
#include "sim/core/bus.h"
#include "sim/coresight/dp.h"

#define SIM_ROM_TABLE_BASE 0xE00FF000U

/* A CoreSight peripheral id, from a JEP106 code written as continuation count << 8 | id. */
#define SIM_CORESIGHT_PID(maker, part)                                                             \
    ((guint64)((maker) >> 8) << 32 | 0x80000 | ((maker) % 0x80) << 12 | (part))

typedef struct {
    int unicorn_model;
    guint32 cpuid;
    guint32 mvfr[2];
    guint8 priority_mask; /* the implemented bits of an NVIC priority */
    guint32 tar_wrap;     /* the bits of TAR that its access port increments */
    gboolean has_trace;   /* an ITM, a TPIU, and a DWT with more than PCSR and comparators */
    gboolean dwt_locks;
    guint8 timestamp_shortfall; /* the ticks that each local timestamp leaves out */
    gboolean armv8;
    gboolean has_data_cache;
    gboolean fpb_revision_2;
    guint32 dauthstatus;
} SimCoreModel;

extern const SimCoreModel sim_cortex_m0, sim_cortex_m0plus, sim_cortex_m3, sim_cortex_m4,
    sim_cortex_m7, sim_cortex_m33, sim_cortex_m55;

struct SimChip {
    const char *name;
    const SimCoreModel *core;
    SimDpModel dp;
    const SimAccessPort *ports;      /* the core's first */
    const SimRegion *regions;        /* the boot memory first */
    const SimDevice *const *devices; /* ends with NULL; the first match wins */
    gboolean own_swo_block;          /* it stands in for the TPIU, and has no formatter */
    gboolean garbles_in_sleep;       /* every access fails while its clock is stopped */
    gsize state_size;
    const void *details;

    /* Any of these may be NULL: nothing to reset, a clock that runs in sleep, and no SWO. */
    void (*reset)(SimBoard *board);
    void (*update_clock)(SimBoard *board); /* where the firmware can change it */
    gboolean (*clocked_in_sleep)(const SimBoard *board);
    gboolean (*fetches_wrongly)(const SimBoard *board); /* from flash, on waking */
    guint32 (*trace_clock_hz)(const SimBoard *board);   /* 0 while it is off */
    gboolean (*swo_pin_connected)(const SimBoard *board);
    void (*take_swo_pin)(SimBoard *board); /* as firmware would, to use it as an output */
};

extern const SimChip sim_stm32f4, sim_stm32f7, sim_stm32h7, sim_stm32g0, sim_stm32u5, sim_nrf52,
    sim_rp2040, sim_rp2350;

const SimChip *sim_chip_find(const char *name, GError **error);

/* The registers of the ROM table that lists the core's own blocks, and of a vendor's table that
 * lists only that one, for a table at `base`. */
guint32 sim_core_rom_table_read(SimBoard *board, guint32 offset, SimOrigin origin);
guint32 sim_vendor_rom_table_word(guint32 base, guint32 offset);

#define SIM_CORE_ROM_TABLE(maker, part)                                                            \
    {                                                                                              \
        .name = "The ROM table", .base = SIM_ROM_TABLE_BASE, .size = 0x1000,                       \
        .read = sim_core_rom_table_read, .coresight_pid = SIM_CORESIGHT_PID(maker, part),          \
        .coresight_class = 0x1                                                                     \
    }
