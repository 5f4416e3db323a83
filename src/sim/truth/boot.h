/* SimBoot: what has happened since the last reset, in real time. Cycles do not tell that once the
 * clock has changed.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/truth/truth.h"

typedef struct {
    GHashTable *times;    /* by SimTally */
    GArray *steps;        /* of the clock */
    double *first_run_ns; /* parallel to the config's `timed`; negative until it has run */
    double began_ns;      /* at the first instruction; negative until then */
} SimBoot;

void sim_boot_init(SimBoard *board);
void sim_boot_clear(SimBoard *board);

void sim_boot_reset(SimBoard *board);
void sim_boot_begin(SimBoard *board); /* as the first span after that is charged */

/* Just before the clock changes. */
void sim_boot_note_clock(SimBoard *board, guint32 hz);
void sim_boot_note_call(SimBoard *board, guint function, guint64 cycle);

JsonObject *sim_boot_describe(SimBoard *board);
