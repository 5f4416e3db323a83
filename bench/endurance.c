/* Feeds a session 24 hours at 40,000 samples a second, through the decoder and into a file.
 *
 *   bench-endurance ELF SESSION [HOURS]
 *
 * To end within minutes, it plays one stretch of the workload over and over, and saves and
 * refreshes after each stretch rather than four times a second.
 */
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/file/session-file.h"
#include "model/profile/rows.h"
#include "model/timeline/timeline.h"
#include "swo/decoder.h"
#include "workload.h"

#define RATE_HZ 40000
#define STRETCH_S 120
#define STRETCHES_PER_HOUR (3600 / STRETCH_S)
#define STRETCH_SAMPLES ((gsize)RATE_HZ * STRETCH_S)
#define QUERY SWOOP_QUERY_ALL(SWOOP_DETAIL_DEFINITIONS)

static double resident_mb(void)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("/proc/self/statm", &text, NULL, NULL));
    return g_ascii_strtod(strchr(text, ' '), NULL) * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

static double refresh_ms(SwoopSession *session)
{
    double began_s = workload_cpu_s();
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &QUERY, NULL);
    g_autoptr(GArray) rows = swoop_profile_rows(profile, SWOOP_BY_FUNCTION);
    g_autoptr(SwoopTimeline) timeline =
        swoop_timeline_new(session, &QUERY, (SwoopTimeWindow){0, SWOOP_NO_TIME}, 6, NULL);
    g_assert_nonnull(timeline);
    return (workload_cpu_s() - began_s) * 1000;
}

static void record(SwoopSession *session, const GByteArray *stretch, guint hours)
{
    SwoopSwoDecoder *decoder = swoop_swo_decoder_new(session);
    double first_ms = 0, first_mb = 0;
    puts("Hour    Memory          Refresh (the hour's best)");
    for (guint hour = 1; hour <= hours; hour++) {
        double best_ms = G_MAXDOUBLE;
        for (guint i = 0; i < STRETCHES_PER_HOUR; i++) {
            swoop_swo_decoder_push(decoder, stretch->data, stretch->len, SWOOP_NO_TIME);
            g_assert_true(swoop_session_flush(session, NULL));
            double taken_ms = refresh_ms(session);
            best_ms = MIN(best_ms, taken_ms);
        }
        first_ms = hour == 1 ? best_ms : first_ms;
        first_mb = hour == 1 ? resident_mb() : first_mb;
        if (hour == 1 || hour % 6 == 0 || hour == hours)
            printf("%4u %6.0f MB %5.2fx %6.1f ms %5.2fx\n", hour, resident_mb(),
                   resident_mb() / first_mb, best_ms, best_ms / first_ms);
    }
    swoop_swo_decoder_finish(decoder);
    swoop_swo_decoder_free(decoder);
    g_assert_true(swoop_session_finish(session, NULL));
}

static void check_totals(const char *path, guint hours)
{
    g_autoptr(SwoopSession) session = swoop_session_open(path, NULL, NULL, NULL);
    SwoopQuery query = QUERY;
    g_autoptr(SwoopProfile) all = swoop_profile_new(session, &query, NULL);
    g_assert_cmpuint(all->counts.samples, ==, (guint64)hours * 3600 * RATE_HZ);
    g_assert_cmpint(all->span_ns, ==, (gint64)hours * 3600 * SWOOP_NS_PER_S);
    query.last_ns = SWOOP_NS_PER_S;
    g_autoptr(SwoopProfile) last = swoop_profile_new(session, &query, NULL);
    g_assert_cmpuint(last->counts.samples, ==, RATE_HZ);

    GStatBuf info;
    g_assert_cmpint(g_stat(path, &info), ==, 0);
    printf("Reopened: %" G_GUINT64_FORMAT " samples in %.1f GB; the count, the span and the last "
           "second are exact\n",
           all->counts.samples, (double)info.st_size / 1e9);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        g_printerr("Usage: bench-endurance ELF SESSION [HOURS]\n");
        return EXIT_FAILURE;
    }
    guint hours = argc > 3 ? g_ascii_strtoull(argv[3], NULL, 10) : 24;
    g_autoptr(SwoopProgram) program = workload_program(argv[1]);
    g_autoptr(Workload) workload = workload_new(program);
    g_autoptr(GByteArray) stretch = workload_next(workload, STRETCH_SAMPLES, WORKLOAD_BARE);

    SwoopSession *session = swoop_session_new(program);
    swoop_session_set_settings(
        session, &(SwoopSettings){.interval_cycles = WORKLOAD_INTERVAL_CYCLES,
                                  .clock_hz = (guint64)WORKLOAD_INTERVAL_CYCLES * RATE_HZ});
    g_assert_true(swoop_session_create_file(session, argv[2],
                                            SWOOP_SAVE_REPLACE | SWOOP_SAVE_NO_SOURCES, NULL));
    g_assert_true(swoop_session_publish(session, NULL));
    record(session, stretch, hours);
    swoop_session_free(session);
    check_totals(argv[2], hours);
    return g_unlink(argv[2]);
}
