#include "target/chips/chips.h"

#include "target/chips/trace-clocks.h"
#include "target/registers.h"

#define MAKER_ATMEL 0x01F
#define MAKER_FREESCALE 0x00E
#define MAKER_NORDIC 0x244
#define MAKER_NXP 0x015
#define MAKER_RASPBERRY_PI 0x913
#define MAKER_RENESAS 0x423
#define MAKER_SILICON_LABS 0x673
#define MAKER_ST 0x020

/* The table reads best with a step to a line, which the formatter would not keep. */
/* clang-format off */
#define BIT(n) (1U << (n))
#define SET(address, bits, ...) {address, bits, bits, SWOOP_CHANGE_FLAGS, __VA_ARGS__}
#define CLEAR(address, bits, ...) {address, bits, 0, SWOOP_CHANGE_FLAGS, __VA_ARGS__}
#define FIELD(address, mask, value, ...) {address, mask, value, SWOOP_CHANGE_FIELD, __VA_ARGS__}
#define WORD(address, value) FIELD(address, G_MAXUINT32, value)
#define UNLOCK(block) {block, 0, 0, SWOOP_CHANGE_LOCK, KEPT}
#define COMMAND(address, value, ...) {address, 0, value, SWOOP_CHANGE_COMMAND, __VA_ARGS__}
#define KEPT .outlives_reset = TRUE
#define ID(address, mask, ...) .id_address = (address), .id_mask = (mask), .ids = {__VA_ARGS__}

#define STM32(family, idcode, ...) \
    .name = "STM32" family, .maker = MAKER_ST, ID(idcode, 0xFFF, __VA_ARGS__)

/* PB3 resets to alternate function 0, which is SWO. */
#define PB3(gpiob, clock_register, clock_bit, ...) \
    .pin = {"PB3", {clock_register, BIT(clock_bit)}, \
            .traced = {FIELD(gpiob, 0xC0, 0x80), FIELD((gpiob) + 0x20, 0xF000, 0)}, \
            .claim = {FIELD((gpiob) + 0x20, 0xF000, 0), FIELD((gpiob) + 8, 0xC0, 0xC0), \
                      FIELD(gpiob, 0xC0, 0x80)}, __VA_ARGS__}

/* Analog mode is how unused pins are parked, unless the pin can be a comparator's input. */
#define STM32_PB3(gpiob, ...) PB3(gpiob, __VA_ARGS__, .unused = {FIELD(gpiob, 0xC0, 0xC0)})
#define STM32_ANALOG_PB3(...) PB3(__VA_ARGS__, )

/* DBGMCU_CR follows IDCODE: asynchronous trace mode, then the enable bits. */
#define STM32_DBGMCU(idcode, trace_bits, sleep_bits) \
    .enable = {FIELD((idcode) + 4, 0xC0, 0, KEPT), SET((idcode) + 4, trace_bits, KEPT)}, \
    .debug_sleep = SET((idcode) + 4, sleep_bits, KEPT)
#define STM32_CLASSIC(family, ...) \
    STM32(family, 0xE0042000, __VA_ARGS__), STM32_DBGMCU(0xE0042000, BIT(5), 7)
#define STM32_M33(family, idcode, ...) \
    STM32(family, idcode, __VA_ARGS__), STM32_DBGMCU(idcode, BIT(4) | BIT(5), 6)

/* ST's errata sheets or its forum report the WFI erratum for F1 to F4, G4, L0, L1, L4, U0 and U5.
 * Their siblings have the same kind of flash interface. */
#define ERRATUM(flash_acr, latency) .wait_states = {flash_acr, latency}

/* Here DBGMCU is a peripheral, with a clock of its own. */
#define STM32_M0(family, sleep_bits, clock_register, clock_bit, ...) \
    STM32(family, 0x40015800, __VA_ARGS__), .no_swo = TRUE, \
    .debug_sleep = SET(0x40015804, sleep_bits, KEPT, .gate = {clock_register, BIT(clock_bit)})

