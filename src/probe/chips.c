#include "probe/chips.h"

#include "probe/registers.h"

#define MAKER_ST 0x020
#define BIT(n) (1U << (n))
#define SET(address, bits)                                                                         \
    {                                                                                              \
        address, bits, bits, SWOOP_CHANGE_FLAGS                                                    \
    }
#define FIELD(address, mask, value)                                                                \
    {                                                                                              \
        address, mask, value, SWOOP_CHANGE_FIELD                                                   \
    }
#define UNLOCK(block)                                                                              \
    {                                                                                              \
        block, 0, 0, SWOOP_CHANGE_LOCK                                                             \
    }

/* PB3 resets to alternate function 0, which is SWO. Analog is how unused pins are parked. */
#define STM32_PB3(gpiob, clock_register, clock_bit)                                                \
    .pin = {"PB3", SET(clock_register, BIT(clock_bit)),                                            \
            .traced = {FIELD(gpiob, 0xC0, 0x80), FIELD((gpiob) + 0x20, 0xF000, 0)},                \
            .unused = {FIELD(gpiob, 0xC0, 0xC0)},                                                  \
            .claim = {FIELD((gpiob) + 0x20, 0xF000, 0), FIELD((gpiob) + 8, 0xC0, 0xC0),            \
                      FIELD(gpiob, 0xC0, 0x80)}}

#define STM32(family, idcode, ...)                                                                 \
    .name = "STM32" family, .maker = MAKER_ST, .id_address = (idcode), .id_mask = 0xFFF,           \
    .ids = {__VA_ARGS__}

/* DBGMCU_CR follows IDCODE: asynchronous trace mode, then the enable bits. */
#define STM32_TRACE(idcode, bits) .enable = {FIELD((idcode) + 4, 0xC0, 0), SET((idcode) + 4, bits)}
#define STM32_CLASSIC(family, ...)                                                                 \
    STM32(family, 0xE0042000, __VA_ARGS__), STM32_TRACE(0xE0042000, BIT(5)),                       \
        .debug_sleep = {SET(0xE0042004, 7)}
#define STM32_M33(family, idcode, ...)                                                             \
    STM32(family, idcode, __VA_ARGS__), STM32_TRACE(idcode, BIT(4) | BIT(5)),                      \
        .debug_sleep = {SET((idcode) + 4, 6)}
#define STM32_H7(family, ...)                                                                      \
    STM32(family, 0x5C001000, __VA_ARGS__), .debug_sleep = {SET(0x5C001004, 7)},                   \
                                            .swo_block = 0x5C003000
#define H7_TRACE_CLOCKS SET(0x5C001004, 0x00700000), UNLOCK(0x5C003000)

/* With PLL1 as the system clock, an H7's trace clock is that PLL's R output and not its P. */
static gboolean stm32h7_trace_clock(SwoopTarget *target, guint32 clock_hz, guint32 *trace_hz,
                                    GError **error)
{
    guint32 cfgr, d1cfgr, dividers;
    if (!swoop_target_read(target, 0x58024410, &cfgr, error) ||
        !swoop_target_read(target, 0x58024418, &d1cfgr, error) ||
        !swoop_target_read(target, 0x58024430, &dividers, error))
        return FALSE;
    guint prescaler = d1cfgr >> 8 & 0xF; /* 8 to 15 divide by 2 to 512, leaving out 32 */
    guint64 system_hz = (guint64)clock_hz
                        << (prescaler < 8 ? 0 : prescaler - 7 + (prescaler >= 12));
    gboolean on_pll = (cfgr >> 3 & 7) == 3;
    *trace_hz = on_pll ? system_hz * ((dividers >> 9 & 0x7F) + 1) / ((dividers >> 24 & 0x7F) + 1)
                       : system_hz;
    return TRUE;
}

