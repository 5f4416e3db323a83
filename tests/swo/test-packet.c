#include "swo/itm/packet.h"

typedef struct {
    const char *hex;
    SwoopPacketKind kind;
    guint32 value;
    guint id;
} Case;

static const Case cases[] = {
    {"1734120008", SWOOP_PACKET_PC, 0x08001234, 2},
    {"1500", SWOOP_PACKET_SLEEP, 0, 2},
    {"15ff", SWOOP_PACKET_PROHIBITED, 0xFF, 2},
    {"70", SWOOP_PACKET_OVERFLOW, 0, 0},
    {"000000000080", SWOOP_PACKET_SYNC, 0, 0},
    {"000000000000000080", SWOOP_PACKET_SYNC, 0, 0},
    {"30", SWOOP_PACKET_LOCAL_TIME, 3, 0},
    {"c08101", SWOOP_PACKET_LOCAL_TIME, 129, 0},
    {"f0ffffff7f", SWOOP_PACKET_LOCAL_TIME, 0x0FFFFFFF, 3},
    {"947a", SWOOP_PACKET_GLOBAL_LOW, 0x7A, 0},
    {"b4818080808001", SWOOP_PACKET_GLOBAL_HIGH, 1, 8},
    {"28", SWOOP_PACKET_EXTENSION, 2, 0},
    {"9c81808080", SWOOP_PACKET_EXTENSION, 0x80000009, 1},
    {"0141", SWOOP_PACKET_STIMULUS, 'A', 0},
    {"0a1500", SWOOP_PACKET_STIMULUS, 0x15, 1},
    {"fb17171717", SWOOP_PACKET_STIMULUS, 0x17171717, 31},
    {"0520", SWOOP_PACKET_COUNTER, 0x20, 0},
    {"0e0f10", SWOOP_PACKET_EXCEPTION, 1, 15},
    {"0e2321", SWOOP_PACKET_EXCEPTION, 2, 0x123},
    {"0e0030", SWOOP_PACKET_EXCEPTION, 3, 0},
    {"1d04", SWOOP_PACKET_PMU, 4, 3},
    {"5734120008", SWOOP_PACKET_DATA_PC, 0x08001234, 1},
    {"7e3412", SWOOP_PACKET_DATA_ADDRESS, 0x1234, 3},
    {"a507", SWOOP_PACKET_DATA_READ, 7, 2},
    {"8f01000000", SWOOP_PACKET_DATA_WRITE, 1, 0},
    {"04", SWOOP_PACKET_RESERVED, 0, 0},
    {"80", SWOOP_PACKET_RESERVED, 0, 0},
    {"163412", SWOOP_PACKET_RESERVED, 0x1234, 2},
    {"0e0f00", SWOOP_PACKET_RESERVED, 0x0F, 1},
    {"3717171717", SWOOP_PACKET_RESERVED, 0x17171717, 6},
};

static void test_grammar(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        guint8 bytes[16];
        gsize length = 0;
        for (const char *hex = cases[i].hex; *hex != '\0'; hex += 2)
            bytes[length++] = g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]);

        SwoopPacket packet;
        g_test_message("%s", cases[i].hex);
        for (gsize cut = 0; cut < length; cut++)
            g_assert_cmpuint(swoop_packet_parse(bytes, cut, &packet), ==, 0);
        g_assert_cmpuint(swoop_packet_parse(bytes, length, &packet), ==, length);
        g_assert_cmpuint(packet.kind, ==, cases[i].kind);
        g_assert_cmphex(packet.value, ==, cases[i].value);
        g_assert_cmpuint(packet.id, ==, cases[i].id);
    }
}

static void test_short_sync_is_reserved(void)
{
    SwoopPacket packet;
    g_assert_cmpuint(swoop_packet_parse((const guint8[]){0, 0, 0, 0, 0x80}, 5, &packet), ==, 4);
    g_assert_cmpuint(packet.kind, ==, SWOOP_PACKET_RESERVED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/packet/grammar", test_grammar);
    g_test_add_func("/packet/short-sync-is-reserved", test_short_sync_is_reserved);
    return g_test_run();
}
