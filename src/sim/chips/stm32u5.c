/* An STM32U575 with TrustZone off: a Cortex-M33 with SWO, which needs two bits in DBGMCU. */
#include "sim/chips/stm32.h"

#define DEVICE_ID 0x482
#define GPIOB_BASE 0x42020400

#define CR_TRACE_IOEN SIM_BIT(4)
#define CR_TRACE_EN SIM_BIT(5)
#define CR_TRACE_MODE 0xC0U

#define RCC_BASE 0x46020C00
#define RCC_AHB2ENR1 0x8C

static void reset(SimBoard *board)
{
    stm32_reset(board, 0xFFFFFEBF);
    stm32_of(board)->rcc[RCC_AHB2ENR1 / 4] = 0xC0000000;
}

static guint32 trace_clock_hz(const SimBoard *board)
{
    return stm32_dbgmcu_cr(board) & CR_TRACE_EN ? board->clock_hz : 0;
}

static gboolean swo_pin_connected(const SimBoard *board)
{
    return (stm32_dbgmcu_cr(board) & (CR_TRACE_IOEN | CR_TRACE_MODE)) == CR_TRACE_IOEN &&
           stm32_pb3_is_swo(board);
}

static const SimDevice dbgmcu = STM32_DBGMCU(0xE0044000, 0x24, stm32_dbgmcu_write);

static const SimDevice rcc = {
    .name = "RCC",
    .base = RCC_BASE,
    .size = 0x100,
    .read = stm32_rcc_read,
    .write = stm32_rcc_write,
    .settings = (const SimSetting[]){{"RCC_AHB2ENR1", RCC_AHB2ENR1, ~0U}, {NULL}},
    .system_bus = TRUE,
};

static const SimDevice gpiob = STM32_GPIOB(GPIOB_BASE);
static const SimDevice vendor_rom_table = STM32_VENDOR_ROM_TABLE(0xE00FE000U, DEVICE_ID);
static const SimDevice rom_table = SIM_CORE_ROM_TABLE(0x43B, 0x4C9);
static const SimDevice other_peripherals = {"A peripheral", 0x40000000, 0x08000000};
static const SimDevice absent_etm = {"The ETM and the CTI", 0xE0041000, 0x2000};

const SimChip sim_stm32u5 = {
    .name = "stm32u5",
    .core = &sim_cortex_m33,
    .dp = {.dpidr = 0x0BE12477, .targetid = 0x04820041, .starts_in = SIM_LINK_JTAG},
    .ports = (const SimAccessPort[]){{0, 0x14770015, 0xE00FE000U, sim_ap_system_bus}, {0}},
    .regions =
        (const SimRegion[]){
            {0x08000000, 2048 * 1024, .boot = TRUE},
            {0x20000000, 768 * 1024, .writable = TRUE},
            {0},
        },
    .devices = (const SimDevice *const[]){&dbgmcu, &rcc, &gpiob, &vendor_rom_table, &rom_table,
                                          &absent_etm, &other_peripherals, NULL},
    .state_size = sizeof(Stm32),
    .details =
        &(const Stm32Family){0x20016000 | DEVICE_ID, 0xF6, RCC_BASE, RCC_AHB2ENR1, GPIOB_BASE},
    .reset = reset,
    .trace_clock_hz = trace_clock_hz,
    .swo_pin_connected = swo_pin_connected,
    .take_swo_pin = stm32_take_pb3,
};
