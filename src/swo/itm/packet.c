#include "swo/itm/packet.h"

#define SYNC_ZEROS 5
#define LONGEST_ZERO_RUN 32

static gsize parse_zeros(const guint8 *bytes, gsize length, SwoopPacket *packet)
{
    gsize zeros = 0;
    while (zeros < MIN(length, LONGEST_ZERO_RUN) && bytes[zeros] == 0)
        zeros++;
    if (zeros == LONGEST_ZERO_RUN) {
        packet->kind = SWOOP_PACKET_PADDING;
        return zeros - SYNC_ZEROS; /* leave enough for the sync that may end the run */
    }
    if (zeros == length)
        return 0;
    if (zeros < SYNC_ZEROS || bytes[zeros] != 0x80)
        return zeros;
    packet->kind = SWOOP_PACKET_SYNC;
    return zeros + 1;
}

/* Groups of 7 bits after the header, lowest first, with bit 7 set while more follow. */
static gsize parse_groups(const guint8 *bytes, gsize length, gsize most, SwoopPacketKind kind,
                          SwoopPacket *packet)
{
    guint64 value = 0;
    for (gsize i = 1; i <= most; i++) {
        if (i == length)
            return 0;
        value |= (guint64)(bytes[i] & 0x7F) << (7 * (i - 1));
        if (bytes[i] < 0x80) {
            *packet = (SwoopPacket){(guint32)value, (guint16)(value >> 32), (guint8)i, kind};
            return i + 1;
        }
    }
    return 1;
}

static gsize parse_extension(const guint8 *bytes, gsize length, SwoopPacket *packet)
{
    guint32 value = bytes[0] >> 4 & 7;
    gsize size = 0;
    for (gboolean more = bytes[0] >= 0x80; more;) {
        if (++size == length)
            return 0;
        more = size < 4 && bytes[size] >= 0x80; /* the fourth byte is all value */
        value |= (guint32)(size < 4 ? bytes[size] & 0x7F : bytes[size]) << (7 * size - 4);
    }
    *packet = (SwoopPacket){value, bytes[0] >> 2 & 1, (guint8)size, SWOOP_PACKET_EXTENSION};
    return size + 1;
}

static gsize parse_protocol(const guint8 *bytes, gsize length, SwoopPacket *packet)
{
    guint8 header = bytes[0];
    if (header == 0)
        return parse_zeros(bytes, length, packet);
    if (header & 0x08)
        return parse_extension(bytes, length, packet);
    if (header == 0x94)
        return parse_groups(bytes, length, 4, SWOOP_PACKET_GLOBAL_LOW, packet);
    if (header == 0xB4)
        return parse_groups(bytes, length, 6, SWOOP_PACKET_GLOBAL_HIGH, packet);
    if ((header & 0xCF) == 0xC0) {
        gsize size = parse_groups(bytes, length, 4, SWOOP_PACKET_LOCAL_TIME, packet);
        packet->id = header >> 4 & 3;
        return size;
    }
    if (header == 0x70)
        packet->kind = SWOOP_PACKET_OVERFLOW;
    else if ((header & 0x8F) == 0)
        *packet = (SwoopPacket){.value = header >> 4, .kind = SWOOP_PACKET_LOCAL_TIME};
    return 1;
}

static SwoopPacketKind classify_hardware(SwoopPacket *packet)
{
    guint id = packet->id;
    if (id >= 8 && id < 24) {
        packet->id = id >> 1 & 3;
        if (id < 16)
            return id & 1 ? SWOOP_PACKET_DATA_ADDRESS : SWOOP_PACKET_DATA_PC;
        return id & 1 ? SWOOP_PACKET_DATA_WRITE : SWOOP_PACKET_DATA_READ;
    }
    if (id == 0 && packet->size == 1 && packet->value < 0x40)
        return SWOOP_PACKET_COUNTER;
    if (id == 1 && packet->size == 2 && (packet->value & 0x8E00) == 0 && (packet->value & 0x3000)) {
        packet->id = packet->value & 0x1FF;
        packet->value = packet->value >> 12 & 3;
        return SWOOP_PACKET_EXCEPTION;
    }
    if (id == 2 && packet->size == 4)
        return SWOOP_PACKET_PC;
    if (id == 2 && packet->size == 1)
        return packet->value == 0 ? SWOOP_PACKET_SLEEP : SWOOP_PACKET_PROHIBITED;
    return id == 3 && packet->size == 1 ? SWOOP_PACKET_PMU : SWOOP_PACKET_RESERVED;
}

gsize swoop_packet_parse(const guint8 *bytes, gsize length, SwoopPacket *packet)
{
    *packet = (SwoopPacket){.kind = SWOOP_PACKET_RESERVED};
    if (length == 0)
        return 0;
    guint8 header = bytes[0];
    if ((header & 3) == 0)
        return parse_protocol(bytes, length, packet);

    gsize size = 1U << ((header & 3) - 1);
    if (size >= length)
        return 0;
    for (gsize i = size; i > 0; i--)
        packet->value = packet->value << 8 | bytes[i];
    packet->id = header >> 3;
    packet->size = (guint8)size;
    packet->kind = header & 4 ? classify_hardware(packet) : SWOOP_PACKET_STIMULUS;
    return size + 1;
}
