#include "wire.h"

#define WHOLE G_MAXSIZE
#define RAM 0x20000000

typedef struct {
    GRand *rand;
    GByteArray *wire;
    GArray *truth;
} Bench;

static Bench bench_new(guint seed)
{
    return (Bench){g_rand_new_with_seed(seed), g_byte_array_new(),
                   g_array_new(FALSE, FALSE, sizeof(guint32))};
}

static void bench_clear(Bench *bench)
{
    g_rand_free(bench->rand);
    g_byte_array_unref(bench->wire);
    g_array_unref(bench->truth);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

static void put_samples(Bench *bench, guint count, gboolean busy)
{
    wire_put_samples(bench->wire, bench->truth, bench->rand, count, WIRE_FLASH, busy);
}

static Decoded *decode(GByteArray *wire, gboolean with_elf)
{
    return wire_decode(wire->data, wire->len, WHOLE, with_elf);
}

static void test_clean_streams_of_any_length(void)
{
    for (guint count = 1; count < 200; count++) {
        g_auto(Bench) bench = bench_new(count);
        put_samples(&bench, count, count % 2);
        g_autoptr(Decoded) decoded = decode(bench.wire, count % 3 == 0);
        assert_drawn_from(decoded->samples[0], bench.truth, 0);
        g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_DAMAGE], ==, 0);
    }
}

static void test_lone_samples_outside_the_elf_count(void)
{
    g_auto(Bench) bench = bench_new(1);
    static const guint32 strays[] = {0x1FFF0010, RAM + 0x100, 0x90000000, 0xDEADBEEE, 0};
    for (gsize i = 0; i < G_N_ELEMENTS(strays); i++) {
        wire_put_word(bench.wire, 0x17, strays[i]);
        g_array_append_val(bench.truth, strays[i]);
        put_samples(&bench, 10 * i, TRUE);
    }
    g_autoptr(Decoded) decoded = decode(bench.wire, TRUE);
    assert_drawn_from(decoded->samples[0], bench.truth, 0);
}

static void test_payloads_never_become_samples(void)
{
    g_auto(Bench) bench = bench_new(2);
    for (guint round = 0; round < 3; round++) {
        wire_put(bench.wire, 0x03, 0x15, 0x00, 0x15, 0x00, 0x0A, 0x15, 0x00);
        wire_put(bench.wire, 0x0B, 0x17, 0x20, 0x01, 0x00, 0x13, 0x17, 0x17, 0x17, 0x17);
        wire_put_word(bench.wire, 0x47, 0x08001720);
        wire_put_word(bench.wire, 0x8F, 0x7FFFFFFF); /* looks like a TPIU sync */
        put_samples(&bench, 20, FALSE);
        wire_put(bench.wire, 0x37, 0x15, 0x00, 0x15, 0x00); /* an unknown hardware source */
        put_samples(&bench, 20, FALSE);
    }
    g_autoptr(Decoded) decoded = decode(bench.wire, TRUE);
    assert_drawn_from(decoded->samples[0], bench.truth, 0);
    g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_DATA_PC], ==, 3);
    g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_DAMAGE], ==, 3);
}

static void test_stimulus_pages(void)
{
    g_autoptr(GByteArray) wire = g_byte_array_new();
    wire_put(wire, 0x09, 'a', 0x28, 0x09, 'b', 0, 0, 0, 0, 0, 0x80, 0x09, 'c');
    g_autoptr(Decoded) decoded = decode(wire, FALSE);
    const SwoopPacket *packets = (SwoopPacket *)(void *)decoded->packets[0]->data;
    g_assert_cmpuint(decoded->packets[0]->len, ==, 5);
    g_assert_cmpuint(packets[0].id, ==, 1);
    g_assert_cmpuint(packets[2].id, ==, 65);
    g_assert_cmpuint(packets[4].id, ==, 1);
}

/* Loops whose addresses hold a sample's header read well from the wrong byte too. */
static void test_joining_a_tight_loop(void)
{
    static const guint32 loops[] = {0x08001720, 0x08001520, 0x08001700, 0x08000218, 0x00001716};
    for (gsize i = 0; i < G_N_ELEMENTS(loops); i++) {
        g_auto(Bench) bench = bench_new(0);
        for (guint n = 0; n < 300; n++) {
            wire_put_word(bench.wire, 0x17, loops[i]);
            g_array_append_val(bench.truth, loops[i]);
        }
        for (guint skip = 1; skip < 10; skip++) {
            g_autoptr(Decoded) decoded = wire_decode(bench.wire->data + skip % 5,
                                                     bench.wire->len - skip % 5, WHOLE, skip > 4);
            assert_drawn_from(decoded->samples[0], bench.truth, 1);
            g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_DAMAGE], ==, 0);
        }
    }
}

static void count_damage(guint trace_id, const SwoopPacket *packets, gsize count, gpointer total)
{
    for (gsize i = 0; i < count; i++)
        *(guint *)total += packets[i].kind == SWOOP_PACKET_DAMAGE;
}

