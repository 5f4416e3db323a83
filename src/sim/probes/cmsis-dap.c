/* The CMSIS-DAP models, and their USB transports: a packet for each command and each reply, with
 * several under way at once. */
#include "sim/probes/cmsis-dap.h"

#define DEFAULT_SERIAL "0240000034544e45001b00028aa9001c2011000097969900"
#define DEFAULT_SWD_HZ 1000000
#define DEFAULT_WAIT_RETRIES 100
#define COMMAND_NS 20000
#define FRAME_NS SIM_NS_PER_MS
#define JUNK 0xA5

typedef struct {
    guint64 due_ns;
    guint size;
    guint8 bytes[CMSIS_PACKET_SIZE];
} Reply;

static SimProbe *create(const SimProbeModel *model, SimBoard *board)
{
    CmsisDap *self = g_new0(CmsisDap, 1);
    const char *serial = board->config->serial != NULL ? board->config->serial : DEFAULT_SERIAL;

    self->probe = (SimProbe){model, board, g_bytes_new(serial, strlen(serial))};
    self->turnaround = 1;
    self->wait_retries = DEFAULT_WAIT_RETRIES;
    sim_swd_init(&self->swd, board, DEFAULT_SWD_HZ);
    sim_capture_init(&self->capture, board);
    return &self->probe;
}

static void destroy(SimProbe *probe)
{
    CmsisDap *self = (CmsisDap *)probe;

    sim_capture_clear(&self->capture);
    g_queue_clear_full(&self->replies, g_free);
    g_free(self);
}

/* Unread replies stay, and the next program gets them first. */
static void released(SimProbe *probe)
{
    CmsisDap *self = (CmsisDap *)probe;

    if (sim_capture_running(&self->capture))
        cmsis_violation(self, "The probe was released while it was capturing trace");
}

/* When a packet that is ready at `time_ns` has crossed the bus, in line behind the last one. An
 * interrupt endpoint moves one in each frame. */
static guint64 cross_bus(const CmsisDap *self, guint64 *last_ns, guint64 time_ns, guint size)
{
    const SimProbeModel *model = self->probe.model;

    time_ns = MAX(time_ns, *last_ns);
    *last_ns =
        model->hid ? (time_ns / FRAME_NS + 1) * FRAME_NS : time_ns + sim_probe_usb_ns(model, size);
    return *last_ns;
}

static void execute(CmsisDap *self, const SimTransfer *transfer)
{
    SimBoard *board = self->probe.board;
    guint64 half_latency_ns = board->config->usb_latency_ns / 2;
    guint64 arrival_ns =
        cross_bus(self, &self->last_out_ns, self->probe.now_ns + half_latency_ns, transfer->length);
    g_autoptr(GByteArray) answer = g_byte_array_new();
    Reply *reply = g_new(Reply, 1);

    sim_board_run_until(board, MAX(board->now_ns, arrival_ns) + COMMAND_NS);
    cmsis_run_command(self, transfer->data, transfer->length, answer);
    sim_swd_settle(&self->swd);
    if (answer->len > CMSIS_PACKET_SIZE)
        cmsis_violation(self, "The reply to command %02X did not fit in a packet", *transfer->data);

    memset(reply->bytes, JUNK, sizeof reply->bytes);
    reply->size = MIN(answer->len, CMSIS_PACKET_SIZE);
    memcpy(reply->bytes, answer->data, reply->size);
    if (self->probe.model->hid)
        reply->size = CMSIS_PACKET_SIZE;
    reply->due_ns =
        cross_bus(self, &self->last_in_ns, board->now_ns, reply->size) + half_latency_ns;
    g_queue_push_tail(&self->replies, reply);
}

/* By the firmware's own fault, and so with no violation. */
static gboolean is_dropped(CmsisDap *self)
{
    guint held = self->probe.board->config->packets_held;
    guint every = cmsis_firmware(self)->merges_every;

    return (held != 0 && self->replies.length >= held) ||
           (every != 0 && self->replies.length != 0 && ++self->close_commands % every == 0);
}

/* The firmware has no way to refuse a packet, so a bad one is lost and gets no reply. */
static void take_command(CmsisDap *self, const SimTransfer *transfer)
{
    guint packet_count = cmsis_packet_count(self);

    if (self->probe.model->hid && transfer->length != CMSIS_PACKET_SIZE)
        cmsis_violation(self, "A report had %u bytes instead of 64", transfer->length);
    else if (transfer->length > CMSIS_PACKET_SIZE)
        cmsis_violation(self, "A command was longer than the packet size of 64");
    else if (self->replies.length == packet_count)
        cmsis_violation(self, "More commands were under way than the packet count of %u",
                        packet_count);
    else if (transfer->length != 0 && !is_dropped(self))
        execute(self, transfer);
}

