/* The ST-LINK's command table, and the commands about the probe itself. */
#include "sim/probes/stlink.h"

#define ENTER_SWD 0xA3

static const guint32 v3_clocks_khz[] = {24000, 8000, 3300, 1000, 200, 50, 5};

static const struct {
    guint16 divisor;
    guint16 khz;
} v2_clocks[] = {{0, 4000}, {1, 1800}, {2, 1200}, {3, 950},  {7, 480},  {15, 240},
                 {31, 125}, {40, 100}, {79, 50},  {158, 25}, {265, 15}, {798, 5}};

gboolean stlink_has(const Stlink *self, guint since_jtag)
{
    return self->details->major >= 3 || self->details->jtag >= since_jtag;
}

static void put_usb_ids(const Stlink *self, guint8 *reply)
{
    sim_put_le(reply, 2, self->probe.model->vendor_id);
    sim_put_le(reply + 2, 2, self->probe.model->product_id);
}

static guint8 get_version(Stlink *self, const guint8 *request, guint8 *reply)
{
    const StlinkDetails *details = self->details;
    guint version = details->major << 12;

    if (details->major < 3)
        version |= details->jtag << 6 | details->minor;
    reply[0] = version >> 8;
    reply[1] = version;
    put_usb_ids(self, reply + 2);
    return STLINK_OK;
}

static guint8 get_extended_version(Stlink *self, const guint8 *request, guint8 *reply)
{
    reply[0] = self->details->major;
    reply[2] = self->details->jtag;
    reply[3] = self->details->minor;
    put_usb_ids(self, reply + 8);
    return STLINK_OK;
}

static guint8 get_mode(Stlink *self, const guint8 *request, guint8 *reply)
{
    reply[0] = self->mode;
    return STLINK_OK;
}

static guint8 leave_dfu(Stlink *self, const guint8 *request, guint8 *reply)
{
    if (self->mode == STLINK_MODE_DFU)
        self->mode = STLINK_MODE_IDLE;
    return STLINK_OK;
}

static guint8 leave_debug(Stlink *self, const guint8 *request, guint8 *reply)
{
    self->mode = STLINK_MODE_IDLE;
    self->open_ports = 0;
    return stlink_stop_trace(self, request, reply);
}

static guint8 accept_and_ignore(Stlink *self, const guint8 *request, guint8 *reply)
{
    return STLINK_OK;
}

/* Two ADC readings: the 1.2 V reference, and half of the target's 3.3 V. */
static guint8 get_voltage(Stlink *self, const guint8 *request, guint8 *reply)
{
    sim_put_le(reply, 4, 1488);
    sim_put_le(reply + 4, 4, self->probe.board->config->no_target ? 0 : 2046);
    return STLINK_OK;
}

static guint8 enter_debug(Stlink *self, const guint8 *request, guint8 *reply)
{
    SimDap *dap = &self->dap;
    guint32 id = 0;

    if (request[2] != ENTER_SWD) {
        stlink_violation(self, "JTAG was asked for, but only SWD is wired");
        return STLINK_NO_TARGET;
    }
    self->mode = STLINK_MODE_DEBUG;
    sim_dap_connect(dap);

    gboolean up = sim_dap_read(dap, SIM_DP, SIM_DP_IDR, &id) == SIM_ACK_OK &&
                  sim_dap_write(dap, SIM_DP, SIM_DP_ABORT, SIM_DP_CLEAR_ERRORS) == SIM_ACK_OK &&
                  sim_dap_write(dap, SIM_DP, SIM_DP_SELECT, 0) == SIM_ACK_OK &&
                  sim_dap_write(dap, SIM_DP, SIM_DP_CTRL_STAT, SIM_DP_POWER_UP) == SIM_ACK_OK;
    return up ? STLINK_OK : STLINK_NO_TARGET;
}

static guint8 get_bare_dp_id(Stlink *self, const guint8 *request, guint8 *reply)
{
    guint32 id = 0;
    SimAck ack = sim_dap_read(&self->dap, SIM_DP, SIM_DP_IDR, &id);

    sim_put_le(reply, 4, id);
    return ack == SIM_ACK_OK ? STLINK_OK : STLINK_NO_TARGET;
}

static guint8 get_dp_id(Stlink *self, const guint8 *request, guint8 *reply)
{
    return get_bare_dp_id(self, request, reply + 4);
}

static guint8 set_v2_clock(Stlink *self, const guint8 *request, guint8 *reply)
{
    for (guint i = 0; i < G_N_ELEMENTS(v2_clocks); i++) {
        if (v2_clocks[i].divisor == sim_get_le(request + 2, 2)) {
            self->dap.clock_hz = v2_clocks[i].khz * 1000;
            return STLINK_OK;
        }
    }
    stlink_violation(self, "SWD clock divisor %u does not exist", sim_get_le(request + 2, 2));
    return STLINK_BAD_CLOCK;
}

static guint8 list_v3_clocks(Stlink *self, const guint8 *request, guint8 *reply)
{
    sim_put_le(reply + 4, 4, self->dap.clock_hz / 1000);
    reply[8] = G_N_ELEMENTS(v3_clocks_khz);
    for (guint i = 0; i < G_N_ELEMENTS(v3_clocks_khz); i++)
        sim_put_le(reply + 12 + 4 * i, 4, v3_clocks_khz[i]);
    return STLINK_OK;
}

static guint8 set_v3_clock(Stlink *self, const guint8 *request, guint8 *reply)
{
    for (guint i = 0; i < G_N_ELEMENTS(v3_clocks_khz); i++) {
        if (v3_clocks_khz[i] <= sim_get_le(request + 4, 4)) {
            self->dap.clock_hz = v3_clocks_khz[i] * 1000;
            sim_put_le(reply + 4, 4, v3_clocks_khz[i]);
            return STLINK_OK;
        }
    }
    return STLINK_BAD_CLOCK;
}

