/* The CMSIS-DAP commands for SWO, and its streaming endpoint. */
#include "sim/probes/cmsis-dap.h"

#define UART_CLOCK_HZ 48000000
#define MIN_DIVIDER 8
#define TRANSPORT_COMMAND 1
#define TRANSPORT_STREAM 2
#define STREAM_BLOCK 512
#define STREAM_TIMEOUT_NS (50 * SIM_NS_PER_MS)
#define STREAM_LOOK_NS 250000
#define MODE_UART 1
#define STATUS_ACTIVE SIM_BIT(0)
#define STATUS_OVERRUN SIM_BIT(7)
#define MAX_DATA (CMSIS_PACKET_SIZE - 4)

static void put_result(GByteArray *reply, gboolean done)
{
    sim_append_le(reply, 1, done ? CMSIS_OK : CMSIS_ERROR);
}

void cmsis_swo_transport(CmsisDap *self, GByteArray *reply)
{
    guint transport = cmsis_take(self, 1);
    guint capabilities = cmsis_firmware(self)->capabilities;
    guint last = capabilities & CMSIS_CAN_STREAM_SWO ? TRANSPORT_STREAM
                 : capabilities & CMSIS_CAN_SWO_UART ? TRANSPORT_COMMAND
                                                     : 0;
    gboolean allowed = transport <= last && !sim_capture_running(&self->capture);

    if (allowed)
        self->swo_transport = transport;
    put_result(reply, allowed);
}

/* A new mode stops the capture and forgets the baud. */
void cmsis_swo_mode(CmsisDap *self, GByteArray *reply)
{
    guint mode = cmsis_take(self, 1);

    sim_capture_stop(&self->capture);
    self->swo_divider = 0;
    self->swo_mode = mode <= MODE_UART ? mode : 0;
    put_result(reply, mode <= MODE_UART);
}

void cmsis_swo_baud(CmsisDap *self, GByteArray *reply)
{
    guint32 baud = cmsis_take(self, 4);

    if (sim_capture_running(&self->capture))
        cmsis_violation(self, "The SWO baud was set while capturing");
    sim_capture_stop(&self->capture);
    self->swo_divider = 0;
    if (self->swo_mode == MODE_UART && baud != 0)
        self->swo_divider = MAX((UART_CLOCK_HZ + baud / 2) / baud, MIN_DIVIDER);
    sim_append_le(reply, 4, self->swo_divider != 0 ? UART_CLOCK_HZ / self->swo_divider : 0);
}

void cmsis_swo_control(CmsisDap *self, GByteArray *reply)
{
    gboolean start = (cmsis_take(self, 1) & 1) != 0;

    if (!start) {
        sim_capture_stop(&self->capture);
    } else if (self->swo_divider != 0 && !sim_capture_running(&self->capture)) {
        sim_capture_start(&self->capture, (double)UART_CLOCK_HZ / self->swo_divider,
                          CMSIS_SWO_BUFFER);
        self->streamed = self->stream_count = self->stream_sent = 0;
        self->stream_flush_ns = self->probe.board->now_ns + STREAM_TIMEOUT_NS;
    }
    put_result(reply, start == sim_capture_running(&self->capture));
}

static void put_status(CmsisDap *self, GByteArray *reply)
{
    sim_append_le(reply, 1,
                  (sim_capture_running(&self->capture) ? STATUS_ACTIVE : 0) |
                      (sim_capture_take_overrun(&self->capture) ? STATUS_OVERRUN : 0));
}

void cmsis_swo_status(CmsisDap *self, GByteArray *reply)
{
    put_status(self, reply);
    sim_append_le(reply, 4, sim_capture_count(&self->capture));
}

void cmsis_swo_data(CmsisDap *self, GByteArray *reply)
{
    guint wanted = cmsis_take(self, 2);
    guint count = self->swo_transport == TRANSPORT_COMMAND ? sim_capture_count(&self->capture) : 0;

    if (wanted > MAX_DATA)
        cmsis_violation(self, "SWO_Data asked for more than fits in a packet");
    count = MIN(count, MIN(wanted, MAX_DATA));
    put_status(self, reply);
    sim_append_le(reply, 2, count);
    sim_capture_take(&self->capture, count, reply);
}

/* Whole blocks go at once, and the rest only after a time in which none went. */
static void begin_stream_transfer(CmsisDap *self)
{
    guint count = self->swo_transport == TRANSPORT_STREAM ? sim_capture_count(&self->capture) : 0;
    guint to_boundary = STREAM_BLOCK - self->streamed % STREAM_BLOCK;

    if (count >= to_boundary)
        self->stream_count = to_boundary;
    else if (self->probe.now_ns >= self->stream_flush_ns || !sim_capture_running(&self->capture))
        self->stream_count = count;
    else
        return;
    self->stream_flush_ns = self->probe.now_ns + STREAM_TIMEOUT_NS;
}

/* The bytes count as captured until their whole transfer has gone. No empty packet ends it. */
SimUsbStatus cmsis_swo_stream(CmsisDap *self, SimTransfer *transfer, guint64 *wake_ns)
{
    guint64 now_ns = self->probe.now_ns;
    SimUsbStatus status = SIM_USB_PENDING;

    while (status == SIM_USB_PENDING && self->stream_free_ns <= now_ns) {
        if (self->stream_count == 0)
            begin_stream_transfer(self);
        if (self->stream_count == 0)
            break;

        guint size = MIN(self->stream_count - self->stream_sent, CMSIS_PACKET_SIZE);
        SimPipe pipe = {.packet_size = CMSIS_PACKET_SIZE};
        sim_pipe_write(&pipe, self->capture.bytes->data + self->stream_sent, size);
        status = sim_pipe_read(&pipe, transfer);
        self->stream_free_ns = MAX(self->stream_free_ns + STREAM_LOOK_NS, now_ns) - STREAM_LOOK_NS +
                               sim_probe_usb_ns(self->probe.model, size);
        self->stream_sent += size;
        if (self->stream_sent == self->stream_count) {
            g_autoptr(GByteArray) sent = g_byte_array_new();

            sim_capture_take(&self->capture, self->stream_count, sent);
            self->streamed += self->stream_count;
            self->stream_count = self->stream_sent = 0;
        }
    }
    *wake_ns = sim_capture_running(&self->capture) || self->stream_count != 0
                   ? now_ns + STREAM_LOOK_NS
                   : 0;
    return status;
}
