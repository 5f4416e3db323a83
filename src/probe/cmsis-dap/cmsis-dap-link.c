#include "probe/cmsis-dap/cmsis-dap-link.h"

#include <string.h>

#include "base/bytes.h"
#include "probe/log/log.h"

#define PORT_SWD 1
#define IDLE_CLOCKS 2
#define TRANSFER_HEADER_BYTES 3
#define MAX_TRANSFERS 255
#define WAIT_TRY_CLOCKS 16
#define PATIENCE_MS 100
#define TRANSFER_CLOCKS 46
#define FRAME_US 1000

/* So many transfers fit any packet. They share a clock and so a sampling error, but for less time
 * than the shortest window by which intervals are measured. */
#define TRANSFERS_AT_ONE_CLOCK 6

#define CONFIGURE_TRANSFERS(self, idle_clocks)                                                     \
    DAP_COMMAND(DAP_TRANSFER_CONFIGURE, idle_clocks, LE16((self)->wait_retries), LE16(0))
#define SET_CLOCK(hz) DAP_COMMAND(DAP_SWJ_CLOCK, LE32(hz))

gboolean swoop_dap_reject(SwoopDap *self, GError **error)
{
    swoop_probe_fail(&self->failure, SWOOP_PROBE_ERROR_PROTOCOL,
                     "The probe's reply does not fit its command. Close any other program that "
                     "uses it, or unplug it and plug it in again.");
    return swoop_pass_on(error, self->failure);
}

gboolean swoop_dap_send(SwoopDap *self, const guint8 *command, gsize size, GError **error)
{
    if (self->failure != NULL)
        return swoop_pass_on(error, self->failure);
    if (!self->pipe->send(self->pipe, command, size, &self->failure)) {
        swoop_probe_log_failure("dap", self->failure);
        return swoop_pass_on(error, self->failure);
    }
    swoop_probe_log_bytes("dap", FALSE, command, size);
    return TRUE;
}

/* `list` holds the `count` transfers that a DAP_TRANSFER asked for. */
static void log_reply(const SwoopDap *self, guint8 command, gsize size,
                      const SwoopSwdTransfer *list, gsize count)
{
    guint8 shown[DAP_MAX_PACKET + 4] = {0};
    gboolean fits = self->reply_bytes >= size && self->reply[0] == command;
    if (fits && command == DAP_INFO)
        size += self->reply[1];
    else if (fits && command == DAP_SWO_DATA)
        size += swoop_le16(self->reply + 2);
    memcpy(shown, self->reply, MIN(size, self->reply_bytes));
    for (gsize i = 0; fits && i < MIN(count, self->reply[1]) && size + 4 <= self->reply_bytes;
         i++) {
        if (!(list[i].request & SWD_READ))
            continue;
        if (!swoop_probe_log_conceals() || !swoop_swd_reads_port(list[i].request))
            memcpy(shown + size, self->reply + size, 4);
        size += 4;
    }
    swoop_probe_log_bytes("dap", TRUE, shown, MIN(size, self->reply_bytes));
}

static gboolean receive(SwoopDap *self, guint8 command, gsize size, const SwoopSwdTransfer *list,
                        gsize count, GError **error)
{
    gssize got = self->pipe->receive(self->pipe, self->reply, &self->failure);
    if (got < 0) {
        swoop_probe_log_failure("dap", self->failure);
        return swoop_pass_on(error, self->failure);
    }
    self->reply_bytes = got;
    if (swoop_probe_log_is_on())
        log_reply(self, command, size, list, count);

    /* The commands that are sent several at a time are ones that the probe must have. */
    if (got > 0 && self->reply[0] == DAP_UNKNOWN && command != DAP_TRANSFER &&
        command != DAP_SWO_DATA)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "The probe lacks CMSIS-DAP command 0x%02X. Update its firmware.",
                                command);
    return (self->reply_bytes >= size && self->reply[0] == command) ||
           swoop_dap_reject(self, error);
}

