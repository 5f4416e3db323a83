/* The J-Link model, and its USB transport: a stream of bytes with no framing. */
#include "sim/probes/jlink.h"

#define DEFAULT_SERIAL "000801012345"
#define MAX_SERIAL_DIGITS 12
#define DEFAULT_SWD_HZ 100000
#define COMMAND_NS 20000
#define HOST_READ_SIZE 2048

static gboolean check_serial(const SimProbeModel *model, const char *text, GError **error)
{
    gsize length = strlen(text);

    if (length >= 1 && length <= MAX_SERIAL_DIGITS && strspn(text, "0123456789") == length)
        return TRUE;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "--serial needs 1 to %d decimal digits on %s", MAX_SERIAL_DIGITS, model->name);
    return FALSE;
}

static SimProbe *create(const SimProbeModel *model, SimBoard *board)
{
    Jlink *self = g_new0(Jlink, 1);
    const char *serial = board->config->serial != NULL ? board->config->serial : DEFAULT_SERIAL;

    self->probe = (SimProbe){model, board, g_bytes_new(serial, strlen(serial))};
    self->input = g_byte_array_new();
    self->replies.packet_size = sim_probe_packet_size(model);
    sim_swd_init(&self->swd, board, DEFAULT_SWD_HZ);
    sim_capture_init(&self->capture, board);
    return &self->probe;
}

static void destroy(SimProbe *probe)
{
    Jlink *self = (Jlink *)probe;

    sim_capture_clear(&self->capture);
    sim_pipe_clear(&self->replies);
    g_byte_array_unref(self->input);
    g_free(self);
}

/* The next program finds the SWO buffer still allocated, but no half of an exchange. */
static void released(SimProbe *probe)
{
    Jlink *self = (Jlink *)probe;

    g_byte_array_set_size(self->input, 0);
    sim_pipe_clear(&self->replies);
    if (sim_capture_running(&self->capture))
        jlink_violation(self, "The probe was released while it was capturing trace");
}

static void execute(Jlink *self, guint size)
{
    SimBoard *board = self->probe.board;
    guint64 half_latency_ns = board->config->usb_latency_ns / 2;
    const guint8 *request = self->input->data;
    g_autoptr(GByteArray) reply = g_byte_array_new();

    if (!sim_pipe_is_empty(&self->replies))
        jlink_violation(self, "Command %02X was sent before the last reply was read", request[0]);
    sim_board_run_until(board, board->now_ns + half_latency_ns + COMMAND_NS +
                                   sim_probe_usb_ns(self->probe.model, size));
    if (!jlink_run_command(self, request, reply)) {
        jlink_violation(self, "Command %02X does not exist in this firmware", request[0]);
        size = self->input->len;
    }
    g_byte_array_remove_range(self->input, 0, size);

    sim_pipe_write(&self->replies, reply->data, reply->len);
    /* Hosts ask for more than they expect, so a full last packet would not end their read. */
    if (reply->len % self->replies.packet_size == 0 && reply->len % HOST_READ_SIZE != 0)
        sim_pipe_write_empty(&self->replies);
    self->probe.ready_ns =
        board->now_ns + half_latency_ns + sim_probe_usb_ns(self->probe.model, reply->len);
}

static SimUsbStatus serve(SimProbe *probe, SimTransfer *transfer)
{
    Jlink *self = (Jlink *)probe;

    if (transfer->endpoint & SIM_USB_IN)
        return sim_pipe_read(&self->replies, transfer);

    g_byte_array_append(self->input, transfer->data, transfer->length);
    while (self->input->len != 0) {
        guint size = jlink_command_size(self->input->data, self->input->len);

        if (size > self->input->len)
            break;
        execute(self, size);
    }
    transfer->actual = transfer->length;
    return SIM_USB_OK;
}

const SimProbeModel sim_jlink = {
    .name = "jlink",
    .manufacturer = "SEGGER",
    .product = "J-Link",
    .vendor_id = 0x1366,
    .product_id = 0x0101,
    .high_speed = TRUE,
    .endpoints = {0x81, 0x02},
    .interface_class = {0xFF, 0xFF, 0xFF},
    .check_serial = check_serial,
    .create = create,
    .transfer = serve,
    .released = released,
    .free = destroy,
};
