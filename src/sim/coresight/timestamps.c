/* The ITM's local timestamps. */
#include "sim/core/board.h"

#define TCR_SWOENA SIM_BIT(4)
#define MAX_TIMESTAMP_BYTES 5
#define TIMESTAMP_LIMIT 1999999 /* the counter reports itself when it gets here */

static guint64 cycles_per_tick(const SimBoard *board)
{
    guint64 prescale = 1U << (2 * ((board->itm.tcr >> 8) & 3));

    return prescale * (board->itm.tcr & TCR_SWOENA ? board->tpiu.acpr + 1 : 1);
}

static guint encode_timestamp(guint8 *packet, guint32 ticks, gboolean delayed)
{
    guint size = 0;

    if (ticks < 7 && !delayed) {
        packet[size++] = ticks << 4;
        return size;
    }
    packet[size++] = delayed ? 0xD0 : 0xC0;
    for (; ticks >= 0x80; ticks >>= 7)
        packet[size++] = 0x80 | (ticks & 0x7F);
    packet[size++] = ticks;
    return size;
}

/* A timestamp that finds no room is not lost: the next one covers its time too. */
static gboolean send_timestamp(SimBoard *board, guint64 cycle, gboolean late)
{
    SimTimestamps *stamps = &board->timestamps;
    guint64 elapsed = MAX(cycle, stamps->zero_cycle) - stamps->zero_cycle;
    guint32 ticks = MIN(elapsed / cycles_per_tick(board), SIM_BIT(28) - 1);
    guint shortfall = board->chip->core->timestamp_shortfall;
    guint8 packet[MAX_TIMESTAMP_BYTES];

    if (!(board->itm.tcr & SIM_ITM_TCR_TSENA) || ticks <= shortfall)
        return FALSE;

    guint size = encode_timestamp(packet, ticks - shortfall, late || stamps->delayed);
    stamps->delayed = !sim_itm_has_room(board, cycle, size);
    if (stamps->delayed)
        return FALSE;
    stamps->zero_cycle += ticks * cycles_per_tick(board);
    sim_tpiu_send(board, cycle, packet, size);
    return TRUE;
}

static guint64 due_cycle(const SimBoard *board)
{
    const SimTimestamps *stamps = &board->timestamps;

    return MAX(stamps->packet_cycle, stamps->late ? sim_tpiu_free_cycle(board) : 0);
}

void sim_timestamps_owe(SimBoard *board, guint64 cycle)
{
    SimTimestamps *stamps = &board->timestamps;

    if (!stamps->owed)
        stamps->late = board->config->late_timestamps && sim_tpiu_backlog(board, cycle) != 0;
    stamps->owed = (board->itm.tcr & SIM_ITM_TCR_TSENA) != 0;
    stamps->packet_cycle = cycle;
}

void sim_timestamps_flush(SimBoard *board, guint64 cycle)
{
    SimTimestamps *stamps = &board->timestamps;

    if (stamps->owed)
        send_timestamp(board, MIN(cycle, due_cycle(board)), stamps->late);
    stamps->owed = FALSE;
}

void sim_timestamps_run(SimBoard *board, guint64 cycle)
{
    if (board->timestamps.owed && due_cycle(board) < cycle)
        sim_timestamps_flush(board, cycle);
}

void sim_timestamps_idle(SimBoard *board, guint64 cycle)
{
    const SimTimestamps *stamps = &board->timestamps;
    guint64 limit = TIMESTAMP_LIMIT * cycles_per_tick(board);

    while (!stamps->owed && stamps->zero_cycle + limit <= cycle) {
        if (!send_timestamp(board, stamps->zero_cycle + limit, FALSE))
            break;
    }
}

void sim_timestamps_pass_halt(SimBoard *board, guint64 cycles)
{
    if (!board->config->timestamps_stop_in_halt)
        return;
    sim_packets_release(board, board->core.cycle);
    sim_timestamps_flush(board, board->core.cycle);
    board->timestamps.zero_cycle += cycles;
}
