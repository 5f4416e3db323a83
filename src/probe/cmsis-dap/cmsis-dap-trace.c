/* SWO from a CMSIS-DAP probe: from its streaming endpoint if it has one, and else by command. */
#include <math.h>

#include "base/bytes.h"
#include "probe/cmsis-dap/cmsis-dap-link.h"
#include "probe/log/log.h"

#define TRANSPORT_BY_COMMAND 1
#define TRANSPORT_BY_STREAM 2
#define MODE_OFF 0
#define MODE_UART 1
#define DATA_HEADER_BYTES 4
#define STATUS_BYTES 6
#define STATUS_LOST 0xC0
#define MAX_PACKETS_PER_POLL 32
#define BAUD_TOLERANCE 0.03
#define BAUD_STEP 0.99
#define BAUD_STEPS 240

/* A packet a millisecond, ten bits a byte, and half of that in reserve. */
#define BAUD_PER_PACKET_BYTE 5000
#define STREAM_PACKETS_PER_MS 16
#define STREAM_BLOCK_BYTES 512 /* Arm's firmware holds less than this back, for up to 50 ms */

static gboolean set_baud(SwoopDap *self, guint32 baud, guint32 *actual, GError **error)
{
    if (!swoop_dap_exchange(self, DAP_COMMAND(DAP_SWO_BAUDRATE, LE32(baud)), 5, error))
        return FALSE;
    *actual = swoop_le32(self->reply + 1);
    return TRUE;
}

/* A probe that is still capturing refuses the rest. */
static gboolean prepare(SwoopDap *self, GError **error)
{
    guint8 transport = self->streams ? TRANSPORT_BY_STREAM : TRANSPORT_BY_COMMAND;
    self->tracing = FALSE;
    return swoop_dap_command(self, DAP_COMMAND(DAP_SWO_CONTROL, 0), error) &&
           swoop_dap_command(self, DAP_COMMAND(DAP_SWO_TRANSPORT, transport), error) &&
           swoop_dap_command(self, DAP_COMMAND(DAP_SWO_MODE, MODE_UART), error);
}

/* Asking about each candidate baud would take seconds. Two neighbouring rates, clock / n and
 * clock / (n + 1), give the clock away instead. */
static gboolean learn_rates(SwoopDap *self, GError **error)
{
    guint packets = self->streams ? STREAM_PACKETS_PER_MS : self->pipe->is_hid ? 1 : self->depth;
    guint32 carried =
        (self->pipe->packet_bytes - DATA_HEADER_BYTES) * BAUD_PER_PACKET_BYTE * packets;
    guint32 asked = carried, first = 0, actual = 0;
    for (guint i = 0; i < BAUD_STEPS && (actual == 0 || actual >= first); i++) {
        if (!set_baud(self, asked, &actual, error))
            return FALSE;
        first = first != 0 ? first : actual;
        if (actual != 0 && actual < first && actual != asked)
            self->uart_hz = round((double)actual / (first - actual)) * first;
        asked = (guint32)((first != 0 ? MIN(asked, first) : asked) * BAUD_STEP);
    }
    self->swd.probe.max_baud = MIN(first, carried);
    return swoop_dap_command(self, DAP_COMMAND(DAP_SWO_MODE, MODE_OFF), error);
}

gboolean swoop_dap_trace_init(SwoopDap *self, GError **error)
{
    g_autoptr(GError) failure = NULL;
    self->streams = self->streams && prepare(self, NULL);
    return ((self->streams || prepare(self, &failure)) && learn_rates(self, &failure)) ||
           swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_UNSUPPORTED, error);
}

guint32 swoop_dap_nearest_baud(SwoopProbe *probe, guint32 baud)
{
    double uart_hz = ((SwoopDap *)probe)->uart_hz;
    baud = MIN(baud, probe->max_baud);
    return uart_hz == 0 || baud == 0 ? baud : (guint32)(uart_hz / MAX(round(uart_hz / baud), 1));
}

static gboolean read_stream(SwoopDap *self, GByteArray *bytes, GError **error)
{
    guint before = bytes->len;
    if (self->failure == NULL && !self->pipe->read_stream(self->pipe, bytes, &self->failure))
        swoop_probe_log_failure("swo", self->failure);
    if (self->failure != NULL)
        return swoop_pass_on(error, self->failure);
    swoop_probe_log_bytes("swo", TRUE, bytes->data + before, bytes->len - before);
    return TRUE;
}

