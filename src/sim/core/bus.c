#include "sim/core/bus.h"

#include "sim/bytes.h"
#include "sim/core/board.h"

#define CORESIGHT_ID_OFFSET 0xFD0

typedef struct {
    guint32 base;
    guint32 size;
} Window;

static const Window peripheral_window = {0x40000000, 0x20000000};
static const Window ppb_window = {0xE0000000, 0x00100000};
static const Window factory_window = {0x1FFF0000, 0x00010000};

/* The first match wins, so the blocks inside the system control space come before it. */
static const SimDevice *const core_devices[] = {
    &sim_dwt_device, &sim_systick_device, &sim_debug_device, &sim_fault_status_device,
    &sim_mpu_device, &sim_nvic_device,    &sim_fpb_device,   NULL,
};
static const SimDevice *const trace_devices[] = {
    &sim_itm_device,
    &sim_tpiu_device,
    NULL,
};

static const SimDevice *find_in(const SimBoard *board, const SimDevice *const *devices,
                                guint32 address)
{
    for (; *devices != NULL; devices++) {
        if ((*devices)->has != NULL ? (*devices)->has(board, address)
                                    : address - (*devices)->base < (*devices)->size)
            return *devices;
    }
    return NULL;
}

static const SimDevice *find_device(const SimBoard *board, guint32 address)
{
    const SimDevice *device = find_in(board, core_devices, address);

    if (device == NULL)
        device = find_in(board, board->chip->devices, address);
    if (device == NULL && board->chip->core->has_trace)
        device = find_in(board, trace_devices, address);
    return device;
}

static const SimRegion *find_region(const SimBoard *board, guint32 address, guint32 *offset)
{
    for (const SimRegion *region = board->chip->regions; region->size != 0; region++) {
        if (region->boot && address < region->size)
            *offset = address;
        else if (region->alias != 0 && address - region->alias < region->size)
            *offset = address - region->alias;
        else
            *offset = address - region->base;
        if (*offset < region->size)
            return region;
    }
    return NULL;
}

guint8 *sim_bus_memory(SimBoard *board, guint32 address, guint32 size, gboolean for_writing)
{
    guint32 offset;
    const SimRegion *region = find_region(board, address, &offset);

    if (region == NULL || size > region->size - offset || (for_writing && !region->writable))
        return NULL;
    return board->bus.memory[region - board->chip->regions] + offset;
}

static void meet_busy_flash(SimBoard *board, guint32 address)
{
    guint32 offset;
    const SimRegion *region = find_region(board, address, &offset);

    if (region->writable || board->now_ns >= board->bus.flash_busy_until_ns)
        return;
    if (region->external)
        sim_truth_violation(board, "External flash was read while the firmware was erasing it");
    else
        board->bus.stalled_until_ns = board->bus.flash_busy_until_ns;
}

guint32 sim_coresight_id(guint64 pid, guint class, guint32 offset)
{
    guint index = (offset - CORESIGHT_ID_OFFSET) / 4;
    guint32 cid = 0xB105000D | class << 12;

    if (offset < CORESIGHT_ID_OFFSET)
        return 0;
    if (index < 4) /* PIDR4 to PIDR7 come first */
        return (pid >> (32 + 8 * index)) & 0xFF;
    return ((index < 8 ? pid : cid) >> (8 * (index % 4))) & 0xFF;
}

static guint32 read_word(SimBoard *board, const SimDevice *device, guint32 offset, SimOrigin origin)
{
    if (device->coresight_class != 0 && offset >= CORESIGHT_ID_OFFSET)
        return sim_coresight_id(device->coresight_pid, device->coresight_class, offset);
    return device->read != NULL ? device->read(board, offset, origin) : 0;
}