gboolean swoop_dap_receive(SwoopDap *self, guint8 command, gsize size, GError **error)
{
    return receive(self, command, size, NULL, 0, error);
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
    self->wait_retries =
        CLAMP(MIN(speed_khz, 1000) * PATIENCE_MS / WAIT_TRY_CLOCKS, 64, G_MAXUINT16);
    return swoop_dap_command(self, SET_CLOCK(speed_khz * 1000), error) &&
           swoop_dap_command(self, CONFIGURE_TRANSFERS(self, IDLE_CLOCKS), error) &&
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
    return swoop_dap_command((SwoopDap *)swd,
                             DAP_COMMAND(DAP_SWD_SEQUENCE, 3, 8, swoop_swd_header(SWD_TARGETSEL),
                                         0x80 | 5, 33, LE32(target), __builtin_parity(target)),
                             &failure) ||
           swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_UNSUPPORTED, error);
}

/* How many transfers fit in a command and in its reply, which the probe does not check. */
static gsize count_fitting(const SwoopDap *self, const SwoopSwdTransfer *list, gsize count)
{
    gsize size = TRANSFER_HEADER_BYTES, reply_size = TRANSFER_HEADER_BYTES, taken = 0;
    for (; taken < MIN(count, MAX_TRANSFERS); taken++) {
        gboolean reads = list[taken].request & SWD_READ;
        size += reads ? 1 : 5;
        reply_size += reads ? 4 : 0;
        if (MAX(size, reply_size) > self->pipe->packet_bytes)
            break;
    }
    return taken;
}