/* A full packet does not end a longer read, which then runs on into the next reply. */
static SimUsbStatus give_replies(CmsisDap *self, SimTransfer *transfer)
{
    SimUsbStatus status = SIM_USB_PENDING;

    while (status == SIM_USB_PENDING && self->replies.length != 0 &&
           ((const Reply *)self->replies.head->data)->due_ns <= self->probe.now_ns) {
        g_autofree Reply *reply = g_queue_pop_head(&self->replies);
        SimPipe pipe = {.packet_size = CMSIS_PACKET_SIZE};

        sim_pipe_write(&pipe, reply->bytes, reply->size);
        if (reply->size == 0)
            sim_pipe_write_empty(&pipe);
        status = sim_pipe_read(&pipe, transfer);
        if (reply->size == CMSIS_PACKET_SIZE && self->probe.board->config->zero_length_packets)
            g_queue_push_head(&self->replies, g_new0(Reply, 1));
    }
    return status;
}

static SimUsbStatus serve(SimProbe *probe, SimTransfer *transfer)
{
    CmsisDap *self = (CmsisDap *)probe;
    SimUsbStatus status = SIM_USB_OK;

    if (transfer->endpoint == CMSIS_SWO_ENDPOINT) {
        status = cmsis_swo_stream(self, transfer, &self->stream_wake_ns);
    } else if (transfer->endpoint & SIM_USB_IN) {
        status = give_replies(self, transfer);
    } else {
        take_command(self, transfer);
        transfer->actual = transfer->length;
    }

    const Reply *next = g_queue_peek_head(&self->replies);
    probe->wake_ns = next != NULL ? next->due_ns : 0;
    if (self->stream_wake_ns > probe->now_ns &&
        (probe->wake_ns <= probe->now_ns || self->stream_wake_ns < probe->wake_ns))
        probe->wake_ns = self->stream_wake_ns;
    return status;
}

#define CMSIS_DAP_MODEL                                                                            \
    .check_serial = sim_probe_check_text_serial, .create = create, .transfer = serve,              \
    .released = released, .free = destroy
#define DAPLINK                                                                                    \
    .manufacturer = "Arm", .product = "DAPLink CMSIS-DAP", .vendor_id = 0x0D28, .product_id = 0x0204
#define VERSION_2 .interface_name = "CMSIS-DAP v2", .interface_class = {0xFF, 0x00, 0x00}

static const CmsisFirmware polled = {CMSIS_CAN_SWD | CMSIS_CAN_SWO_UART};

const SimProbeModel sim_cmsis_dap = {
    .name = "cmsis-dap",
    .endpoints = {0x02, 0x82},
    .details = &polled,
    DAPLINK,
    VERSION_2,
    CMSIS_DAP_MODEL,
};

const SimProbeModel sim_cmsis_dap_stream = {
    .name = "cmsis-dap-stream",
    .endpoints = {0x02, 0x82, CMSIS_SWO_ENDPOINT},
    .details = &(const CmsisFirmware){CMSIS_CAN_SWD | CMSIS_CAN_SWO_UART | CMSIS_CAN_STREAM_SWO},
    DAPLINK,
    VERSION_2,
    CMSIS_DAP_MODEL,
};

const SimProbeModel sim_cmsis_dap_hid = {
    .name = "cmsis-dap-hid",
    .interface_name = "CMSIS-DAP v1",
    .hid = TRUE,
    .endpoints = {0x81, 0x01},
    .interface_class = {0x03, 0x00, 0x00},
    .details = &polled,
    DAPLINK,
    CMSIS_DAP_MODEL,
};

/* The factory's firmware reads a stream of bytes, and runs only the first command of each read. */
const SimProbeModel sim_debugprobe_old = {
    .name = "debugprobe-old",
    .manufacturer = "Raspberry Pi",
    .product = "Debug Probe (CMSIS-DAP)",
    .vendor_id = 0x2E8A,
    .product_id = 0x000C,
    .endpoints = {0x04, 0x85},
    .details = &(const CmsisFirmware){CMSIS_CAN_SWD, .packet_count = 2, .merges_every = 500},
    VERSION_2,
    CMSIS_DAP_MODEL,
};
