/* SWO from a CMSIS-DAP probe, by command: every probe with SWO has that way, it holds nothing back,
 * and it says where an overrun fell. */
#include <math.h>

#include "probe/bytes.h"
#include "probe/cmsis-dap-link.h"

#define TRANSPORT_BY_COMMAND 1
#define MODE_OFF 0
#define MODE_UART 1
#define DATA_HEADER_BYTES 4
#define STATUS_LOST 0xC0
#define MAX_PACKETS_PER_POLL 32
#define BAUD_TOLERANCE 0.03
#define BAUD_STEP 0.99
#define BAUD_STEPS 240

/* A packet a millisecond, ten bits a byte, and half of that in reserve. */
#define BAUD_PER_PACKET_BYTE 5000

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
    self->tracing = FALSE;
    return swoop_dap_command(self, DAP_COMMAND(DAP_SWO_CONTROL, 0), error) &&
           swoop_dap_command(self, DAP_COMMAND(DAP_SWO_TRANSPORT, TRANSPORT_BY_COMMAND), error) &&
           swoop_dap_command(self, DAP_COMMAND(DAP_SWO_MODE, MODE_UART), error);
}

/* Asking about each candidate baud would take seconds. Two neighbouring rates, clock / n and
 * clock / (n + 1), give the clock away instead. */
static gboolean learn_rates(SwoopDap *self, GError **error)
{
    guint32 carried = (self->pipe->packet_bytes - DATA_HEADER_BYTES) * BAUD_PER_PACKET_BYTE *
                      (self->pipe->is_hid ? 1 : self->depth);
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
    if ((prepare(self, &failure) && learn_rates(self, &failure)) ||
        failure->code == SWOOP_PROBE_ERROR_UNSUPPORTED)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

guint32 swoop_dap_nearest_baud(SwoopProbe *probe, guint32 baud)
{
    double uart_hz = ((SwoopDap *)probe)->uart_hz;
    baud = MIN(baud, probe->max_baud);
    return uart_hz == 0 || baud == 0 ? baud : (guint32)(uart_hz / MAX(round(uart_hz / baud), 1));
}

gboolean swoop_dap_trace_start(SwoopProbe *probe, guint32 baud, GError **error)
{
    SwoopDap *self = (SwoopDap *)probe;
    guint32 actual = 0;
    if (probe->max_baud > 0 && (!prepare(self, error) || !set_baud(self, baud, &actual, error)))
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

gboolean swoop_dap_trace_read(SwoopProbe *probe, GByteArray *bytes, gboolean *overrun,
                              GError **error)
{
    SwoopDap *self = (SwoopDap *)probe;
    guint room = self->pipe->packet_bytes - DATA_HEADER_BYTES, wanted = self->trace_packets;
    guint full = 0;
    *overrun = FALSE;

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
