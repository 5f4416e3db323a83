#include "sim/bytes.h"
#include "sim/core/board.h"

enum {
    STIMULUS_END = 0x080,
    TER = 0xE00,
    TPR = 0xE40,
    TCR = 0xE80,
};

#define TCR_SYNCENA SIM_BIT(2)
#define TCR_DWTENA SIM_BIT(3)
#define TCR_BUSY SIM_BIT(23)
#define TCR_WRITABLE 0x007F0F1FU

#define FIFO_BYTES 16
#define MAX_PACKET_BYTES 5
#define HARDWARE_SOURCE 0x04
#define OVERFLOW_PACKET 0x70

gboolean sim_itm_enabled(const SimBoard *board)
{
    return sim_debug_trace_enabled(board) && (board->itm.tcr & SIM_ITM_TCR_ITMENA);
}

guint8 sim_itm_bus_id(const SimBoard *board)
{
    return (board->itm.tcr >> 16) & 0x7F;
}

gboolean sim_itm_has_room(const SimBoard *board, guint64 cycle, guint size)
{
    return sim_tpiu_backlog(board, cycle) + board->itm.overflowed + size <= FIFO_BYTES;
}

/* Returns the cycle, or a later one if the ITM has passed it already. */
static guint64 advance_to(SimBoard *board, guint64 cycle)
{
    board->itm.last_cycle = MAX(board->itm.last_cycle, cycle);
    sim_timestamps_run(board, board->itm.last_cycle);
    return board->itm.last_cycle;
}

static void report_overflow(SimBoard *board, guint64 cycle)
{
    if (board->itm.overflowed)
        sim_tpiu_send(board, cycle, (const guint8[]){OVERFLOW_PACKET}, 1);
    board->itm.overflowed = FALSE;
}

static SimPacketFate send_source(SimBoard *board, guint64 cycle, guint8 header, guint32 payload,
                                 guint size)
{
    guint8 packet[MAX_PACKET_BYTES] = {header | MIN(size, 3)};

    if (!sim_itm_enabled(board) || !sim_tpiu_drives_pin(board))
        return SIM_PACKET_BLOCKED;
    cycle = advance_to(board, cycle);
    if (!sim_itm_has_room(board, cycle, 1 + size)) {
        board->itm.overflowed = TRUE;
        board->truth.packets_dropped++;
        return SIM_PACKET_DROPPED;
    }
    sim_timestamps_owe(board, cycle);
    report_overflow(board, cycle);
    sim_put_le(packet + 1, size, payload);
    sim_tpiu_send(board, cycle, packet, 1 + size);
    return SIM_PACKET_SENT;
}

SimPacketFate sim_itm_send_hardware(SimBoard *board, guint64 cycle, guint id, guint32 payload,
                                    guint size)
{
    if (!(board->itm.tcr & TCR_DWTENA))
        return SIM_PACKET_BLOCKED;
    return send_source(board, cycle, id << 3 | HARDWARE_SOURCE, payload, size);
}

void sim_itm_synchronise(SimBoard *board, guint64 cycle)
{
    static const guint8 packet[] = {0, 0, 0, 0, 0, 0x80};

    cycle = advance_to(board, cycle);
    board->tpiu.sync_due = TRUE;
    if (sim_itm_enabled(board) && (board->itm.tcr & TCR_SYNCENA))
        sim_tpiu_send(board, cycle, packet, sizeof packet);
}

void sim_itm_idle(SimBoard *board)
{
    guint64 cycle = sim_core_settled_cycle(board);

    sim_packets_release(board, cycle);
    cycle = advance_to(board, cycle);
    if (!sim_itm_enabled(board))
        return;
    if (board->itm.overflowed && sim_tpiu_backlog(board, cycle) == 0)
        report_overflow(board, cycle);
    sim_timestamps_idle(board, cycle);
}

/* Returns a read's cycle. The firmware's must find the packets before it sent. */
static guint64 meet_read(SimBoard *board, SimOrigin origin)
{
    guint64 cycle = sim_core_access_cycle(board);

    if (origin != SIM_FIRMWARE)
        return cycle;
    sim_packets_release(board, cycle);
    return advance_to(board, cycle);
}

static gboolean is_busy(SimBoard *board, SimOrigin origin)
{
    return sim_tpiu_backlog(board, meet_read(board, origin)) != 0 || board->timestamps.owed ||
           (sim_itm_enabled(board) && board->held_packets->len != 0);
}

static guint32 itm_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    const SimItm *itm = &board->itm;

    switch (offset) {
    case TER:
        return itm->ter;
    case TPR:
        return itm->tpr;
    case TCR:
        return itm->tcr | (is_busy(board, origin) ? TCR_BUSY : 0);
    case SIM_LAR:
    case SIM_LSR:
        return sim_lock_read(itm->unlocked, offset, origin);
    default:
        return offset < STIMULUS_END &&
               sim_itm_has_room(board, meet_read(board, origin), MAX_PACKET_BYTES);
    }
}

static void write_tcr(SimBoard *board, const SimWrite *write)
{
    SimItm *itm = &board->itm;
    guint32 stamping = SIM_ITM_TCR_ITMENA | SIM_ITM_TCR_TSENA;
    guint64 cycle = sim_core_access_cycle(board);

    sim_packets_release(board, cycle);
    sim_timestamps_flush(board, cycle);
    if ((itm->tcr & stamping) != stamping)
        board->timestamps.zero_cycle = cycle;
    itm->tcr = sim_merge(itm->tcr, write, TCR_WRITABLE);
    if (!(itm->tcr & SIM_ITM_TCR_ITMENA))
        itm->overflowed = FALSE;
}

static void write_stimulus(SimBoard *board, const SimWrite *write)
{
    guint port = write->offset / 4;
    guint size = __builtin_popcount(write->lanes) / 8;
    guint64 cycle = sim_core_access_cycle(board);

    if (!(board->itm.ter & SIM_BIT(port)) || !sim_itm_enabled(board))
        return;
    sim_packets_release(board, cycle);

    gboolean sent = send_source(board, cycle, port << 3, write->value, size) == SIM_PACKET_SENT;
    if (write->origin == SIM_FIRMWARE && port != 0)
        sim_writes_note_stimulus(board, &(SimStimulus){cycle, write->value, port, size, sent});
}

static void itm_write(SimBoard *board, const SimWrite *write)
{
    SimItm *itm = &board->itm;

    if (write->offset < STIMULUS_END) {
        write_stimulus(board, write);
    } else if (!sim_lock_admit(board, "The ITM", &itm->unlocked, write)) {
        return;
    } else if (write->offset == TCR) {
        write_tcr(board, write);
    } else if (write->offset == TER) {
        itm->ter = sim_merge(itm->ter, write, G_MAXUINT32);
        /* Text on port 0 is not worth slowing the core for. */
        if (itm->ter > 1)
            sim_core_follow_instructions(board);
    } else if (write->offset == TPR) {
        itm->tpr = sim_merge(itm->tpr, write, 0xF);
    }
}

static const SimSetting settings[] = {
    {"ITM_TER", TER, ~0U},
    {"ITM_TPR", TPR, ~0U},
    {"ITM_TCR", TCR, TCR_WRITABLE},
    {"ITM_LAR", SIM_LAR, ~0U},
    {NULL},
};

const SimDevice sim_itm_device = {
    .name = "The ITM",
    .base = 0xE0000000,
    .size = 0x1000,
    .read = itm_read,
    .write = itm_write,
    .settings = settings,
    .needs_trace = TRUE,
    .coresight_pid = 0x4003BB001,
    .coresight_class = 0xE,
};
