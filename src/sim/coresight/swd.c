#include "sim/coresight/swd.h"

#include "sim/core/board.h"

#define LINE_RESET_CLOCKS 50
#define JTAG_RESET_CLOCKS 5
#define WRITE_CLOCKS 8

#define JTAG_TO_SWD 0xE79E
#define SWD_TO_JTAG 0xE73C
#define SWD_TO_DORMANT 0xE3BC
#define JTAG_TO_DORMANT 0x33BBBBBA
#define ALERT_FIRST G_GUINT64_CONSTANT(0x86852D956209F392)
#define ALERT_SECOND G_GUINT64_CONSTANT(0x19BC0EA2E3DDAFE9)
#define ACTIVATE_SWD 0x1A0 /* four low clocks, then the code */

#define TARGETSEL_ID 0x0FFFFFFFU
#define RESCUE_INSTANCE 15

/* Edges of a packet, counted from its start bit. */
enum {
    EDGE_PARK = 7,
    EDGE_ACK = 8,
    EDGE_READ_DATA = 11,
    EDGE_WRITE_DATA = 13,
    SHORT_PACKET = 13,
    FULL_PACKET = 46,
};

void sim_swd_init(SimSwd *self, SimBoard *board, guint32 clock_hz)
{
    *self = (SimSwd){board, clock_hz, .level = TRUE, .since_preamble = G_MAXINT};
}

void sim_swd_pause(SimSwd *self, guint64 ns)
{
    self->unpaid_ns += ns;
}

void sim_swd_settle(SimSwd *self)
{
    guint64 wire_ns = self->unpaid_clocks * SIM_NS_PER_S / self->clock_hz + self->unpaid_ns;

    self->unpaid_clocks = 0;
    self->unpaid_ns = 0;
    sim_board_run_until(self->board, self->board->now_ns + wire_ns);
}

static gboolean takes_packets(const SimSwd *self)
{
    return self->board->dp.link >= SIM_LINK_RESET;
}

static guint32 latest(const SimSwd *self, guint count)
{
    return self->history[1] >> (64 - count);
}

static void lose_link(SimSwd *self)
{
    SimDp *dp = sim_dp_selected(self->board);

    if (self->board->dp.link == SIM_LINK_UP && (dp->ctrl_stat & SIM_DP_ORUNDETECT))
        dp->ctrl_stat |= SIM_DP_STICKYORUN;
    if (takes_packets(self))
        self->board->dp.link = SIM_LINK_LOST;
    self->position = 0;
}

static void reset_line(SimSwd *self)
{
    SimBoard *board = self->board;

    board->dp.link = SIM_LINK_RESET;
    self->position = 0;
    /* DPIDR is banked from version 3 on, and must be readable now. */
    if (sim_dp_version(board) >= 3)
        sim_dp_selected(board)->select &= ~SIM_DP_BANK;
}

static void watch_for_alert(SimSwd *self)
{
    if (self->history[0] == ALERT_FIRST && self->history[1] == ALERT_SECOND) {
        self->since_alert = 1;
    } else if (self->since_alert != 0 && self->since_alert++ == 12) {
        self->since_alert = 0;
        if (latest(self, 12) == ACTIVATE_SWD)
            self->board->dp.link = SIM_LINK_LOST;
    }
}

