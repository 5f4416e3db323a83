#include "sim/core/cache.h"

#include "sim/core/board.h"

void sim_cache_enable(SimBoard *board, gboolean enabled)
{
    const SimRegion *regions = board->chip->regions;

    for (guint i = 0; regions[i].size != 0; i++) {
        guint8 **behind = &board->cache.behind[i];

        if (!enabled)
            g_clear_pointer(behind, g_free);
        else if (board->chip->core->has_data_cache && regions[i].writable && *behind == NULL)
            *behind = g_memdup2(board->bus.memory[i], regions[i].size);
    }
}

guint8 *sim_cache_behind(SimBoard *board, const guint8 *memory)
{
    for (guint i = 0; board->chip->regions[i].size != 0; i++) {
        guintptr offset = (guintptr)memory - (guintptr)board->bus.memory[i];

        if (board->cache.behind[i] != NULL && offset < board->chip->regions[i].size)
            return board->cache.behind[i] + offset;
    }
    return NULL;
}
