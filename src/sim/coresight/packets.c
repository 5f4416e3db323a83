/* Puts the DWT's packets in the order of time, on their way to the ITM. */
#include "sim/core/board.h"

static void deliver(SimBoard *board, const SimPacket *packet)
{
    if (packet->size == 0) {
        sim_itm_synchronise(board, packet->cycle);
        return;
    }

    SimPacketFate fate =
        sim_itm_send_hardware(board, packet->cycle, packet->id, packet->payload, packet->size);
    if (packet->id == SIM_ID_PC_SAMPLE) {
        board->truth.samples_emitted += fate == SIM_PACKET_SENT;
        board->truth.samples_dropped += fate == SIM_PACKET_DROPPED;
    }
}

void sim_packets_hold(SimBoard *board, const SimPacket *packet)
{
    GArray *held = board->held_packets;
    guint at = held->len;

    while (at > 0 && g_array_index(held, SimPacket, at - 1).cycle > packet->cycle)
        at--;
    g_array_insert_vals(held, at, packet, 1);
}

void sim_packets_release(SimBoard *board, guint64 cycle)
{
    GArray *held = board->held_packets;
    guint count = 0;

    for (; count < held->len && g_array_index(held, SimPacket, count).cycle <= cycle; count++)
        deliver(board, &g_array_index(held, SimPacket, count));
    if (count != 0)
        g_array_remove_range(held, 0, count);
}

void sim_packets_send(SimBoard *board, const SimPacket *packet)
{
    sim_packets_release(board, packet->cycle);
    deliver(board, packet);
}
