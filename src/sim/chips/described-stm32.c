/* STM32 families, with the addresses and bits of ST's device headers. */
#include "sim/chips/described.h"

/* clang-format off */
#define ALL 0xFFFFFFFFU
#define SET(address, bit) {address, SIM_BIT(bit), SIM_BIT(bit)}
#define ST(table, id) .rom_table = (table), .maker = 0x020, .part = (id)
#define REGISTERS(...) .registers = (const SimRegister[]){__VA_ARGS__, {NULL}}

#define DBGMCU(base, id, bits, ...) \
    {"DBGMCU_IDCODE", base, 0x10006000 | (id), .is_debug = TRUE}, \
    {"DBGMCU_CR", (base) + 4, 0, bits, .is_debug = TRUE, __VA_ARGS__}

/* It is in reach during sleep, which only spares a read of it from counting as a violation. */
#define FLASH_ACR(address) {"FLASH_ACR", address, 0, ALL, .is_debug = TRUE}

#define PORT_B(base, enable, bit, moder) \
    {"RCC_GPIOBEN", enable, 0, ALL}, \
    {"GPIOB_MODER", base, moder, ALL, .needs = SET(enable, bit)}, \
    {"GPIOB_OSPEEDR", (base) + 0x08, 0xC0, ALL, .needs = SET(enable, bit)}, \
    {"GPIOB_AFRL", (base) + 0x20, 0, ALL, .needs = SET(enable, bit)}
#define PB3_ON_AF0(base) {base, 0xC0, 0x80}, {(base) + 0x20, 0xF000, 0}
#define PB3_IN_MODE(base, enable, bit, mode) .pin_in_use = {SET(enable, bit), {base, 0xC0, (mode) << 6}}
#define OUTPUT 1
#define ANALOG 3 /* as a comparator's input */

#define CLASSIC(chip, model, id, acr, gpio, enable, bit, use) \
    {chip, &(model), ST(0xE00FF000, id), \
     REGISTERS(DBGMCU(0xE0042000, id, 0xE7, ), FLASH_ACR(acr), PORT_B(gpio, enable, bit, 0x280)), \
     .clocked_in_sleep = {SET(0xE0042004, 0)}, .has_swo = TRUE, \
     .trace_clocked = {SET(0xE0042004, 5)}, \
     .pin_is_swo = {{0xE0042004, 0xC0, 0}, PB3_ON_AF0(gpio)}, PB3_IN_MODE(gpio, enable, bit, use)}

#define TRUSTZONE(chip, port, dbgmcu, id, enable, use) \
    {chip, &sim_cortex_m33, port, ST(0xE00FE000, id), \
     REGISTERS(DBGMCU(dbgmcu, id, 0xF6, ), FLASH_ACR(0x40022000), \
               PORT_B(0x42020400, enable, 1, 0xFFFFFEBF)), \
     .has_swo = TRUE, .trace_clocked = {SET((dbgmcu) + 4, 5)}, \
     .pin_is_swo = {{(dbgmcu) + 4, 0xD0, 0x10}, PB3_ON_AF0(0x42020400)}, \
     PB3_IN_MODE(0x42020400, enable, 1, use)}

/* It runs from PLL1, whose P divides by 2 and R by 4. */
#define H7(chip, id, enable) \
    {chip, &sim_cortex_m7, ST(0xE00FE000, id), \
     REGISTERS(DBGMCU(0x5C001000, id, 0x10700187, ), PORT_B(0x58020400, enable, 1, 0xFFFFFEBF), \
               {"RCC_CFGR", 0x58024410, 0x1B}, {"RCC_D1CFGR", 0x58024418}, \
               {"RCC_PLLCFGR", 0x5802442C, 0x01FF0000}, {"RCC_PLL1DIVR", 0x58024430, 0x03010280}), \
     .clocked_in_sleep = {SET(0x5C001004, 0)}, .has_swo = TRUE, .swo_block = 0x5C003000, \
     .trace_clocked = {{0x5C001004, 0x700000, 0x700000}}, .tpiu_hangs = TRUE, .trace_ratio = 0.5, \
     .pin_is_swo = {PB3_ON_AF0(0x58020400)}, PB3_IN_MODE(0x58020400, enable, 1, OUTPUT)}

#define SMALL(chip, model, table, id, bits, enable, bit, ...) \
    {chip, &(model), ST(table, id), \
     REGISTERS(DBGMCU(0x40015800, id, bits, .needs = SET(enable, bit), .is_tried = TRUE), \
               FLASH_ACR(0x40022000), {"RCC_DBGEN", enable, 0, ALL, .is_debug = TRUE}), __VA_ARGS__}

