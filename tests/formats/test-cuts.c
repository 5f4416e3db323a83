/* Every reader gives the same however its bytes are cut, and survives their being damaged. */
#include "formats/format.h"
#include "formats/report.h"

#define DAMAGED_COPIES 300
#define INPUT(id, bytes, samples)                                                                  \
    {                                                                                              \
        id, bytes, sizeof(bytes) - 1, samples                                                      \
    }
#define SECTION "\0\xEF\xEF\xEF\1\0\0\0\x14\0\0\0\x62\0\0\0\7\0\0\0"
#define RECORD "\5\0\0\0\4\x10\0\0\1\0\0\0\x2A\x10\0\0"

typedef struct {
    const char *id;
    const char *bytes;
    gsize size;
    guint64 samples;
} Input;

static const Input inputs[] = {
    INPUT("zephyr-perf",
          "\33[1;32muart:~$ \33[m\33[8D\33[JCPU 0: Attempts=3, Samples=2\r\nPerf buf length 7\r\r\n"
          "0000000000000002\r\n0000000000001004\r\n000000000000102b\r\n0000000000000001\r\n"
          "0000000000001020\r\n0000000000000001\r\n00000000",
          2),
    INPUT(
        "overtos",
        "\211oveRTOS\x16\0\0\0\x0F\0\0\0\2[[4096,4128,\"f\"]]"
        "\x11\0\0\0\x0F\0\0\0\3\xE8\3\0\0\xFA\0\0\0\1\0\0\0"
        "\x16\0\0\0\x0E\0\0\0\0\2\1\0\0\0\0\0\0\1\0\x20\1\0\0\0\1t"
        "\x21\0\0\0\x0F\0\0\0\1\1\4\1\0\2\0\0\0\x40\x42\x0F\0\0\0\0\0\0\1\0\x20\1\0\0\0\4\x10\0\0",
        1),
    INPUT("liteos-perf", "boot\n" SECTION RECORD "\5\0\0" SECTION RECORD "\0\0\0\0\0\0", 2),
    INPUT("liteos-perf",
          "[cycles] eventType: 0xff [core 0]: 12\ntime used: 0.5(s)\nhex: 00 ef ef ef 01 00 00 00\n"
          " 14 00 00 00\n 20 00 00 00\n 00 00 00 00\n 04 10 00 00\n 08 10 00 00\n 0",
          2),
    INPUT("pc-list",
          "\xFF\xFE"
          "1\0"
          "0\0"
          "0\0"
          "4\0"
          " \0"
          "3\0\r\0\n\0"
          "1\0"
          "0\0"
          "2\0"
          "0\0"
          " \0"
          "1\0",
          4),
    INPUT("folded", "\xEF\xBB\xBFmain;caf\xC3\xA9 2\n10:00:00 main 1\nmain;x", 3),
    INPUT("gmon",
          "gmon\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x10\0\0\4\x10\0\0\2\0\0\0d\0\0\0"
          "seconds\0\0\0\0\0\0\0\0s\3\0\4\0",
          7),
};

/* Reads the first `first` bytes at once, and the rest in steps. Returns all that came of it. */
static char *read_in_pieces(const Input *input, gsize first, gsize step, guint64 *samples)
{
    const SwoopFormat *format = swoop_format_find(input->id, NULL);
    g_autoptr(SwoopProgram) program = swoop_program_new();
    g_autoptr(SwoopSession) session = swoop_session_new(program);
    gpointer reader = format->open(session);
    for (gsize at = 0, size = first; at < input->size; at += size, size = step)
        format->push(reader, (const guint8 *)input->bytes + at, MIN(size, input->size - at),
                     SWOOP_NO_TIME);
    g_autoptr(GError) error = NULL;
    format->finish(reader, &error);
    format->close(reader);

    g_autoptr(SwoopProfile) profile =
        swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES), NULL);
    g_autoptr(GArray) rows = swoop_profile_rows(profile, SWOOP_BY_ADDRESS);
    g_autofree char *json = swoop_report_json(profile, rows, SWOOP_BY_ADDRESS, G_MAXUINT);
    *samples = profile->counts.samples;
    return g_strconcat(json, error != NULL ? error->message : NULL, NULL);
}

static void test_cuts(gconstpointer data)
{
    const Input *input = data;
    const SwoopFormat *format =
        swoop_format_detect((const guint8 *)input->bytes, input->size, TRUE, &(gsize){0}, NULL);
    g_assert_true(format == swoop_format_find(input->id, NULL));

    guint64 samples;
    g_autofree char *whole = read_in_pieces(input, input->size, 1, &samples);
    g_assert_cmpuint(samples, ==, input->samples);
    for (gsize first = 0; first < input->size; first++) {
        g_autofree char *cut = read_in_pieces(input, first, first > 0 ? input->size : 1, &samples);
        g_assert_cmpstr(cut, ==, whole);
    }
}

static void test_damage(gconstpointer data)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (int copy = 0; copy < DAMAGED_COPIES; copy++) {
        Input input = *(const Input *)data;
        g_autofree char *bytes = g_memdup2(input.bytes, input.size);
        for (int count = g_rand_int_range(random, 1, 4); count > 0; count--)
            bytes[g_rand_int_range(random, 0, input.size)] = (char)g_rand_int(random);
        input.bytes = bytes;
        input.size -= copy % 2 * g_rand_int_range(random, 0, input.size);

        guint64 samples;
        g_autofree char *whole = read_in_pieces(&input, input.size, 1, &samples);
        g_autofree char *cut = read_in_pieces(&input, 1, 1 + copy % 5, &samples);
        g_assert_cmpstr(cut, ==, whole);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(inputs); i++) {
        g_autofree char *cuts = g_strdup_printf("/cuts/%zu-%s", i, inputs[i].id);
        g_autofree char *damage = g_strdup_printf("/damage/%zu-%s", i, inputs[i].id);
        g_test_add_data_func(cuts, &inputs[i], test_cuts);
        g_test_add_data_func(damage, &inputs[i], test_damage);
    }
    return g_test_run();
}
