/* SwoopStackLedger: what all the looks at each stack add up to.
 *
 * Ownership: borrows the program and the layout. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/stack-use/stack-look.h"

#define SWOOP_MISSES_OF_ENDED 3

typedef struct {
    SwoopStackLook look;  /* the last */
    const char *variable; /* that its control block is, or NULL */
    guint32 fill_free;    /* the least of each, from the low end */
    gint64 sp_free;       /* G_MAXINT64 if no stack pointer was seen */
    gboolean had_fill, had_sure_fill, had_broken_guard;
    gboolean had_earlier_life;
    gboolean is_fresh; /* looked at since a caller last cleared this */
    guint misses;      /* rounds in a row in which its thread was not there */
} SwoopStackAccount;

typedef struct {
    const SwoopProgram *program;
    const SwoopStackLayout *layout;
    SwoopMainStack main_stack;
    SwoopStackAccount main;
    guint32 deepest_msp;         /* or 0 */
    GPtrArray *threads;          /* SwoopStackAccount */
    guint filled;                /* of those, how many surely had a fill */
    gboolean zeros_are_doubtful; /* since the chip's memory may read so in sleep */
} SwoopStackLedger;

void swoop_stack_ledger_init(SwoopStackLedger *self, const SwoopProgram *program,
                             const SwoopStackLayout *layout);
void swoop_stack_ledger_clear(SwoopStackLedger *self);

/* The thread that was last seen in this block, unless it has ended; or NULL. */
SwoopStackAccount *swoop_stack_ledger_find(const SwoopStackLedger *self, guint32 block);

/* The first fails if there are too many. */
gboolean swoop_stack_ledger_add_thread(SwoopStackLedger *self, const SwoopStackLook *look);
void swoop_stack_ledger_add_main(SwoopStackLedger *self, const SwoopStackLook *look);

/* Those of a halted core. */
void swoop_stack_ledger_add_pointers(SwoopStackLedger *self, guint32 msp, guint32 psp);

/* A new list, as model/records/stack-use.h makes them. If it `is_last`, a figure that is not fresh
 * is a lower bound. */
GArray *swoop_stack_ledger_rows(const SwoopStackLedger *self, gboolean is_last);
