/* The ST-LINK models, and the rules of their USB transport. */
#include "sim/probes/stlink.h"

#define DEFAULT_SERIAL "066DFF535550755187243307"
#define DEFAULT_BINARY_SERIAL "53FF6C06848750558139B987"
#define SERIAL_DIGITS 24
#define DEFAULT_SWD_HZ 1800000
#define JUNK 0xA5

/* Places in a model's list of endpoints. */
enum {
    REPLY_ENDPOINT,
    COMMAND_ENDPOINT,
    TRACE_ENDPOINT,
};

static gboolean check_serial(const SimProbeModel *model, const char *text, GError **error)
{
    const StlinkDetails *details = model->details;
    gsize length = strlen(text);

    if (!details->binary_serial)
        return sim_probe_check_text_serial(model, text, error);
    if (length == SERIAL_DIGITS && strspn(text, "0123456789abcdefABCDEF") == length)
        return TRUE;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "--serial needs 24 hexadecimal digits on %s", model->name);
    return FALSE;
}

static GBytes *encode_serial(const StlinkDetails *details, const char *text)
{
    guint8 bytes[SERIAL_DIGITS / 2];

    if (text == NULL)
        text = details->binary_serial ? DEFAULT_BINARY_SERIAL : DEFAULT_SERIAL;
    if (!details->binary_serial)
        return g_bytes_new(text, strlen(text));
    for (guint i = 0; i < sizeof bytes; i++)
        bytes[i] = g_ascii_xdigit_value(text[2 * i]) * 16 + g_ascii_xdigit_value(text[2 * i + 1]);
    return g_bytes_new(bytes, sizeof bytes);
}

static SimProbe *create(const SimProbeModel *model, SimBoard *board)
{
    Stlink *self = g_new0(Stlink, 1);

    self->details = model->details;
    self->probe = (SimProbe){model, board, encode_serial(self->details, board->config->serial)};
    self->replies.packet_size = self->trace_pipe.packet_size = sim_probe_packet_size(model);
    self->block_status = STLINK_OK;
    self->batch_results = g_byte_array_new();
    self->trace = g_byte_array_new();
    self->dap = (SimDap){board, DEFAULT_SWD_HZ, self->details->gap_ns};
    return &self->probe;
}

static void destroy(SimProbe *probe)
{
    Stlink *self = (Stlink *)probe;

    stlink_stop_trace(self, NULL, NULL);
    sim_pipe_clear(&self->replies);
    g_byte_array_unref(self->batch_results);
    g_byte_array_unref(self->trace);
    g_free(self);
}

/* The firmware knows nothing of programs: whatever one leaves behind, the next one finds. Only a
 * missing data phase is forgotten, which would otherwise swallow that one's first command. */
static void released(SimProbe *probe)
{
    Stlink *self = (Stlink *)probe;

    self->awaiting_data = NULL;
    if (probe->board->swo_receiver != NULL)
        stlink_violation(self, "The probe was released while it was capturing trace");
}

static guint8 check_mode(Stlink *self, const StlinkCommand *command)
{
    if (self->mode == STLINK_MODE_DFU && (self->request[0] == 0xF2 || self->request[0] == 0xF7)) {
        stlink_violation(self, "Command %X was sent in DFU mode", command->code);
        return STLINK_WRONG_MODE;
    }
    if (!(command->flags & STLINK_NEEDS_SWD) || self->mode == STLINK_MODE_DEBUG)
        return STLINK_OK;
    stlink_violation(self, "Command %X was sent before entering SWD", command->code);
    return STLINK_NO_TARGET;
}

static gboolean should_wait(Stlink *self, const StlinkCommand *command)
{
    int every = self->probe.board->config->wait_every;

    return every != 0 && (command->flags & STLINK_MEMORY) && ++self->memory_commands % every == 0;
}

static void execute(Stlink *self, const StlinkCommand *command)
{
    SimBoard *board = self->probe.board;
    guint64 half_latency_ns = board->config->usb_latency_ns / 2;
    guint size = command->reply_size;

    /* A single byte comes with a second one. */
    if (command->flags & STLINK_BLOCK_IN)
        size = sim_get_le(self->request + 6, 2) == 1 ? 2 : sim_get_le(self->request + 6, 2);
    g_autofree guint8 *reply = g_malloc0(size + 1);

    sim_board_run_until(board, board->now_ns + half_latency_ns);
    guint8 status = check_mode(self, command);
    if (status == STLINK_OK) {
        self->dap.stalled = should_wait(self, command);
        status = command->run(self, self->request, reply);
        self->dap.stalled = FALSE;
    }

    if (command->flags & STLINK_BLOCK) {
        self->block_status = status;
        if (status != STLINK_OK)
            memset(reply, JUNK, size);
    } else if (!(command->flags & STLINK_NO_STATUS)) {
        reply[0] = status;
    }
    sim_pipe_write(&self->replies, reply, size);
    self->probe.ready_ns = board->now_ns + half_latency_ns;
}

static guint64 data_phase_size(const Stlink *self, const StlinkCommand *command)
{
    if (command->flags & STLINK_BATCH_OUT)
        return stlink_batch_size(self->request);
    return command->flags & STLINK_BLOCK_OUT ? sim_get_le(self->request + 6, 2) : 0;
}

