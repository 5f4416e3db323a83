#include "sim/core/dma.h"

#include "sim/bytes.h"
#include "sim/core/board.h"

#define PERIOD_NS (3 * SIM_NS_PER_MS)

gboolean sim_dma_start(SimBoard *board, guint32 address)
{
    board->dma.word = sim_bus_memory(board, address, 4, TRUE);
    return board->dma.word != NULL;
}

void sim_dma_run(SimBoard *board)
{
    SimDma *dma = &board->dma;
    guint64 transfers = board->now_ns / PERIOD_NS;

    if (dma->word != NULL)
        sim_put_le(dma->word, 4, sim_get_le(dma->word, 4) + (transfers - dma->transfers));
    dma->transfers = transfers;
}
