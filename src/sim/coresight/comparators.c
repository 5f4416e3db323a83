/* The DWT's comparators, as far as they trace the firmware's writes. */
#include "sim/core/board.h"

enum {
    COMP = 0x0,
    MASK = 0x4,
    FUNCTION = 0x8,
};

#define FUNCTION_MATCHED SIM_BIT(24)
#define V7_EMITRANGE SIM_BIT(5)
#define V7_NOT_AN_ADDRESS 0x180U /* CYCMATCH and DATAVMATCH */
#define V7_WRITABLE 0x000FFDAFU
#define V7_MAX_MASK 15U
#define V8_WRITABLE 0x00000C3FU

/* What a write that matches sends. */
enum {
    SENDS_PC = 1,
    SENDS_ADDRESS = 2,
    SENDS_VALUE = 4,
};

/* Hardware packet ids, for comparator 0. Each further comparator adds 2. */
enum {
    ID_PC = 8,
    ID_ADDRESS = 9,
    ID_VALUE_WRITTEN = 17,
};

static guint armv7_packets(guint32 function)
{
    guint place = function & V7_EMITRANGE ? SENDS_ADDRESS : SENDS_PC;

    if (function & V7_NOT_AN_ADDRESS)
        return 0;
    switch (function & 0xF) {
    case 0x1:
        return place;
    case 0x2:
        return (place & SENDS_ADDRESS) | SENDS_VALUE;
    case 0xD:
        return place == SENDS_ADDRESS ? SENDS_ADDRESS : SENDS_VALUE;
    case 0x3:
    case 0xF:
        return place | SENDS_VALUE;
    default:
        return 0;
    }
}

/* MATCH says what is compared and ACTION what follows, so Armv7-M's encoding only triggers. */
static guint armv8_packets(guint32 function)
{
    guint match = function & 0xF;
    guint action = (function >> 4) & 3;
    guint place = action == 3 ? SENDS_PC : 0;

    if (match == 0x4 || match == 0x5)
        return place;
    return (match == 0xC || match == 0xD) && action >= 2 ? place | SENDS_VALUE : 0;
}

static guint packets_of(const SimBoard *board, const SimComparator *comparator)
{
    if (!board->chip->core->has_trace)
        return 0;
    return board->chip->core->armv8 ? armv8_packets(comparator->function)
                                    : armv7_packets(comparator->function);
}

static guint32 bytes_of(const SimBoard *board, const SimComparator *comparator)
{
    return SIM_BIT(board->chip->core->armv8 ? (comparator->function >> 10) & 3 : comparator->mask);
}

static void on_write(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                     void *data)
{
    SimComparator *comparator = data;
    SimBoard *board = comparator->board;
    guint id = 2 * (comparator - board->dwt.comparators);
    guint packets = packets_of(board, comparator);
    guint64 cycle = board->core.cycle;

    if (address + size <= comparator->first || !sim_debug_trace_enabled(board))
        return;
    /* The bus takes a doubleword as two words. */
    if (size == 8 && address + 4 <= comparator->first) {
        address += 4;
        value >>= 32;
    }
    comparator->matched = TRUE;
    if (packets & SENDS_PC)
        sim_itm_send_hardware(board, cycle, ID_PC + id, sim_core_address_at(board, cycle), 4);
    if (packets & SENDS_ADDRESS)
        sim_itm_send_hardware(board, cycle, ID_ADDRESS + id, address, 2);
    if (packets & SENDS_VALUE)
        sim_itm_send_hardware(board, cycle, ID_VALUE_WRITTEN + id, value, MIN(size, 4));
}

/* From 2.1 on, Unicorn's TLB lets stores to a page that was written before bypass a later hook. In
 * 2.0 every store reaches the hooks, and this call would flush the translations instead. */
static void expose_stores(uc_engine *uc)
{
#if UC_API_MAJOR > 2 || UC_API_MINOR >= 1
    sim_cpu_check(uc_ctl_flush_tlb(uc));
#endif
}

/* While any memory hook exists, Unicorn translates slow loads, so there is one only when needed. */
static void update_hook(SimBoard *board, SimComparator *comparator)
{
    guint32 bytes = bytes_of(board, comparator);

    if (comparator->hook != 0)
        sim_cpu_check(uc_hook_del(board->core.uc, comparator->hook));
    comparator->hook = 0;
    /* Armv8-M does not say what a misaligned comparator matches. Here, nothing. */
    if (packets_of(board, comparator) == 0 ||
        (board->chip->core->armv8 && comparator->comp % bytes != 0))
        return;

    comparator->board = board;
    comparator->first = comparator->comp & ~(bytes - 1);
    sim_cpu_check(uc_hook_add(board->core.uc, &comparator->hook, UC_HOOK_MEM_WRITE, on_write,
                              comparator, MAX(comparator->first, 7) - 7,
                              (guint64)comparator->first + bytes - 1));
    expose_stores(board->core.uc);
}

guint32 sim_comparator_read(SimBoard *board, guint index, guint32 offset, SimOrigin origin)
{
    /* ID, which says what a comparator can match, as on a Cortex-M33. */
    static const guint32 armv8_ids[] = {0x58000000, 0xD0000000, 0x50000000, 0xF0000000};
    SimComparator *comparator = &board->dwt.comparators[index];

    if (offset != FUNCTION)
        return offset == COMP ? comparator->comp : offset == MASK ? comparator->mask : 0;

    guint32 value = comparator->function | (comparator->matched ? FUNCTION_MATCHED : 0);
    if (origin != SIM_OBSERVER)
        comparator->matched = FALSE;
    return value | (board->chip->core->armv8 ? armv8_ids[index] : 0);
}

void sim_comparator_write(SimBoard *board, guint index, guint32 offset, guint32 value)
{
    SimComparator *comparator = &board->dwt.comparators[index];
    gboolean armv8 = board->chip->core->armv8;

    if (offset == COMP)
        comparator->comp = value;
    else if (offset == MASK && !armv8)
        comparator->mask = value & V7_MAX_MASK;
    else if (offset == FUNCTION)
        comparator->function = value & (armv8 ? V8_WRITABLE : V7_WRITABLE);
    update_hook(board, comparator);
}

void sim_comparators_power_off(SimBoard *board)
{
    for (guint i = 0; i < SIM_DWT_COMPARATORS; i++)
        sim_comparator_write(board, i, FUNCTION, 0);
}

void sim_comparators_hook_again(SimBoard *board)
{
    for (guint i = 0; i < SIM_DWT_COMPARATORS; i++) {
        board->dwt.comparators[i].hook = 0;
        update_hook(board, &board->dwt.comparators[i]);
    }
}
