/* The Cortex-M cores that the chips are built around, and their ROM tables. */
#include "sim/core/board.h"

#define MEMTYPE 0xFCC
#define ENTRY_PRESENT 3U

/* The smaller cores execute the M4's instructions, so that one image runs on every chip. */
const SimCoreModel sim_cortex_m0plus = {
    .unicorn_model = UC_CPU_ARM_CORTEX_M4,
    .cpuid = 0x410CC601,
    .priority_mask = 0xC0,
    .tar_wrap = 0x3FF,
};

const SimCoreModel sim_cortex_m0 = {
    .unicorn_model = UC_CPU_ARM_CORTEX_M4,
    .cpuid = 0x410CC200,
    .priority_mask = 0xC0,
    .tar_wrap = 0x3FF,
};

const SimCoreModel sim_cortex_m3 = {
    .unicorn_model = UC_CPU_ARM_CORTEX_M4,
    .cpuid = 0x412FC231,
    .priority_mask = 0xF0,
    .tar_wrap = 0xFFF,
    .has_trace = TRUE,
};

const SimCoreModel sim_cortex_m4 = {
    .unicorn_model = UC_CPU_ARM_CORTEX_M4,
    .cpuid = 0x410FC241,
    .mvfr = {0x10110021, 0x11000011},
    .priority_mask = 0xF0,
    .tar_wrap = 0xFFF,
    .has_trace = TRUE,
};

const SimCoreModel sim_cortex_m7 = {
    .unicorn_model = UC_CPU_ARM_CORTEX_M7,
    .cpuid = 0x411FC271,
    .mvfr = {0x10110221, 0x12000011},
    .priority_mask = 0xF0,
    .tar_wrap = 0x3FF,
    .has_trace = TRUE,
    .dwt_locks = TRUE,
    .timestamp_shortfall = 1,
    .has_data_cache = TRUE,
    .fpb_revision_2 = TRUE,
};

const SimCoreModel sim_cortex_m33 = {
    .unicorn_model = UC_CPU_ARM_CORTEX_M33,
    .cpuid = 0x411FD210,
    .mvfr = {0x10110021, 0x11000011},
    .priority_mask = 0xF0,
    .tar_wrap = 0x3FF,
    .has_trace = TRUE,
    .armv8 = TRUE,
    .fpb_revision_2 = TRUE,
    .dauthstatus = 0xFF,
};

const SimCoreModel sim_cortex_m55 = {
    .unicorn_model = UC_CPU_ARM_CORTEX_M33,
    .cpuid = 0x411FD221,
    .mvfr = {0x10110221, 0x12100211},
    .priority_mask = 0xF0,
    .tar_wrap = 0x3FF,
    .has_trace = TRUE,
    .armv8 = TRUE,
    .fpb_revision_2 = TRUE,
    .dauthstatus = 0xFF,
};

guint32 sim_core_rom_table_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    /* SCS, DWT, FPB, ITM and TPIU, and an ETM marked absent. */
    static const guint32 entries[] = {0xFFF0F003, 0xFFF02003, 0xFFF03003,
                                      0xFFF01003, 0xFFF41003, 0xFFF42002};
    guint count = board->chip->own_swo_block ? 4 : G_N_ELEMENTS(entries);

    if (!board->chip->core->has_trace)
        count = 3;
    return offset / 4 < count ? entries[offset / 4] : offset == MEMTYPE;
}

guint32 sim_vendor_rom_table_word(guint32 base, guint32 offset)
{
    return offset == 0 ? (SIM_ROM_TABLE_BASE - base) | ENTRY_PRESENT : offset == MEMTYPE;
}
