/* An STM32F407 and an STM32F746, which have the same map: the identity, TIM2, and the DBGMCU and
 * RCC bits between the TPIU and pin PB3. */
#include "sim/chips/stm32f4-clocks.h"

#define DEVICE_ID 0x413
#define F7_DEVICE_ID 0x449
#define F7_ROM_TABLE 0xE00FD000U
#define FLASH_KIB 1024
#define FLASH_SIZE_WORD 0x7A20
#define GPIOB_BASE 0x40020400

#define CR_TRACE_IOEN SIM_BIT(5)
#define CR_TRACE_MODE 0xC0U

#define ACR_LATENCY 0xFU

#define RCC_BASE 0x40023800
#define RCC_CR 0x00
#define RCC_PLLCFGR 0x04
#define RCC_CFGR 0x08
#define RCC_AHB1ENR 0x30
#define RCC_CR_OSCILLATORS_ON 0x05010001U

static void reset(SimBoard *board)
{
    Stm32 *state = stm32_of(board);

    stm32_reset(board, 0x280);
    state->rcc[RCC_CR / 4] = 0x00000083;
    state->rcc[RCC_PLLCFGR / 4] = 0x24003010;
    state->rcc[RCC_AHB1ENR / 4] = 0x00100000;
    stm32f4_clocks_reset(board);
}

static guint32 trace_clock_hz(const SimBoard *board)
{
    return stm32_dbgmcu_cr(board) & CR_TRACE_IOEN ? board->clock_hz : 0;
}

static gboolean swo_pin_connected(const SimBoard *board)
{
    return (stm32_dbgmcu_cr(board) & CR_TRACE_MODE) == 0 && stm32_pb3_is_swo(board);
}

static guint32 factory_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return offset == FLASH_SIZE_WORD ? FLASH_KIB << 16 | 0xFFFF : 0;
}

static guint32 acr_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return origin == SIM_DEBUGGER && sim_core_clock_stopped(board) ? 0 : stm32_of(board)->flash_acr;
}

static void acr_write(SimBoard *board, const SimWrite *write)
{
    stm32_of(board)->flash_acr = sim_merge(stm32_of(board)->flash_acr, write, G_MAXUINT32);
}

/* The WFI erratum. On hardware it also depends on where the WFI lies. */
static gboolean fetches_wrongly(const SimBoard *board)
{
    return (stm32_of(board)->flash_acr & ACR_LATENCY) != 0 && stm32_clocked_in_sleep(board);
}

static const SimDevice flash_acr = {"FLASH_ACR", 0x40023C00, 4, acr_read, acr_write};

static const SimDevice dbgmcu = {
    .name = "DBGMCU",
    .base = 0xE0042000,
    .size = 0x10,
    .read = stm32_dbgmcu_read,
    .write = stm32_dbgmcu_write,
    .settings = (const SimSetting[]){{"DBGMCU_CR", STM32_DBGMCU_CR, ~0U},
                                     {"DBGMCU_APB1_FZ", 0x8, ~0U},
                                     {"DBGMCU_APB2_FZ", 0xC, ~0U},
                                     {NULL}},
    .words_only = TRUE,
};

static const SimDevice rcc = {
    .name = "RCC",
    .base = RCC_BASE,
    .size = 0x90,
    .read = stm32f4_rcc_read,
    .write = stm32f4_rcc_write,
    .settings = (const SimSetting[]){{"RCC_CR", RCC_CR, ~0U},
                                     {"RCC_PLLCFGR", RCC_PLLCFGR, ~0U},
                                     {"RCC_CFGR", RCC_CFGR, ~0U},
                                     {"RCC_AHB1ENR", RCC_AHB1ENR, ~0U},
                                     {"RCC_APB1ENR", 0x40, ~0U},
                                     {"RCC_APB2ENR", 0x44, ~0U},
                                     {NULL}},
    .system_bus = TRUE,
};

