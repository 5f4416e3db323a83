/* Every reader gives the same however its bytes are cut, and survives their being damaged. */
#include "export/report/report.h"
#include "formats/inputs.h"
#include "import/detect.h"
#include "import/format.h"

#define DAMAGED_COPIES 300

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
    for (gsize i = 0; inputs[i].id != NULL; i++) {
        g_autofree char *cuts = g_strdup_printf("/cuts/%zu-%s", i, inputs[i].id);
        g_autofree char *damage = g_strdup_printf("/damage/%zu-%s", i, inputs[i].id);
        g_test_add_data_func(cuts, &inputs[i], test_cuts);
        g_test_add_data_func(damage, &inputs[i], test_damage);
    }
    return g_test_run();
}
