#include "sim/coresight/ap.h"

#include "sim/core/board.h"

#define CSW_DEVICE_ENABLED SIM_BIT(6)
#define CSW_RESET 0x23000000U
#define CSW_CACHEABLE SIM_BIT(27)
#define CSW_WRITABLE 0x2F000017U
#define BASE_PRESENT 3U
#define BASE_ABSENT 2U
#define APB_AP_IDR 0x54770002
#define ROM_TABLES 0xE00FD000U
#define ROM_TABLES_SIZE 0x3000U

enum {
    AP_BD0 = 0x10,
    AP_BD3 = 0x1C,
    AP_BASE = 0xF8,
    AP_IDR = 0xFC,
};

/* In ADIv6 a port is a 4 KiB CoreSight block, and a ROM table at address 0 lists them. */
#define V6_BLOCK 0xFFFU
#define V6_REGISTERS 0xD00U
#define V6_DEVARCH 0xFBC
#define DEVARCH_MEM_AP 0x47700A17
#define DEVARCH_ROM_TABLE 0x47700AF7

/* Each kind of garbage comes in runs, so that two reads that agree prove nothing. */
static gboolean garble(SimBoard *board, guint32 address, guint32 *value)
{
    const guint32 garbage[] = {board->bus.last_word, 0, G_MAXUINT32, 0xA05F0000};

    *value = garbage[(board->bus.garbled_reads++ * 2 / 7 * 2654435761U) >> 30];
    return address - ROM_TABLES >= ROM_TABLES_SIZE;
}

gboolean sim_ap_system_bus(SimBoard *board, guint32 address, guint size, gboolean write,
                           guint32 *value)
{
    gboolean done = TRUE;

    if (board->chip->garbles_in_sleep && sim_core_clock_stopped(board))
        done = write || garble(board, address, value);
    else if (write)
        done = sim_bus_write(board, address, size, SIM_DEBUGGER, *value);
    else
        done = sim_bus_read(board, address, size, SIM_DEBUGGER, value);
    board->bus.last_word = *value;
    return done;
}

gboolean sim_ap_empty_bus(SimBoard *board, guint32 address, guint size, gboolean write,
                          guint32 *value)
{
    return FALSE;
}

/* The first match wins, so a core that --core-ap moved hides the port that was there. The places
 * before it are filled, since a scan may stop at the first gap. */
void sim_ap_power_on(SimBoard *board)
{
    guint count = 0;

    memset(board->ports, 0, sizeof board->ports);
    for (const SimAccessPort *port = board->chip->ports; port->idr != 0; port++)
        board->ports[count++] = (SimAp){*port, CSW_RESET};
    board->ports[0].model.place += board->config->core_ap;
    for (int place = 0; place < board->config->core_ap; place++)
        board->ports[count++] = (SimAp){{place, APB_AP_IDR, 0, sim_ap_empty_bus}, CSW_RESET};
}

SimAp *sim_ap_find(SimBoard *board, guint instance, guint32 place)
{
    for (SimAp *ap = board->ports; ap < board->ports + SIM_MAX_PORTS; ap++) {
        if (ap->model.idr != 0 && ap->model.instance == instance && ap->model.place == place)
            return ap;
    }
    return NULL;
}

/* Data travels on the byte lanes of its address. A fault leaves TAR at the address that failed. */
static gboolean access_memory(SimBoard *board, SimAp *ap, guint reg, gboolean write, guint32 *data)
{
    guint size = reg == SIM_AP_DRW ? 1U << MIN(ap->csw & 7, 2) : 4;
    guint32 address = reg == SIM_AP_DRW ? ap->tar & ~(size - 1) : (ap->tar & ~15U) | (reg & 12);
    guint shift = 8 * (address & 3);
    guint32 value = *data >> shift;
    guint32 wrap = board->config->wrap_1k ? 0x3FF : board->chip->core->tar_wrap;

    board->bus.cacheable = (ap->csw & CSW_CACHEABLE) != 0;
    if (board->config->locked || !ap->model.bus(board, address, size, write, &value))
        return FALSE;
    *data = value << shift;
    if (reg == SIM_AP_DRW && (ap->csw & SIM_CSW_INCREMENT))
        ap->tar = (ap->tar & ~wrap) | ((ap->tar + size) & wrap);
    return TRUE;
}

static guint32 access_register(SimBoard *board, SimAp *ap, guint reg, gboolean write, guint32 value)
{
    if (reg == AP_IDR)
        return ap->model.idr;
    if (ap->model.bus == NULL)
        return ap->model.access_register(board, reg, write, value);

    switch (reg) {
    case SIM_AP_CSW:
        ap->csw = write ? value & CSW_WRITABLE : ap->csw;
        return ap->csw | (board->config->locked ? 0 : CSW_DEVICE_ENABLED);
    case SIM_AP_TAR:
        ap->tar = write ? value : ap->tar;
        return ap->tar;
    case AP_BASE:
        return ap->model.rom_table != 0 ? ap->model.rom_table | BASE_PRESENT : BASE_ABSENT;
    default:
        return 0;
    }
}

static gboolean access_port(SimBoard *board, SimAp *ap, guint reg, gboolean write, guint32 *value)
{
    if (ap != NULL && ap->model.bus != NULL &&
        (reg == SIM_AP_DRW || (reg >= AP_BD0 && reg <= AP_BD3)))
        return access_memory(board, ap, reg, write, value);
    *value = ap != NULL ? access_register(board, ap, reg, write, *value) : 0;
    return TRUE;
}

static guint32 read_root_table(const SimBoard *board, guint32 offset)
{
    guint32 target = board->chip->dp.targetid;

    if (offset / 4 < SIM_MAX_PORTS && board->ports[offset / 4].model.idr != 0)
        return board->ports[offset / 4].model.place | BASE_PRESENT;
    if (offset == V6_DEVARCH)
        return DEVARCH_ROM_TABLE;
    return sim_coresight_id(
        SIM_CORESIGHT_PID((target & 0xF00) | ((target >> 1) & 0x7F), (target >> 16) & 0xFFF), 0x9,
        offset);
}

gboolean sim_ap_access(SimBoard *board, guint instance, guint32 address, gboolean write,
                       guint32 *value)
{
    if (sim_dp_version(board) < 3)
        return access_port(board, sim_ap_find(board, instance, address >> 24), address & 0xFF,
                           write, value);

    SimAp *ap = sim_ap_find(board, instance, address & ~V6_BLOCK);
    guint32 offset = address & V6_BLOCK;

    if (address == offset)
        *value = read_root_table(board, offset);
    else if (ap == NULL)
        return FALSE;
    else if (offset - V6_REGISTERS <= AP_IDR)
        return access_port(board, ap, offset - V6_REGISTERS, write, value);
    else if (offset == V6_DEVARCH)
        *value = DEVARCH_MEM_AP;
    else
        *value = sim_coresight_id(SIM_CORESIGHT_PID(0x43B, 0x9E3), 0x9, offset);
    return TRUE;
}