#define STM32_H7(family, ...) \
    STM32(family, 0x5C001000, __VA_ARGS__), .debug_sleep = SET(0x5C001004, 7, KEPT), \
    .dbgmcu_bits = 0x107001BF, .swo_block = 0x5C003000, .trace_clock = swoop_stm32h7_trace_clock, \
    .clock_first = TRUE, .core_part = PART_M7
#define H7_TRACE_CLOCKS SET(0x5C001004, 0x00700000, KEPT), UNLOCK(0x5C003000)

/* A Nordic pin resets to an input with its buffer disconnected. */
#define NRF_UNUSED(pin_cnf) FIELD(pin_cnf, 0xF, 2)
#define NRF52(chip, ...) \
    .name = "nRF52" chip, .maker = MAKER_NORDIC, .core_part = PART_M4, \
    ID(0x10000100, G_MAXUINT32, __VA_ARGS__)
#define NRF52_SERIAL_TRACE FIELD(0x4000055C, 0x30000, 0x10000, KEPT)
#define NRF52_SWO(pin_name, pin_cnf) \
    .enable = {NRF52_SERIAL_TRACE}, .trace_clock = swoop_nrf52_trace_clock, \
    .pin = {pin_name, .traced = {NRF52_SERIAL_TRACE}, .unused = {NRF_UNUSED(pin_cnf)}, \
            .claim = {WORD(pin_cnf, 0x301)}}

/* These share a part number, and differ in the version of their analog block. Their pins reset to
 * GPIO, where use cannot be told from disuse. */
#define IMXRT10(chip, version) \
    .name = "i.MX RT10" chip, .special_reset = TRUE, \
    .experimental = TRUE, .part = 0x88C, .core_part = PART_M7, \
    ID(0x400D8260, 0xFF0000, (version) << 16), .trace_clock = swoop_imxrt10_trace_clock
#define IMXRT10_TRACE_CLOCK SET(0x400FC068, 3U << 22)

/* A pin whose mode is 0 may still be an analog input, if its port has a share of an analog bus. */
#define EFR32_SERIES_2(chip, port_a_mode, ...) \
    .name = "EFR32x" chip, .special_reset = TRUE, \
    .experimental = TRUE, .maker = MAKER_SILICON_LABS, \
    .core_part = PART_M33, ID(0x0FE08004, 0x3F0000, __VA_ARGS__), .clock_first = TRUE, \
    .pin = {"PA03", {0x40008064, BIT(26)}, .traced = {SET(0x4003C444, 1)}, \
            .unused = {FIELD(port_a_mode, 0xF000, 0), WORD(0x4003C320, 0)}, \
            .claim = {SET(0x4003C444, 1), FIELD(port_a_mode, 0xF000, 0x4000)}}

