/* An STM32G0B1: a Cortex-M0+, so no SWO. Its DBGMCU is an ordinary peripheral, with a clock. */
#include "sim/stm32.h"

#define DEVICE_ID 0x467
#define VENDOR_ROM_TABLE 0xF0000000U

#define RCC_CR 0x00
#define RCC_CFGR 0x08
#define RCC_APBENR1 0x3C
#define RCC_CR_HSI_READY 0x500U
#define RCC_CR_OSCILLATORS_ON 0x01010000U /* each has its ready flag one bit above */
#define APBENR1_DBGEN SIM_BIT(27)

static void reset(SimBoard *board)
{
    stm32_reset(board, G_MAXUINT32);
    stm32_of(board)->rcc[RCC_CR / 4] = RCC_CR_HSI_READY;
}

static void rcc_write(SimBoard *board, const SimWrite *write)
{
    guint32 *reg = &stm32_of(board)->rcc[write->offset / 4];

    *reg = sim_merge(*reg, write, G_MAXUINT32);
    if (write->offset == RCC_CR)
        *reg = (*reg & ~(RCC_CR_OSCILLATORS_ON << 1)) | (*reg & RCC_CR_OSCILLATORS_ON) << 1;
    else if (write->offset == RCC_CFGR)
        *reg = (*reg & ~0x38U) | (*reg & 7) << 3;
}

/* No violation, since OpenOCD writes it without its clock. */
static void dbgmcu_write(SimBoard *board, const SimWrite *write)
{
    if (stm32_of(board)->rcc[RCC_APBENR1 / 4] & APBENR1_DBGEN)
        stm32_dbgmcu_write(board, write);
}

static guint32 vendor_rom_table_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return sim_vendor_rom_table_word(VENDOR_ROM_TABLE, offset);
}

static const SimDevice dbgmcu = {
    .name = "DBGMCU",
    .base = 0x40015800,
    .size = 0x10,
    .read = stm32_dbgmcu_read,
    .write = dbgmcu_write,
    .settings = (const SimSetting[]){{"DBGMCU_CR", STM32_DBGMCU_CR, ~0U}, {NULL}},
    .words_only = TRUE,
};

static const SimDevice rcc = {
    .name = "RCC",
    .base = 0x40021000,
    .size = 0x64,
    .read = stm32_rcc_read,
    .write = rcc_write,
    .settings = (const SimSetting[]){{"RCC_CR", RCC_CR, ~0U},
                                     {"RCC_CFGR", RCC_CFGR, ~0U},
                                     {"RCC_APBENR1", RCC_APBENR1, ~0U},
                                     {NULL}},
    .system_bus = TRUE,
};

static const SimDevice vendor_rom_table = {
    .name = "The vendor's ROM table",
    .base = VENDOR_ROM_TABLE,
    .size = 0x1000,
    .read = vendor_rom_table_read,
    .coresight_pid = SIM_CORESIGHT_PID(STM32_JEP106, DEVICE_ID),
    .coresight_class = 0x1,
};

static const SimDevice rom_table = SIM_CORE_ROM_TABLE(0x43B, 0x4C0);
static const SimDevice factory_data = {"Factory data", 0x1FFF0000, 0x8000};
static const SimDevice other_peripherals = {"A peripheral", 0x40000000, 0x10002000};

const SimChip sim_stm32g0 = {
    .name = "stm32g0",
    .core = &sim_cortex_m0plus,
    .dp = {.dpidr = 0x0BC11477, .starts_in = SIM_LINK_LOST},
    .ports = (const SimAccessPort[]){{0, 0x04770031, VENDOR_ROM_TABLE, sim_ap_system_bus}, {0}},
    .regions =
        (const SimRegion[]){
            {0x08000000, 1024 * 1024, .boot = TRUE},
            {0x20000000, 512 * 1024, .writable = TRUE},
            {0},
        },
    .devices = (const SimDevice *const[]){&dbgmcu, &rcc, &vendor_rom_table, &rom_table,
                                          &factory_data, &other_peripherals, NULL},
    .state_size = sizeof(Stm32),
    .details = &(const Stm32Family){.idcode = 0x10006000 | DEVICE_ID, .cr_writable = 0x6},
    .reset = reset,
};