/* Every sequence but the alert starts with the first low clock after a run of high ones. */
static void watch_for_sequences(SimSwd *self, gboolean level)
{
    SimLink *link = &self->board->dp.link;
    gboolean has_dormant = sim_dp_version(self->board) >= 2;

    self->history[0] = self->history[0] >> 1 | self->history[1] << 63;
    self->history[1] = self->history[1] >> 1 | (guint64)level << 63;
    if (!level && self->high_run >= JTAG_RESET_CLOCKS) {
        self->preamble = self->high_run;
        self->since_preamble = 0;
    }
    self->high_run = level ? MIN(self->high_run + 1, LINE_RESET_CLOCKS) : 0;
    self->since_preamble = MIN(self->since_preamble + 1, G_MAXINT);

    gboolean after_reset = self->preamble == LINE_RESET_CLOCKS;
    guint32 code = after_reset && self->since_preamble == 16 ? latest(self, 16) : 0;

    if (*link == SIM_LINK_DORMANT) {
        watch_for_alert(self);
    } else if (*link == SIM_LINK_JTAG) {
        if (code == JTAG_TO_SWD)
            *link = SIM_LINK_LOST;
        else if (has_dormant && self->since_preamble == 31 && latest(self, 31) == JTAG_TO_DORMANT)
            *link = SIM_LINK_DORMANT;
    } else if (after_reset && self->since_preamble == 2 && latest(self, 2) == 0) {
        reset_line(self);
    } else if (code == SWD_TO_DORMANT && has_dormant) {
        *link = SIM_LINK_DORMANT;
    } else if (code == SWD_TO_JTAG && self->board->chip->dp.starts_in == SIM_LINK_JTAG) {
        *link = SIM_LINK_JTAG;
    }
}

static gboolean is_dp(SimRequest request, gboolean read, guint reg)
{
    return request.port == SIM_DP && request.read == read && request.reg == reg;
}

/* Whether a port that has just been reset listens to the request. */
static gboolean come_up(SimSwd *self)
{
    SimBoard *board = self->board;

    if (!is_dp(self->request, TRUE, SIM_DP_IDR)) {
        sim_truth_violation(board, "The first request after a line reset was not a read of DPIDR");
        return FALSE;
    }
    /* Unselected ports on one wire would all answer at once. */
    if (board->dp.link == SIM_LINK_RESET && board->chip->dp.multidrop)
        return FALSE;
    board->dp.link = SIM_LINK_UP;
    return TRUE;
}

static gboolean should_wait(SimSwd *self)
{
    int every = self->board->config->wait_every;

    /* Only another write to the access port can queue behind one. */
    if (self->crowds_write && (self->request.read ? sim_dp_needs_ap(self->request)
                                                  : is_dp(self->request, FALSE, SIM_DP_SELECT)))
        return TRUE;
    return every != 0 && sim_dp_needs_ap(self->request) && ++self->ap_requests % every == 0;
}

static gboolean should_garble(SimSwd *self)
{
    int every = self->board->config->garble_every;

    return every != 0 && self->request.port == SIM_AP && self->request.read &&
           ++self->ap_reads % every == 0;
}

static void answer(SimSwd *self, gboolean garbled)
{
    SimBoard *board = self->board;

    self->ack = sim_dp_acknowledge(board, self->request, should_wait(self));
    if (self->ack != SIM_ACK_OK) {
        if (!(sim_dp_selected(board)->ctrl_stat & SIM_DP_ORUNDETECT))
            self->length = SHORT_PACKET;
    } else if (self->request.read) {
        guint32 value = sim_dp_read(board, self->request);

        self->data = (value ^ (garbled ? SIM_BIT(4) : 0)) | (guint64)__builtin_parity(value) << 32;
    }
}

/* FALSE if the chip stays silent until the next line reset. */
static gboolean take_request(SimSwd *self)
{
    SimBoard *board = self->board;
    guint8 header = self->header;

    if ((header & 0xC0) != 0x80 || __builtin_parity(header & 0x3E))
        return FALSE;
    self->request = (SimRequest){header & 2 ? SIM_AP : SIM_DP, (header >> 2) & 1, header >> 1 & 12};
    self->length = FULL_PACKET;
    self->data = 0;

    /* First, since the board may lose power in that time. */
    if (self->request.port == SIM_AP && self->request.read)
        sim_swd_settle(self);

    gboolean garbled = sim_dp_garbles(board, self->clock_hz) || should_garble(self);
    if (!takes_packets(self) || (garbled && !self->request.read))
        return FALSE;
    if (is_dp(self->request, FALSE, SIM_DP_TARGETSEL)) {
        self->ack = SIM_ACK_NONE;
        return board->dp.link == SIM_LINK_RESET && sim_dp_version(board) >= 2;
    }
    if (board->dp.link != SIM_LINK_UP && !come_up(self))
        return FALSE;
    answer(self, garbled);
    return TRUE;
}

