#include "sim/core/board.h"

#include <math.h>

enum {
    SSPSR = 0x000,
    CSPSR = 0x004,
    ACPR = 0x010,
    SPPR = 0x0F0,
    FFSR = 0x300,
    FFCR = 0x304,
    DEVID = 0xFC8,
    DEVTYPE = 0xFCC,
};

enum {
    PROTOCOL_MANCHESTER = 1,
    PROTOCOL_NRZ = 2,
};

#define FFCR_FORMATTER SIM_BIT(1)
#define FFCR_TRIGIN SIM_BIT(8)
#define FRAME_BYTES 16
#define BITS_PER_BYTE 10 /* with the start and stop bits */

void sim_tpiu_init(SimBoard *board)
{
    board->tpiu = (SimTpiu){
        .cspsr = 1,
        .sppr = PROTOCOL_MANCHESTER,
        .ffcr = board->chip->own_swo_block ? 0 : FFCR_TRIGIN | FFCR_FORMATTER,
        .sync_due = TRUE,
    };
}

static guint32 trace_clock_hz(const SimBoard *board)
{
    return board->chip->trace_clock_hz != NULL ? board->chip->trace_clock_hz(board) : 0;
}

gboolean sim_tpiu_drives_pin(const SimBoard *board)
{
    guint32 protocol = board->tpiu.sppr;

    return (protocol == PROTOCOL_MANCHESTER || protocol == PROTOCOL_NRZ) &&
           trace_clock_hz(board) != 0 && board->chip->swo_pin_connected(board);
}

/* A Manchester bit takes two periods of the divided clock. */
static double bit_ns(const SimBoard *board)
{
    const SimTpiu *tpiu = &board->tpiu;
    guint32 clock_hz = trace_clock_hz(board);

    return (tpiu->sppr == PROTOCOL_MANCHESTER ? 2e9 : 1e9) * (tpiu->acpr + 1) / MAX(clock_hz, 1);
}

guint sim_tpiu_backlog(const SimBoard *board, guint64 cycle)
{
    double wait_ns = board->tpiu.free_ns - sim_board_ns_at(board, cycle);
    double bytes = ceil(wait_ns / (BITS_PER_BYTE * bit_ns(board)));

    /* The formatter holds the frame that is going out, so the FIFO does not. */
    if (board->tpiu.ffcr & FFCR_FORMATTER)
        bytes += (double)board->tpiu.frame_size - FRAME_BYTES;
    return wait_ns > 0 ? CLAMP(bytes, 0, G_MAXINT) : 0;
}

guint64 sim_tpiu_free_cycle(const SimBoard *board)
{
    double ns = board->tpiu.free_ns - (double)board->clock_since_ns;

    return board->clock_since_cycle + (guint64)ceil(MAX(ns, 0) * board->clock_hz / 1e9);
}

static void drive(SimBoard *board, double time_ns, gboolean level)
{
    if (board->swo_receiver != NULL && !board->config->no_swo_wire)
        sim_uart_set_level(board->swo_receiver, time_ns, level);
}

static void shift_out(SimBoard *board, double time_ns, const guint8 *bytes, guint size)
{
    SimTpiu *tpiu = &board->tpiu;
    double bit = bit_ns(board);

    time_ns = MAX(time_ns, tpiu->free_ns);
    for (guint i = 0; i < size; i++) {
        for (guint n = 0; n < BITS_PER_BYTE; n++) {
            if (tpiu->sppr == PROTOCOL_NRZ) {
                drive(board, time_ns, ((0x200 | bytes[i] << 1) >> n) & 1);
            } else {
                /* A start bit of 1, the data, then a low line. */
                gboolean one = ((1 | bytes[i] << 1) >> n) & 1;

                drive(board, time_ns, one);
                drive(board, time_ns + bit / 2, n < BITS_PER_BYTE - 1 && !one);
            }
            time_ns += bit;
        }
    }
    tpiu->free_ns = time_ns;
}

/* An even byte holds either an id, marked by bit 0, or data whose bit 0 moves to the last byte.
 * Unused room goes to id 0. An id can only stand at an even place, so after an even count of bytes
 * it goes before the last one, marked as taking effect late. */
static void send_frame(SimBoard *board, double time_ns)
{
    static const guint8 sync[] = {0xFF, 0xFF, 0xFF, 0x7F};
    SimTpiu *tpiu = &board->tpiu;
    guint8 frame[FRAME_BYTES] = {sim_itm_bus_id(board) << 1 | 1};
    guint8 *extra = &frame[FRAME_BYTES - 1];
    guint end = 1 + tpiu->frame_size;

    for (guint at = 1; at < end; at++) {
        guint8 byte = tpiu->frame[at - 1];

        if (at % 2 == 1) {
            frame[at] = byte;
        } else if (at == end - 1 && tpiu->frame_size < SIM_TPIU_FRAME_DATA) {
            frame[at] = 1;
            frame[at + 1] = byte;
            *extra |= 1 << (at / 2);
        } else {
            frame[at] = byte & 0xFE;
            *extra |= (byte & 1) << (at / 2);
        }
    }
    if (end % 2 == 0)
        frame[end] = 1;

    if (tpiu->sync_due)
        shift_out(board, time_ns, sync, sizeof sync);
    shift_out(board, time_ns, frame, sizeof frame);
    tpiu->sync_due = FALSE;
    tpiu->frame_size = 0;
}

