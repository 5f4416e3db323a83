/* The other makers' chips. Where a divider or a source can be chosen, it is as start-up code might
 * leave it, so that the trace clock is not simply the core's. */
#include "sim/chips/described.h"

/* clang-format off */
#define ALL 0xFFFFFFFFU
#define SET(address, bit) {address, SIM_BIT(bit), SIM_BIT(bit)}
#define CLEAR(address, bit) {address, SIM_BIT(bit), 0}
#define TABLE(address, designer, number) .rom_table = (address), .maker = (designer), .part = (number)
#define REGISTERS(...) .registers = (const SimRegister[]){__VA_ARGS__, {NULL}}

#define NORDIC(address) TABLE(address, 0x244, 0x007)
#define NRF52(chip, number, pin) \
    {chip, &sim_cortex_m4, NORDIC(0xE00FF000), \
     REGISTERS({"FICR_PART", 0x10000100, number}, {"PIN_CNF", pin, 2, 0x3070F}, \
               {"TRACECONFIG", 0x4000055C, 1, 0x30003, .is_debug = TRUE}), \
     .has_swo = TRUE, .trace_clocked = {{0x4000055C, 0x30000, 0x10000}}, .trace_hz = 16000000, \
     .pin_is_swo = {{pin, 0x701, 0x301}}, .pin_in_use = {{pin, 0xF, 0xC}}}
#define NORDIC_WITHOUT_SWO(chip, model, table, address, number) \
    {chip, &(model), NORDIC(table), REGISTERS({"FICR_PART", address, number}), .tpiu_hangs = TRUE}

/* NXP's SDK gates the trace clock. Its root is 528 MHz × 18 / 24 from PFD2, divided by 3. */
#define IMXRT10(chip, version, pad, function, ...) \
    {chip, &sim_cortex_m7, TABLE(0xE00FD000, 0x00E, 0x88C), .external_flash = 0x60000000, \
     REGISTERS({"DIGPROG", 0x400D8260, (version) << 16}, {"CCM_CCGR0", 0x400FC068, 0xFF3FFFFF, ALL}, \
               {"CCM_CBCMR", 0x400FC018, 1 << 14, ALL}, {"CCM_CSCDR1", 0x400FC024, 2 << 25, ALL}, \
               {"PFD_528", 0x400D8100, 0x1018101B}, {"SW_MUX_CTL", pad, 5, 0x1F}, __VA_ARGS__), \
     .has_swo = TRUE, .trace_clocked = {{0x400FC068, 3 << 22, 3 << 22}}, .tpiu_hangs = TRUE, \
     .trace_hz = 132000000, .pin_is_swo = {{pad, 0xF, function}}, .pin_in_use = {{pad, 0xF, 5}}}

/* The core runs at half of the system clock, and trace at a quarter. */
#define EFR32_SERIES_2(chip, family, mode, trace_control) \
    {chip, &sim_cortex_m33, TABLE(0xE00FE000, 0x673, 0x001), \
     REGISTERS({"DEVINFO_PART", 0x0FE08004, 0x01000000 | (family) << 16 | 1000}, \
               {"CMU_CLKEN0", 0x40008064, 0, ALL}, {"CMU_SYSCLKCTRL", 0x40008070, 0x1003}, \
               {"CMU_TRACECLKCTRL", 0x40008080, trace_control}, \
               {"GPIO_PORTA_MODEL", mode, 0, ALL, .needs = SET(0x40008064, 26)}, \
               {"GPIO_ABUSALLOC", 0x4003C320, 0, ALL, .needs = SET(0x40008064, 26)}, \
               {"GPIO_TRACEROUTEPEN", 0x4003C444, 0, 7, .needs = SET(0x40008064, 26)}), \
     .has_swo = TRUE, .trace_ratio = 0.5, \
     .pin_is_swo = {SET(0x4003C444, 0), {mode, 0xF000, 0x4000}}, \
     .pin_in_use = {SET(0x40008064, 26), SET(0x4003C320, 16)}}

