/* An STM32H743. Its trace leaves through a funnel and an SWO block outside the core, on a clock
 * from the PLL's R output; the TPIU's usual address leads nowhere. */
#include "sim/chips/stm32.h"

#define DEVICE_ID 0x450
#define GPIOB_BASE 0x58020400
#define VENDOR_ROM_TABLE 0xE00FE000U

/* The debug blocks, as the core and as access port 2 see them. */
#define DEBUG_BASE 0x5C000000U
#define DEBUG_APB_BASE 0xE00E0000U
#define DEBUG_SIZE 0x20000U

#define CR_TRACECLKEN SIM_BIT(20)
#define CR_DEBUG_CLOCKS (SIM_BIT(21) | SIM_BIT(22))

#define RCC_BASE 0x58024400
#define RCC_CR 0x00
#define RCC_CFGR 0x10
#define RCC_PLLCKSELR 0x28
#define RCC_PLLCFGR 0x2C
#define RCC_PLL1DIVR 0x30
#define RCC_AHB4ENR 0xE0
#define RCC_CR_OSCILLATORS_ON 0x15011080U
#define SOURCE_PLL 3U
#define PLLCFGR_DIVR1EN SIM_BIT(18)

#define SWO_CODR 0x010
#define SWO_SPPR 0x0F0
#define FUNNEL_CTRL 0x000
#define FUNNEL_CORE_PORT SIM_BIT(0)
#define FUNNEL_HOLD_TIME 0x300U

typedef struct {
    Stm32 common;
    gboolean swo_unlocked;
    gboolean funnel_unlocked;
    gboolean through_apb; /* the access under way is, and so passes the locks */
    guint32 funnel;       /* XORed with its reset value, since the state starts as zeros */
} State;

static State *state_of(const SimBoard *board)
{
    return board->chip_state;
}

/* As start-up code leaves it: running from the PLL, with P dividing by 2 and R by 4. */
static void reset(SimBoard *board)
{
    guint32 *rcc = stm32_of(board)->rcc;

    stm32_reset(board, 0xFFFFFEBF);
    rcc[RCC_CR / 4] = 0x0300C025;
    rcc[RCC_CFGR / 4] = SOURCE_PLL << 3 | SOURCE_PLL;
    rcc[RCC_PLLCKSELR / 4] = 0x02020200;
    rcc[RCC_PLLCFGR / 4] = 0x01FF0000;
    rcc[RCC_PLL1DIVR / 4] = 0x03010280;
}

static gboolean lacks_pll_output(const SimBoard *board)
{
    const guint32 *rcc = stm32_of(board)->rcc;

    return (rcc[RCC_CFGR / 4] & 7) == SOURCE_PLL && !(rcc[RCC_PLLCFGR / 4] & PLLCFGR_DIVR1EN);
}

static guint32 trace_clock_hz(const SimBoard *board)
{
    const guint32 *rcc = stm32_of(board)->rcc;
    guint64 p = ((rcc[RCC_PLL1DIVR / 4] >> 9) & 0x7F) + 1;
    guint64 r = ((rcc[RCC_PLL1DIVR / 4] >> 24) & 0x7F) + 1;

    if (!(stm32_dbgmcu_cr(board) & CR_TRACECLKEN))
        return 0;
    if ((rcc[RCC_CFGR / 4] & 7) != SOURCE_PLL)
        return board->clock_hz;
    return rcc[RCC_PLLCFGR / 4] & PLLCFGR_DIVR1EN ? MIN(board->clock_hz * p / r, G_MAXUINT32) : 0;
}

static gboolean debug_clocked(const SimBoard *board)
{
    return (stm32_dbgmcu_cr(board) & CR_DEBUG_CLOCKS) == CR_DEBUG_CLOCKS;
}

static gboolean swo_pin_connected(const SimBoard *board)
{
    return debug_clocked(board) && (state_of(board)->funnel & FUNNEL_CORE_PORT) &&
           stm32_pb3_is_swo(board);
}

/* Whether a write gets past the block's clock and lock to one of its other registers. */
static gboolean admit(SimBoard *board, const char *name, gboolean *unlocked, const SimWrite *write)
{
    if (debug_clocked(board) && lacks_pll_output(board) && write->origin == SIM_DEBUGGER)
        sim_truth_violation(board, "%s was written while PLL1's R output was off", name);
    if (debug_clocked(board) && state_of(board)->through_apb && write->offset != SIM_LAR)
        return TRUE;
    if (debug_clocked(board))
        return sim_lock_admit(board, name, unlocked, write);
    if (write->origin == SIM_DEBUGGER)
        sim_truth_violation(board, "%s was written while DBGMCU's debug clocks were off", name);
    return FALSE;
}

static guint32 swo_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    if (!debug_clocked(board) && origin != SIM_OBSERVER)
        return 0;
    if (offset == SIM_LAR || offset == SIM_LSR)
        return sim_lock_read(state_of(board)->swo_unlocked, offset, origin);
    return sim_tpiu_device.read(board, offset, origin);
}

static void swo_write(SimBoard *board, const SimWrite *write)
{
    if (admit(board, "The SWO block", &state_of(board)->swo_unlocked, write) &&
        (write->offset == SWO_CODR || write->offset == SWO_SPPR))
        sim_tpiu_device.write(board, write);
}

