#include "probe/jlink-wire.h"

#include <string.h>

/* A J-Link samples a clock earlier than Arm's diagrams show: no turnaround precedes the ACK. */
#define ACK_AT 8
#define READ_DATA_AT 11
#define PACKET_BITS 46
#define IDLE_BITS 8
#define MAX_EXTRA_IDLE 120
#define ABORT_CLEAR_OVERRUN 0x10
#define PATIENCE_US 500000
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

gboolean swoop_jlink_wire_sequence(SwoopJlinkWire *self, const guint8 *bytes, gsize size,
                                   GError **error)
{
    begin(self);
    for (gsize i = 0; i < size; i++)
        put(self, bytes[i], 8);
    return self->shift(self, error);
}

gboolean swoop_jlink_wire_select_target(SwoopJlinkWire *self, guint32 target, GError **error)
{
    begin(self);
    put_packet(self, &(Packet){SWD_TARGETSEL, target});
    put(self, 0, IDLE_BITS);
    return self->shift(self, error);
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

/* Sends as many of the packets as fit, and counts in `*done` those that worked. */
static SwoopSwdResult exchange(SwoopJlinkWire *self, gboolean after_wait, Packet *packets,
                               gsize count, gsize *done, GError **error)
{
    Packet clear = {SWD_ABORT, ABORT_CLEAR_OVERRUN};
    begin(self);
    if (after_wait) {
        put_packet(self, &clear);
        put(self, 0, IDLE_BITS);
    }
    gsize sent = 0;
    while (sent < count &&
           self->bits + PACKET_BITS + 2 * IDLE_BITS + self->extra_idle <= self->room_bytes * 8)
        put_packet(self, &packets[sent++]);
    put(self, 0, IDLE_BITS);

    *done = 0;
    if (!self->shift(self, error))
        return SWOOP_SWD_BROKEN;
    SwoopSwdResult result = after_wait ? take_packet(self, &clear) : SWOOP_SWD_OK;
    while (result == SWOOP_SWD_OK && *done < sent &&
           (result = take_packet(self, &packets[*done])) == SWOOP_SWD_OK)
        ++*done;
    return result;
}

SwoopSwdResult swoop_jlink_wire_transfer(SwoopJlinkWire *self, SwoopSwdTransfer *list, gsize count,
                                         GError **error)
{
    g_autofree Packet *packets = g_new(Packet, 2 * count);
    gsize length = plan(list, count, packets), window = length;
    gint64 progress_us = g_get_monotonic_time();
    SwoopSwdResult result = SWOOP_SWD_OK;

    /* A WAIT makes the target refuse all that follows it, so the next exchange resumes there: a
     * shorter one, with more time for each access. */
    for (gsize at = 0, done; at < length; at += done) {
        result = exchange(self, result == SWOOP_SWD_WAIT, packets + at, MIN(window, length - at),
                          &done, error);
        if (done > 0)
            progress_us = g_get_monotonic_time();
        if (result == SWOOP_SWD_OK)
            self->extra_idle -= self->extra_idle > 0;
        else if (result == SWOOP_SWD_WAIT && g_get_monotonic_time() - progress_us < PATIENCE_US)
            self->extra_idle = MIN(self->extra_idle + IDLE_BITS, MAX_EXTRA_IDLE);
        else
            break;
        window = MAX(2 * done, FEWEST_PACKETS);
    }
    return result;
}