static gboolean is_supported(const Stlink *self, const StlinkCommand *command)
{
    guint excluded = self->details->major >= 3 ? STLINK_ONLY_V2 : STLINK_ONLY_V3;

    return command != NULL && !(command->flags & excluded) && stlink_has(self, command->since_jtag);
}

static SimUsbStatus take_command(Stlink *self, const SimTransfer *transfer)
{
    const guint8 *request = self->request;

    if (transfer->length != STLINK_COMMAND_SIZE) {
        stlink_violation(self, "A command had %u bytes instead of 16", transfer->length);
        return SIM_USB_STALL;
    }
    memcpy(self->request, transfer->data, STLINK_COMMAND_SIZE);

    guint code = request[0] >= 0xF2 && request[0] <= 0xF4 ? request[0] << 8 | request[1] : *request;
    const StlinkCommand *command = stlink_find_command(code);
    if (!sim_pipe_is_empty(&self->replies))
        stlink_violation(self, "Command %X was sent before the last reply was read", code);
    if (!sim_pipe_is_empty(&self->trace_pipe))
        stlink_violation(self, "Command %X was sent before the announced trace was read", code);
    if (!is_supported(self, command)) {
        stlink_violation(self, "Command %X does not exist in this firmware", code);
        sim_pipe_write(&self->replies, (const guint8[]){STLINK_UNKNOWN_COMMAND, 0}, 2);
        return SIM_USB_OK;
    }
    for (guint i = command->request_size; i < STLINK_COMMAND_SIZE; i++) {
        if (request[i] != 0)
            stlink_violation(self, "Command %X was not padded with zeros", code);
    }

    if (data_phase_size(self, command) != 0)
        self->awaiting_data = command;
    else
        execute(self, command);
    return SIM_USB_OK;
}

static SimUsbStatus take_data(Stlink *self, const SimTransfer *transfer)
{
    const StlinkCommand *command = g_steal_pointer(&self->awaiting_data);

    if (transfer->length != data_phase_size(self, command)) {
        stlink_violation(self, "Command %X was followed by the wrong amount of data",
                         command->code);
        self->block_status = STLINK_COMMAND_ERROR;
        return SIM_USB_STALL;
    }
    self->data = transfer->data;
    execute(self, command);
    self->data = NULL;
    return SIM_USB_OK;
}

static SimUsbStatus serve(SimProbe *probe, SimTransfer *transfer)
{
    Stlink *self = (Stlink *)probe;

    if (transfer->endpoint == probe->model->endpoints[REPLY_ENDPOINT])
        return sim_pipe_read(&self->replies, transfer);
    if (transfer->endpoint == probe->model->endpoints[TRACE_ENDPOINT])
        return sim_pipe_read(&self->trace_pipe, transfer);

    SimUsbStatus status =
        self->awaiting_data != NULL ? take_data(self, transfer) : take_command(self, transfer);
    if (status == SIM_USB_OK)
        transfer->actual = transfer->length;
    return status;
}

#define STLINK_MODEL                                                                               \
    .manufacturer = "STMicroelectronics", .vendor_id = 0x0483, .check_serial = check_serial,       \
    .create = create, .transfer = serve, .released = released, .free = destroy,                    \
    .interface_class = {0xFF, 0xFF, 0xFF}

/* The gaps make block reads as slow as published measurements: 25,000 words/s at 1.8 MHz on a
 * V2-1, and 160,000 at 24 MHz on a V3. */
#define V2_HARDWARE                                                                                \
    .gap_ns = 14000, .uart_clock_hz = 72000000, .max_baud = 2250000, .max_trace_buffer = 4096,     \
    .max_batch = 64
#define V3_HARDWARE                                                                                \
    .gap_ns = 4300, .uart_clock_hz = 192000000, .max_baud = 24000000, .max_trace_buffer = 16384,   \
    .max_batch = 1227

const SimProbeModel sim_stlink_v2 = {
    .name = "stlink-v2",
    .product = "STM32 STLink",
    .product_id = 0x3748,
    .endpoints = {0x81, 0x02, 0x83},
    .details = &(const StlinkDetails){2, 37, 7, .binary_serial = TRUE, V2_HARDWARE},
    STLINK_MODEL,
};

const SimProbeModel sim_stlink_v2_1 = {
    .name = "stlink-v2-1",
    .product = "STM32 STLink",
    .product_id = 0x374B,
    .endpoints = {0x81, 0x01, 0x82},
    .details = &(const StlinkDetails){2, 37, 26, V2_HARDWARE},
    STLINK_MODEL,
};

const SimProbeModel sim_stlink_old = {
    .name = "stlink-old",
    .product = "STM32 STLink",
    .product_id = 0x374B,
    .endpoints = {0x81, 0x01, 0x82},
    .details = &(const StlinkDetails){2, 28, 18, V2_HARDWARE},
    STLINK_MODEL,
};

const SimProbeModel sim_stlink_v3 = {
    .name = "stlink-v3",
    .product = "STLINK-V3",
    .product_id = 0x374E,
    .high_speed = TRUE,
    .endpoints = {0x81, 0x01, 0x82},
    .details = &(const StlinkDetails){3, 8, 3, V3_HARDWARE},
    STLINK_MODEL,
};