/* What an earlier capture left on its way. */
static gboolean discard_stream(SwoopDap *self, GError **error)
{
    g_autoptr(GByteArray) stale = g_byte_array_new();
    return !self->streams || read_stream(self, stale, error);
}

gboolean swoop_dap_trace_start(SwoopProbe *probe, guint32 baud, GError **error)
{
    SwoopDap *self = (SwoopDap *)probe;
    guint32 actual = 0;
    if (probe->max_baud > 0 &&
        !(discard_stream(self, error) && prepare(self, error) &&
          set_baud(self, baud, &actual, error) && discard_stream(self, error)))
        return FALSE;
    if (fabs((double)actual - baud) > BAUD_TOLERANCE * baud)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "The %s cannot receive SWO at %u baud. Try another --baud.",
                                probe->name, baud);
    self->trace_packets = 1;
    self->tracing = swoop_dap_command(self, DAP_COMMAND(DAP_SWO_CONTROL, 1), error);
    return self->tracing;
}

gboolean swoop_dap_trace_stop(SwoopProbe *probe, GError **error)
{
    SwoopDap *self = (SwoopDap *)probe;
    self->tracing = FALSE;
    return probe->max_baud == 0 ||
           (swoop_dap_command(self, DAP_COMMAND(DAP_SWO_CONTROL, 0), error) &&
            swoop_dap_command(self, DAP_COMMAND(DAP_SWO_MODE, MODE_OFF), error));
}

/* What was lost lies behind all that the probe holds, so that is read before it is reported. */
static gboolean read_by_stream(SwoopDap *self, GByteArray *bytes, gboolean *overrun, GError **error)
{
    guint *held = &self->swd.probe.held_bytes;
    for (guint i = 0;
         i == 0 || (*overrun && *held >= STREAM_BLOCK_BYTES && i < MAX_PACKETS_PER_POLL); i++) {
        if (!swoop_dap_exchange(self, DAP_COMMAND(DAP_SWO_STATUS), STATUS_BYTES, error) ||
            !read_stream(self, bytes, error))
            return FALSE;
        *overrun |= (self->reply[1] & STATUS_LOST) != 0;
        *held = swoop_le32(self->reply + 2);
    }
    return TRUE;
}

/* Some bulk probes follow a full packet with an empty one, which would pass for the next reply. */
static gboolean read_by_command(SwoopDap *self, GByteArray *bytes, gboolean *overrun,
                                GError **error)
{
    guint room = self->pipe->packet_bytes - DATA_HEADER_BYTES - !self->pipe->is_hid;
    guint wanted = self->trace_packets, full = 0;

    /* Each full packet asks for more, until the probe is empty or other traffic is due a turn. */
    for (guint sent = 0, received = 0; received < wanted;) {
        if (sent < wanted && sent - received < self->depth) {
            if (!swoop_dap_send(self, DAP_COMMAND(DAP_SWO_DATA, LE16(room)), error))
                return FALSE;
            sent++;
            continue;
        }
        if (!swoop_dap_receive(self, DAP_SWO_DATA, DATA_HEADER_BYTES, error))
            return FALSE;
        received++;
        guint count = swoop_le16(self->reply + 2);
        if (count > self->reply_bytes - DATA_HEADER_BYTES)
            return swoop_dap_reject(self, error);
        g_byte_array_append(bytes, self->reply + DATA_HEADER_BYTES, count);
        *overrun |= (self->reply[1] & STATUS_LOST) != 0;
        full += count == room;
        if (count == room)
            wanted = MIN(received + self->depth, MAX_PACKETS_PER_POLL);
    }
    self->trace_packets = MIN(full + 1, self->depth);
    return TRUE;
}

gboolean swoop_dap_trace_read(SwoopProbe *probe, GByteArray *bytes, gboolean *overrun,
                              GError **error)
{
    SwoopDap *self = (SwoopDap *)probe;
    *overrun = FALSE;
    return (self->streams ? read_by_stream : read_by_command)(self, bytes, overrun, error);
}
