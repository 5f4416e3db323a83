#include "sim/chips/described.h"

#include "sim/core/board.h"

#define MOST_REGISTERS 16
#define AHB_AP_IDR 0x24770011
#define APB_AP_IDR 0x54770002
#define SWO_CODR 0x010
#define SWO_SPPR 0x0F0

typedef struct {
    gboolean powered;
    guint32 values[MOST_REGISTERS];
} State;

static const SimDescription *description_of(const SimBoard *board)
{
    return board->chip->details;
}

static const SimRegister *find(const SimBoard *board, guint32 address)
{
    const SimRegister *found = description_of(board)->registers;

    while (found->name != NULL && found->address != address)
        found++;
    return found->name != NULL ? found : NULL;
}

static guint32 *value_of(const SimBoard *board, guint32 address)
{
    const SimRegister *found = find(board, address);

    g_assert(found != NULL);
    return &((State *)board->chip_state)->values[found - description_of(board)->registers];
}

static gboolean is_so(const SimBoard *board, SimBits bits)
{
    return bits.address == 0 || (*value_of(board, bits.address) & bits.mask) == bits.value;
}

static gboolean all_are_so(const SimBoard *board, const SimBits *list)
{
    while (list->address != 0 && is_so(board, *list))
        list++;
    return list->address == 0;
}

static guint32 register_read(SimBoard *board, guint32 address, SimOrigin origin)
{
    return origin == SIM_OBSERVER || is_so(board, find(board, address)->needs)
               ? *value_of(board, address)
               : 0;
}

static void register_write(SimBoard *board, const SimWrite *write)
{
    const SimRegister *found = find(board, write->offset);
    guint32 *value = value_of(board, write->offset);

    if (!is_so(board, found->needs)) {
        if (write->origin == SIM_DEBUGGER && !found->is_tried)
            sim_truth_violation(board, "%s was written without its clock or key", found->name);
        return;
    }
    *value = sim_merge(*value, write, found->writable);
    for (guint i = 0; i < G_N_ELEMENTS(found->commands); i++) {
        SimBits effect = found->commands[i].effect;

        if (write->value & found->commands[i].trigger)
            sim_bus_write(board, effect.address, 4, write->origin,
                          (*value_of(board, effect.address) & ~effect.mask) | effect.value);
    }
    sim_dwt_update(board);
}

static gboolean has_debug_register(const SimBoard *board, guint32 address)
{
    const SimRegister *found = find(board, address & ~3U);

    return found != NULL && found->is_debug;
}

static gboolean has_system_register(const SimBoard *board, guint32 address)
{
    return find(board, address & ~3U) != NULL;
}

static guint32 stray_read(SimBoard *board, guint32 address, SimOrigin origin)
{
    if (origin == SIM_DEBUGGER)
        sim_truth_violation(board, "The peripheral at %08X was touched, and may have no clock",
                            address);
    return 0;
}

static void stray_write(SimBoard *board, const SimWrite *write)
{
    stray_read(board, write->offset, write->origin);
}

static gboolean has_peripheral(const SimBoard *board, guint32 address)
{
    return address >= 0x40000000 && address < 0x60000000;
}

static guint32 trace_clock_hz(const SimBoard *board)
{
    const SimDescription *self = description_of(board);

    if (!self->has_swo || !all_are_so(board, self->trace_clocked))
        return 0;
    return self->trace_hz != 0      ? self->trace_hz
           : self->trace_ratio != 0 ? (guint32)(board->clock_hz * self->trace_ratio)
                                    : board->clock_hz;
}

static guint32 tpiu_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    if (origin == SIM_DEBUGGER && description_of(board)->tpiu_hangs && trace_clock_hz(board) == 0)
        sim_truth_violation(board, "The TPIU was read without its clock, which hangs the bus");
    return sim_tpiu_device.read(board, offset, origin);
}

static void swo_block_write(SimBoard *board, const SimWrite *write)
{
    if (write->offset == SWO_CODR || write->offset == SWO_SPPR)
        sim_tpiu_device.write(board, write);
}

static guint32 rom_table_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    return sim_vendor_rom_table_word(description_of(board)->rom_table, offset);
}