static void test_a_known_gap_is_not_damage(void)
{
    g_auto(Bench) bench = bench_new(5);
    put_samples(&bench, 2000, FALSE);
    guint damage = 0;
    g_autoptr(SwoopStream) stream = swoop_stream_new(count_damage, &damage);
    for (gsize at = 0; at + 700 < bench.wire->len; at += 701) {
        swoop_stream_push(stream, bench.wire->data + at, 600);
        swoop_stream_finish(stream);
    }
    g_assert_cmpuint(damage, ==, 0);
}

static void count_framed(guint trace_id, const SwoopPacket *packets, gsize count, gpointer total)
{
    *(gsize *)total += trace_id != 0 ? count : 0;
}

static void test_breaks_make_no_second_core(void)
{
    for (guint seed = 0; seed < 200; seed++) {
        g_auto(Bench) bench = bench_new(seed);
        for (guint i = 0; i < 600; i++) {
            put_samples(&bench, 1, TRUE);
            wire_put(bench.wire, 0xC0, 0xFF, 0x07, 0x15, 0x00);
        }
        gsize framed = 0;
        g_autoptr(SwoopStream) stream = swoop_stream_new(count_framed, &framed);
        for (gsize at = 0; at + 600 < bench.wire->len; at += g_rand_int_range(bench.rand, 0, 9)) {
            gsize size = g_rand_int_range(bench.rand, 20, seed % 2 ? 60 : 600);
            swoop_stream_push(stream, bench.wire->data + at, size);
            swoop_stream_finish(stream);
            at += size;
        }
        g_assert_cmpuint(framed, ==, 0);
    }
}

static void test_joining_anywhere(void)
{
    g_auto(Bench) bench = bench_new(3);
    put_samples(&bench, 400, TRUE);
    for (guint skip = 0; skip < 600; skip++) {
        g_autoptr(Decoded) decoded =
            wire_decode(bench.wire->data + skip, bench.wire->len - skip, WHOLE, skip % 2);
        assert_drawn_from(decoded->samples[0], bench.truth, skip / 4 + 3);
    }
}

static void assert_no_samples(const Decoded *decoded)
{
    g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_PC] + decoded->kinds[SWOOP_PACKET_SLEEP], ==, 0);
}

static void test_noise_gives_nothing(void)
{
    for (guint seed = 0; seed < 40; seed++) {
        g_auto(Bench) bench = bench_new(seed);
        wire_put_noise(bench.wire, bench.rand, seed % 10 == 0 ? 100000 : 100 + 37 * (seed % 40));
        g_autoptr(Decoded) decoded = decode(bench.wire, seed % 4 == 0);
        assert_no_samples(decoded);
        g_assert_cmpuint(decoded->health.good_bytes, <, decoded->health.bytes / 2);
    }
}

static void test_recovery_after_noise(void)
{
    for (guint seed = 0; seed < 20; seed++) {
        g_auto(Bench) bench = bench_new(seed);
        for (guint burst = 0; burst < 20; burst++) {
            put_samples(&bench, 100, seed % 2);
            wire_put_noise(bench.wire, bench.rand, g_rand_int_range(bench.rand, 8, 700));
        }
        g_autoptr(Decoded) decoded = decode(bench.wire, seed % 4 < 2);
        assert_drawn_from(decoded->samples[0], bench.truth, 20);
        g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_DAMAGE], >=, 18);
    }
}

static void test_recovery_after_a_lost_byte(void)
{
    g_auto(Bench) bench = bench_new(4);
    put_samples(&bench, 300, FALSE);
    for (guint lost = 100; lost < 700; lost++) {
        g_autoptr(GByteArray) wire = g_byte_array_new();
        g_byte_array_append(wire, bench.wire->data, bench.wire->len);
        g_byte_array_remove_index(wire, lost);
        g_autoptr(Decoded) decoded = decode(wire, lost % 2);
        assert_drawn_from(decoded->samples[0], bench.truth, 3);
    }
}

static void test_two_cores_in_any_phase(void)
{
    for (guint seed = 0; seed < 48; seed++) {
        g_auto(Bench) first = bench_new(seed);
        g_auto(Bench) second = bench_new(seed + 1000);
        put_samples(&first, 500, seed % 2);
        wire_put_samples(second.wire, second.truth, second.rand, 300, RAM, seed % 2);
        g_autoptr(GByteArray) wire =
            wire_frame((GByteArray *[]){first.wire, second.wire}, 2, first.rand, 5 + seed % 48);

        guint skip = seed % 16;
        g_autoptr(Decoded) decoded =
            wire_decode(wire->data + skip, wire->len - skip, WHOLE, seed % 3 == 0);
        assert_drawn_from(decoded->samples[1], first.truth, skip > 0 ? 20 : 0);
        assert_drawn_from(decoded->samples[2], second.truth, skip > 0 ? 20 : 0);
        g_assert_cmpuint(decoded->samples[0]->len, ==, 0);
    }
}

