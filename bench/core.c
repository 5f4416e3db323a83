/* The parts of speed.py that need the core's own interfaces. Each prints one line of numbers.
 *
 *   bench-core capture ELF FORM SAMPLES   writes the workload to standard output instead
 *   bench-core decode ELF FORM SAMPLES    processor seconds to decode and count it
 *   bench-core ranges SESSION             median and longest seconds for a new range's table
 */
#include <stdio.h>
#include <stdlib.h>

#include "model/file/session-file.h"
#include "model/profile/rows.h"
#include "swo/decoder.h"
#include "workload.h"

#define ROUNDS 3
#define RANGES 21
#define CLOCK_HZ 480000000

static GByteArray *make(SwoopProgram *program, const char *form, gsize samples)
{
    g_autoptr(Workload) workload = workload_new(program);
    return workload_next(workload, samples,
                         g_str_equal(form, "stamped")  ? WORKLOAD_STAMPED
                         : g_str_equal(form, "framed") ? WORKLOAD_FRAMED
                                                       : WORKLOAD_BARE);
}

static double decode(SwoopProgram *program, const GByteArray *bytes, gboolean timed, gsize samples)
{
    g_autoptr(SwoopSession) session = swoop_session_new(program);
    swoop_session_set_settings(session, &(SwoopSettings){.clock_hz = timed ? CLOCK_HZ : 0});
    double began_s = workload_cpu_s();
    SwoopSwoDecoder *decoder = swoop_swo_decoder_new(session);
    swoop_swo_decoder_push(decoder, bytes->data, bytes->len, SWOOP_NO_TIME);
    swoop_swo_decoder_finish(decoder);
    double taken_s = workload_cpu_s() - began_s;
    swoop_swo_decoder_free(decoder);

    g_autoptr(SwoopProfile) profile =
        swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), NULL);
    g_assert_cmpuint(profile->counts.samples, ==, samples);
    return taken_s;
}

static int compare_seconds(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int time_ranges(const char *path)
{
    g_autoptr(SwoopSession) session = swoop_session_open(path, NULL, NULL, NULL);
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_DEFINITIONS);
    g_autoptr(SwoopProfile) whole = swoop_profile_new(session, &query, NULL);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    double taken_s[RANGES];
    for (int i = 0; i < RANGES; i++) {
        double a = g_rand_double(rand), b = g_rand_double(rand);
        query.from_ns = (gint64)(MIN(a, b) * (double)whole->span_ns);
        query.until_ns = (gint64)(MAX(a, b) * (double)whole->span_ns);
        double began_s = workload_cpu_s();
        g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &query, NULL);
        g_autoptr(GArray) rows = swoop_profile_rows(profile, SWOOP_BY_FUNCTION);
        taken_s[i] = workload_cpu_s() - began_s;
        g_assert_cmpuint(rows->len, >, 0);
    }
    qsort(taken_s, RANGES, sizeof taken_s[0], compare_seconds);
    return printf("%g %g\n", taken_s[RANGES / 2], taken_s[RANGES - 1]) < 0;
}

int main(int argc, char **argv)
{
    if (argc == 3 && g_str_equal(argv[1], "ranges"))
        return time_ranges(argv[2]);
    if (argc != 5) {
        g_printerr("bench/speed.py runs this; see bench/core.c.\n");
        return EXIT_FAILURE;
    }
    g_autoptr(SwoopProgram) program = workload_program(argv[2]);
    gsize samples = g_ascii_strtoull(argv[4], NULL, 10);
    g_autoptr(GByteArray) bytes = make(program, argv[3], samples);
    if (g_str_equal(argv[1], "capture"))
        return fwrite(bytes->data, 1, bytes->len, stdout) != bytes->len;

    double best_s = G_MAXDOUBLE;
    for (int round = 0; round < ROUNDS; round++) {
        double taken_s = decode(program, bytes, g_str_equal(argv[3], "stamped"), samples);
        best_s = MIN(best_s, taken_s);
    }
    return printf("%g\n", best_s) < 0;
}