static void reset(SimBoard *board)
{
    State *state = board->chip_state;
    const SimRegister *registers = description_of(board)->registers;

    for (guint i = 0; registers[i].name != NULL; i++) {
        if (!registers[i].is_debug || !state->powered)
            state->values[i] = registers[i].reset;
    }
    state->powered = TRUE;
}

static gboolean clocked_in_sleep(const SimBoard *board)
{
    return all_are_so(board, description_of(board)->clocked_in_sleep);
}

static gboolean swo_pin_connected(const SimBoard *board)
{
    return all_are_so(board, description_of(board)->pin_is_swo);
}

static void take_swo_pin(SimBoard *board)
{
    for (const SimBits *bits = description_of(board)->pin_in_use; bits->address != 0; bits++)
        sim_bus_modify(board, bits->address, bits->mask, bits->value);
}

typedef struct {
    SimChip chip;
    SimSetting settings[MOST_REGISTERS + 1];
    SimDevice debug, system, rom_table, tpiu;
    const SimDevice *devices[8];
    SimAccessPort ports[3];
    SimRegion regions[4];
} Built;

static void add_devices(Built *built, const SimDescription *self)
{
    static const SimDevice core_rom_table = SIM_CORE_ROM_TABLE(0x43B, 0x4C4);
    static const SimDevice stray = {"A peripheral", .read = stray_read, .write = stray_write,
                                    .has = has_peripheral};
    static const SimDevice absent_tpiu = {"The TPIU's usual place", 0xE0040000, 0x1000};
    guint count = 0;

    for (const SimRegister *each = self->registers; each->name != NULL; each++) {
        g_assert(each - self->registers < MOST_REGISTERS);
        if (!each->is_key)
            built->settings[count++] = (SimSetting){each->name, each->address, ~0U};
    }
    built->debug = (SimDevice){"A debug register", .read = register_read, .write = register_write,
                               .settings = built->settings, .has = has_debug_register};
    built->system = built->debug;
    built->system.name = "A register";
    built->system.has = has_system_register;
    built->system.system_bus = TRUE;
    built->rom_table = (SimDevice)SIM_CORE_ROM_TABLE(self->maker, self->part);
    if (self->rom_table != SIM_ROM_TABLE_BASE) {
        built->rom_table.base = self->rom_table;
        built->rom_table.read = rom_table_read;
    }
    built->tpiu = sim_tpiu_device;
    built->tpiu.read = tpiu_read;
    if (self->swo_block != 0) {
        built->tpiu.base = self->swo_block;
        built->tpiu.write = swo_block_write;
    }
    if (!self->core->has_trace)
        built->tpiu.size = 0;

    const SimDevice *devices[] = {&built->debug,
                                  &built->system,
                                  &built->rom_table,
                                  &core_rom_table,
                                  &built->tpiu,
                                  &stray,
                                  self->swo_block != 0 ? &absent_tpiu : NULL,
                                  NULL};
    memcpy(built->devices, devices, sizeof devices);
}

const SimChip *sim_described_chip(const SimDescription *description)
{
    static Built built;

    built = (Built){
        .ports = {{description->core_port, AHB_AP_IDR, description->rom_table, sim_ap_system_bus},
                  {0, description->core_port != 0 ? APB_AP_IDR : 0, 0, sim_ap_empty_bus}},
        .regions = {{0x08000000, 1024 * 1024, .boot = TRUE},
                    {0x20000000, 512 * 1024, .writable = TRUE},
                    {description->external_flash,
                     description->external_flash != 0 ? 1024 * 1024 : 0, .external = TRUE}},
    };
    add_devices(&built, description);
    built.chip = (SimChip){
        .name = description->name,
        .core = description->core,
        .dp = {.dpidr = 0x2BA01477, .starts_in = SIM_LINK_LOST},
        .ports = built.ports,
        .regions = built.regions,
        .devices = built.devices,
        .own_swo_block = description->swo_block != 0,
        .state_size = sizeof(State),
        .details = description,
        .reset = reset,
        .clocked_in_sleep = clocked_in_sleep,
        .trace_clock_hz = trace_clock_hz,
        .swo_pin_connected = swo_pin_connected,
        .take_swo_pin = description->pin_in_use[0].address != 0 ? take_swo_pin : NULL,
    };
    return &built.chip;
}