static guint8 open_ap(Stlink *self, const guint8 *request, guint8 *reply)
{
    if (self->probe.board->config->no_target)
        return STLINK_NO_TARGET;
    if (sim_ap_find(self->probe.board, 0, request[2]) == NULL)
        return STLINK_BAD_AP;
    self->open_ports |= SIM_BIT(request[2]);
    return STLINK_OK;
}

static guint8 close_ap(Stlink *self, const guint8 *request, guint8 *reply)
{
    if (request[2] <= SIM_MAX_CORE_AP)
        self->open_ports &= ~SIM_BIT(request[2]);
    /* J28 closes the port but reports an error. */
    return stlink_has(self, 29) ? STLINK_OK : STLINK_COMMAND_ERROR;
}

static guint8 get_block_status(Stlink *self, const guint8 *request, guint8 *reply)
{
    return self->block_status;
}

static guint8 get_block_details(Stlink *self, const guint8 *request, guint8 *reply)
{
    sim_put_le(reply + 4, 4, self->block_status == STLINK_OK ? 0 : self->block_fault_address);
    return self->block_status;
}

/* 0 is low, 1 is high and 2 is a pulse. */
static guint8 drive_reset(Stlink *self, const guint8 *request, guint8 *reply)
{
    SimBoard *board = self->probe.board;

    if (request[2] != 1 && !board->config->no_target)
        sim_board_drive_reset(board, TRUE);
    if (request[2] != 0)
        sim_board_drive_reset(board, FALSE);
    return STLINK_OK;
}

#define BARE STLINK_NO_STATUS
#define SWD STLINK_NEEDS_SWD
#define WORD (SWD | STLINK_MEMORY)
#define BLOCK_IN (WORD | STLINK_BLOCK | STLINK_BLOCK_IN)
#define BLOCK_OUT (WORD | STLINK_BLOCK | STLINK_BLOCK_OUT)

static const StlinkCommand commands[] = {
    {0xF1, 2, 6, get_version, BARE},
    {0xFB, 2, 12, get_extended_version, BARE | STLINK_ONLY_V3},
    {0xF5, 1, 2, get_mode, BARE},
    {0xF7, 1, 8, get_voltage, BARE, 13},
    {0xF307, 2, 0, leave_dfu, BARE},
    {0xF401, 2, 0, accept_and_ignore, BARE}, /* leave SWIM */
    {0xF221, 2, 0, leave_debug, BARE},
    {0xF230, 4, 2, enter_debug},
    {0xF222, 2, 4, get_bare_dp_id, BARE | SWD},
    {0xF231, 2, 12, get_dp_id, SWD},
    {0xF23C, 3, 2, drive_reset},
    {0xF243, 4, 2, set_v2_clock, STLINK_ONLY_V2, 22},
    {0xF261, 8, 8, set_v3_clock, STLINK_ONLY_V3},
    {0xF262, 3, 52, list_v3_clocks, STLINK_ONLY_V3},
    {0xF263, 3, 8, accept_and_ignore, STLINK_ONLY_V3}, /* the probe's own CPU clock */
    {0xF24B, 4, 2, open_ap, SWD, 28},
    {0xF24C, 3, 2, close_ap, SWD, 28},
    {0xF256, 2, 128, accept_and_ignore, 0, 36}, /* the id of a board, which here has none */

    {0xF235, 10, 2, stlink_write_word, WORD},
    {0xF236, 7, 8, stlink_read_word, WORD},
    {0xF245, 6, 8, stlink_read_port, SWD, 24},
    {0xF246, 10, 2, stlink_write_port, SWD, 24},
    {0xF207, 12, 0, stlink_block, BLOCK_IN},
    {0xF208, 12, 0, stlink_block, BLOCK_OUT},
    {0xF20C, 12, 0, stlink_block, BLOCK_IN},
    {0xF20D, 12, 0, stlink_block, BLOCK_OUT},
    {0xF247, 12, 0, stlink_block, BLOCK_IN, 26},
    {0xF248, 12, 0, stlink_block, BLOCK_OUT, 26},
    {0xF250, 12, 0, stlink_block, BLOCK_OUT, 26},
    {0xF254, 12, 0, stlink_block, BLOCK_IN, 32},
    {0xF23B, 2, 2, get_block_status},
    {0xF23E, 2, 12, get_block_details, 0, 15},
    {0xF251, 6, 0, stlink_run_batch, WORD | STLINK_BATCH_OUT, 32},
    {0xF252, 2, 0, stlink_fetch_batch, SWD, 32},

    {0xF201, 2, 2, stlink_core_status, SWD},
    {0xF202, 2, 2, stlink_halt, SWD},
    {0xF209, 2, 2, stlink_resume, SWD},
    {0xF20A, 2, 2, stlink_step, SWD},
    {0xF232, 2, 2, stlink_reset_system, SWD},
    {0xF233, 3, 8, stlink_read_register, SWD},
    {0xF234, 7, 2, stlink_write_register, SWD},
    {0xF23A, 2, 88, stlink_read_all_registers, SWD},

    {0xF240, 8, 2, stlink_start_trace, 0, 13},
    {0xF241, 2, 2, stlink_stop_trace, 0, 13},
    {0xF242, 2, 2, stlink_count_trace, BARE, 13},
};

const StlinkCommand *stlink_find_command(guint code)
{
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i].code == code)
            return &commands[i];
    }
    return NULL;
}
