/* An STM32F407: its identity, and the DBGMCU, RCC and GPIO bits between the TPIU and pin PB3. */
#include "sim/board.h"

#define DEVICE_ID 0x413
#define FLASH_KIB 1024

#define DBGMCU_IDCODE 0x0
#define DBGMCU_CR 0x4
#define CR_DBG_SLEEP SIM_BIT(0)
#define CR_TRACE_IOEN SIM_BIT(5)
#define CR_TRACE_MODE 0xC0U
#define CR_WRITABLE 0xE7U

#define RCC_CR 0x00
#define RCC_PLLCFGR 0x04
#define RCC_CFGR 0x08
#define RCC_AHB1ENR 0x30
#define RCC_CR_OSCILLATORS_ON 0x05010001U /* each has its ready flag one bit above */
#define AHB1ENR_GPIOBEN SIM_BIT(1)

#define GPIO_MODER 0x00
#define GPIO_OTYPER 0x04
#define GPIO_OSPEEDR 0x08
#define GPIO_PUPDR 0x0C
#define GPIO_AFRL 0x20
#define GPIO_AFRH 0x24
#define MODE_ALTERNATE 2
#define SWO_PIN 3

#define FLASH_SIZE_WORD 0x7A20

typedef struct {
    guint32 dbgmcu[4]; /* cleared only at power-on */
    guint32 rcc[0x90 / 4];
    guint32 gpiob[0x28 / 4];
} State;

static State *state_of(const SimBoard *board)
{
    return board->chip_state;
}

static void reset(SimBoard *board)
{
    State *state = state_of(board);

    memset(state->rcc, 0, sizeof state->rcc);
    state->rcc[RCC_CR / 4] = 0x00000083;
    state->rcc[RCC_PLLCFGR / 4] = 0x24003010;
    state->rcc[RCC_AHB1ENR / 4] = 0x00100000;

    /* PB3 and PB4 start as debug pins. */
    memset(state->gpiob, 0, sizeof state->gpiob);
    state->gpiob[GPIO_MODER / 4] = 0x280;
    state->gpiob[GPIO_OSPEEDR / 4] = 0x0C0;
    state->gpiob[GPIO_PUPDR / 4] = 0x100;
}

static gboolean clocked_in_sleep(const SimBoard *board)
{
    return (state_of(board)->dbgmcu[DBGMCU_CR / 4] & CR_DBG_SLEEP) != 0;
}

static guint32 trace_clock_hz(const SimBoard *board)
{
    return state_of(board)->dbgmcu[DBGMCU_CR / 4] & CR_TRACE_IOEN ? board->config->clock_hz : 0;
}

static gboolean swo_pin_connected(const SimBoard *board)
{
    const State *state = state_of(board);

    return (state->dbgmcu[DBGMCU_CR / 4] & CR_TRACE_MODE) == 0 &&
           ((state->gpiob[GPIO_MODER / 4] >> (2 * SWO_PIN)) & 3) == MODE_ALTERNATE &&
           ((state->gpiob[GPIO_AFRL / 4] >> (4 * SWO_PIN)) & 0xF) == 0;
}

static guint32 dbgmcu_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return offset == DBGMCU_IDCODE ? 0x10076000 | DEVICE_ID : state_of(board)->dbgmcu[offset / 4];
}

static void dbgmcu_write(SimBoard *board, const SimWrite *write)
{
    guint32 *reg = &state_of(board)->dbgmcu[write->offset / 4];

    *reg = sim_merge(*reg, write, write->offset == DBGMCU_CR ? CR_WRITABLE : G_MAXUINT32);
    sim_dwt_update(board);
}

static guint32 rcc_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return state_of(board)->rcc[offset / 4];
}

/* Oscillators and the clock switch are ready at once, so that start-up code gets past them. The
 * clock itself stays as --clock set it. */
static void rcc_write(SimBoard *board, const SimWrite *write)
{
    guint32 *reg = &state_of(board)->rcc[write->offset / 4];

    *reg = sim_merge(*reg, write, G_MAXUINT32);
    if (write->offset == RCC_CR)
        *reg = (*reg & ~(RCC_CR_OSCILLATORS_ON << 1)) | (*reg & RCC_CR_OSCILLATORS_ON) << 1;
    else if (write->offset == RCC_CFGR)
        *reg = (*reg & ~0xCU) | (*reg & 3) << 2;
}

static gboolean gpiob_clocked(const SimBoard *board)
{
    return (state_of(board)->rcc[RCC_AHB1ENR / 4] & AHB1ENR_GPIOBEN) != 0;
}

static guint32 gpiob_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return gpiob_clocked(board) || origin == SIM_OBSERVER ? state_of(board)->gpiob[offset / 4] : 0;
}

