/* SimCache: a write-back data cache at its worst, which never writes a line back. The bus's
 * memories hold what the core sees, and this holds what is left in the RAM behind the cache.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/bus.h"

typedef struct {
    guint8 *behind[SIM_MAX_REGIONS]; /* parallel to the chip's regions; NULL unless cached */
} SimCache;

void sim_cache_enable(SimBoard *board, gboolean enabled);

/* The RAM behind a result of sim_bus_memory(), or NULL if that is not cached. */
guint8 *sim_cache_behind(SimBoard *board, const guint8 *memory);
