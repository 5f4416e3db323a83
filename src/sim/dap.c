#include "sim/dap.h"

#include "sim/board.h"

#define CLOCKS_PER_TRANSFER 46 /* request, turnarounds, acknowledge, data and parity */

#define CTRL_STICKYERR SIM_BIT(5)
#define ABORT_STKERRCLR SIM_BIT(2)
#define SELECT_DP_BANK 0xFU
#define CSW_DEVICE_ENABLED SIM_BIT(6)
#define CSW_WRITABLE 0x23000017U

enum {
    AP_BD0 = 0x10,
    AP_BD3 = 0x1C,
    AP_BASE = 0xF8,
    AP_IDR = 0xFC,
};

void sim_dap_init(SimDap *self, SimBoard *board, guint32 clock_hz, guint32 gap_ns)
{
    *self = (SimDap){board, clock_hz, gap_ns, .csw = 0x23000000};
}

/* Lets the transfer's time pass and returns its acknowledge. */
static SimAck begin(SimDap *self, gboolean needs_ap)
{
    SimBoard *board = self->board;

    sim_board_run_until(board, board->now_ns + self->gap_ns +
                                   CLOCKS_PER_TRANSFER * SIM_NS_PER_S / self->clock_hz);
    if (board->config->no_target)
        return SIM_ACK_NONE;
    if (!needs_ap)
        return SIM_ACK_OK;
    if (self->ctrl_stat & CTRL_STICKYERR)
        return SIM_ACK_FAULT;
    return self->stalled ? SIM_ACK_WAIT : SIM_ACK_OK;
}

/* Data travels on the byte lanes of its address. A fault leaves TAR at the address that failed. */
static void access_memory(SimDap *self, guint reg, gboolean write, guint32 *data)
{
    guint size = reg == SIM_AP_DRW ? 1U << MIN(self->csw & 7, 2) : 4;
    guint32 address = reg == SIM_AP_DRW ? self->tar & ~(size - 1) : (self->tar & ~15U) | (reg & 12);
    guint shift = 8 * (address & 3);
    guint32 value = *data >> shift;
    guint32 wrap = self->board->config->wrap_1k ? 0x3FF : 0xFFF;

    if (!(write ? sim_bus_write(self->board, address, size, SIM_DEBUGGER, value)
                : sim_bus_read(self->board, address, size, SIM_DEBUGGER, &value))) {
        self->ctrl_stat |= CTRL_STICKYERR;
        return;
    }
    *data = value << shift;
    if (reg == SIM_AP_DRW && (self->csw & SIM_CSW_INCREMENT))
        self->tar = (self->tar & ~wrap) | ((self->tar + size) & wrap);
}

static guint32 access_ap(SimDap *self, guint reg, gboolean write, guint32 value)
{
    if ((self->ctrl_stat & SIM_DP_POWER_UP) != SIM_DP_POWER_UP) {
        sim_truth_violation(self->board, "An access port was used with debug power off");
        self->ctrl_stat |= CTRL_STICKYERR;
        return 0;
    }
    if (self->select >> 24 != 0)
        return 0;

    reg |= self->select & 0xF0;
    if (reg == SIM_AP_DRW || (reg >= AP_BD0 && reg <= AP_BD3)) {
        access_memory(self, reg, write, &value);
        return value;
    }
    switch (reg) {
    case SIM_AP_CSW:
        self->csw = write ? value & CSW_WRITABLE : self->csw;
        return self->csw | CSW_DEVICE_ENABLED;
    case SIM_AP_TAR:
        self->tar = write ? value : self->tar;
        return self->tar;
    case AP_BASE:
        return SIM_ROM_TABLE_BASE | 3;
    case AP_IDR:
        return self->board->chip->ap_idr;
    default:
        return 0;
    }
}

SimAck sim_dap_read(SimDap *self, SimPort port, guint reg, guint32 *value)
{
    SimAck ack = begin(self, port == SIM_AP || reg == SIM_DP_RDBUFF);

    if (ack != SIM_ACK_OK)
        return ack;
    if (port == SIM_AP) {
        *value = self->rdbuff;
        self->rdbuff = access_ap(self, reg, FALSE, 0);
    } else if (reg == SIM_DP_IDR) {
        *value = self->board->chip->dpidr;
    } else if (reg == SIM_DP_CTRL_STAT) {
        guint32 acknowledged = (self->ctrl_stat & SIM_DP_POWER_UP) << 1;

        *value = self->select & SELECT_DP_BANK ? 0 : self->ctrl_stat | acknowledged;
    } else {
        *value = self->rdbuff;
    }
    return SIM_ACK_OK;
}

SimAck sim_dap_write(SimDap *self, SimPort port, guint reg, guint32 value)
{
    SimAck ack = begin(self, port == SIM_AP);

    if (ack != SIM_ACK_OK)
        return ack;
    if (port == SIM_AP)
        access_ap(self, reg, TRUE, value);
    else if (reg == SIM_DP_ABORT && (value & ABORT_STKERRCLR))
        self->ctrl_stat &= ~CTRL_STICKYERR;
    else if (reg == SIM_DP_CTRL_STAT && !(self->select & SELECT_DP_BANK))
        self->ctrl_stat =
            (self->ctrl_stat & CTRL_STICKYERR) | (value & (SIM_DP_POWER_UP | SIM_DP_ORUNDETECT));
    else if (reg == SIM_DP_SELECT)
        self->select = value;
    return SIM_ACK_OK;
}