static guint32 funnel_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    if (!debug_clocked(board) && origin != SIM_OBSERVER)
        return 0;
    if (offset == FUNNEL_CTRL)
        return state_of(board)->funnel ^ FUNNEL_HOLD_TIME;
    return sim_lock_read(state_of(board)->funnel_unlocked, offset, origin);
}

static void funnel_write(SimBoard *board, const SimWrite *write)
{
    State *state = state_of(board);

    if (admit(board, "The SWO funnel", &state->funnel_unlocked, write) &&
        write->offset == FUNNEL_CTRL)
        state->funnel =
            sim_merge(state->funnel ^ FUNNEL_HOLD_TIME, write, 0xF03) ^ FUNNEL_HOLD_TIME;
}

static gboolean access_debug_apb(SimBoard *board, guint32 address, guint size, gboolean write,
                                 guint32 *value)
{
    guint32 offset = address - DEBUG_APB_BASE;

    state_of(board)->through_apb = TRUE;
    gboolean done =
        offset < DEBUG_SIZE && sim_ap_system_bus(board, DEBUG_BASE + offset, size, write, value);
    state_of(board)->through_apb = FALSE;
    return done;
}

static const SimDevice dbgmcu =
    STM32_DBGMCU(DEBUG_BASE + 0x1000, G_SIZEOF_MEMBER(Stm32, dbgmcu), stm32_dbgmcu_write);

static const SimDevice swo = {
    .name = "The SWO block",
    .base = DEBUG_BASE + 0x3000,
    .size = 0x1000,
    .read = swo_read,
    .write = swo_write,
    .settings = (const SimSetting[]){{"SWO_CODR", SWO_CODR, ~0U},
                                     {"SWO_SPPR", SWO_SPPR, ~0U},
                                     {"SWO_LAR", SIM_LAR, ~0U},
                                     {NULL}},
    .words_only = TRUE,
    .coresight_pid = SIM_CORESIGHT_PID(0x43B, 0x914),
    .coresight_class = 0x9,
};

static const SimDevice funnel = {
    .name = "The SWO funnel",
    .base = DEBUG_BASE + 0x4000,
    .size = 0x1000,
    .read = funnel_read,
    .write = funnel_write,
    .settings =
        (const SimSetting[]){{"SWTF_CTRL", FUNNEL_CTRL, ~0U}, {"SWTF_LAR", SIM_LAR, ~0U}, {NULL}},
    .words_only = TRUE,
    .coresight_pid = SIM_CORESIGHT_PID(0x43B, 0x908),
    .coresight_class = 0x9,
};

static const SimDevice rcc = {
    .name = "RCC",
    .base = RCC_BASE,
    .size = G_SIZEOF_MEMBER(Stm32, rcc),
    .read = stm32_rcc_read,
    .write = stm32_rcc_write,
    .settings = (const SimSetting[]){{"RCC_CR", RCC_CR, ~0U},
                                     {"RCC_CFGR", RCC_CFGR, ~0U},
                                     {"RCC_PLLCFGR", RCC_PLLCFGR, ~0U},
                                     {"RCC_PLL1DIVR", RCC_PLL1DIVR, ~0U},
                                     {"RCC_AHB4ENR", RCC_AHB4ENR, ~0U},
                                     {NULL}},
    .system_bus = TRUE,
};

static const SimDevice vendor_rom_table = STM32_VENDOR_ROM_TABLE(VENDOR_ROM_TABLE, DEVICE_ID);
static const SimDevice gpiob = STM32_GPIOB(GPIOB_BASE);
static const SimDevice rom_table = SIM_CORE_ROM_TABLE(0x43B, 0x4C7);
static const SimDevice other_peripherals = {"A peripheral", 0x40000000, 0x1C020000};
static const SimDevice absent_tpiu = {"The TPIU's usual place", 0xE0040000, 0x4000};

const SimChip sim_stm32h7 = {
    .name = "stm32h7",
    .core = &sim_cortex_m7,
    .dp = {.dpidr = 0x6BA02477, .targetid = 0x04500041, .starts_in = SIM_LINK_JTAG},
    .ports =
        (const SimAccessPort[]){
            {0, 0x84770001, VENDOR_ROM_TABLE, sim_ap_system_bus},
            {1, 0x84770001, 0, sim_ap_empty_bus},
            {2, 0x54770002, 0, access_debug_apb},
            {0},
        },
    .regions =
        (const SimRegion[]){
            {0x08000000, 2048 * 1024, .boot = TRUE},
            {0x20000000, 512 * 1024, .writable = TRUE},
            {0x24000000, 512 * 1024, .writable = TRUE},
            {0x30000000, 288 * 1024, .writable = TRUE},
            {0x38000000, 64 * 1024, .writable = TRUE},
            {0},
        },
    .devices = (const SimDevice *const[]){&dbgmcu, &swo, &funnel, &rcc, &gpiob, &vendor_rom_table,
                                          &rom_table, &absent_tpiu, &other_peripherals, NULL},
    .own_swo_block = TRUE,
    .state_size = sizeof(State),
    .details = &(const Stm32Family){0x20036000 | DEVICE_ID, 0x107001BF, RCC_BASE, RCC_AHB4ENR,
                                    GPIOB_BASE, RCC_CR_OSCILLATORS_ON, RCC_CFGR, 3},
    .reset = reset,
    .clocked_in_sleep = stm32_clocked_in_sleep,
    .trace_clock_hz = trace_clock_hz,
    .swo_pin_connected = swo_pin_connected,
    .take_swo_pin = stm32_take_pb3,
};
