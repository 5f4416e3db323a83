#include "sim/bytes.h"
#include "sim/core/board.h"

enum {
    STIMULUS_END = 0x080,
    TER = 0xE00,
    TPR = 0xE40,
    TCR = 0xE80,
};

#define TCR_ITMENA SIM_BIT(0)
#define TCR_TSENA SIM_BIT(1)
#define TCR_SYNCENA SIM_BIT(2)
#define TCR_DWTENA SIM_BIT(3)
#define TCR_SWOENA SIM_BIT(4)
#define TCR_BUSY SIM_BIT(23)
#define TCR_WRITABLE 0x007F0F1FU

#define FIFO_BYTES 16
#define MAX_PACKET_BYTES 5
#define HARDWARE_SOURCE 0x04
#define OVERFLOW_PACKET 0x70
#define TIMESTAMP_LIMIT 1999999 /* the counter reports itself when it gets here */

gboolean sim_itm_enabled(const SimBoard *board)
{
    return sim_debug_trace_enabled(board) && (board->itm.tcr & TCR_ITMENA);
}

guint8 sim_itm_bus_id(const SimBoard *board)
{
    return (board->itm.tcr >> 16) & 0x7F;
}

static gboolean has_room(const SimBoard *board, guint64 cycle, guint size)
{
    return sim_tpiu_backlog(board, cycle) + board->itm.overflowed + size <= FIFO_BYTES;
}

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
static gboolean send_timestamp(SimBoard *board, guint64 cycle)
{
    SimItm *itm = &board->itm;
    guint64 elapsed = MAX(cycle, itm->timestamp_cycle) - itm->timestamp_cycle;
    guint32 ticks = MIN(elapsed / cycles_per_tick(board), SIM_BIT(28) - 1);
    guint shortfall = board->chip->core->timestamp_shortfall;
    guint8 packet[MAX_PACKET_BYTES];

    if (!(itm->tcr & TCR_TSENA) || ticks <= shortfall)
        return FALSE;

    guint size = encode_timestamp(packet, ticks - shortfall, itm->timestamp_delayed);
    itm->timestamp_delayed = !has_room(board, cycle, size);
    if (itm->timestamp_delayed)
        return FALSE;
    itm->timestamp_cycle += ticks * cycles_per_tick(board);
    sim_tpiu_send(board, cycle, packet, size);
    return TRUE;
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
    if (!has_room(board, cycle, 1 + size)) {
        board->itm.overflowed = TRUE;
        board->truth.packets_dropped++;
        return SIM_PACKET_DROPPED;
    }
    report_overflow(board, cycle);
    sim_put_le(packet + 1, size, payload);
    sim_tpiu_send(board, cycle, packet, 1 + size);
    send_timestamp(board, cycle);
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

    board->tpiu.sync_due = TRUE;
    if (sim_itm_enabled(board) && (board->itm.tcr & TCR_SYNCENA))
        sim_tpiu_send(board, cycle, packet, sizeof packet);
}

void sim_itm_idle(SimBoard *board)
{
    SimItm *itm = &board->itm;
    guint64 cycle = board->core.cycle;
    guint64 limit = TIMESTAMP_LIMIT * cycles_per_tick(board);

    if (!sim_itm_enabled(board))
        return;
    if (itm->overflowed && sim_tpiu_backlog(board, cycle) == 0)
        report_overflow(board, cycle);
    while (itm->timestamp_cycle + limit <= cycle) {
        if (!send_timestamp(board, itm->timestamp_cycle + limit))
            break;
    }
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
        return itm->tcr | (sim_tpiu_backlog(board, board->core.cycle) != 0 ? TCR_BUSY : 0);
    case SIM_LAR:
    case SIM_LSR:
        return sim_lock_read(itm->unlocked, offset, origin);
    default:
        return offset < STIMULUS_END && has_room(board, board->core.cycle, MAX_PACKET_BYTES);
    }
}

static void write_tcr(SimBoard *board, const SimWrite *write)
{
    SimItm *itm = &board->itm;
    guint32 stamping = TCR_ITMENA | TCR_TSENA;

    if ((itm->tcr & stamping) != stamping)
        itm->timestamp_cycle = board->core.cycle;
    itm->tcr = sim_merge(itm->tcr, write, TCR_WRITABLE);
    if (!(itm->tcr & TCR_ITMENA))
        itm->overflowed = FALSE;
}

static void itm_write(SimBoard *board, const SimWrite *write)
{
    SimItm *itm = &board->itm;

    if (write->offset < STIMULUS_END) {
        guint port = write->offset / 4;

        if (itm->ter & SIM_BIT(port))
            send_source(board, board->core.cycle, port << 3, write->value,
                        __builtin_popcount(write->lanes) / 8);
    } else if (!sim_lock_admit(board, "The ITM", &itm->unlocked, write)) {
        return;
    } else if (write->offset == TCR) {
        write_tcr(board, write);
    } else if (write->offset == TER) {
        itm->ter = sim_merge(itm->ter, write, G_MAXUINT32);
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
