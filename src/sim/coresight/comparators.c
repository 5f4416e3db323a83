/* The DWT's comparators, as far as they trace the firmware's writes and instructions. */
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
#define V7_INSTRUCTION_TRIGGER 0x8U
#define V7_MAX_MASK 15U
#define V8_WRITABLE 0x00000C3FU
#define V8_ACTION 0x30U
#define V8_ACTION_TRACE 0x20U
#define V8_INSTRUCTION_HALFWORD 0x402U /* MATCH and DATAVSIZE */
#define V8_ID_INSTRUCTION SIM_BIT(28)
#define PAYLOAD_MATCH 1 /* tells a Match packet from the low byte of a PC */

/* ID, which says what a comparator can match, as on a Cortex-M33. */
static const guint32 armv8_ids[] = {0x58000000, 0xD0000000, 0x50000000, 0xF0000000};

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

/* Armv8-M compares every byte of a transfer, and Armv7-M only its address. */
static void compare_transfer(SimComparator *comparator, guint32 address, guint size, guint32 value)
{
    SimBoard *board = comparator->board;
    guint id = 2 * (comparator - board->dwt.comparators);
    guint packets = packets_of(board, comparator);
    guint64 cycle = sim_core_access_cycle(board);
    guint32 pc =
        board->core.instruction != 0 ? board->core.instruction : sim_core_address_at(board, cycle);

    if (address - comparator->first >= bytes_of(board, comparator) &&
        !(board->chip->core->armv8 && comparator->first - address < size))
        return;
    comparator->matched = TRUE;
    if (packets & SENDS_PC)
        sim_packets_send(board, &(SimPacket){cycle, ID_PC + id, pc, 4});
    if (packets & SENDS_ADDRESS)
        sim_packets_send(board, &(SimPacket){cycle, ID_ADDRESS + id, address, 2});
    if (packets & SENDS_VALUE)
        sim_packets_send(board, &(SimPacket){cycle, ID_VALUE_WRITTEN + id, value, size});
}

/* The bus takes a doubleword or a misaligned store as several aligned transfers. */
static void on_write(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                     void *data)
{
    SimComparator *comparator = data;

    if (!sim_debug_trace_enabled(comparator->board))
        return;
    for (guint at = 0, part = 0; at < (guint)size; at += part) {
        part = 4;
        while (part > size - at || (address + at) % part != 0)
            part /= 2;
        compare_transfer(comparator, address + at, part, (guint64)value >> (8 * at));
    }
}

/* Anything but a halfword at an even address is unpredictable, and ACTION 3 is reserved. */
static gboolean matches_instruction(const SimBoard *board, guint index)
{
    const SimComparator *comparator = &board->dwt.comparators[index];

    if (!board->chip->core->armv8)
        return board->chip->core->has_trace && comparator->mask == 0 &&
               (comparator->function & (V7_NOT_AN_ADDRESS | 0xF)) == V7_INSTRUCTION_TRIGGER;
    return (armv8_ids[index] & V8_ID_INSTRUCTION) &&
           (comparator->function & ~V8_ACTION) == V8_INSTRUCTION_HALFWORD &&
           (comparator->function & V8_ACTION) != V8_ACTION && comparator->comp % 2 == 0;
}

static void match_instruction(SimBoard *board, guint index, guint64 cycle)
{
    SimComparator *comparator = &board->dwt.comparators[index];

    if (!sim_debug_trace_enabled(board))
        return;
    comparator->matched = TRUE;
    if (board->chip->core->armv8 && (comparator->function & V8_ACTION) == V8_ACTION_TRACE &&
        !board->config->no_instruction_match)
        sim_packets_hold(board, &(SimPacket){cycle, ID_PC + 2 * index, PAYLOAD_MATCH, 1});
}

void sim_comparators_match_span(SimBoard *board)
{
    for (guint i = 0; i < SIM_DWT_COMPARATORS; i++) {
        const SimComparator *comparator = &board->dwt.comparators[i];
        guint64 cycle = 0;

        if (comparator->matches_instruction && sim_core_cycle_of(board, comparator->comp, &cycle))
            match_instruction(board, i, cycle);
    }
}

void sim_comparators_match_abandoned(SimBoard *board)
{
    for (guint i = 0; i < SIM_DWT_COMPARATORS; i++) {
        const SimComparator *comparator = &board->dwt.comparators[i];

        if (comparator->matches_instruction && comparator->comp == board->core.pc)
            match_instruction(board, i, board->core.cycle);
    }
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
    comparator->hook =
        sim_cpu_hook_stores(board->core.uc, comparator->first, bytes, on_write, comparator);
    sim_core_follow_instructions(board);
}

guint32 sim_comparator_read(SimBoard *board, guint index, guint32 offset, SimOrigin origin)
{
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
    comparator->matches_instruction = matches_instruction(board, index);
    board->dwt.matches_instructions = FALSE;
    for (guint i = 0; i < SIM_DWT_COMPARATORS; i++)
        board->dwt.matches_instructions |= board->dwt.comparators[i].matches_instruction;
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
