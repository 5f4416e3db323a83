/* Public captures, against the counts of an independent decoder. SWOOP_CAPTURES names their folder.
 */
#include <gio/gio.h>

#include "swo/records/stamp-bias.h"
#include "wire.h"

typedef struct {
    const char *name;
    guint trace_id;
    guint samples; /* sleep apart */
    guint sleep;
    guint overflows;
    SwoopPacketKind other;
    guint other_count;
} Capture;

static const Capture captures[] = {
    /* Eight entries and eight returns. */
    {"stm32f105.tpiu", 1, 393, 0, 14, SWOOP_PACKET_EXCEPTION, 16},
    {"stm32f105.itm", 0, 393, 0, 14, SWOOP_PACKET_EXCEPTION, 16},
    {"arm_reset.swo", 0, 0, 0, 0, SWOOP_PACKET_DATA_PC, 0},
    {"arm_blinky.swo", 0, 0, 0, 0, SWOOP_PACKET_DATA_PC, 876},
    {"opencsd_itm_raw.bin", 0, 2, 1, 4, SWOOP_PACKET_GLOBAL_LOW, 10},
    {"orb_fastitm.tpiu", 1, 0, 0, 0, SWOOP_PACKET_STIMULUS, 252},
};

static GBytes *load(const char *name)
{
    const char *folder = g_getenv("SWOOP_CAPTURES");
    if (folder == NULL) {
        g_test_skip("SWOOP_CAPTURES is not set");
        return NULL;
    }
    g_autoptr(GFile) file = g_file_new_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    GBytes *bytes = g_file_load_bytes(file, NULL, NULL, &error);
    g_assert_no_error(error);
    return bytes;
}

static void test_counts(gconstpointer data)
{
    const Capture *capture = data;
    g_autoptr(GBytes) file = load(capture->name);
    if (file == NULL)
        return;
    gsize length;
    const guint8 *bytes = g_bytes_get_data(file, &length);

    for (gboolean with_elf = FALSE; with_elf <= TRUE; with_elf++) {
        g_autoptr(Decoded) decoded = wire_decode(bytes, length, length, with_elf);
        g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_PC], ==, capture->samples);
        g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_SLEEP], ==, capture->sleep);
        g_assert_cmpuint(decoded->samples[capture->trace_id]->len, ==,
                         capture->samples + capture->sleep);
        g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_OVERFLOW], ==, capture->overflows);
        g_assert_cmpuint(decoded->kinds[capture->other], ==, capture->other_count);
        g_assert_cmpuint(decoded->health.good_bytes, >, length * 3 / 4);

        g_autoptr(Decoded) bytewise = wire_decode(bytes, length, 1, with_elf);
        assert_same_packets(decoded, bytewise);
    }
}

/* It has no sync of either kind, and ETM beside the ITM. */
static void test_joining_the_stm32_anywhere(void)
{
    g_autoptr(GBytes) file = load("stm32f105.tpiu");
    if (file == NULL)
        return;
    gsize length;
    const guint8 *bytes = g_bytes_get_data(file, &length);
    g_autoptr(Decoded) whole = wire_decode(bytes, length, length, FALSE);
    for (gsize skip = 1; skip < length - 600; skip += 37) {
        g_autoptr(Decoded) joined = wire_decode(bytes + skip, length - skip, length, skip % 2);
        assert_drawn_from(joined->samples[1], whole->samples[1], skip / 16 + 2);
        g_assert_cmpuint(joined->kinds[SWOOP_PACKET_PC], ==, joined->samples[1]->len);
        g_assert_cmpuint(joined->kinds[SWOOP_PACKET_SLEEP], ==, 0);
    }
}

/* Its counter packets come at every sixteenth tap. */
static void test_an_m7s_timestamps_are_found_short(void)
{
    g_autoptr(GBytes) bytes = load("arm_reset.swo");
    if (bytes == NULL)
        return;
    g_autoptr(Decoded) decoded =
        wire_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), G_MAXSIZE, FALSE);
    SwoopStampBias bias = {0};
    for (guint i = 1; i < decoded->packets[0]->len; i++) {
        const SwoopPacket *packet = &g_array_index(decoded->packets[0], SwoopPacket, i);
        if (packet->kind == SWOOP_PACKET_LOCAL_TIME)
            swoop_stamp_bias_add(&bias, packet->value,
                                 packet->id == 0 && packet[-1].kind == SWOOP_PACKET_COUNTER);
    }
    g_assert_true(bias.settled);
    g_assert_cmpuint(bias.ticks, ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(captures); i++) {
        g_autofree char *name = g_strconcat("/captures/", captures[i].name, NULL);
        g_test_add_data_func(name, &captures[i], test_counts);
    }
    g_test_add_func("/captures/joining-the-stm32-anywhere", test_joining_the_stm32_anywhere);
    g_test_add_func("/captures/short-timestamps", test_an_m7s_timestamps_are_found_short);
    return g_test_run();
}