static void test_short_framed_streams(void)
{
    for (guint count = 3; count < 120; count++) {
        g_auto(Bench) bench = bench_new(count);
        put_samples(&bench, count, FALSE);
        g_autoptr(GByteArray) wire = wire_frame(&bench.wire, 1, bench.rand, 9);
        g_autoptr(Decoded) decoded = decode(wire, count % 2);
        assert_drawn_from(decoded->samples[1], bench.truth, 0);
    }
}

static void test_other_sources_give_nothing(void)
{
    for (guint seed = 0; seed < 10; seed++) {
        g_auto(Bench) bench = bench_new(seed);
        g_autoptr(GByteArray) other = g_byte_array_new();
        put_samples(&bench, 1000, TRUE);
        wire_put(other, 0, 0, 0, 0, 0, 0x80); /* ETM syncs as ITM does */
        wire_put_noise(other, bench.rand, 10000);
        g_autoptr(GByteArray) wire =
            wire_frame((GByteArray *[]){bench.wire, other}, 2, bench.rand, 20);
        g_autoptr(Decoded) decoded = decode(wire, seed % 2);
        assert_drawn_from(decoded->samples[1], bench.truth, 0);
        g_assert_cmpuint(decoded->samples[2]->len, ==, 0);
    }
}

static GByteArray *frame_with_slips(Bench *bench, guint slips)
{
    put_samples(bench, 400 * (slips + 1), FALSE);
    GByteArray *wire = wire_frame(&bench->wire, 1, bench->rand, 9);
    for (guint slip = slips; slip > 0; slip--)
        g_byte_array_remove_range(wire, slip * 1800 + g_rand_int_range(bench->rand, 0, 16),
                                  g_rand_int_range(bench->rand, 1, 16));
    return wire;
}

static void test_recovery_after_frames_slip(void)
{
    for (guint seed = 0; seed < 40; seed++) {
        g_auto(Bench) bench = bench_new(seed);
        g_autoptr(GByteArray) wire = frame_with_slips(&bench, 3);
        g_autoptr(Decoded) decoded = decode(wire, seed % 2);
        assert_drawn_from(decoded->samples[1], bench.truth, 3 * 30);
        g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_PC] + decoded->kinds[SWOOP_PACKET_SLEEP], ==,
                         decoded->samples[1]->len);
        g_assert_cmpuint(decoded->kinds[SWOOP_PACKET_DAMAGE], >=, 3);
    }
}

static void test_cuts_change_nothing(void)
{
    static const gsize pieces[] = {1, 2, 3, 7, 16, 255, 256, 257, 1000};
    for (guint seed = 0; seed < 4; seed++) {
        g_auto(Bench) bench = bench_new(seed);
        g_autoptr(GByteArray) wire = frame_with_slips(&bench, 2);
        wire_put_noise(wire, bench.rand, 900);
        wire_put_samples(wire, bench.truth, bench.rand, 300, WIRE_FLASH, TRUE);
        wire_put_noise(wire, bench.rand, 30);
        wire_put_samples(wire, bench.truth, bench.rand, 300, RAM, TRUE);

        g_autoptr(Decoded) whole = decode(wire, seed % 2);
        g_assert_cmpuint(whole->samples[0]->len, >, 550);
        g_assert_cmpuint(whole->samples[1]->len, >, 1100);
        for (gsize i = 0; i < G_N_ELEMENTS(pieces); i++) {
            g_autoptr(Decoded) cut = wire_decode(wire->data, wire->len, pieces[i], seed % 2);
            assert_same_packets(whole, cut);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stream/clean-streams-of-any-length", test_clean_streams_of_any_length);
    g_test_add_func("/stream/lone-samples-outside-the-elf",
                    test_lone_samples_outside_the_elf_count);
    g_test_add_func("/stream/payloads-never-become-samples", test_payloads_never_become_samples);
    g_test_add_func("/stream/stimulus-pages", test_stimulus_pages);
    g_test_add_func("/stream/joining-a-tight-loop", test_joining_a_tight_loop);
    g_test_add_func("/stream/a-known-gap-is-not-damage", test_a_known_gap_is_not_damage);
    g_test_add_func("/stream/breaks-make-no-second-core", test_breaks_make_no_second_core);
    g_test_add_func("/stream/joining-anywhere", test_joining_anywhere);
    g_test_add_func("/stream/noise-gives-nothing", test_noise_gives_nothing);
    g_test_add_func("/stream/recovery-after-noise", test_recovery_after_noise);
    g_test_add_func("/stream/recovery-after-a-lost-byte", test_recovery_after_a_lost_byte);
    g_test_add_func("/stream/two-cores-in-any-phase", test_two_cores_in_any_phase);
    g_test_add_func("/stream/short-framed-streams", test_short_framed_streams);
    g_test_add_func("/stream/other-sources-give-nothing", test_other_sources_give_nothing);
    g_test_add_func("/stream/recovery-after-frames-slip", test_recovery_after_frames_slip);
    g_test_add_func("/stream/cuts-change-nothing", test_cuts_change_nothing);
    return g_test_run();
}