static SwoopSwdResult receive_transfers(SwoopDap *self, SwoopSwdTransfer *list, gsize count,
                                        GError **error)
{
    if (!receive(self, DAP_TRANSFER, TRANSFER_HEADER_BYTES, list, count, error))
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

/* The commands that await their replies while a list of transfers is carried out. */
typedef struct {
    SwoopDap *dap;
    SwoopSwdTransfer *unanswered;
    SwoopSwdResult result; /* the first failure */
    guint8 commands[DAP_MAX_DEPTH];
    gsize transfers[DAP_MAX_DEPTH];
    guint sent;
    guint received;
} Pipeline;

/* Receives replies until no more than `most` are awaited. */
static gboolean drain(Pipeline *self, guint most, GError **error)
{
    while (self->sent - self->received > most) {
        guint slot = self->received++ % DAP_MAX_DEPTH;
        if (self->commands[slot] != DAP_TRANSFER) {
            if (!swoop_dap_receive(self->dap, self->commands[slot], 2, NULL))
                return self->dap->failure != NULL ? swoop_pass_on(error, self->dap->failure)
                                                  : swoop_dap_reject(self->dap, error);
            continue;
        }
        SwoopSwdResult own =
            receive_transfers(self->dap, self->unanswered, self->transfers[slot], error);
        if (own == SWOOP_SWD_BROKEN)
            return FALSE;
        self->unanswered += self->transfers[slot];
        if (self->result == SWOOP_SWD_OK)
            self->result = own;
    }
    return TRUE;
}

/* Sends a command that holds this many transfers, and makes room for the next. */
static gboolean post(Pipeline *self, gsize transfers, const guint8 *command, gsize size,
                     GError **error)
{
    guint slot = self->sent++ % DAP_MAX_DEPTH;
    self->commands[slot] = command[0];
    self->transfers[slot] = transfers;
    return swoop_dap_send(self->dap, command, size, error) &&
           drain(self, self->dap->depth - 1, error);
}

static gboolean post_transfers(Pipeline *self, const SwoopSwdTransfer *list, gsize count,
                               GError **error)
{
    guint8 command[DAP_MAX_PACKET] = {DAP_TRANSFER, 0, count};
    gsize size = TRANSFER_HEADER_BYTES;
    for (gsize i = 0; i < count; i++) {
        command[size++] = list[i].request;
        if (!(list[i].request & SWD_READ)) {
            memcpy(command + size, (guint8[]){LE32(list[i].value)}, 4);
            size += 4;
        }
    }
    return post(self, count, command, size, error);
}

/* A sum of two random delays is as even over the frame as one would be, and stays nearly so on a
 * probe whose delay loop runs at the wrong speed. */
guint swoop_dap_scatter(SwoopProbe *probe)
{
    SwoopDap *self = (SwoopDap *)probe;
    self->scatters = self->pipe->is_hid;
    if (!self->can_delay)
        return 0;
    self->scatter_us =
        g_rand_int_range(self->random, 0, FRAME_US) + g_rand_int_range(self->random, 0, FRAME_US);
    return FRAME_US + self->scatter_us;
}

/* A HID probe gets one command at the start of each frame. One that arrives while the probe is busy
 * runs as soon as the probe is free, so a DAP_Delay shifts whatever has queued up behind it. Where
 * the list is too long to queue, idle clocks make each command outlast a frame, so that the queue
 * never runs dry. Sets `*slowed` then. */
static gboolean post_delay(Pipeline *pipeline, const SwoopSwdTransfer *list, gsize count,
                           guint packets, gboolean *slowed, GError **error)
{
    SwoopDap *self = pipeline->dap;

    /* A command's last read takes one more transfer, to fetch its value. */
    gsize frame_clocks = self->swd.probe.speed_khz * FRAME_US / 1000;
    gsize clocks = frame_clocks / (count_fitting(self, list + count / 2, count - count / 2) + 1);
    guint idle = CLAMP(clocks, TRANSFER_CLOCKS + IDLE_CLOCKS, TRANSFER_CLOCKS + G_MAXUINT8) -
                 TRANSFER_CLOCKS;
    *slowed = packets >= self->depth;
    guint delay_us = (*slowed ? 1 : packets) * FRAME_US + self->scatter_us;
    return (!*slowed || post(pipeline, 0, CONFIGURE_TRANSFERS(self, idle), error)) &&
           post(pipeline, 0, DAP_COMMAND(DAP_DELAY, LE16(delay_us)), error);
}

/* A list of transfers, cut into commands. */
typedef struct {
    GArray *transfers; /* with some that were added */
    GArray *sizes;     /* guint, for each command */
    guint *places;     /* where each of the list's transfers is */
} Commands;

static void commands_clear(Commands *self)
{
    g_array_unref(self->transfers);
    g_array_unref(self->sizes);
    g_free(self->places);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Commands, commands_clear)

/* The probe abandons a command at its first error, and runs those behind it as usual. So each
 * command that writes first repeats what it relies on of the earlier ones. */
static Commands cut(const SwoopDap *self, const SwoopSwdTransfer *list, gsize count)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof *list);
    Commands commands = {all, g_array_new(FALSE, FALSE, sizeof(guint)), g_new0(guint, count)};
    for (gsize at = 0; at < count;) {
        SwoopSwdTransfer restated[SWOOP_SWD_MAX_RESTATED];
        gsize most = count_fitting(self, list + at, count - at);
        guint start = all->len;
        guint extra = self->depth > 1 ? swoop_swd_restate(list, at, most, restated) : 0;
        g_array_append_vals(all, restated, extra);
        g_array_append_vals(all, list + at, most);
        guint size =
            count_fitting(self, &g_array_index(all, SwoopSwdTransfer, start), extra + most);
        g_array_set_size(all, start + size);
        g_array_append_val(commands.sizes, size);
        for (guint place = start + extra; place < all->len; place++)
            commands.places[at++] = place;
    }
    return commands;
}

/* The probe hides posted reads and retries WAITs itself. After a failure no more transfers are
 * sent, but the replies that are on their way must still be collected. */
