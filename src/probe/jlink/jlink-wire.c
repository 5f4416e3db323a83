#include "probe/jlink/jlink-wire.h"

#include <string.h>

#include "base/bytes.h"
#include "probe/log/log.h"

/* A J-Link samples a clock earlier than Arm's diagrams show: no turnaround precedes the ACK. */
#define ACK_AT 8
#define READ_DATA_AT 11
#define PACKET_BITS 46
#define IDLE_BITS 8
#define MAX_EXTRA_IDLE 120
#define MOST_VAIN_EXCHANGES 32
#define FEWEST_PACKETS 8

typedef struct {
    guint8 request;
    guint32 value;
    guint32 *result; /* where its data belongs, if anywhere */
    guint at;        /* its first bit in the last exchange */
} Packet;

static void begin(SwoopJlinkWire *self)
{
    self->bits = 0;
    memset(self->drive, 0, sizeof self->drive);
    memset(self->out, 0, sizeof self->out);
}

static void put(SwoopJlinkWire *self, guint64 value, guint count)
{
    for (guint i = 0; i < count; i++, self->bits++, value >>= 1) {
        self->drive[self->bits / 8] |= 1 << self->bits % 8;
        self->out[self->bits / 8] |= (value & 1) << self->bits % 8;
    }
}

static guint32 get(const SwoopJlinkWire *self, guint at, guint count)
{
    guint32 value = 0;
    for (guint i = 0; i < count; i++, at++)
        value |= (guint32)(self->in[at / 8] >> at % 8 & 1) << i;
    return value;
}

static void put_packet(SwoopJlinkWire *self, Packet *packet)
{
    packet->at = self->bits;
    put(self, swoop_swd_header(packet->request), 8);
    self->bits += packet->request & SWD_READ ? PACKET_BITS - 8 : 5;
    if (!(packet->request & SWD_READ))
        put(self, packet->value | (guint64)__builtin_parity(packet->value) << 32, 33);
    if (packet->request & SWD_AP)
        put(self, 0, IDLE_BITS + self->extra_idle);
}

static SwoopSwdResult take_packet(const SwoopJlinkWire *self, const Packet *packet)
{
    SwoopSwdResult answer = swoop_swd_answer(get(self, packet->at + ACK_AT, 3));
    if (answer != SWOOP_SWD_OK)
        return answer;
    if (packet->result == NULL)
        return SWOOP_SWD_OK;
    *packet->result = get(self, packet->at + READ_DATA_AT, 32);
    return (guint32)__builtin_parity(*packet->result) ==
                   get(self, packet->at + READ_DATA_AT + 32, 1)
               ? SWOOP_SWD_OK
               : SWOOP_SWD_GARBLED;
}

static void copy_bits(const SwoopJlinkWire *self, guint at, guint count, guint8 *shown)
{
    for (; count > 0; at++, count--)
        shown[at / 8] |= self->in[at / 8] & 1 << at % 8;
}

/* A word that is concealed keeps its parity right or wrong. */
static void log_input(const SwoopJlinkWire *self, const Packet *packets, gsize count)
{
    gsize size = (self->bits + 7) / 8;
    g_autofree guint8 *shown = g_malloc0(size + 1);
    for (const Packet *packet = packets; packet < packets + count; packet++) {
        guint data_at = packet->at + READ_DATA_AT, parity_at = data_at + 32;
        copy_bits(self, packet->at + ACK_AT, 3, shown);
        if (packet->result == NULL)
            continue;
        if (!swoop_probe_log_conceals() || !swoop_swd_reads_port(packet->request))
            copy_bits(self, data_at, 33, shown);
        else if ((guint32)__builtin_parity(get(self, data_at, 32)) != get(self, parity_at, 1))
            shown[parity_at / 8] |= 1 << parity_at % 8;
    }
    shown[size] = self->in[size];
    swoop_jlink_log_reply(self->link, shown, size + 1);
}

/* Clocks the bits that have been put, among which are these packets, and fills `in`. */
static gboolean shift(SwoopJlinkWire *self, const Packet *packets, gsize count, GError **error)
{
    gsize size = (self->bits + 7) / 8;
    guint8 command[4 + 2 * JLINK_WIRE_MAX_BYTES] = {JLINK_SWD_BITS, 0, LE16(self->bits)};
    memcpy(command + 4, self->drive, size);
    memcpy(command + 4 + size, self->out, size);
    if (!swoop_jlink_send(self->link, command, 4 + 2 * size, error) ||
        !swoop_jlink_receive_unlogged(self->link, self->in, size + 1, error))
        return FALSE;
    if (swoop_probe_log_is_on())
        log_input(self, packets, count);
    return self->in[size] == 0 || swoop_jlink_refused("clock SWD", error);
}

