/* The RP2040, with a debug port for each core on one wire, and the RP2350, whose access ports have
 * ADIv6 addresses. Neither has an SWO pin. Core 1 sleeps in the boot ROM. */
#include "sim/core/board.h"

#define PPB_BASE 0xE0000000U
#define PPB_SIZE 0x10000U
#define CORE1_SLEEP_ADDRESS 0x184
#define RP2040_CHIP_ID 0x20002927
#define RP2350_CHIP_ID 0x20004927

/* From PPB_BASE. */
enum {
    DWT_PCSR = 0x101C,
    CPUID = 0xED00,
    DHCSR = 0xEDF0,
    DCRDR = 0xEDF8,
    DEMCR = 0xEDFC,
};

#define DHCSR_KEY 0xA05F
#define C_DEBUGEN SIM_BIT(0)
#define C_HALT SIM_BIT(1)
#define S_REGRDY SIM_BIT(16)
#define S_HALT SIM_BIT(17)
#define S_SLEEP SIM_BIT(18)
#define DEMCR_TRCENA SIM_BIT(24)

typedef struct {
    guint32 dhcsr, demcr; /* core 1's */
} State;

static guint32 core1_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    const State *state = board->chip_state;
    gboolean halted = (state->dhcsr & C_HALT) != 0;

    switch (offset) {
    case CPUID:
        return board->chip->core->cpuid;
    case DHCSR:
        return state->dhcsr | S_REGRDY | (halted ? S_HALT : S_SLEEP);
    case DCRDR:
        return CORE1_SLEEP_ADDRESS;
    case DEMCR:
        return state->demcr;
    case DWT_PCSR:
        if (!(state->demcr & DEMCR_TRCENA) || board->config->no_pcsr)
            return 0;
        return halted || board->config->sleep_pcsr_ones ? G_MAXUINT32 : CORE1_SLEEP_ADDRESS;
    default:
        return 0;
    }
}

static void core1_write(SimBoard *board, const SimWrite *write)
{
    State *state = board->chip_state;

    if (write->offset == DEMCR)
        state->demcr = sim_merge(state->demcr, write, G_MAXUINT32);
    else if (write->offset == DHCSR && write->value >> 16 == DHCSR_KEY)
        state->dhcsr = write->value & C_DEBUGEN ? write->value & (C_DEBUGEN | C_HALT) : 0;
}

static const SimDevice core1 = {
    .name = "Core 1",
    .base = PPB_BASE,
    .size = PPB_SIZE,
    .read = core1_read,
    .write = core1_write,
    .settings = (const SimSetting[]){{"CORE1_DHCSR", DHCSR, C_DEBUGEN | C_HALT},
                                     {"CORE1_DEMCR", DEMCR, ~0U},
                                     {NULL}},
};

/* The cores share everything but their own registers. */
static gboolean access_core1_bus(SimBoard *board, guint32 address, guint size, gboolean write,
                                 guint32 *value)
{
    guint32 offset = address - PPB_BASE;

    if (offset >= PPB_SIZE)
        return sim_ap_system_bus(board, address, size, write, value);
    if (size != 4)
        return FALSE;
    if (write)
        sim_bus_write_device(board, &core1, &(SimWrite){offset, *value, ~0U, SIM_DEBUGGER});
    else
        *value = core1_read(board, offset, SIM_DEBUGGER);
    return TRUE;
}

static guint32 sysinfo_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return board->chip == &sim_rp2040 ? RP2040_CHIP_ID : RP2350_CHIP_ID;
}

static const SimDevice sysinfo = {"SYSINFO", 0x40000000, 4, sysinfo_read};
static const SimDevice other_peripherals = {"A peripheral", 0x40000000, 0x10800000};
static const SimDevice m0plus_rom_table = SIM_CORE_ROM_TABLE(0x43B, 0x4C0);
static const SimDevice m33_rom_table = SIM_CORE_ROM_TABLE(0x43B, 0x4C9);

static const SimRegion regions[] = {
    /* The real flash is only at 0x10000000. Images linked for 0 or 0x08000000 run too. */
    {0x08000000, 1024 * 1024, .boot = TRUE},
    {0x10000000, 2048 * 1024, .external = TRUE},
    {0x20000000, 520 * 1024, .writable = TRUE},
    {0},
};

const SimChip sim_rp2040 = {
    .name = "rp2040",
    .core = &sim_cortex_m0plus,
    .dp = {.dpidr = 0x0BC12477,
           .targetid = 0x01002927,
           .starts_in = SIM_LINK_DORMANT,
           .multidrop = TRUE},
    .ports =
        (const SimAccessPort[]){
            {0, 0x04770031, SIM_ROM_TABLE_BASE, sim_ap_system_bus},
            {0, 0x04770031, SIM_ROM_TABLE_BASE, access_core1_bus, .instance = 1},
            {0},
        },
    .regions = regions,
    .devices = (const SimDevice *const[]){&sysinfo, &m0plus_rom_table, &other_peripherals, NULL},
    .state_size = sizeof(State),
};

const SimChip sim_rp2350 = {
    .name = "rp2350",
    .core = &sim_cortex_m33,
    .dp = {.dpidr = 0x4C013477, .targetid = 0x00040927, .starts_in = SIM_LINK_DORMANT},
    .ports =
        (const SimAccessPort[]){
            {0x2000, 0x34770008, SIM_ROM_TABLE_BASE, sim_ap_system_bus},
            {0x4000, 0x34770008, SIM_ROM_TABLE_BASE, access_core1_bus},
            {0},
        },
    .regions = regions,
    .devices = (const SimDevice *const[]){&sysinfo, &m33_rom_table, &other_peripherals, NULL},
    .state_size = sizeof(State),
};
