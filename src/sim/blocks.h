/* SimBlocks: every straight run of instructions that the core has entered, with its cycle costs.
 *
 * Unicorn reports whole blocks. Decoding each once lets the simulator say which instruction owned
 * any cycle, without the bias and the cost of stopping on instructions.
 *
 * Ownership: the set owns its blocks, which stay valid until it is freed. Threading: none.
 */
#pragma once

#include <glib.h>

typedef struct {
    guint32 address;
    guint32 cycles;
} SimInstruction;

typedef struct {
    guint32 address;
    guint32 size; /* 0 for a stall: one cycle at `address` that executes nothing */
    guint32 cycles;
    guint32 last_opcode;   /* a 32-bit instruction has its first halfword on top */
    guint64 weight;        /* times run, each multiplied by its stretch */
    guint64 traced_weight; /* the part of that with PC sampling on */
    guint count;
    SimInstruction instructions[];
} SimBlock;

typedef struct SimBlocks SimBlocks;

SimBlocks *sim_blocks_new(void);
void sim_blocks_free(SimBlocks *self);

SimBlock *sim_blocks_find(SimBlocks *self, guint32 address, guint32 size); /* or NULL */
SimBlock *sim_blocks_add(SimBlocks *self, guint32 address, const guint8 *code, guint32 size);
GList *sim_blocks_list(SimBlocks *self); /* the caller frees the list, not the blocks */

/* The instruction that owns a cycle, counted from the block's start. */
guint32 sim_block_address_at(const SimBlock *block, guint64 cycle);

static inline guint sim_instruction_size(guint32 first_halfword)
{
    return first_halfword >= 0xE800 ? 4 : 2;
}
