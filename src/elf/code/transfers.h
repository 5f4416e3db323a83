/* SwoopTransfers: every way in which control enters and leaves each function, as far as the
 * instructions tell. What they leave open is marked, so that nothing need be assumed.
 *
 * Ownership: borrows the program. Threading: immutable once made. Making one reads no DWARF.
 */
#pragma once

#include "elf/image/program.h"

/* A direct call; or a branch, or a fall, into another function. */
typedef struct {
    guint from, to; /* indexes of functions */
    guint32 next;   /* the address after the instruction */
    gboolean is_call;
    gboolean is_conditional;
    gboolean is_to_entry; /* rather than into the middle */
    gboolean has_sequel;  /* an instruction of the same function lies at `next` */
} SwoopTransfer;

typedef struct {
    guint32 address;
    gboolean is_conditional;
} SwoopReturn;

typedef struct {
    GArray *returns;  /* SwoopReturn */
    GArray *out, *in; /* SwoopTransfer */
    gboolean loops_to_entry;
    gboolean calls_unknown;       /* through a pointer, or out of the program */
    gboolean jumps_unknown;       /* likewise, and so may end in another function */
    gboolean jumps_anywhere;      /* within itself, by a table that cannot be read */
    gboolean calls_itself_within; /* a far branch or a local subroutine, whose return is not its */
    gboolean is_address_taken;    /* other than by a vector table */
    gboolean is_vector;
} SwoopFunctionFlow;

typedef struct {
    const SwoopProgram *program;
    SwoopFunctionFlow *flows; /* by the function's index */
    guint count;
    GHashTable *targets; /* the addresses that a branch or a jump table leads to */
} SwoopTransfers;

SwoopTransfers *swoop_transfers_new(const SwoopProgram *program);
void swoop_transfers_free(SwoopTransfers *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopTransfers, swoop_transfers_free)
