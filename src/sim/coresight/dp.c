#include "sim/coresight/dp.h"

#include "sim/core/board.h"

#define STICKYERR SIM_BIT(5)
#define READOK SIM_BIT(6)
#define STICKY_FLAGS (SIM_DP_STICKYORUN | STICKYERR | SIM_DP_WDATAERR)
#define ABORT_DAPABORT SIM_BIT(0)
#define ABORT_STKERRCLR SIM_BIT(2)
#define ABORT_WDERRCLR SIM_BIT(3)
#define ABORT_ORUNERRCLR SIM_BIT(4)
#define DLCR_RESET 0x40
#define DPIDR1_32_BIT_ADDRESSES 32
#define BASEPTR_VALID 1
#define UNKNOWN_VALUE 0xA5A5A5A5
#define GARBLE_EVERY 3

/* Banks of address 4, and from version 3, of address 0. */
enum {
    BANK_CTRL_STAT,
    BANK_DLCR,
    BANK_TARGETID,
    BANK_DLPIDR
};
enum {
    BANK_DPIDR,
    BANK_DPIDR1,
    BANK_BASEPTR0
};

void sim_dp_power_on(SimBoard *board)
{
    board->dp = (SimDebugPorts){board->chip->dp.starts_in};
    sim_ap_power_on(board);
}

guint sim_dp_version(const SimBoard *board)
{
    return (board->chip->dp.dpidr >> 12) & 0xF;
}

SimDp *sim_dp_selected(SimBoard *board)
{
    return &board->dp.instances[board->dp.instance];
}

/* Not every one, so that a good answer or two proves nothing, as on a marginal wire. */
gboolean sim_dp_garbles(SimBoard *board, guint32 clock_hz)
{
    guint32 limit = board->config->max_swd_hz;

    return limit != 0 && clock_hz > limit && ++board->dp.fast_transfers % GARBLE_EVERY == 0;
}

gboolean sim_dp_needs_ap(SimRequest request)
{
    return request.port == SIM_AP || (request.read && request.reg == SIM_DP_RDBUFF);
}

/* What a debugger needs to find and clear an error always works. */
static gboolean ignores_errors(SimRequest request)
{
    return request.port == SIM_DP &&
           (request.reg == SIM_DP_ABORT || (request.read && request.reg == SIM_DP_CTRL_STAT));
}

SimAck sim_dp_acknowledge(SimBoard *board, SimRequest request, gboolean stalled)
{
    SimDp *dp = sim_dp_selected(board);
    stalled |= board->now_ns < board->bus.stalled_until_ns && sim_dp_needs_ap(request);
    SimAck ack = stalled ? SIM_ACK_WAIT : SIM_ACK_OK;

    if ((dp->ctrl_stat & STICKY_FLAGS) && !ignores_errors(request))
        ack = SIM_ACK_FAULT;
    if (ack != SIM_ACK_OK && (dp->ctrl_stat & SIM_DP_ORUNDETECT))
        dp->ctrl_stat |= SIM_DP_STICKYORUN;
    if (request.read && sim_dp_needs_ap(request))
        dp->ctrl_stat = (dp->ctrl_stat & ~READOK) | (ack == SIM_ACK_OK ? READOK : 0);
    return ack;
}

static guint32 access_ap(SimBoard *board, SimRequest request, guint32 value)
{
    SimDp *dp = sim_dp_selected(board);

    if ((dp->ctrl_stat & SIM_DP_POWER_UP) != SIM_DP_POWER_UP)
        sim_truth_violation(board, "An access port was used with debug power off");
    else if (sim_ap_access(board, board->dp.instance, (dp->select & ~SIM_DP_BANK) | request.reg,
                           !request.read, &value))
        return value;
    dp->ctrl_stat |= STICKYERR;
    return 0;
}

static guint32 read_identity(const SimBoard *board, guint bank)
{
    if (bank == BANK_DPIDR || sim_dp_version(board) < 3)
        return board->chip->dp.dpidr;
    if (bank == BANK_DPIDR1)
        return DPIDR1_32_BIT_ADDRESSES;
    return bank == BANK_BASEPTR0 ? BASEPTR_VALID : 0;
}

static guint32 read_status(SimBoard *board, guint bank)
{
    const SimDp *dp = sim_dp_selected(board);

    if (bank == BANK_CTRL_STAT)
        return dp->ctrl_stat | (dp->ctrl_stat & SIM_DP_POWER_UP) << 1;
    if (bank == BANK_DLCR)
        return DLCR_RESET;
    if (sim_dp_version(board) < 2)
        return 0;
    if (bank == BANK_TARGETID)
        return board->chip->dp.targetid;
    return bank == BANK_DLPIDR ? board->dp.instance << 28 | 1 : 0;
}

guint32 sim_dp_read(SimBoard *board, SimRequest request)
{
    SimDp *dp = sim_dp_selected(board);

    if (sim_dp_needs_ap(request)) {
        dp->resend = dp->rdbuff;
        if (request.port == SIM_AP)
            dp->rdbuff = access_ap(board, request, 0);
    } else if (request.reg == SIM_DP_IDR) {
        return read_identity(board, dp->select & SIM_DP_BANK);
    } else if (request.reg == SIM_DP_CTRL_STAT) {
        return read_status(board, dp->select & SIM_DP_BANK);
    }
    return dp->resend;
}

void sim_dp_write(SimBoard *board, SimRequest request, guint32 value)
{
    SimDp *dp = sim_dp_selected(board);

    if (request.port == SIM_AP) {
        access_ap(board, request, value);
        dp->rdbuff = UNKNOWN_VALUE;
    } else if (request.reg == SIM_DP_ABORT) {
        if (value & ABORT_DAPABORT && board->now_ns < board->bus.stalled_until_ns)
            sim_truth_violation(board, "A read was aborted that would soon have ended");
        dp->ctrl_stat &= ~((value & ABORT_STKERRCLR ? STICKYERR : 0) |
                           (value & ABORT_WDERRCLR ? SIM_DP_WDATAERR : 0) |
                           (value & ABORT_ORUNERRCLR ? SIM_DP_STICKYORUN : 0));
    } else if (request.reg == SIM_DP_CTRL_STAT && (dp->select & SIM_DP_BANK) == BANK_CTRL_STAT) {
        dp->ctrl_stat = (dp->ctrl_stat & (STICKY_FLAGS | READOK)) |
                        (value & (SIM_DP_POWER_UP | SIM_DP_ORUNDETECT));
    } else if (request.reg == SIM_DP_SELECT) {
        dp->select = value;
    }
}
