/* The CMSIS-DAP command table, and the commands about the probe itself. */
#include "sim/probes/cmsis-dap.h"

#define MAX_SWD_HZ 10000000
#define PORT_SWD 1
#define PIN_RESET SIM_BIT(7)

enum {
    INFO_SERIAL = 0x03,
    INFO_PROTOCOL = 0x04,
    INFO_CAPABILITIES = 0xF0,
    INFO_SWO_BUFFER = 0xFD,
    INFO_PACKET_COUNT = 0xFE,
    INFO_PACKET_SIZE = 0xFF,
};

guint32 cmsis_take(CmsisDap *self, guint size)
{
    self->cursor += size;
    return cmsis_cut_short(self) ? 0 : sim_get_le(self->request + self->cursor - size, size);
}

gboolean cmsis_cut_short(const CmsisDap *self)
{
    return self->cursor > self->request_size;
}

static void put_text(GByteArray *reply, const char *text, gsize length)
{
    length = MIN(length, CMSIS_PACKET_SIZE - 3);
    sim_append_le(reply, 1, length + 1);
    g_byte_array_append(reply, (const guint8 *)text, length);
    sim_append_le(reply, 1, 0);
}

static void put_number(GByteArray *reply, guint size, guint32 value)
{
    sim_append_le(reply, 1, size);
    sim_append_le(reply, size, value);
}

static void get_info(CmsisDap *self, GByteArray *reply)
{
    const SimProbeModel *model = self->probe.model;
    GBytes *serial = self->probe.serial;

    switch (cmsis_take(self, 1)) {
    case INFO_SERIAL:
        put_text(reply, g_bytes_get_data(serial, NULL), g_bytes_get_size(serial));
        break;
    case INFO_PROTOCOL:
        put_text(reply, model->hid ? "1.2.0" : "2.1.0", 5);
        break;
    case INFO_CAPABILITIES:
        put_number(reply, 1, cmsis_firmware(self)->capabilities);
        break;
    case INFO_SWO_BUFFER:
        put_number(reply, 4, CMSIS_SWO_BUFFER);
        break;
    case INFO_PACKET_COUNT:
        put_number(reply, 1, cmsis_packet_count(self));
        break;
    case INFO_PACKET_SIZE:
        put_number(reply, 2, CMSIS_PACKET_SIZE);
        break;
    default: /* the vendor and the product too, which leaves them to the USB strings */
        put_number(reply, 0, 0);
    }
}

static void set_led(CmsisDap *self, GByteArray *reply)
{
    cmsis_take(self, 2);
    sim_append_le(reply, 1, CMSIS_OK);
}

/* Port 0 is the default one. */
static void connect_port(CmsisDap *self, GByteArray *reply)
{
    self->connected = cmsis_take(self, 1) <= PORT_SWD;
    sim_append_le(reply, 1, self->connected ? PORT_SWD : 0);
}

static void disconnect_port(CmsisDap *self, GByteArray *reply)
{
    self->connected = FALSE;
    sim_append_le(reply, 1, CMSIS_OK);
}

static void configure_transfers(CmsisDap *self, GByteArray *reply)
{
    self->idle_clocks = cmsis_take(self, 1);
    self->wait_retries = cmsis_take(self, 2);
    self->match_retries = cmsis_take(self, 2);
    sim_append_le(reply, 1, CMSIS_OK);
}

static void delay(CmsisDap *self, GByteArray *reply)
{
    sim_swd_pause(&self->swd, cmsis_take(self, 2) * G_GUINT64_CONSTANT(1000));
    sim_append_le(reply, 1, CMSIS_OK);
}

/* Of the pins, only the reset line does anything. */
static void drive_pins(CmsisDap *self, GByteArray *reply)
{
    SimBoard *board = self->probe.board;
    guint levels = cmsis_take(self, 1);
    guint chosen = cmsis_take(self, 1);

    cmsis_take(self, 4); /* how long to wait for them to settle */
    if ((chosen & PIN_RESET) && !board->config->no_target)
        sim_board_drive_reset(board, !(levels & PIN_RESET));
    sim_append_le(reply, 1, 0x03 | (board->core.state == SIM_CORE_IN_RESET ? 0 : PIN_RESET));
}

/* A clock beyond the probe's reach is not refused. */
static void set_clock(CmsisDap *self, GByteArray *reply)
{
    guint32 hz = cmsis_take(self, 4);

    if (hz != 0)
        self->swd.clock_hz = MIN(hz, MAX_SWD_HZ);
    sim_append_le(reply, 1, hz != 0 ? CMSIS_OK : CMSIS_ERROR);
}

static void configure_swd(CmsisDap *self, GByteArray *reply)
{
    guint bits = cmsis_take(self, 1);

    self->turnaround = (bits & 3) + 1;
    self->data_phase = (bits & 4) != 0;
    sim_append_le(reply, 1, CMSIS_OK);
}

static CmsisHandler *const commands[G_MAXUINT8 + 1] = {
    [0x00] = get_info,
    [0x01] = set_led,
    [0x02] = connect_port,
    [0x03] = disconnect_port,
    [0x04] = configure_transfers,
    [0x05] = cmsis_transfer,
    [0x06] = cmsis_transfer_block,
    [0x08] = cmsis_write_abort,
    [0x09] = delay,
    [0x10] = drive_pins,
    [0x11] = set_clock,
    [0x12] = cmsis_swj_sequence,
    [0x13] = configure_swd,
    [0x17] = cmsis_swo_transport,
    [0x18] = cmsis_swo_mode,
    [0x19] = cmsis_swo_baud,
    [0x1A] = cmsis_swo_control,
    [0x1B] = cmsis_swo_status,
    [0x1C] = cmsis_swo_data,
    [0x1D] = cmsis_swd_sequence,
};

void cmsis_run_command(CmsisDap *self, const guint8 *request, guint size, GByteArray *reply)
{
    CmsisHandler *run = commands[request[0]];

    /* Asking is how a host finds out, so an unknown command is no violation. */
    sim_append_le(reply, 1, run != NULL ? request[0] : CMSIS_ERROR);
    if (run == NULL)
        return;
    self->request = request;
    self->request_size = size;
    self->cursor = 1;
    run(self, reply);
    if (cmsis_cut_short(self))
        cmsis_violation(self, "Command %02X was cut short", request[0]);
    self->request = NULL;
}
