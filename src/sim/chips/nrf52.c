/* An nRF52840. TRACECONFIG routes SWO to pin P1.00 and divides a trace clock that has nothing to do
 * with the core's. A control access port tells of read protection, and can erase the chip. */
#include "sim/core/board.h"

#define TRACE_CLOCK_HZ 32000000
#define TRACECONFIG 0x4000055CU
#define TRACECONFIG_SPEED 0x3U
#define TRACECONFIG_MUX 0x30000U
#define MUX_SERIAL 0x10000U

#define SWO_PIN_CNF 0x50000A00U
#define CNF_OUTPUT SIM_BIT(0)
#define CNF_INPUT_OFF SIM_BIT(1)
#define CNF_DRIVE 0x700U
#define CNF_HIGH_DRIVE 0x300U
#define CNF_WRITABLE 0x3070FU

enum {
    FICR_CODEPAGESIZE = 0x010,
    FICR_CODESIZE = 0x014,
    FICR_PART = 0x100,
    FICR_VARIANT = 0x104,
};

enum {
    CTRL_AP_RESET = 0x0,
    CTRL_AP_ERASEALL = 0x4,
    CTRL_AP_APPROTECTSTATUS = 0xC,
};

typedef struct {
    guint32 traceconfig; /* cleared only at power-on */
    guint32 pin_cnf;
} State;

static State *state_of(const SimBoard *board)
{
    return board->chip_state;
}

static void reset(SimBoard *board)
{
    state_of(board)->pin_cnf = CNF_INPUT_OFF;
}

static guint32 trace_clock_hz(const SimBoard *board)
{
    guint32 config = state_of(board)->traceconfig;

    return config & TRACECONFIG_MUX ? TRACE_CLOCK_HZ >> (config & TRACECONFIG_SPEED) : 0;
}

static gboolean swo_pin_connected(const SimBoard *board)
{
    const State *state = state_of(board);

    return (state->traceconfig & TRACECONFIG_MUX) == MUX_SERIAL &&
           (state->pin_cnf & (CNF_OUTPUT | CNF_DRIVE)) == (CNF_OUTPUT | CNF_HIGH_DRIVE);
}

static void take_swo_pin(SimBoard *board)
{
    sim_bus_modify(board, TRACECONFIG, TRACECONFIG_MUX, 0);
    sim_bus_modify(board, SWO_PIN_CNF, G_MAXUINT32, CNF_OUTPUT | CNF_INPUT_OFF);
}

static guint32 traceconfig_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return state_of(board)->traceconfig;
}

static void traceconfig_write(SimBoard *board, const SimWrite *write)
{
    State *state = state_of(board);

    state->traceconfig = sim_merge(state->traceconfig, write, TRACECONFIG_MUX | TRACECONFIG_SPEED);
}

static guint32 pin_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return state_of(board)->pin_cnf;
}

static void pin_write(SimBoard *board, const SimWrite *write)
{
    state_of(board)->pin_cnf = sim_merge(state_of(board)->pin_cnf, write, CNF_WRITABLE);
}

static guint32 ficr_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    switch (offset) {
    case FICR_CODEPAGESIZE:
        return 4096;
    case FICR_CODESIZE:
        return 256;
    case FICR_PART:
        return 0x52840;
    case FICR_VARIANT:
        return 0x41414430; /* AAD0 */
    default:
        return G_MAXUINT32;
    }
}

static guint32 access_control_port(SimBoard *board, guint reg, gboolean write, guint32 value)
{
    if (write && reg == CTRL_AP_ERASEALL && (value & 1))
        sim_truth_violation(board, "The chip was told to erase itself");
    else if (write && reg == CTRL_AP_RESET)
        sim_board_drive_reset(board, (value & 1) != 0);
    return reg == CTRL_AP_APPROTECTSTATUS && !board->config->locked;
}

static const SimDevice traceconfig = {
    .name = "TRACECONFIG",
    .base = TRACECONFIG,
    .size = 4,
    .read = traceconfig_read,
    .write = traceconfig_write,
    .settings = (const SimSetting[]){{"TRACECONFIG", 0, ~0U}, {NULL}},
    .words_only = TRUE,
};

static const SimDevice swo_pin = {
    .name = "PIN_CNF",
    .base = SWO_PIN_CNF,
    .size = 4,
    .read = pin_read,
    .write = pin_write,
    .settings = (const SimSetting[]){{"P1_PIN_CNF0", 0, ~0U}, {NULL}},
    .words_only = TRUE,
    .system_bus = TRUE,
};

static const SimDevice rom_table = SIM_CORE_ROM_TABLE(0x244, 0x008);
static const SimDevice ficr = {"Factory data", 0x10000000, 0x2000, ficr_read};
static const SimDevice other_peripherals = {"A peripheral", 0x40000000, 0x10001000};
static const SimDevice absent_etm = {"The ETM", 0xE0041000, 0x1000};

const SimChip sim_nrf52 = {
    .name = "nrf52",
    .core = &sim_cortex_m4,
    .dp = {.dpidr = 0x2BA01477, .starts_in = SIM_LINK_LOST},
    .ports =
        (const SimAccessPort[]){
            {0, 0x24770011, SIM_ROM_TABLE_BASE, sim_ap_system_bus},
            {1, 0x02880000, .access_register = access_control_port},
            {0},
        },
    .regions =
        (const SimRegion[]){
            /* The real flash is only at 0. Images linked for 0x08000000 run too. */
            {0x08000000, 1024 * 1024, .boot = TRUE},
            {0x20000000, 512 * 1024, .writable = TRUE},
            {0},
        },
    .devices = (const SimDevice *const[]){&traceconfig, &swo_pin, &rom_table, &ficr, &absent_etm,
                                          &other_peripherals, NULL},
    .state_size = sizeof(State),
    .reset = reset,
    .trace_clock_hz = trace_clock_hz,
    .swo_pin_connected = swo_pin_connected,
    .take_swo_pin = take_swo_pin,
};