static SwoopSwdResult transfer(SwoopDap *self, SwoopSwdTransfer *list, gsize count,
                               gboolean delayed, GError **error)
{
    g_auto(Commands) commands = cut(self, list, count);
    SwoopSwdTransfer *all = (SwoopSwdTransfer *)commands.transfers->data;
    guint packets = commands.sizes->len;
    Pipeline pipeline = {self, all, SWOOP_SWD_OK};
    gboolean slowed = FALSE;
    gboolean sound = !delayed || post_delay(&pipeline, list, count, packets, &slowed, error);
    for (guint i = 0, at = 0; sound && i < packets && pipeline.result == SWOOP_SWD_OK; i++) {
        guint size = g_array_index(commands.sizes, guint, i);
        sound = post_transfers(&pipeline, all + at, size, error);
        at += size;
    }
    if (sound && slowed)
        sound = post(&pipeline, 0, CONFIGURE_TRANSFERS(self, IDLE_CLOCKS), error);
    if (!sound || !drain(&pipeline, 0, error))
        return SWOOP_SWD_BROKEN;
    for (gsize i = 0; i < count; i++)
        list[i] = all[commands.places[i]];
    return pipeline.result;
}

/* Without a queue, every command starts with a frame. So it starts with a read that is not needed,
 * and its transfers take a random time that is even over a frame. Any multiple of that time is even
 * over a frame too. */
static SwoopSwdResult transfer_at_random_clock(SwoopDap *self, SwoopSwdTransfer *list, gsize count,
                                               GError **error)
{
    double clocks = TRANSFER_CLOCKS + G_MAXUINT8;
    double transfer_us =
        clocks * 1000 / self->swd.probe.speed_khz + g_rand_double_range(self->random, 0, FRAME_US);
    if (!swoop_dap_command(self, SET_CLOCK((guint32)(clocks * 1e6 / transfer_us)), error))
        return SWOOP_SWD_BROKEN;
    SwoopSwdTransfer padded[1 + TRANSFERS_AT_ONE_CLOCK] = {{SWD_READ | SWD_DPIDR}};
    memcpy(padded + 1, list, count * sizeof *list);
    SwoopSwdResult result = transfer(self, padded, 1 + count, FALSE, error);
    memcpy(list, padded + 1, count * sizeof *list);
    return result;
}

/* The idle clocks keep the clock, and so the probe's retries of a WAIT, from being too slow. */
static SwoopSwdResult transfer_slowly(SwoopDap *self, SwoopSwdTransfer *list, gsize count,
                                      GError **error)
{
    if (!swoop_dap_command(self, CONFIGURE_TRANSFERS(self, G_MAXUINT8), error))
        return SWOOP_SWD_BROKEN;
    SwoopSwdResult result = SWOOP_SWD_OK;
    for (gsize at = 0; at < count && result == SWOOP_SWD_OK; at += TRANSFERS_AT_ONE_CLOCK)
        result = transfer_at_random_clock(self, list + at, MIN(count - at, TRANSFERS_AT_ONE_CLOCK),
                                          error);
    return result != SWOOP_SWD_BROKEN &&
                   swoop_dap_command(self, SET_CLOCK(self->swd.probe.speed_khz * 1000), error) &&
                   swoop_dap_command(self, CONFIGURE_TRANSFERS(self, IDLE_CLOCKS), error)
               ? result
               : SWOOP_SWD_BROKEN;
}

static SwoopSwdResult link_transfer(SwoopSwd *swd, SwoopSwdTransfer *list, gsize count,
                                    GError **error)
{
    SwoopDap *self = (SwoopDap *)swd;
    gboolean scatters = self->scatters;
    self->scatters = FALSE;
    return scatters && !self->can_delay ? transfer_slowly(self, list, count, error)
                                        : transfer(self, list, count, scatters, error);
}

const SwoopSwdLink swoop_dap_link = {link_prepare, link_sequence, link_select_target,
                                     link_transfer};