static void gpiob_write(SimBoard *board, const SimWrite *write)
{
    guint32 *reg = &state_of(board)->gpiob[write->offset / 4];

    if (gpiob_clocked(board))
        *reg = sim_merge(*reg, write, G_MAXUINT32);
    else if (write->origin == SIM_DEBUGGER)
        sim_truth_violation(board, "GPIOB was written while its clock was off");
}

static guint32 factory_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return offset == FLASH_SIZE_WORD ? FLASH_KIB << 16 | 0xFFFF : 0;
}

static guint32 rom_table_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    /* SCS, DWT, FPB, ITM and TPIU, and an ETM marked absent. */
    static const guint32 entries[] = {0xFFF0F003, 0xFFF02003, 0xFFF03003,
                                      0xFFF01003, 0xFFF41003, 0xFFF42002};
    static const guint32 memtype = 0xFCC;

    return offset < sizeof entries ? entries[offset / 4] : offset == memtype;
}

static const SimDevice dbgmcu = {
    .name = "DBGMCU",
    .base = 0xE0042000,
    .size = G_SIZEOF_MEMBER(State, dbgmcu),
    .read = dbgmcu_read,
    .write = dbgmcu_write,
    .settings = (const SimSetting[]){{"DBGMCU_CR", DBGMCU_CR, ~0U},
                                     {"DBGMCU_APB1_FZ", 0x8, ~0U},
                                     {"DBGMCU_APB2_FZ", 0xC, ~0U},
                                     {NULL}},
    .words_only = TRUE,
};

static const SimDevice rcc = {
    .name = "RCC",
    .base = 0x40023800,
    .size = G_SIZEOF_MEMBER(State, rcc),
    .read = rcc_read,
    .write = rcc_write,
    .settings = (const SimSetting[]){{"RCC_CR", RCC_CR, ~0U},
                                     {"RCC_PLLCFGR", RCC_PLLCFGR, ~0U},
                                     {"RCC_CFGR", RCC_CFGR, ~0U},
                                     {"RCC_AHB1ENR", RCC_AHB1ENR, ~0U},
                                     {"RCC_APB1ENR", 0x40, ~0U},
                                     {"RCC_APB2ENR", 0x44, ~0U},
                                     {NULL}},
    .system_bus = TRUE,
};

static const SimDevice gpiob = {
    .name = "GPIOB",
    .base = 0x40020400,
    .size = G_SIZEOF_MEMBER(State, gpiob),
    .read = gpiob_read,
    .write = gpiob_write,
    .settings = (const SimSetting[]){{"GPIOB_MODER", GPIO_MODER, ~0U},
                                     {"GPIOB_OTYPER", GPIO_OTYPER, ~0U},
                                     {"GPIOB_OSPEEDR", GPIO_OSPEEDR, ~0U},
                                     {"GPIOB_PUPDR", GPIO_PUPDR, ~0U},
                                     {"GPIOB_AFRL", GPIO_AFRL, ~0U},
                                     {"GPIOB_AFRH", GPIO_AFRH, ~0U},
                                     {NULL}},
    .system_bus = TRUE,
};

static const SimDevice rom_table = {
    .name = "The ROM table",
    .base = SIM_ROM_TABLE_BASE,
    .size = 0x1000,
    .read = rom_table_read,
    .coresight_pid = 0xA0000 | DEVICE_ID, /* JEP106 code 0x20: ST */
    .coresight_class = 0x1,
};

static const SimDevice factory_data = {"Factory data", 0x1FFF0000, 0x10000, factory_read};
static const SimDevice other_peripherals = {"A peripheral", 0x40000000, 0x10061000};
static const SimDevice absent_etm = {"The ETM", 0xE0041000, 0x1000};

const SimChip sim_stm32f4 = {
    .name = "stm32f4",
    .unicorn_model = UC_CPU_ARM_CORTEX_M4,
    .cpuid = 0x410FC241,
    .mvfr = {0x10110021, 0x11000011},
    .priority_mask = 0xF0,
    .dpidr = 0x2BA01477,
    .ap_idr = 0x24770011,
    .regions =
        (const SimRegion[]){
            {0x08000000, FLASH_KIB * 1024, .boot = TRUE},
            /* Four times the real chip's, so that images for its larger relatives run. */
            {0x20000000, 512 * 1024, .writable = TRUE},
            {0x10000000, 64 * 1024, .writable = TRUE},
            {0},
        },
    .devices = (const SimDevice *const[]){&dbgmcu, &rcc, &gpiob, &rom_table, &factory_data,
                                          &absent_etm, &other_peripherals, NULL},
    .state_size = sizeof(State),
    .reset = reset,
    .clocked_in_sleep = clocked_in_sleep,
    .trace_clock_hz = trace_clock_hz,
    .swo_pin_connected = swo_pin_connected,
};
