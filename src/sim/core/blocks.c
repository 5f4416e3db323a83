#include "sim/core/blocks.h"

#include "sim/bytes.h"

typedef struct {
    guint32 mask;
    guint32 match;
    guint8 cycles;
    SimCounter counter;    /* of those after the first */
    guint32 register_list; /* one more cycle for each of these bits that is set */
} Cost;

/* After the Cortex-M4's timings with no wait states. Costs that depend on data, such as whether a
 * branch is taken, are averages. The first match wins; anything else takes one cycle. */
static const Cost narrow_costs[] = {
    {0xFF00, 0x4700, 3, SIM_COUNT_CPI},        /* BX, BLX */
    {0xF800, 0x4800, 2, SIM_COUNT_LSU},        /* LDR literal */
    {0xF000, 0x5000, 2, SIM_COUNT_LSU},        /* load and store, register offset */
    {0xE000, 0x6000, 2, SIM_COUNT_LSU},        /* load and store, word and byte */
    {0xE000, 0x8000, 2, SIM_COUNT_LSU},        /* load and store, halfword and stack */
    {0xF500, 0xB100, 2, SIM_COUNT_CPI},        /* CBZ, CBNZ */
    {0xFF00, 0xBD00, 4, SIM_COUNT_LSU, 0xFF},  /* POP with PC */
    {0xF600, 0xB400, 1, SIM_COUNT_LSU, 0x1FF}, /* PUSH, POP */
    {0xF000, 0xC000, 1, SIM_COUNT_LSU, 0xFF},  /* LDM, STM */
    {0xF000, 0xD000, 2, SIM_COUNT_CPI},        /* conditional branch */
    {0xF800, 0xE000, 3, SIM_COUNT_CPI},        /* B */
    {0},
};

static const Cost wide_costs[] = {
    {0xFE400000, 0xE8000000, 1, SIM_COUNT_LSU, 0xFFFF}, /* LDM, STM */
    {0xFE400000, 0xE8400000, 3, SIM_COUNT_LSU},         /* LDRD, STRD, exclusives, table branch */
    {0xFFB00F50, 0xEE800A00, 14, SIM_COUNT_CPI},        /* VDIV */
    {0xFFBF0FD0, 0xEEB10AC0, 14, SIM_COUNT_CPI},        /* VSQRT */
    {0xFFA00F10, 0xEE000A00, 3, SIM_COUNT_CPI},         /* VMLA and its relatives */
    {0xFFB00F10, 0xEEA00A00, 3, SIM_COUNT_CPI},         /* VFMA, VFMS */
    {0xFFB00F10, 0xEE900A00, 3, SIM_COUNT_CPI},         /* VFNMA, VFNMS */
    {0xFE000E00, 0xEC000A00, 2, SIM_COUNT_LSU},         /* floating-point load and store */
    {0xF800D000, 0xF0008000, 2, SIM_COUNT_CPI},         /* conditional branch, MSR, MRS, barriers */
    {0xF8008000, 0xF0008000, 3, SIM_COUNT_CPI},         /* B, BL */
    {0xFE000000, 0xF8000000, 2, SIM_COUNT_LSU},         /* load and store */
    {0xFFD000F0, 0xFB9000F0, 7, SIM_COUNT_CPI},         /* SDIV, UDIV */
    {0},
};

static gboolean is_wide(guint32 opcode)
{
    return opcode > G_MAXUINT16;
}

/* Also counts the instruction's events in the block, which it is about to join. */
static guint32 cycles_of(SimBlock *block, guint32 opcode)
{
    gboolean is_it = (opcode & 0xFFFFFF00) == 0xBF00 && (opcode & 0xF) != 0;

    if (is_it && block->count != 0 && !is_wide(block->last_opcode)) {
        block->events[SIM_COUNT_FOLD]++;
        return 0;
    }
    for (const Cost *cost = is_wide(opcode) ? wide_costs : narrow_costs; cost->mask != 0; cost++) {
        if ((opcode & cost->mask) == cost->match) {
            guint32 cycles = cost->cycles + __builtin_popcount(opcode & cost->register_list);

            block->events[cost->counter] += cycles - 1;
            return cycles;
        }
    }
    return 1;
}