#define KEY 0xC5ACCE55
#define FUNNEL(name, base) \
    {name "_LAR", (base) + 0xFB0, 0, ALL, .is_debug = TRUE, .is_key = TRUE}, \
    {name "_LSR", (base) + 0xFB4, .is_debug = TRUE}, \
    {name "_CTRL", base, 0x300, 0xFFF, .is_debug = TRUE, .needs = {(base) + 0xFB0, ALL, KEY}}

const SimDescription sim_other_descriptions[] = {
    NRF52("nrf52832", 0x52832, 0x50000748),
    NRF52("nrf52833", 0x52833, 0x50000A00),
    NORDIC_WITHOUT_SWO("nrf52810", sim_cortex_m4, 0xE00FF000, 0x10000100, 0x52810),
    NORDIC_WITHOUT_SWO("nrf9160", sim_cortex_m33, 0xE00FE000, 0x00FF020C, 0x9160),
    NORDIC_WITHOUT_SWO("nrf54ls05", sim_cortex_m33, 0xE00FE000, 0x00FFC31C, 0x054BE10B),
    NORDIC_WITHOUT_SWO("nrf54lv10", sim_cortex_m33, 0xE00FE000, 0x00FFC31C, 0x054BD10A),
    {"nrf5340", &sim_cortex_m33, NORDIC(0xE00FE000), .external_flash = 0x10000000,
     REGISTERS({"FICR_PART", 0x00FF020C, 0x5340}, {"TAD_ENABLE", 0xE0080500, 0, 1},
               {"TAD_CLOCKSTART", 0xE0080004, .commands = {{1, SET(0xE0080FFC, 0)}}},
               {"TAD_CLOCKSTOP", 0xE0080008, .commands = {{1, CLEAR(0xE0080FFC, 0)}}},
               {"the trace clock", 0xE0080FFC, 0, 1}, {"TAD_PSEL_TRACEDATA0", 0xE0080508, ALL, ALL},
               {"TAD_TRACEPORTSPEED", 0xE0080518, 1}, {"SPU_GPIOPORT0_PERM", 0x500034C0, ALL, ALL},
               {"P0_PIN_CNF11", 0x5084272C, 2, ALL}),
     .has_swo = TRUE, .trace_clocked = {SET(0xE0080500, 0), SET(0xE0080FFC, 0)},
     .trace_hz = 32000000, .pin_in_use = {{0x5084272C, ALL, 3}},
     .pin_is_swo = {{0xE0080508, ALL, 11}, {0x5084272C, 0x70000000, 0x70000000}}},
    {"nrf54l10", &sim_cortex_m33, NORDIC(0xE00FE000),
     REGISTERS({"FICR_PART", 0x00FFC31C, 0x54B10}, {"TAD_TRACEPORTSPEED", 0x50053518, 1},
               {"TAD_ENABLE", 0x50053500, 0, 1, .is_debug = TRUE},
               {"P2_PIN_CNF6", 0x50050498, 2, ALL}, {"P2_PIN_CNF7", 0x5005049C, 2, ALL}),
     .has_swo = TRUE, .trace_clocked = {SET(0x50053500, 0)}, .trace_ratio = 0.5,
     .pin_is_swo = {SET(0x50053500, 0), {0x5005049C, 0xF01, 0xF01}},
     .pin_in_use = {{0x50050498, ALL, 3}}},

    {"samd21", &sim_cortex_m0plus, TABLE(0x41003000, 0x01F, 0xCD0),
     REGISTERS({"DSU_DID", 0x41002118, 0x10010305})},
    {"same54", &sim_cortex_m4, TABLE(0x41003000, 0x01F, 0xCD0),
     REGISTERS({"DSU_DID", 0x41002118, 0x61840300}, {"GCLK_PCHCTRL47", 0x40001D3C, 0, 0xCF},
               {"PORTB_DIR", 0x41008080, 0, ALL}, {"PORTB_PMUX12", 0x410080BC, 0, ALL},
               {"PORTB_PINCFG28", 0x410080DC, 0, ALL}),
     .has_swo = TRUE, .trace_clocked = {{0x40001D3C, 0x4F, 0x40}}, .tpiu_hangs = TRUE,
     .pin_is_swo = {{0x410080BC, 0x0F000000, 0x07000000}, SET(0x410080DC, 16)},
     .pin_in_use = {SET(0x410080DC, 17)}},
    /* The master clock is half of the core's. */
    {"same70", &sim_cortex_m7, TABLE(0xE00FD000, 0x01F, 0x000), .external_flash = 0x80000000,
     REGISTERS({"CHIPID_CIDR", 0x400E0940, 0xA1020E01}, {"PMC_WPMR", 0x400E06E4, 1, 1},
               {"PMC_MCKR", 0x400E0630, 0x102}, {"PMC_SCSR", 0x400E0608, 1, ALL},
               {"PMC_PCK3", 0x400E064C, 0, 0xFF7, .needs = CLEAR(0x400E06E4, 0)},
               {"PMC_SCER", 0x400E0600, .needs = CLEAR(0x400E06E4, 0),
                .commands = {{SIM_BIT(11), SET(0x400E0608, 11)}}},
               {"PMC_SCDR", 0x400E0604, .needs = CLEAR(0x400E06E4, 0),
                .commands = {{SIM_BIT(11), CLEAR(0x400E0608, 11)}}},
               {"CCFG_SYSIO", 0x40088114, 0x20400000, ALL}),
     .has_swo = TRUE, .trace_clocked = {SET(0x400E0608, 11), {0x400E064C, 0xFF7, 4}},
     .tpiu_hangs = TRUE, .trace_ratio = 0.5, .pin_is_swo = {CLEAR(0x40088114, 5)},
     .pin_in_use = {SET(0x40088114, 5)}},

    /* The main clock is twice the core's. */
    {"lpc55", &sim_cortex_m33, TABLE(0xE00FE000, 0x015, 0x095),
     REGISTERS({"SYSCON_DIEID", 0x40000FFC, 0x426B1}, {"SYSCON_AHBCLKCTRL0", 0x40000200, 0x180, ALL},
               {"SYSCON_TRACECLKSEL", 0x40000268, 7, 7}, {"SYSCON_AHBCLKDIV", 0x40000380, 1},
               {"SYSCON_TRACECLKDIV", 0x40000308, 0x40000000, ALL},
               {"IOCON_PIO0_10", 0x40001028, 0, ALL, .needs = SET(0x40000200, 13)}),
     .has_swo = TRUE, .trace_clocked = {{0x40000268, 7, 0}, {0x40000308, ALL, 0}},
     .tpiu_hangs = TRUE, .trace_ratio = 2, .pin_is_swo = {{0x40001028, 0xF, 6}},
     .pin_in_use = {SET(0x40000200, 13), SET(0x40001028, 8)}},
    {"kinetis-k64", &sim_cortex_m4, TABLE(0xE00FF000, 0x00E, 0x000),
     REGISTERS({"SIM_SDID", 0x40048024, 0x64000148}, {"SIM_SOPT2", 0x40048004, 0, ALL},
               {"SIM_SCGC5", 0x40048038, 0x40182, ALL}, {"SIM_CLKDIV4", 0x4004806C},
               {"PORTA_PCR2", 0x40049008, 0x743, ALL, .needs = SET(0x40048038, 9)}),
     .has_swo = TRUE, .trace_clocked = {SET(0x40048004, 12)},
     .pin_is_swo = {{0x40049008, 0x700, 0x700}},
     .pin_in_use = {SET(0x40048038, 9), {0x40049008, 0x700, 0x100}}},
    IMXRT10("imxrt1011", 0x6D, 0x401F8024, 3, {NULL}),
    IMXRT10("imxrt1021", 0x6B, 0x401F80E8, 6, {"SW_MUX_CTL_TDO", 0x401F80CC, 0, 0x1F},
            {"SW_PAD_CTL_TDO", 0x401F8240, 0x90B1, ALL}, {"SW_PAD_CTL", 0x401F825C, 0x10B0, ALL}),
    IMXRT10("imxrt1052", 0x6A, 0x401F8170, 2, {NULL}),
    IMXRT10("imxrt1062", 0x6C, 0x401F80E4, 9, {"SW_PAD_CTL", 0x401F82D4, 0x90B1, ALL}),
    {"imxrt1176", &sim_cortex_m7, TABLE(0xE00FD000, 0x00E, 0x8C6), .external_flash = 0x30000000,
     REGISTERS(FUNNEL("FUNNEL1", 0xE0043000), FUNNEL("FUNNEL2", 0xE0045000),
               {"SW_MUX_CTL", 0x40C0802C, 0, 0x1F}, {"SW_PAD_CTL", 0x40C0806C, 0xE, ALL}),
     .has_swo = TRUE, .swo_block = 0xE0048000, .trace_hz = 132000000,
     .pin_is_swo = {SET(0xE0043000, 0), SET(0xE0045000, 0), {0x40C0802C, 0xF, 7}},
     .pin_in_use = {{0x40C0802C, 0xF, 5}}},

    {"efr32mg12", &sim_cortex_m4, TABLE(0xE00FF000, 0x673, 0x001),
     REGISTERS({"DEVINFO_PART", 0x0FE081FC, 28 << 16 | 432}, {"CMU_HFBUSCLKEN0", 0x400E40B0, 0, ALL},
               {"CMU_STATUS", 0x400E4090, 3, ALL},
               {"CMU_OSCENCMD", 0x400E4060, .commands = {{SIM_BIT(4), SET(0x400E4090, 4)},
                                                         {SIM_BIT(5), CLEAR(0x400E4090, 4)}}},
               {"GPIO_PF_MODEL", 0x4000A0F4, 0, ALL, .needs = SET(0x400E40B0, 3)},
               {"GPIO_ROUTEPEN", 0x4000A440, 0xF, ALL, .needs = SET(0x400E40B0, 3)},
               {"GPIO_ROUTELOC0", 0x4000A444, 0, ALL, .needs = SET(0x400E40B0, 3)}),
     .has_swo = TRUE, .trace_clocked = {SET(0x400E4090, 4)}, .tpiu_hangs = TRUE,
     .trace_hz = 19000000, .pin_is_swo = {SET(0x4000A440, 4), {0x4000A0F4, 0xF00, 0x400}},
     .pin_in_use = {SET(0x400E40B0, 3), {0x4000A0F4, 0xF00, 0x100}}},
    EFR32_SERIES_2("efr32mg22", 22, 0x4003C004, 0x30),
    EFR32_SERIES_2("efr32mg23", 23, 0x4003C034, 0x30),
    EFR32_SERIES_2("efr32mg24", 24, 0x4003C034, 0x31),
    {"efr32mg21", &sim_cortex_m33, TABLE(0xE00FE000, 0x673, 0x001),
     REGISTERS({"DEVINFO_PART", 0x0FE08004, 0x011503F2}), .tpiu_hangs = TRUE},

    {"ra6m3", &sim_cortex_m4, TABLE(0xE00FF000, 0x423, 0x015), REGISTERS({NULL}), .tpiu_hangs = TRUE},

    /* Only Arm's name is on these. One's firmware has turned trace on. */
    {"unknown", &sim_cortex_m4, TABLE(0xE00FF000, 0x43B, 0x4C4), REGISTERS({NULL}), .tpiu_hangs = TRUE},
    {"unknown-traced", &sim_cortex_m4, TABLE(0xE00FF000, 0x43B, 0x4C4), REGISTERS({NULL}),
     .has_swo = TRUE},
    {NULL},
};
/* clang-format on */