/* A frame that is not full waits as long as it would take to send, then goes out padded. */
static void flush_stale_frame(SimBoard *board, double time_ns)
{
    SimTpiu *tpiu = &board->tpiu;

    if (tpiu->frame_size == 0)
        return;

    double due_ns = tpiu->frame_ns + FRAME_BYTES * BITS_PER_BYTE * bit_ns(board);
    if (!sim_tpiu_drives_pin(board) || !(tpiu->ffcr & FFCR_FORMATTER))
        tpiu->frame_size = 0;
    else if (time_ns >= MAX(due_ns, tpiu->free_ns))
        send_frame(board, due_ns);
}

void sim_tpiu_send(SimBoard *board, guint64 cycle, const guint8 *bytes, guint size)
{
    SimTpiu *tpiu = &board->tpiu;
    double time_ns = sim_board_ns_at(board, cycle);

    flush_stale_frame(board, time_ns);
    if (!sim_tpiu_drives_pin(board))
        return;
    if (!(tpiu->ffcr & FFCR_FORMATTER)) {
        shift_out(board, time_ns, bytes, size);
        return;
    }
    tpiu->frame_ns = time_ns;
    for (guint i = 0; i < size; i++) {
        tpiu->frame[tpiu->frame_size++] = bytes[i];
        if (tpiu->frame_size == SIM_TPIU_FRAME_DATA)
            send_frame(board, time_ns);
    }
}

void sim_tpiu_idle(SimBoard *board)
{
    double time_ns = sim_board_ns_at(board, MIN(board->now_cycle, sim_core_settled_cycle(board)));

    flush_stale_frame(board, time_ns);
    if (board->swo_receiver != NULL)
        sim_uart_run_until(board->swo_receiver, time_ns);
}

static guint32 tpiu_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    switch (offset) {
    case SSPSR:
        return 0xB; /* ports of 1, 2 and 4 bits */
    case CSPSR:
        return board->tpiu.cspsr;
    case ACPR:
        return board->tpiu.acpr;
    case SPPR:
        return board->tpiu.sppr;
    case FFSR:
        return 0x8; /* the formatter cannot be stopped */
    case FFCR:
        return board->tpiu.ffcr;
    case DEVID:
        return 0xCA0; /* NRZ and Manchester */
    case DEVTYPE:
        return 0x11;
    default:
        return 0;
    }
}

static void tpiu_write(SimBoard *board, const SimWrite *write)
{
    SimTpiu *tpiu = &board->tpiu;
    guint32 before = tpiu_read(board, write->offset, SIM_OBSERVER);
    gboolean in_use = sim_itm_enabled(board) || sim_tpiu_backlog(board, board->core.cycle) != 0;

    if (write->offset == CSPSR)
        tpiu->cspsr = sim_merge(tpiu->cspsr, write, 0xF);
    else if (write->offset == ACPR)
        tpiu->acpr = sim_merge(tpiu->acpr, write, 0x1FFF);
    else if (write->offset == SPPR)
        tpiu->sppr = sim_merge(tpiu->sppr, write, 3);
    else if (write->offset == FFCR)
        tpiu->ffcr = sim_merge(tpiu->ffcr, write, FFCR_FORMATTER);

    if (write->origin != SIM_DEBUGGER || tpiu_read(board, write->offset, SIM_OBSERVER) == before)
        return;
    if (trace_clock_hz(board) == 0)
        sim_truth_violation(board, "The TPIU was changed while the chip's trace clock was off");
    else if (in_use)
        sim_truth_violation(board, "The TPIU was changed while the ITM was enabled or busy");
}

static const SimSetting settings[] = {
    {"TPIU_CSPSR", CSPSR, ~0U},
    {"TPIU_ACPR", ACPR, ~0U},
    {"TPIU_SPPR", SPPR, ~0U},
    {"TPIU_FFCR", FFCR, ~0U},
    {NULL},
};

const SimDevice sim_tpiu_device = {
    .name = "The TPIU",
    .base = 0xE0040000,
    .size = 0x1000,
    .read = tpiu_read,
    .write = tpiu_write,
    .settings = settings,
    .words_only = TRUE,
    .needs_trace = TRUE,
    .coresight_pid = 0x4000BB9A1,
    .coresight_class = 0x9,
};
