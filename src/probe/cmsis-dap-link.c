#include "probe/cmsis-dap-link.h"

#include <string.h>

#include "probe/bytes.h"
#include "probe/log.h"

#define PORT_SWD 1
#define IDLE_CLOCKS 2
#define TRANSFER_HEADER_BYTES 3
#define MAX_TRANSFERS 255
#define WAIT_TRY_CLOCKS 16
#define PATIENCE_MS 100

static gboolean report_failure(const SwoopDap *self, GError **error)
{
    g_propagate_error(error, g_error_copy(self->failure));
    return FALSE;
}

gboolean swoop_dap_reject(SwoopDap *self, GError **error)
{
    swoop_probe_fail(&self->failure, SWOOP_PROBE_ERROR_PROTOCOL,
                     "The probe's reply does not fit its command. Close any other program that "
                     "uses it, or unplug it and plug it in again.");
    return report_failure(self, error);
}

gboolean swoop_dap_send(SwoopDap *self, const guint8 *command, gsize size, GError **error)
{
    swoop_probe_log_bytes("dap", FALSE, command, size);
    return (self->failure == NULL && self->pipe->send(self->pipe, command, size, &self->failure)) ||
           report_failure(self, error);
}

gboolean swoop_dap_receive(SwoopDap *self, guint8 command, gsize size, GError **error)
{
    gssize got = self->pipe->receive(self->pipe, self->reply, &self->failure);
    if (got < 0) {
        swoop_probe_log_text("dap failed: %s", self->failure->message);
        return report_failure(self, error);
    }
    self->reply_bytes = got;
    swoop_probe_log_bytes("dap", TRUE, self->reply, got);

    /* The commands that are sent several at a time are ones that the probe must have. */
    if (got > 0 && self->reply[0] == DAP_UNKNOWN && command != DAP_TRANSFER &&
        command != DAP_SWO_DATA)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "The probe lacks CMSIS-DAP command 0x%02X. Update its firmware.",
                                command);
    return (self->reply_bytes >= size && self->reply[0] == command) ||
           swoop_dap_reject(self, error);
}

gboolean swoop_dap_exchange(SwoopDap *self, const guint8 *command, gsize size, gsize reply_size,
                            GError **error)
{
    return swoop_dap_send(self, command, size, error) &&
           swoop_dap_receive(self, command[0], reply_size, error);
}

gboolean swoop_dap_command(SwoopDap *self, const guint8 *command, gsize size, GError **error)
{
    return swoop_dap_exchange(self, command, size, 2, error) &&
           (self->reply[1] == 0 ||
            swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                             "The probe refused CMSIS-DAP command 0x%02X. Update its firmware.",
                             command[0]));
}

static gboolean link_prepare(SwoopSwd *swd, guint speed_khz, GError **error)
{
    SwoopDap *self = (SwoopDap *)swd;
    if (!swoop_dap_exchange(self, DAP_COMMAND(DAP_CONNECT, PORT_SWD), 2, error))
        return FALSE;
    if (self->reply[1] != PORT_SWD)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "The %s cannot use SWD. Use it through OpenOCD, with --probe "
                                "openocd.",
                                swd->probe.name);
    self->connected = TRUE;
    swd->probe.speed_khz = speed_khz; /* the probe never says what it really set */

    /* Its retries must end well before a USB timeout, even if it clocks slower than it is told. */
    guint retries = CLAMP(MIN(speed_khz, 1000) * PATIENCE_MS / WAIT_TRY_CLOCKS, 64, G_MAXUINT16);
    return swoop_dap_command(self, DAP_COMMAND(DAP_SWJ_CLOCK, LE32(speed_khz * 1000)), error) &&
           swoop_dap_command(
               self, DAP_COMMAND(DAP_TRANSFER_CONFIGURE, IDLE_CLOCKS, LE16(retries), LE16(0)),
               error) &&
           swoop_dap_command(self, DAP_COMMAND(DAP_SWD_CONFIGURE, 0), error);
}

static gboolean link_sequence(SwoopSwd *swd, const guint8 *bytes, gsize size, GError **error)
{
    guint8 command[2 + 32] = {DAP_SWJ_SEQUENCE, (guint8)(size * 8)};
    g_assert(size <= sizeof command - 2);
    memcpy(command + 2, bytes, size);
    return swoop_dap_command((SwoopDap *)swd, command, 2 + size, error);
}