static SimEnding ending_of(guint32 opcode)
{
    static const struct {
        guint32 mask, match;
        SimEnding ending;
    } endings[] = {
        {0xF800D000, 0xF000D000, SIM_ENDS_IN_CALL},   /* BL */
        {0xFFFFFF87, 0x00004780, SIM_ENDS_IN_CALL},   /* BLX */
        {0xFFFFFF87, 0x00004700, SIM_ENDS_IN_RETURN}, /* BX */
        {0xFFFFFF87, 0x00004687, SIM_ENDS_IN_RETURN}, /* MOV to PC */
        {0xFFFFFF00, 0x0000BD00, SIM_ENDS_IN_RETURN}, /* POP with PC */
        {0xFE508000, 0xE8108000, SIM_ENDS_IN_RETURN}, /* LDM with PC */
        {0xFF7FF000, 0xF85DF000, SIM_ENDS_IN_RETURN}, /* LDR of PC from the stack */
    };

    for (guint i = 0; i < G_N_ELEMENTS(endings); i++) {
        if ((opcode & endings[i].mask) == endings[i].match)
            return endings[i].ending;
    }
    return SIM_ENDS_PLAINLY;
}

static guint block_hash(gconstpointer key)
{
    return ((const SimBlock *)key)->address;
}

static gboolean block_equal(gconstpointer left, gconstpointer right)
{
    const SimBlock *a = left;
    const SimBlock *b = right;

    return a->address == b->address && a->size == b->size;
}

SimBlocks *sim_blocks_new(void)
{
    SimBlocks *self = g_new0(SimBlocks, 1);

    self->current = g_hash_table_new(block_hash, block_equal);
    return self;
}

void sim_blocks_free(SimBlocks *self)
{
    g_hash_table_unref(self->current);
    g_list_free_full(self->all, g_free);
    g_free(self);
}

SimBlock *sim_blocks_look_up(SimBlocks *self, guint32 address, guint32 size)
{
    return g_hash_table_lookup(self->current, &(SimBlock){.address = address, .size = size});
}

SimBlock *sim_blocks_add(SimBlocks *self, guint32 address, const guint8 *code, guint32 size)
{
    SimBlock *block = g_malloc0(sizeof(SimBlock) + (size / 2 + 1) * sizeof(SimInstruction));

    block->address = address;
    block->size = size;
    for (guint32 at = 0; code != NULL && at + 2 <= size;) {
        guint32 opcode = sim_get_le(code + at, 2);
        gboolean wide = sim_instruction_size(opcode) == 4 && at + 4 <= size;

        if (wide)
            opcode = opcode << 16 | sim_get_le(code + at + 2, 2);
        guint32 cycles = cycles_of(block, opcode);
        block->instructions[block->count++] = (SimInstruction){address + at, cycles};
        block->cycles += cycles;
        block->uses_fp |= (opcode & 0xEC000E00) == 0xEC000A00;
        block->last_opcode = opcode;
        at += wide ? 4 : 2;
    }
    if (block->count == 0) {
        block->instructions[block->count++] = (SimInstruction){address, 1};
        block->cycles = 1;
        block->events[SIM_COUNT_EXC] = 1;
    }
    block->ending = ending_of(block->last_opcode);
    g_hash_table_add(self->current, block);
    self->all = g_list_prepend(self->all, block);
    return block;
}

GList *sim_blocks_list(SimBlocks *self)
{
    return g_list_copy(self->all);
}

void sim_blocks_retire(SimBlocks *self)
{
    g_hash_table_remove_all(self->current);
    memset(self->recent, 0, sizeof self->recent);
}

guint32 sim_block_address_at(const SimBlock *block, guint64 cycle)
{
    guint i = 0;

    for (; i + 1 < block->count && cycle >= block->instructions[i].cycles; i++)
        cycle -= block->instructions[i].cycles;
    return block->instructions[i].address;
}

gboolean sim_block_find(const SimBlock *block, guint32 address, guint32 *cycles)
{
    if (address - block->address >= block->size)
        return FALSE;
    *cycles = 0;
    for (guint i = 0; i < block->count; i++) {
        if (block->instructions[i].address == address)
            return TRUE;
        *cycles += block->instructions[i].cycles;
    }
    return FALSE;
}