/* `device` is NULL for memory. */
static gboolean reachable(SimBoard *board, const SimDevice *device, guint size, SimOrigin origin)
{
    if (origin != SIM_DEBUGGER)
        return TRUE;
    if (device != NULL && device->words_only && size != 4)
        sim_truth_violation(board, "%s was accessed in units smaller than 32 bits", device->name);
    if ((device == NULL || device->system_bus) && sim_core_clock_stopped(board)) {
        sim_truth_violation(board, "%s was accessed while the core slept with its bus clock off",
                            device != NULL ? device->name : "Memory");
        return FALSE;
    }
    return TRUE;
}

static guint32 size_mask(guint size)
{
    return G_MAXUINT32 >> (32 - 8 * size);
}

gboolean sim_bus_read(SimBoard *board, guint32 address, guint size, SimOrigin origin,
                      guint32 *value)
{
    const guint8 *memory = sim_bus_memory(board, address, size, FALSE);
    const SimDevice *device = memory == NULL ? find_device(board, address) : NULL;

    *value = 0;
    if (origin == SIM_DEBUGGER && address - peripheral_window.base < peripheral_window.size)
        sim_truth_note_peripheral_read(board, address);
    if (memory == NULL && device == NULL)
        return FALSE;
    if (!reachable(board, device, size, origin))
        return TRUE;
    if (memory != NULL) {
        if (origin == SIM_DEBUGGER) {
            const guint8 *stale = board->bus.cacheable ? NULL : sim_cache_behind(board, memory);

            meet_busy_flash(board, address);
            memory = stale != NULL ? stale : memory;
        }
        *value = sim_get_le(memory, size);
        return TRUE;
    }
    guint32 word = read_word(board, device, (address & ~3U) - device->base, origin);
    *value = (word >> (8 * (address & 3))) & size_mask(size);
    return TRUE;
}

static const SimSetting *find_setting(const SimDevice *device, guint32 offset)
{
    for (const SimSetting *setting = device->settings; setting && setting->name; setting++) {
        if (setting->offset == offset)
            return setting;
    }
    return NULL;
}

void sim_bus_write_device(SimBoard *board, const SimDevice *device, const SimWrite *write)
{
    if (device->needs_trace && !sim_debug_trace_enabled(board)) {
        if (write->origin == SIM_DEBUGGER)
            sim_truth_violation(board, "%s was written while DEMCR.TRCENA was clear", device->name);
        return;
    }

    /* It may close the way to the pin, which the packets before it found open. */
    if (write->origin == SIM_FIRMWARE)
        sim_packets_release(board, sim_core_access_cycle(board));

    const SimSetting *setting = find_setting(device, write->offset);
    guint32 before = setting != NULL ? device->read(board, write->offset, SIM_OBSERVER) : 0;

    device->write(board, write);
    if (setting != NULL)
        sim_truth_setting_written(board, device, setting, write->origin, before);
    if (write->origin == SIM_DEBUGGER && board->swo_pin_in_use &&
        board->chip->swo_pin_connected(board))
        board->truth.swo_pin_claimed = TRUE;
}

gboolean sim_bus_write(SimBoard *board, guint32 address, guint size, SimOrigin origin,
                       guint32 value)
{
    guint8 *memory = sim_bus_memory(board, address, size, TRUE);
    const SimDevice *device = memory == NULL ? find_device(board, address) : NULL;
    guint shift = 8 * (address & 3);

    if (memory == NULL && device == NULL)
        return FALSE;
    if (!reachable(board, device, size, origin))
        return TRUE;
    if (memory != NULL) {
        guint8 *stale = sim_cache_behind(board, memory);

        if (stale != NULL && !board->bus.cacheable)
            sim_put_le(stale, size, value);
        sim_put_le(memory, size, value);
        uc_ctl_remove_cache(board->core.uc, (guint64)address, (guint64)address + size);
    } else if (device->write != NULL) {
        sim_bus_write_device(board, device,
                             &(SimWrite){(address & ~3U) - device->base,
                                         (value & size_mask(size)) << shift,
                                         size_mask(size) << shift, origin});
    }
    return TRUE;
}