static void select_target(SimSwd *self, guint32 value, gboolean intact)
{
    SimBoard *board = self->board;
    const SimDpModel *model = &board->chip->dp;
    gboolean ours = intact && ((value ^ model->targetid) & TARGETSEL_ID) == 0;
    guint instance = value >> 28;

    if (ours && model->multidrop && instance == RESCUE_INSTANCE)
        sim_truth_violation(board, "The rescue port was selected, which resets the chip");
    if (ours && instance < (model->multidrop ? SIM_DP_INSTANCES : 1)) {
        board->dp.instance = instance;
        board->dp.link = SIM_LINK_SELECTED;
    } else {
        lose_link(self);
    }
}

static void take_data(SimSwd *self)
{
    gboolean intact = !__builtin_parityll(self->data);

    if (self->ack == SIM_ACK_NONE) {
        select_target(self, self->data, intact);
    } else if (self->ack != SIM_ACK_OK) {
        return;
    } else if (!intact) {
        sim_truth_violation(self->board, "A write's data had the wrong parity");
        sim_dp_selected(self->board)->ctrl_stat |= SIM_DP_WDATAERR;
    } else if (self->request.port == SIM_DP) {
        sim_dp_write(self->board, self->request, self->data);
    } else {
        self->write_countdown = WRITE_CLOCKS;
        self->write_request = self->request;
        self->write_value = self->data;
    }
}

/* Once the chip lets go, the wire keeps its level for the turnaround, and is then pulled up. */
static void set_output(SimSwd *self, guint edge)
{
    gboolean sends_data = self->request.read && self->ack == SIM_ACK_OK;
    guint end = sends_data ? EDGE_READ_DATA + 33 : EDGE_READ_DATA;

    self->chip_drives = self->ack != SIM_ACK_NONE && edge < end;
    if (self->chip_drives && edge < EDGE_READ_DATA)
        self->level = (self->ack >> (edge - EDGE_ACK)) & 1;
    else if (self->chip_drives)
        self->level = (self->data >> (edge - EDGE_READ_DATA)) & 1;
    else if (edge >= end + 2)
        self->level = TRUE;
}

static void advance_packet(SimSwd *self, gboolean level)
{
    guint edge = self->position++;

    if (edge <= EDGE_PARK) {
        self->header = self->header >> 1 | level << 7;
        if (edge == EDGE_PARK && !take_request(self))
            lose_link(self);
        return;
    }
    set_output(self, edge);
    if (!self->request.read && edge >= EDGE_WRITE_DATA)
        self->data |= (guint64)level << (edge - EDGE_WRITE_DATA);
    if (self->position < self->length)
        return;
    self->position = 0;
    if (!self->request.read && self->length == FULL_PACKET)
        take_data(self);
}

static void tick(SimSwd *self, gboolean level)
{
    self->unpaid_clocks++;
    if (self->board->config->no_target)
        return;
    if (self->position == 0)
        self->crowds_write = self->write_countdown != 0;
    if (self->write_countdown != 0 && --self->write_countdown == 0) {
        sim_swd_settle(self);
        if (self->board->dp.link == SIM_LINK_UP)
            sim_dp_write(self->board, self->write_request, self->write_value);
    }

    if (!takes_packets(self))
        self->position = 0;
    if (self->position <= EDGE_PARK) {
        self->chip_drives = FALSE;
        self->level = TRUE;
    }
    if (takes_packets(self) && (self->position != 0 || level))
        advance_packet(self, level);
    watch_for_sequences(self, level);
}

void sim_swd_drive(SimSwd *self, gboolean level)
{
    if (self->chip_drives)
        sim_truth_violation(self->board, "The probe drove SWDIO while the chip did");
    tick(self, level != 0);
}

void sim_swd_listen(SimSwd *self)
{
    tick(self, self->level);
}
