/* SwoopRoutes: what a board's trace has been set up to carry, and what each comparator stands for.
 *
 * Plain data, with interned names. Zeros say that nothing is known, as for a file.
 */
#pragma once

#include "swo/itm/packet.h"

#define SWOOP_COMPARATORS 4
#define SWOOP_MOST_TRACED_VARIABLES 32
#define SWOOP_MOST_TIMED_FUNCTIONS 8

/* The memory whose writes a comparator reports: 1, 2 or 4 bytes, aligned to that. */
typedef struct {
    guint32 address;
    guint size; /* 0 for none */
} SwoopTracedUnit;

typedef struct {
    const char *name;
    guint comparator;
    guint first_bit; /* in that one's unit */
    guint bits;
    guint upper; /* the comparator of the upper word, if it has 64 bits */
} SwoopTracedVariable;

/* The sets have a bit for each comparator. The rest is as in elf/code/call-bounds.h. */
typedef struct {
    const char *name;
    guint entry, ends, conditional_ends, shared_ends;
    gboolean at_handler_exit, is_complete, loops_to_entry, may_recurse, has_copies;
} SwoopTimedFunction;

typedef struct {
    gboolean has_exceptions;
    SwoopTracedUnit units[SWOOP_COMPARATORS]; /* of the variables */
    SwoopTracedVariable variables[SWOOP_MOST_TRACED_VARIABLES];
    guint variable_count;
    SwoopTimedFunction functions[SWOOP_MOST_TIMED_FUNCTIONS];
    guint function_count;
} SwoopRoutes;

/* What a data write packet says that the unit now holds. A packet has the size of the access and no
 * address, so one for a part of the unit does not tell. */
static inline gboolean swoop_unit_take_write(SwoopTracedUnit unit, const SwoopPacket *packet,
                                             guint32 *value)
{
    if (unit.size == 0 || packet->size < unit.size)
        return FALSE;
    *value = packet->value >> unit.address % packet->size * 8 & G_MAXUINT32 >> (4 - unit.size) * 8;
    return TRUE;
}

/* Armv8-M's Match packet, as against one with the low byte of a PC. */
static inline gboolean swoop_packet_is_match(const SwoopPacket *packet)
{
    return packet->kind == SWOOP_PACKET_DATA_PC && packet->size == 1 && packet->value & 1;
}

/* The `size` of a SWOOP_PACKET_RETURNED. */
typedef enum {
    SWOOP_HALTED_CALL_UNTIMED = 1 << 0, /* its value means nothing */
    SWOOP_HALTED_CALL_CROWDED =
        1 << 1, /* an interrupt that the halt had held up may have run in it */
    SWOOP_HALTED_CALL_FOLLOWS_UNSEEN = 1 << 2,
} SwoopHaltedCall;
