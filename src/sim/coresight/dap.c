#include "sim/coresight/dap.h"

#include "sim/core/board.h"

#define CLOCKS_PER_TRANSFER 46 /* request, turnarounds, acknowledge, data and parity */

void sim_dap_connect(SimDap *self)
{
    if (self->board->dp.link != SIM_LINK_DORMANT)
        self->board->dp.link = SIM_LINK_UP;
}

/* Lets the transfer's time pass and returns its acknowledge. */
static SimAck begin(SimDap *self, SimRequest request)
{
    SimBoard *board = self->board;

    sim_board_run_until(board, board->now_ns + self->gap_ns +
                                   CLOCKS_PER_TRANSFER * SIM_NS_PER_S / self->clock_hz);
    if (board->config->no_target || board->dp.link != SIM_LINK_UP ||
        sim_dp_garbles(board, self->clock_hz))
        return SIM_ACK_NONE;
    return sim_dp_acknowledge(board, request, self->stalled && sim_dp_needs_ap(request));
}

SimAck sim_dap_read(SimDap *self, SimPort port, guint reg, guint32 *value)
{
    SimRequest request = {port, TRUE, reg};
    SimAck ack = begin(self, request);

    if (ack == SIM_ACK_OK)
        *value = sim_dp_read(self->board, request);
    return ack;
}

SimAck sim_dap_write(SimDap *self, SimPort port, guint reg, guint32 value)
{
    SimRequest request = {port, FALSE, reg};
    SimAck ack = begin(self, request);

    if (ack == SIM_ACK_OK)
        sim_dp_write(self->board, request, value);
    return ack;
}
