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

/* A running count of cycles, with the parts of it that the truth tells apart. */
typedef struct {
    guint64 all;
    guint64 traced;        /* with PC sampling on */
    guint64 at_first_poll; /* `all` at the host's first and latest reads of PCSR */
    guint64 at_last_poll;
    guint64 polls_seen;
} SimTally;

/* Catches up with the host's reads of PCSR, so that a read need not visit every tally. */
static inline void sim_tally_add(SimTally *self, guint64 amount, gboolean traced, guint64 polls)
{
    if (self->polls_seen != polls) {
        if (self->polls_seen == 0)
            self->at_first_poll = self->all;
        self->at_last_poll = self->all;
        self->polls_seen = polls;
    }
    self->all += amount;
    if (traced)
        self->traced += amount;
}

/* The DWT's event counters, in the order of their registers and bits. */
typedef enum {
    SIM_COUNT_CPI,   /* cycles after an instruction's first, but for loads and stores */
    SIM_COUNT_EXC,   /* cycles of exception entry and return */
    SIM_COUNT_SLEEP, /* cycles asleep */
    SIM_COUNT_LSU,   /* cycles after the first of a load or store */
    SIM_COUNT_FOLD,  /* instructions that take no cycle */
    SIM_COUNTERS,
} SimCounter;

typedef enum {
    SIM_ENDS_PLAINLY,
    SIM_ENDS_IN_CALL,
    SIM_ENDS_IN_RETURN, /* or in a tail call through a register */
} SimEnding;

typedef struct {
    guint32 address;
    guint32 size; /* 0 for a stall: one cycle at `address` that executes nothing */
    guint32 cycles;
    guint32 last_opcode; /* a 32-bit instruction has its first halfword on top */
    SimEnding ending;
    gboolean uses_fp;
    guint32 events[SIM_COUNTERS];
    SimTally weight; /* times run, each multiplied by its stretch */
    guint count;
    SimInstruction instructions[];
} SimBlock;

#define SIM_RECENT_BLOCKS 8192

typedef struct {
    GList *all;
    GHashTable *current;
    SimBlock *recent[SIM_RECENT_BLOCKS]; /* by address */
} SimBlocks;

SimBlocks *sim_blocks_new(void);
void sim_blocks_free(SimBlocks *self);

SimBlock *sim_blocks_look_up(SimBlocks *self, guint32 address, guint32 size); /* or NULL */

/* The same, but fast enough to run once for each executed block. */
static inline SimBlock *sim_blocks_find(SimBlocks *self, guint32 address, guint32 size)
{
    SimBlock **slot = &self->recent[(address + (size == 0)) % SIM_RECENT_BLOCKS];

    if (*slot == NULL || (*slot)->address != address || (*slot)->size != size)
        *slot = sim_blocks_look_up(self, address, size);
    return *slot;
}

SimBlock *sim_blocks_add(SimBlocks *self, guint32 address, const guint8 *code, guint32 size);
GList *sim_blocks_list(SimBlocks *self); /* the caller frees the list, not the blocks */

/* The code has changed: the blocks so far stay in the list, but are no longer found. */
void sim_blocks_retire(SimBlocks *self);

/* The instruction that owns a cycle, counted from the block's start. */
guint32 sim_block_address_at(const SimBlock *block, guint64 cycle);

/* The cycles before the instruction at `address`. FALSE unless the block executes one there. */
gboolean sim_block_find(const SimBlock *block, guint32 address, guint32 *cycles);

static inline guint sim_instruction_size(guint32 first_halfword)
{
    return first_halfword >= 0xE800 ? 4 : 2;
}