const SwoopChip swoop_chips[] = {
    /* The F1's trace enable takes PB3 over, whatever its mode, so there is nothing to claim. An input
     * looks as reset left it, but PB3 stays a JTAG pin unless the firmware uses AFIO. */
    {STM32_CLASSIC("F1", 0x410, 0x412, 0x414, 0x418, 0x420, 0x428, 0x430), ERRATUM(0x40022000, 7),
     .pin = {"PB3", {0x40021018, BIT(3)}, .traced = {SET(0xE0042004, BIT(5))},
             .unused = {FIELD(0x40010C00, 0xF000, 0x4000), CLEAR(0x40021018, BIT(0))},
             .parked = {FIELD(0x40010C00, 0xF000, 0)}}},
    /* The first revision of the F4 has the F2's id. */
    {STM32_CLASSIC("F4", 0x411, 0x413, 0x419, 0x421, 0x423, 0x431, 0x433, 0x434, 0x441, 0x458,
                   0x463),
     .core_part = PART_M4, ERRATUM(0x40023C00, 15), STM32_PB3(0x40020400, 0x40023830, 1)},
    {STM32_CLASSIC("F2", 0x411), ERRATUM(0x40023C00, 15), STM32_PB3(0x40020400, 0x40023830, 1)},
    {STM32_CLASSIC("F3", 0x422, 0x432, 0x438, 0x439, 0x446), ERRATUM(0x40022000, 7),
     STM32_PB3(0x48000400, 0x40021014, 18)},
    {STM32_CLASSIC("F7", 0x449, 0x451, 0x452), .dbgmcu_bits = 0xE7,
     STM32_PB3(0x40020400, 0x40023830, 1)},
    {STM32_CLASSIC("G4", 0x468, 0x469, 0x479), ERRATUM(0x40022000, 15),
     STM32_PB3(0x48000400, 0x4002104C, 1)},
    {STM32_CLASSIC("L1", 0x416, 0x427, 0x429, 0x436, 0x437), ERRATUM(0x40023C00, 1),
     STM32_ANALOG_PB3(0x40020400, 0x4002381C, 1)},
    {STM32_CLASSIC("L4", 0x415, 0x435, 0x461, 0x462, 0x464, 0x470, 0x471), ERRATUM(0x40022000, 15),
     STM32_ANALOG_PB3(0x48000400, 0x4002104C, 1)},
    {STM32_CLASSIC("WB", 0x494, 0x495, 0x496), ERRATUM(0x58004000, 7),
     STM32_ANALOG_PB3(0x48000400, 0x5800004C, 1)},
    {STM32_CLASSIC("WL", 0x497), ERRATUM(0x58004000, 7),
     STM32_ANALOG_PB3(0x48000400, 0x5800004C, 1)},
    {STM32_M33("L5", 0xE0044000, 0x472), ERRATUM(0x40022000, 15),
     STM32_ANALOG_PB3(0x42020400, 0x4002104C, 1)},
    {STM32_M33("U3", 0xE0044000, 0x42A, 0x454), ERRATUM(0x40022000, 15),
     STM32_ANALOG_PB3(0x42020400, 0x40030C8C, 1)},
    {STM32_M33("U5", 0xE0044000, 0x455, 0x476, 0x481, 0x482), ERRATUM(0x40022000, 15),
     STM32_ANALOG_PB3(0x42020400, 0x46020C8C, 1)},
    /* It has no trace bits. */
    {STM32("WBA", 0xE0044000, 0x492, 0x4B0, 0x4B2), .experimental = TRUE, ERRATUM(0x40022000, 15),
     .debug_sleep = SET(0xE0044004, 6, KEPT), STM32_ANALOG_PB3(0x42020400, 0x46020C8C, 1)},
    {STM32_M33("H5", 0x44024000, 0x474, 0x478, 0x484), .core_part = PART_M33,
     STM32_PB3(0x42020400, 0x44020C8C, 1)},
    {STM32_H7("H74x/75x", 0x450), .second_core_part = PART_M4, STM32_PB3(0x58020400, 0x580244E0, 1),
     .enable = {H7_TRACE_CLOCKS, UNLOCK(0x5C004000), SET(0x5C004000, 1, KEPT)}},
    {STM32_H7("H72x/73x", 0x483), STM32_PB3(0x58020400, 0x580244E0, 1),
     .enable = {H7_TRACE_CLOCKS}},
    {STM32_H7("H7Ax/Bx", 0x480), STM32_PB3(0x58020400, 0x58024540, 1),
     .enable = {H7_TRACE_CLOCKS}},
    {STM32("H7Rx/Sx", 0x5C001000, 0x485), .core_part = PART_M7, .no_recipe = TRUE,
     .debug_sleep = SET(0x5C001004, 7, KEPT), .dbgmcu_bits = 0x10310007},
    {.name = "STM32N6", .maker = MAKER_ST, .core_part = PART_M55, .no_recipe = TRUE,
     .debug_sleep = SET(0x44001004, 7, KEPT)},
    {STM32_M0("F0", 6, 0x40021018, 22, 0x440, 0x442, 0x444, 0x445, 0x448), .core_part = PART_M0},
    {STM32_M0("C0", 6, 0x4002103C, 27, 0x443, 0x44C, 0x44D, 0x453, 0x493),
     .core_part = PART_M0_PLUS, ERRATUM(0x40022000, 7)},
    {STM32_M0("G0", 6, 0x4002103C, 27, 0x456, 0x460, 0x466, 0x467),
     .core_part = PART_M0_PLUS, ERRATUM(0x40022000, 7)},
    {STM32_M0("L0", 7, 0x40021034, 22, 0x417, 0x425, 0x447, 0x457),
     .core_part = PART_M0_PLUS, ERRATUM(0x40022000, 1)},
    {STM32_M0("U0", 6, 0x40021050, 0, 0x459, 0x489),
     .core_part = PART_M0_PLUS, ERRATUM(0x40022000, 7)},

    {NRF52("832", 0x52832), NRF52_SWO("P0.18", 0x50000748)},
    {NRF52("833", 0x52833), NRF52_SWO("P1.00", 0x50000A00)},
    {NRF52("840", 0x52840), NRF52_SWO("P1.00", 0x50000A00),
     .external_flash = {0x12000000, 0x08000000}},
    {NRF52("805/810/811/820", 0x52805, 0x52810, 0x52811, 0x52820), .no_swo = TRUE},
    {.name = "nRF5340", .maker = MAKER_NORDIC, .core_part = PART_M33,
     ID(0x00FF020C, G_MAXUINT32, 0x5340), .trace_clock = swoop_nrf53_trace_clock,
     .external_flash = {0x10000000, 0x10000000},
     .pin = {"P0.11", .traced = {FIELD(0x5084272C, 0x70000000, 0x70000000)},
             .unused = {FIELD(0x5084272C, 0x7000000F, 2)},
             .claim = {CLEAR(0x500034C0, BIT(11)), WORD(0x5084272C, 0x70000301)}},
     .enable = {SET(0xE0080500, 1), COMMAND(0xE0080004, 1, .stop = {0xE0080008, 1}),
                WORD(0xE0080508, 11)}},
    {.name = "nRF91", .maker = MAKER_NORDIC, .core_part = PART_M33,
     ID(0x00FF020C, 0xFFFFFF00, 0x9100), .no_swo = TRUE},
    {.name = "nRF54L05/10/15", .experimental = TRUE, .maker = MAKER_NORDIC, .core_part = PART_M33,
     ID(0x00FFC31C, G_MAXUINT32, 0x54B05, 0x54B10, 0x54B15),
     .trace_clock = swoop_nrf54l_trace_clock,
     .pin = {"P2.07", .traced = {SET(0x50053500, 1)},
             .unused = {NRF_UNUSED(0x5005049C), NRF_UNUSED(0x50050498)},
             .claim = {WORD(0x5005049C, 0xF01), WORD(0x50050498, 0xF01)}},
     .enable = {SET(0x50053500, 1, KEPT)}},
    {.name = "nRF54LS05", .maker = MAKER_NORDIC, .core_part = PART_M33,
     ID(0x00FFC31C, G_MAXUINT32, 0x054BE10A, 0x054BE10B), .no_swo = TRUE},
    {.name = "nRF54LV10", .maker = MAKER_NORDIC, .core_part = PART_M33,
     ID(0x00FFC31C, G_MAXUINT32, 0x054BD10A), .no_recipe = TRUE},

    {.name = "SAMD21", .maker = MAKER_ATMEL, .core_part = PART_M0_PLUS,
     ID(0x41002118, 0xFFBF0000, 0x10010000), .no_swo = TRUE},
    {.name = "SAMD5x/E5x", .experimental = TRUE, .maker = MAKER_ATMEL, .core_part = PART_M4,
     ID(0x41002118, 0xFF800000, 0x60000000, 0x61800000),
     .pin = {"PB30", .traced = {FIELD(0x410080BC, 0x0F000000, 0x07000000), SET(0x410080DC, BIT(16))},
             .unused = {FIELD(0x410080DC, 0xFF0000, 0), CLEAR(0x41008080, BIT(30))},
             .claim = {FIELD(0x410080BC, 0x0F000000, 0x07000000),
                       FIELD(0x410080DC, 0xFF0000, BIT(16))}},
     .enable = {FIELD(0x40001D3C, 0x4F, 0x40)}},
    {.name = "SAME70/S70/V70/V71", .maker = MAKER_ATMEL, .core_part = PART_M7,
     ID(0x400E0940, 0x0FF00000, 0x01000000, 0x01100000, 0x01200000, 0x01300000),
     .trace_clock = swoop_samx7_trace_clock,
     .pin = {"PB5", .traced = {CLEAR(0x40088114, BIT(5))}, .claim = {CLEAR(0x40088114, BIT(5))}},
     .enable = {CLEAR(0x400E06E4, 1, .key = 0x504D4300), FIELD(0x400E064C, 0xFF7, 4),
                COMMAND(0x400E0600, BIT(11), .running = {0x400E0608, BIT(11)},
                        .stop = {0x400E0604, BIT(11)})}},

    {.name = "LPC55", .special_reset = TRUE,
     .experimental = TRUE, .maker = MAKER_NXP, .core_part = PART_M33,
     ID(0x40000FFC, 0xFFFFF0, 0x426B0), .trace_clock = swoop_lpc55_trace_clock,
     .pin = {"PIO0_10", {0x40000200, BIT(13)}, .traced = {FIELD(0x40001028, 0xF, 6)},
             .unused = {FIELD(0x40001028, 0x10F, 0)}, .claim = {FIELD(0x40001028, 0x4F, 0x46)}},
     .enable = {FIELD(0x40000268, 7, 0), CLEAR(0x40000308, BIT(29) | BIT(30))}},
    {.name = "Kinetis K", .experimental = TRUE, .maker = MAKER_FREESCALE, .core_part = PART_M4,
     ID(0x40048024, 0x00F00000, 0),
     .pin = {"PTA2", {0x40048038, BIT(9)}, .traced = {FIELD(0x40049008, 0x700, 0x700)},
             .unused = {FIELD(0x40049008, 0x700, 0)}, .claim = {FIELD(0x40049008, 0x700, 0x700)}},
     .enable = {SET(0x40048004, BIT(12)), CLEAR(0xE0080014, BIT(5), .optional = TRUE),
                CLEAR(0x4004806C, BIT(31), .optional = TRUE)}},
    {IMXRT10("1x", 0x6D),
     .pin = {"GPIO_AD_09", .traced = {FIELD(0x401F8024, 7, 3)}, .claim = {WORD(0x401F8024, 3)}},
     .enable = {IMXRT10_TRACE_CLOCK}},
    {IMXRT10("2x", 0x6B),
     .pin = {"GPIO_AD_B0_11", .traced = {FIELD(0x401F80E8, 7, 6)},
             .claim = {WORD(0x401F80CC, 5), WORD(0x401F8240, 0), WORD(0x401F80E8, 6),
                       WORD(0x401F825C, 0x6020)}},
     .enable = {IMXRT10_TRACE_CLOCK}},
    {IMXRT10("5x", 0x6A),
     .pin = {"GPIO_B0_13", .traced = {FIELD(0x401F8170, 7, 2)}, .claim = {WORD(0x401F8170, 2)}},
     .enable = {IMXRT10_TRACE_CLOCK}},
    {IMXRT10("6x", 0x6C),
     .pin = {"GPIO_AD_B0_10", .traced = {FIELD(0x401F80E4, 0xF, 9)},
             .unused = {FIELD(0x401F80E4, 0xF, 0)},
             .claim = {WORD(0x401F80E4, 9), WORD(0x401F82D4, 0xB0A1)}},
     .enable = {CLEAR(0x400FC068, 3U << 22), FIELD(0x400FC018, 3U << 14, 1U << 14),
                FIELD(0x400FC024, 3U << 25, 2U << 25), IMXRT10_TRACE_CLOCK}},
    {.name = "i.MX RT117x", .special_reset = TRUE,
     .experimental = TRUE, .part = 0x8C6, .core_part = PART_M7,
     .swo_block = 0xE0048000, .trace_clock = swoop_unknown_trace_clock, .clock_first = TRUE,
     .external_flash = {0x30000000, 0x10000000},
     .pin = {"GPIO_LPSR_11", .traced = {FIELD(0x40C0802C, 0xF, 7)},
             .unused = {FIELD(0x40C0802C, 0xF, 0)},
             .claim = {WORD(0x40C0802C, 7), WORD(0x40C0806C, 2)}},
     .enable = {UNLOCK(0xE0043000), SET(0xE0043000, 0xFF), UNLOCK(0xE0045000),
                SET(0xE0045000, 0xFF), UNLOCK(0xE0048000)}},

    {.name = "EFR32xG12", .special_reset = TRUE,
     .experimental = TRUE, .maker = MAKER_SILICON_LABS, .core_part = PART_M4,
     ID(0x0FE081FC, 0xFF0000, 28 << 16, 29 << 16, 30 << 16, 31 << 16, 32 << 16, 33 << 16, 37 << 16,
        38 << 16, 39 << 16),
     .trace_clock = swoop_efr32_trace_clock,
     .pin = {"PF2", {0x400E40B0, BIT(3)}, .traced = {SET(0x4000A440, BIT(4))},
             .unused = {FIELD(0x4000A0F4, 0xF00, 0)},
             .claim = {SET(0x4000A440, BIT(4)), FIELD(0x4000A444, 0x3F, 0),
                       FIELD(0x4000A0F4, 0xF00, 0x400)}},
     .enable = {SET(0x400E40B0, BIT(3)),
                COMMAND(0x400E4060, BIT(4), .running = {0x400E4090, BIT(4)},
                        .stop = {0x400E4060, BIT(5)})}},
    {EFR32_SERIES_2("G22", 0x4003C004, 22 << 16), .trace_clock = swoop_efr32x22_trace_clock},
    {EFR32_SERIES_2("G23", 0x4003C034, 23 << 16), .trace_clock = swoop_efr32x22_trace_clock},
    {EFR32_SERIES_2("G24/26/28", 0x4003C034, 24 << 16, 26 << 16, 28 << 16),
     .trace_clock = swoop_efr32x24_trace_clock},
    {.name = "EFR32xG21/25/27/29", .special_reset = TRUE,
     .maker = MAKER_SILICON_LABS, .core_part = PART_M33,
     ID(0x0FE08004, 0x3F0000, 21 << 16, 25 << 16, 27 << 16, 29 << 16), .no_recipe = TRUE},

    /* Its trace clock is in a byte that a key protects, beside those of the system's clocks. */
    {.name = "Renesas RA", .maker = MAKER_RENESAS, .no_recipe = TRUE},

    {.name = "RP2040", .special_reset = TRUE,
     .maker = MAKER_RASPBERRY_PI, .part = 0x002, .no_swo = TRUE,
     .external_flash = {0x10000000, 0x04000000}},
    {.name = "RP2350", .special_reset = TRUE,
     .maker = MAKER_RASPBERRY_PI, .part = 0x040, .no_swo = TRUE,
     .external_flash = {0x10000000, 0x10000000}},
    {NULL},
};
/* clang-format on */