void sim_bus_modify(SimBoard *board, guint32 address, guint32 mask, guint32 value)
{
    guint32 old = 0;

    sim_bus_read(board, address, 4, SIM_FIRMWARE, &old);
    sim_bus_write(board, address, 4, SIM_FIRMWARE, (old & ~mask) | value);
}

/* Firmware never faults inside a window, so that images for other chips still run. Unicorn passes
 * an offset and one pointer, so each window needs callbacks of its own. */
#define DEFINE_WINDOW_CALLBACKS(name)                                                              \
    static uint64_t name##_read(uc_engine *uc, uint64_t offset, unsigned size, void *board)        \
    {                                                                                              \
        guint32 value = 0;                                                                         \
        sim_bus_read(board, name##_window.base + offset, MIN(size, 4), SIM_FIRMWARE, &value);      \
        return value;                                                                              \
    }                                                                                              \
    static void name##_write(uc_engine *uc, uint64_t offset, unsigned size, uint64_t value,        \
                             void *board)                                                          \
    {                                                                                              \
        sim_bus_write(board, name##_window.base + offset, MIN(size, 4), SIM_FIRMWARE, value);      \
    }

DEFINE_WINDOW_CALLBACKS(peripheral)
DEFINE_WINDOW_CALLBACKS(ppb)
DEFINE_WINDOW_CALLBACKS(factory)

static void map_window(SimBoard *board, Window window, uc_cb_mmio_read_t read,
                       uc_cb_mmio_write_t write)
{
    sim_cpu_check(uc_mmio_map(board->core.uc, window.base, window.size, read, board, write, board));
}

void sim_bus_map(SimBoard *board)
{
    uc_engine *uc = board->core.uc;

    for (guint i = 0; board->chip->regions[i].size != 0; i++) {
        const SimRegion *region = &board->chip->regions[i];
        guint32 rights = UC_PROT_READ | UC_PROT_EXEC | (region->writable ? UC_PROT_WRITE : 0);
        guint8 *memory = board->bus.memory[i];

        sim_cpu_check(uc_mem_map_ptr(uc, region->base, region->size, rights, memory));
        if (region->boot && region->base != 0)
            sim_cpu_check(uc_mem_map_ptr(uc, 0, region->size, rights, memory));
        if (region->alias != 0)
            sim_cpu_check(uc_mem_map_ptr(uc, region->alias, region->size, rights, memory));
    }
    map_window(board, peripheral_window, peripheral_read, peripheral_write);
    map_window(board, ppb_window, ppb_read, ppb_write);
    map_window(board, factory_window, factory_read, factory_write);
}

void sim_bus_init(SimBoard *board)
{
    for (guint i = 0; board->chip->regions[i].size != 0; i++) {
        const SimRegion *region = &board->chip->regions[i];

        board->bus.memory[i] = g_aligned_alloc(1, region->size, 4096);
        memset(board->bus.memory[i], region->writable ? 0 : 0xFF, region->size);
    }
    sim_bus_map(board);
}

void sim_bus_erase(SimBoard *board)
{
    for (guint i = 0; board->chip->regions[i].size != 0; i++) {
        const SimRegion *region = &board->chip->regions[i];
        guint64 base = region->base;

        if (!region->writable)
            memset(board->bus.memory[i], 0xFF, region->size);
        uc_ctl_remove_cache(board->core.uc, base, base + region->size);
        if (region->boot)
            uc_ctl_remove_cache(board->core.uc, (guint64)0, (guint64)region->size);
        if (region->alias != 0)
            uc_ctl_remove_cache(board->core.uc, (guint64)region->alias,
                                (guint64)region->alias + region->size);
    }
}

void sim_bus_clear(SimBoard *board)
{
    for (guint i = 0; i < SIM_MAX_REGIONS; i++)
        g_clear_pointer(&board->bus.memory[i], g_aligned_free);
}
