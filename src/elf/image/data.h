/* Where a program keeps its variables, and how they are laid out.
 *
 * Threading: any thread may ask. Keep what "reads DWARF" off the window's thread and the probe's.
 */
#pragma once

#include "elf/image/program.h"

#define SWOOP_MAX_HOPS 4

typedef enum {
    SWOOP_DATA_OTHER,
    SWOOP_DATA_INTEGER, /* characters, booleans and enumerations too */
    SWOOP_DATA_POINTER,
    SWOOP_DATA_ARRAY,
    SWOOP_DATA_STRUCT, /* or a union or class */
} SwoopDataKind;

/* The way from a variable to a member. Start at `address`. For each hop, add its offset and read
 * the pointer that lies there. Then add `offset`. */
typedef struct {
    guint64 address; /* of the variable; 0 if the path starts at a type */
    guint64 hop_offsets[SWOOP_MAX_HOPS];
    guint64 offset;
    guint64 size;         /* 0 if unknown */
    guint64 element_size; /* of an array's element, or of what a pointer leads to; or 0 */
    guint32 hops;
    guint32 kind; /* SwoopDataKind */
} SwoopMember;

/* A variable's run address and size, from the symbol table. The name may be a static's, and is
 * given without the suffix that link-time optimisation adds. Of several images the last one that
 * has it counts. `size` may be NULL, and is 0 for a label. */
gboolean swoop_program_find_symbol(const SwoopProgram *self, const char *name, guint64 *address,
                                   guint64 *size);

/* The value of an absolute symbol, as which Zephyr keeps its configuration. */
gboolean swoop_program_find_constant(const SwoopProgram *self, const char *name, guint64 *value);

/* The symbol of the variable that holds `address`, or NULL. `start` may be NULL. */
const char *swoop_program_variable_at(const SwoopProgram *self, guint64 address, guint64 *start);

typedef struct {
    guint64 address, size;
} SwoopExtent;

/* A new array of SwoopExtent: the sections that can be written, in no order. */
GArray *swoop_program_ram(const SwoopProgram *self);

/* Reads DWARF. `path` is written as in C, without spaces: "uxTicks", "_kernel.cpus[0].current",
 * "pxCurrentTCB->pcTaskName". It may start at a structure's tag or typedef instead of a variable:
 * "struct k_thread.entry.pEntry". FALSE if any step of it is unknown, or a bit field. */
gboolean swoop_program_find_member(SwoopProgram *self, const char *path, SwoopMember *member);