static const SwoopChip chips[] = {
    /* The F1's trace enable takes PB3 over, whatever its mode, so there is nothing to claim. */
    {STM32_CLASSIC("F1", 0x410, 0x412, 0x414, 0x418, 0x420, 0x428, 0x430),
     .pin = {"PB3", SET(0x40021018, BIT(3)),
             .unused = {FIELD(0x40010C00, 0xF000, 0x4000), FIELD(0x40010C00, 0xF000, 0)}}},
    {STM32_CLASSIC("F2", 0x411), STM32_PB3(0x40020400, 0x40023830, 1)},
    {STM32_CLASSIC("F3", 0x422, 0x432, 0x438, 0x439, 0x446), STM32_PB3(0x48000400, 0x40021014, 18)},
    {STM32_CLASSIC("F4", 0x413, 0x419, 0x421, 0x423, 0x431, 0x433, 0x434, 0x441, 0x458, 0x463),
     STM32_PB3(0x40020400, 0x40023830, 1)},
    {STM32_CLASSIC("F7", 0x449, 0x451, 0x452), STM32_PB3(0x40020400, 0x40023830, 1)},
    {STM32_CLASSIC("G4", 0x468, 0x469, 0x479), STM32_PB3(0x48000400, 0x4002104C, 1)},
    {STM32_CLASSIC("L1", 0x416, 0x427, 0x429, 0x436, 0x437), STM32_PB3(0x40020400, 0x4002381C, 1)},
    {STM32_CLASSIC("L4", 0x415, 0x435, 0x461, 0x462, 0x464, 0x470, 0x471),
     STM32_PB3(0x48000400, 0x4002104C, 1)},
    {STM32_CLASSIC("WB", 0x494, 0x495, 0x496), STM32_PB3(0x48000400, 0x5800004C, 1)},
    {STM32_CLASSIC("WL", 0x497), STM32_PB3(0x48000400, 0x5800004C, 1)},
    {STM32_M33("L5", 0xE0044000, 0x472), STM32_PB3(0x42020400, 0x4002104C, 1)},
    {STM32_M33("U5", 0xE0044000, 0x455, 0x476, 0x481, 0x482), STM32_PB3(0x42020400, 0x46020C8C, 1)},
    {STM32_M33("H5", 0x44024000, 0x474, 0x478, 0x484), STM32_PB3(0x42020400, 0x44020C8C, 1)},
    {STM32_H7("H74x/75x", 0x450), STM32_PB3(0x58020400, 0x580244E0, 1),
     .enable = {H7_TRACE_CLOCKS, UNLOCK(0x5C004000), SET(0x5C004000, 1)},
     .trace_clock = stm32h7_trace_clock},
    {STM32_H7("H72x/73x", 0x483), STM32_PB3(0x58020400, 0x580244E0, 1), .enable = {H7_TRACE_CLOCKS},
     .trace_clock = stm32h7_trace_clock},
    {STM32_H7("H7Ax/Bx", 0x480), STM32_PB3(0x58020400, 0x58024540, 1), .enable = {H7_TRACE_CLOCKS},
     .trace_clock = stm32h7_trace_clock},
};

/* Leaves 0 if the ROM table is missing, or is Arm's own, which says nothing about the chip. */
static gboolean read_maker(SwoopTarget *target, guint16 *maker, GError **error)
{
    static const guint32 offsets[] = {CORESIGHT_PIDR4, 0xFE4, 0xFE8};
    guint32 pidr[G_N_ELEMENTS(offsets)];
    for (gsize i = 0; i < G_N_ELEMENTS(offsets); i++)
        if (!swoop_target_peek(target, ROM_TABLE + offsets[i], &pidr[i], error))
            return FALSE;
    *maker = (pidr[0] & 0xF) << 8 | (pidr[2] & 7) << 4 | (pidr[1] >> 4 & 0xF);
    if (*maker == 0x43B)
        *maker = 0;
    return TRUE;
}

static gboolean has_id(const SwoopChip *chip, guint32 id)
{
    for (gsize i = 0; i < G_N_ELEMENTS(chip->ids) && chip->ids[i] != 0; i++)
        if (chip->ids[i] == (id & chip->id_mask))
            return TRUE;
    return FALSE;
}

gboolean swoop_chip_identify(SwoopTarget *target, GError **error)
{
    guint16 maker;
    if (!read_maker(target, &maker, error))
        return FALSE;

    /* A clone has its own maker's code, and ST's id register in the core's private space. */
    guint32 id = 0, id_address = 0;
    for (const SwoopChip *chip = chips; chip < chips + G_N_ELEMENTS(chips); chip++) {
        if (maker != 0 && maker != chip->maker && chip->id_address < ITM_BASE)
            continue;
        if (chip->id_address != id_address &&
            !swoop_target_peek(target, chip->id_address, &id, error))
            return FALSE;
        id_address = chip->id_address;
        if (has_id(chip, id)) {
            target->chip = chip;
            break;
        }
    }
    return TRUE;
}