const SimDescription sim_stm32_descriptions[] = {
    /* Firmware reads PB3 as an input, which is how reset leaves it, once AFIO has freed it. */
    {"stm32f1", &sim_cortex_m3, ST(0xE00FF000, 0x410),
     REGISTERS(DBGMCU(0xE0042000, 0x410, 0x1FFE7, ), FLASH_ACR(0x40022000),
               {"RCC_APB2ENR", 0x40021018, 0, ALL},
               {"GPIOB_CRL", 0x40010C00, 0x44444444, ALL, .needs = SET(0x40021018, 3)}),
     .clocked_in_sleep = {SET(0xE0042004, 0)}, .has_swo = TRUE,
     .trace_clocked = {SET(0xE0042004, 5)}, .pin_is_swo = {{0xE0042004, 0xE0, 0x20}},
     .pin_in_use = {SET(0x40021018, 0), SET(0x40021018, 3)}},
    CLASSIC("stm32f2", sim_cortex_m3, 0x411, 0x40023C00, 0x40020400, 0x40023830, 1, OUTPUT),
    CLASSIC("stm32f3", sim_cortex_m4, 0x422, 0x40022000, 0x48000400, 0x40021014, 18, OUTPUT),
    CLASSIC("stm32g4", sim_cortex_m4, 0x469, 0x40022000, 0x48000400, 0x4002104C, 1, OUTPUT),
    CLASSIC("stm32l1", sim_cortex_m3, 0x437, 0x40023C00, 0x40020400, 0x4002381C, 1, ANALOG),
    CLASSIC("stm32l4", sim_cortex_m4, 0x415, 0x40022000, 0x48000400, 0x4002104C, 1, ANALOG),
    CLASSIC("stm32wb", sim_cortex_m4, 0x495, 0x58004000, 0x48000400, 0x5800004C, 1, ANALOG),
    CLASSIC("stm32wl", sim_cortex_m4, 0x497, 0x58004000, 0x48000400, 0x5800004C, 1, ANALOG),
    TRUSTZONE("stm32l5", 0, 0xE0044000, 0x472, 0x4002104C, ANALOG),
    TRUSTZONE("stm32u3", 0, 0xE0044000, 0x454, 0x40030C8C, ANALOG),
    TRUSTZONE("stm32h5", 1, 0x44024000, 0x484, 0x44020C8C, OUTPUT),
    {"stm32wba", &sim_cortex_m33, 1, ST(0xE00FE000, 0x492),
     REGISTERS(DBGMCU(0xE0044000, 0x492, 6, ), FLASH_ACR(0x40022000),
               PORT_B(0x42020400, 0x46020C8C, 1, 0xFFFFFEBF)),
     .has_swo = TRUE, .pin_is_swo = {PB3_ON_AF0(0x42020400)},
     PB3_IN_MODE(0x42020400, 0x46020C8C, 1, ANALOG)},
    H7("stm32h723", 0x483, 0x580244E0),
    H7("stm32h7a3", 0x480, 0x58024540),
    {"stm32h7s3", &sim_cortex_m7, 1, ST(0xE00FE000, 0x485), .external_flash = 0x70000000,
     REGISTERS(DBGMCU(0x5C001000, 0x485, 0x10310007, )), .clocked_in_sleep = {SET(0x5C001004, 0)},
     .tpiu_hangs = TRUE},
    {"stm32n6", &sim_cortex_m55, 1, ST(0xE00FE000, 0x486), .external_flash = 0x70000000,
     REGISTERS(DBGMCU(0x44001000, 0x486, 0x90300007, )), .clocked_in_sleep = {SET(0x44001004, 0)},
     .tpiu_hangs = TRUE},
    /* Its DBGMCU takes a debugger's writes with or without its clock. */
    {"stm32f0", &sim_cortex_m0, ST(0xE00FF000, 0x440),
     REGISTERS(DBGMCU(0x40015800, 0x440, 6, ))},
    SMALL("stm32c0", sim_cortex_m0plus, 0xF0000000, 0x453, 6, 0x4002103C, 27, ),
    SMALL("stm32u0", sim_cortex_m0plus, 0xF0000000, 0x489, 6, 0x40021050, 0, ),
    SMALL("stm32l0", sim_cortex_m0plus, 0xF0000000, 0x447, 7, 0x40021034, 22,
          .clocked_in_sleep = {SET(0x40015804, 0)}),
    {NULL},
};
/* clang-format on */
