#include "sim/chips/stm32.h"

#define DBGMCU_IDCODE 0x0
#define CR_DBG_SLEEP SIM_BIT(0)
#define RCC_CR 0x00
#define GPIOBEN SIM_BIT(1)

#define GPIO_MODER 0x00
#define GPIO_OTYPER 0x04
#define GPIO_OSPEEDR 0x08
#define GPIO_PUPDR 0x0C
#define GPIO_AFRL 0x20
#define GPIO_AFRH 0x24
#define MODE_OUTPUT 1U
#define MODE_ALTERNATE 2U
#define SWO_PIN 3

const SimSetting stm32_dbgmcu_settings[] = {{"DBGMCU_CR", STM32_DBGMCU_CR, ~0U}, {NULL}};

const SimSetting stm32_gpiob_settings[] = {
    {"GPIOB_MODER", GPIO_MODER, ~0U},
    {"GPIOB_OTYPER", GPIO_OTYPER, ~0U},
    {"GPIOB_OSPEEDR", GPIO_OSPEEDR, ~0U},
    {"GPIOB_PUPDR", GPIO_PUPDR, ~0U},
    {"GPIOB_AFRL", GPIO_AFRL, ~0U},
    {"GPIOB_AFRH", GPIO_AFRH, ~0U},
    {NULL},
};

static const Stm32Family *family_of(const SimBoard *board)
{
    return board->chip->details;
}

void stm32_reset(SimBoard *board, guint32 moder)
{
    Stm32 *state = stm32_of(board);

    memset(state->rcc, 0, sizeof state->rcc);
    memset(state->gpiob, 0, sizeof state->gpiob);
    state->flash_acr = 0;
    state->gpiob[GPIO_MODER / 4] = moder;
    state->gpiob[GPIO_OSPEEDR / 4] = 0x0C0;
    state->gpiob[GPIO_PUPDR / 4] = 0x100;
}

gboolean stm32_clocked_in_sleep(const SimBoard *board)
{
    return (stm32_dbgmcu_cr(board) & CR_DBG_SLEEP) != 0;
}

gboolean stm32_pb3_is_swo(const SimBoard *board)
{
    const Stm32 *state = stm32_of(board);

    return ((state->gpiob[GPIO_MODER / 4] >> (2 * SWO_PIN)) & 3) == MODE_ALTERNATE &&
           ((state->gpiob[GPIO_AFRL / 4] >> (4 * SWO_PIN)) & 0xF) == 0;
}

void stm32_take_pb3(SimBoard *board)
{
    const Stm32Family *family = family_of(board);

    sim_bus_modify(board, family->rcc_base + family->gpio_clocks, GPIOBEN, GPIOBEN);
    sim_bus_modify(board, family->gpiob_base + GPIO_MODER, 3U << (2 * SWO_PIN),
                   MODE_OUTPUT << (2 * SWO_PIN));
}

guint32 stm32_dbgmcu_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return offset == DBGMCU_IDCODE ? family_of(board)->idcode : stm32_of(board)->dbgmcu[offset / 4];
}

void stm32_dbgmcu_write(SimBoard *board, const SimWrite *write)
{
    guint32 *reg = &stm32_of(board)->dbgmcu[write->offset / 4];

    *reg = sim_merge(*reg, write,
                     write->offset == STM32_DBGMCU_CR ? family_of(board)->cr_writable : ~0U);
    sim_dwt_update(board);
}

guint32 stm32_rcc_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return stm32_of(board)->rcc[offset / 4];
}

/* Oscillators and the clock switch are ready at once, so that start-up code gets past them. The
 * clock itself stays as the options set it. */
void stm32_rcc_write(SimBoard *board, const SimWrite *write)
{
    const Stm32Family *family = family_of(board);
    guint32 *reg = &stm32_of(board)->rcc[write->offset / 4];
    guint32 requests = 0;
    guint shift = 1;

    if (write->offset == RCC_CR) {
        requests = family->oscillators;
    } else if (write->offset == family->cfgr) {
        shift = family->switch_bits;
        requests = SIM_BIT(shift) - 1;
    }
    *reg = sim_merge(*reg, write, G_MAXUINT32);
    *reg = (*reg & ~(requests << shift)) | (*reg & requests) << shift;
}

guint32 stm32_vendor_rom_table_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return sim_vendor_rom_table_word(board->chip->ports[0].rom_table, offset);
}

static gboolean gpiob_clocked(const SimBoard *board)
{
    return (stm32_of(board)->rcc[family_of(board)->gpio_clocks / 4] & GPIOBEN) != 0;
}

guint32 stm32_gpiob_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return gpiob_clocked(board) || origin == SIM_OBSERVER ? stm32_of(board)->gpiob[offset / 4] : 0;
}

void stm32_gpiob_write(SimBoard *board, const SimWrite *write)
{
    guint32 *reg = &stm32_of(board)->gpiob[write->offset / 4];

    if (gpiob_clocked(board))
        *reg = sim_merge(*reg, write, G_MAXUINT32);
    else if (write->origin == SIM_DEBUGGER)
        sim_truth_violation(board, "GPIOB was written while its clock was off");
}