gboolean swoop_jlink_wire_sequence(SwoopSwd *swd, const guint8 *bytes, gsize size, GError **error)
{
    SwoopJlinkWire *self = (SwoopJlinkWire *)swd;
    begin(self);
    for (gsize i = 0; i < size; i++)
        put(self, bytes[i], 8);
    return shift(self, NULL, 0, error);
}

gboolean swoop_jlink_wire_select_target(SwoopSwd *swd, guint32 target, GError **error)
{
    SwoopJlinkWire *self = (SwoopJlinkWire *)swd;
    begin(self);
    put_packet(self, &(Packet){SWD_TARGETSEL, target});
    put(self, 0, IDLE_BITS);
    return shift(self, NULL, 0, error);
}

/* An access port's read gives the value of the one before, so RDBUFF ends each run of them. It
 * follows a last write too, whose failure only the next transfer shows. */
static gsize plan(SwoopSwdTransfer *list, gsize count, Packet *packets)
{
    gsize length = 0;
    guint32 *posted = NULL;
    for (gsize i = 0; i < count; i++) {
        guint8 request = list[i].request;
        gboolean posts = request & SWD_AP && request & SWD_READ;
        if (posted != NULL && !posts)
            packets[length++] = (Packet){SWD_READ | SWD_RDBUFF, 0, posted};
        packets[length++] = (Packet){request, list[i].value,
                                     posts                ? posted
                                     : request & SWD_READ ? &list[i].value
                                                          : NULL};
        posted = posts ? &list[i].value : NULL;
    }
    if (list[count - 1].request & SWD_AP)
        packets[length++] = (Packet){SWD_READ | SWD_RDBUFF, 0, posted};
    return length;
}

/* Sends as many of the packets as fit, and counts in `*done` those that worked. After a WAIT, the
 * place before the first is taken for the packet that clears it. */
static SwoopSwdResult exchange(SwoopJlinkWire *self, gboolean after_wait, Packet *packets,
                               gsize count, gsize *done, GError **error)
{
    begin(self);
    if (after_wait) {
        packets[-1] = (Packet){SWD_ABORT, SWD_ABORT_OVERRUN};
        put_packet(self, packets - 1);
        put(self, 0, IDLE_BITS);
    }
    gsize sent = 0;
    while (sent < count &&
           self->bits + PACKET_BITS + 2 * IDLE_BITS + self->extra_idle <= self->room_bytes * 8)
        put_packet(self, &packets[sent++]);
    put(self, 0, IDLE_BITS);

    *done = 0;
    if (!shift(self, packets - after_wait, sent + after_wait, error))
        return SWOOP_SWD_BROKEN;
    SwoopSwdResult result = after_wait ? take_packet(self, packets - 1) : SWOOP_SWD_OK;
    while (result == SWOOP_SWD_OK && *done < sent &&
           (result = take_packet(self, &packets[*done])) == SWOOP_SWD_OK)
        ++*done;
    return result;
}

SwoopSwdResult swoop_jlink_wire_transfer(SwoopSwd *swd, SwoopSwdTransfer *list, gsize count,
                                         GError **error)
{
    SwoopJlinkWire *self = (SwoopJlinkWire *)swd;
    g_autofree Packet *room = g_new(Packet, 1 + 2 * count);
    Packet *packets = room + 1;
    gsize length = plan(list, count, packets), window = length;
    SwoopSwdResult result = SWOOP_SWD_OK;

    /* A WAIT makes the target refuse all that follows it, so the next exchange resumes there: a
     * shorter one, with more time for each access. */
    for (gsize at = 0, done, vain = 0; at < length; at += done) {
        result = exchange(self, result == SWOOP_SWD_WAIT, packets + at, MIN(window, length - at),
                          &done, error);
        vain = done > 0 ? 0 : vain + 1;
        if (result == SWOOP_SWD_OK)
            self->extra_idle -= self->extra_idle > 0;
        else if (result == SWOOP_SWD_WAIT && vain < MOST_VAIN_EXCHANGES)
            self->extra_idle = MIN(self->extra_idle + IDLE_BITS, MAX_EXTRA_IDLE);
        else
            break;
        window = MAX(2 * done, FEWEST_PACKETS);
    }
    return result;
}
