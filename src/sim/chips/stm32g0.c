/* An STM32G0B1: a Cortex-M0+, so no SWO. Its DBGMCU is an ordinary peripheral, with a clock. */
#include "sim/chips/stm32.h"

#define DEVICE_ID 0x467
#define VENDOR_ROM_TABLE 0xF0000000U

#define RCC_CR 0x00
#define RCC_CFGR 0x08
#define RCC_APBENR1 0x3C
#define RCC_CR_HSI_READY 0x500U
#define RCC_CR_OSCILLATORS_ON 0x01010000U
#define APBENR1_DBGEN SIM_BIT(27)

static void reset(SimBoard *board)
{
    stm32_reset(board, G_MAXUINT32);
    stm32_of(board)->rcc[RCC_CR / 4] = RCC_CR_HSI_READY;
}

/* No violation, since OpenOCD writes it without its clock. */
static void dbgmcu_write(SimBoard *board, const SimWrite *write)
{
    if (stm32_of(board)->rcc[RCC_APBENR1 / 4] & APBENR1_DBGEN)
        stm32_dbgmcu_write(board, write);
}

static const SimDevice dbgmcu = STM32_DBGMCU(0x40015800, 0x10, dbgmcu_write);

static const SimDevice rcc = {
    .name = "RCC",
    .base = 0x40021000,
    .size = 0x64,
    .read = stm32_rcc_read,
    .write = stm32_rcc_write,
    .settings = (const SimSetting[]){{"RCC_CR", RCC_CR, ~0U},
                                     {"RCC_CFGR", RCC_CFGR, ~0U},
                                     {"RCC_APBENR1", RCC_APBENR1, ~0U},
                                     {NULL}},
    .system_bus = TRUE,
};

static const SimDevice vendor_rom_table = STM32_VENDOR_ROM_TABLE(VENDOR_ROM_TABLE, DEVICE_ID);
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
    .details = &(const Stm32Family){.idcode = 0x10006000 | DEVICE_ID,
                                    .cr_writable = 0x6,
                                    .oscillators = RCC_CR_OSCILLATORS_ON,
                                    .cfgr = RCC_CFGR,
                                    .switch_bits = 3},
    .reset = reset,
};
