/* SimDma: a bus master other than the core, which keeps changing one word of RAM.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/bus.h"

typedef struct {
    guint8 *word; /* NULL without --dma */
    guint64 transfers;
} SimDma;

/* FALSE unless the word is in RAM. */
gboolean sim_dma_start(SimBoard *board, guint32 address);

/* Catches up with the board's present. */
void sim_dma_run(SimBoard *board);