static gboolean link_select_target(SwoopSwd *swd, guint32 target, GError **error)
{
    /* 8 clocks out, 5 in, 33 out. Old firmware lacks the command, and so finds no such target. */
    g_autoptr(GError) failure = NULL;
    if (swoop_dap_command((SwoopDap *)swd,
                          DAP_COMMAND(DAP_SWD_SEQUENCE, 3, 8, swoop_swd_header(SWD_TARGETSEL),
                                      0x80 | 5, 33, LE32(target), __builtin_parity(target)),
                          &failure) ||
        failure->code == SWOOP_PROBE_ERROR_UNSUPPORTED)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* Sends as many transfers as fit in a command and in its reply, which the probe does not check.
 * Returns how many, or 0. */
static gsize send_transfers(SwoopDap *self, const SwoopSwdTransfer *list, gsize count,
                            GError **error)
{
    guint8 command[DAP_MAX_PACKET] = {DAP_TRANSFER};
    gsize size = TRANSFER_HEADER_BYTES, reply_size = TRANSFER_HEADER_BYTES, taken = 0;
    for (; taken < MIN(count, MAX_TRANSFERS); taken++) {
        gboolean reads = list[taken].request & SWD_READ;
        reply_size += reads ? 4 : 0;
        if (MAX(size + (reads ? 1 : 5), reply_size) > self->pipe->packet_bytes)
            break;
        command[size++] = list[taken].request;
        if (!reads) {
            memcpy(command + size, (guint8[]){LE32(list[taken].value)}, 4);
            size += 4;
        }
    }
    command[2] = taken;
    return swoop_dap_send(self, command, size, error) ? taken : 0;
}

static SwoopSwdResult receive_transfers(SwoopDap *self, SwoopSwdTransfer *list, gsize count,
                                        GError **error)
{
    if (!swoop_dap_receive(self, DAP_TRANSFER, TRANSFER_HEADER_BYTES, error))
        return SWOOP_SWD_BROKEN;
    SwoopSwdResult answer = swoop_swd_answer(self->reply[2]);
    if (answer != SWOOP_SWD_OK)
        return answer;

    gsize at = TRANSFER_HEADER_BYTES;
    for (gsize i = 0; i < count; i++) {
        if (list[i].request & SWD_READ) {
            list[i].value = at + 4 <= self->reply_bytes ? swoop_le32(self->reply + at) : 0;
            at += 4;
        }
    }
    if (self->reply[1] == count && at <= self->reply_bytes)
        return SWOOP_SWD_OK;
    swoop_dap_reject(self, error);
    return SWOOP_SWD_BROKEN;
}

/* The probe hides posted reads and retries WAITs itself. After a failure nothing more is sent, but
 * the replies that are on their way must still be collected. */
static SwoopSwdResult link_transfer(SwoopSwd *swd, SwoopSwdTransfer *list, gsize count,
                                    GError **error)
{
    SwoopDap *self = (SwoopDap *)swd;
    SwoopSwdResult result = SWOOP_SWD_OK;
    gsize sizes[DAP_MAX_DEPTH] = {0}, sent = 0, received = 0;
    for (guint head = 0, tail = 0; received < (result == SWOOP_SWD_OK ? count : sent);) {
        if (result == SWOOP_SWD_OK && sent < count && head - tail < self->depth) {
            gsize size = send_transfers(self, list + sent, count - sent, error);
            if (size == 0)
                return SWOOP_SWD_BROKEN;
            sent += sizes[head++ % DAP_MAX_DEPTH] = size;
            continue;
        }
        gsize size = sizes[tail++ % DAP_MAX_DEPTH];
        SwoopSwdResult own = receive_transfers(self, list + received, size, error);
        if (own == SWOOP_SWD_BROKEN)
            return own;
        received += size;
        if (result == SWOOP_SWD_OK)
            result = own;
    }
    return result;
}

const SwoopSwdLink swoop_dap_link = {link_prepare, link_sequence, link_select_target,
                                     link_transfer};