static const SimDevice gpiob = STM32_GPIOB(GPIOB_BASE);
static const SimDevice rom_table = SIM_CORE_ROM_TABLE(STM32_JEP106, DEVICE_ID);
static const SimDevice factory_data = {"Factory data", 0x1FFF0000, 0x10000, factory_read};
static const SimDevice other_peripherals = {"A peripheral", 0x40000000, 0x10061000};
static const SimDevice absent_etm = {"The ETM", 0xE0041000, 0x1000};

const SimChip sim_stm32f4 = {
    .name = "stm32f4",
    .core = &sim_cortex_m4,
    .dp = {.dpidr = 0x2BA01477, .starts_in = SIM_LINK_JTAG},
    .ports = (const SimAccessPort[]){{0, 0x24770011, SIM_ROM_TABLE_BASE, sim_ap_system_bus}, {0}},
    .regions =
        (const SimRegion[]){
            {0x08000000, FLASH_KIB * 1024, .boot = TRUE},
            /* Four times the real chip's, so that images for its larger relatives run. */
            {0x20000000, 512 * 1024, .writable = TRUE},
            {0x10000000, 64 * 1024, .writable = TRUE},
            {0},
        },
    .devices =
        (const SimDevice *const[]){&dbgmcu, &rcc, &gpiob, &flash_acr, &sim_timer_device, &rom_table,
                                   &factory_data, &absent_etm, &other_peripherals, NULL},
    .state_size = sizeof(Stm32),
    .details = &(const Stm32Family){0x10076000 | DEVICE_ID, 0xE7, RCC_BASE, RCC_AHB1ENR, GPIOB_BASE,
                                    RCC_CR_OSCILLATORS_ON, RCC_CFGR, 2},
    .reset = reset,
    .update_clock = stm32f4_clocks_update,
    .clocked_in_sleep = stm32_clocked_in_sleep,
    .fetches_wrongly = fetches_wrongly,
    .trace_clock_hz = trace_clock_hz,
    .swo_pin_connected = swo_pin_connected,
    .take_swo_pin = stm32_take_pb3,
};

static const SimDevice f7_rom_table = STM32_VENDOR_ROM_TABLE(F7_ROM_TABLE, F7_DEVICE_ID);
static const SimDevice m7_rom_table = SIM_CORE_ROM_TABLE(0x43B, 0x4C7);

const SimChip sim_stm32f7 = {
    .name = "stm32f7",
    .core = &sim_cortex_m7,
    .dp = {.dpidr = 0x5BA02477, .targetid = 1, .starts_in = SIM_LINK_JTAG},
    .ports = (const SimAccessPort[]){{0, 0x74770001, F7_ROM_TABLE, sim_ap_system_bus}, {0}},
    .regions =
        (const SimRegion[]){
            {0x08000000, FLASH_KIB * 1024, .boot = TRUE, .alias = 0x00200000},
            {0x20000000, 512 * 1024, .writable = TRUE},
            {0},
        },
    .devices = (const SimDevice *const[]){&dbgmcu, &rcc, &gpiob, &flash_acr, &sim_timer_device,
                                          &f7_rom_table, &m7_rom_table, &absent_etm,
                                          &other_peripherals, NULL},
    .garbles_in_sleep = TRUE,
    .state_size = sizeof(Stm32),
    .details = &(const Stm32Family){0x10016000 | F7_DEVICE_ID, 0xE7, RCC_BASE, RCC_AHB1ENR,
                                    GPIOB_BASE, RCC_CR_OSCILLATORS_ON, RCC_CFGR, 2},
    .reset = reset,
    .update_clock = stm32f4_clocks_update,
    .clocked_in_sleep = stm32_clocked_in_sleep,
    .trace_clock_hz = trace_clock_hz,
    .swo_pin_connected = swo_pin_connected,
    .take_swo_pin = stm32_take_pb3,
};
