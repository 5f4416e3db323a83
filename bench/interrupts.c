/* Decodes an hour of interrupts at 20 kHz into a session, and times what a user does with it next.
 *
 *   bench-interrupts SESSION [MINUTES]
 *
 * Two handlers on a 168 MHz core come with some jitter, and take a random time. Every tenth run is
 * followed by a PC sample. Ten seconds of that are played over and over, which is too long for the
 * compression to notice.
 */
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

#include "export/export.h"
#include "model/file/session-file.h"
#include "model/timeline/occurrences.h"
#include "model/timeline/timeline.h"
#include "swo/decoder.h"

#define CLOCK_HZ 168000000
#define RATE_HZ 20000
#define PART_S 10
#define QUERY SWOOP_QUERY_ALL(SWOOP_DETAIL_DEFINITIONS)

static void add_timestamp(GByteArray *wire, guint ticks)
{
    g_byte_array_append(wire, (guint8[]){0xC0}, 1);
    for (; ticks > 0; ticks >>= 7)
        g_byte_array_append(wire, (guint8[]){(ticks & 0x7F) | (ticks > 0x7F ? 0x80 : 0)}, 1);
}

static GByteArray *make_part(void)
{
    GByteArray *wire = g_byte_array_new();
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    for (guint run = 0; run < PART_S * RATE_HZ; run++) {
        guint8 number = run % 4 == 0 ? 53 : 34;
        guint late = g_rand_int_range(rand, 1, 40), taken = g_rand_int_range(rand, 300, 2300);
        g_byte_array_append(wire, (guint8[]){0x0E, number, 0x10}, 3);
        add_timestamp(wire, CLOCK_HZ / RATE_HZ - 1320 + late);
        g_byte_array_append(wire, (guint8[]){0x0E, number, 0x20}, 3);
        add_timestamp(wire, taken);
        g_byte_array_append(wire, (guint8[]){0x0E, 0, 0x30}, 3);
        if (run % 10 == 0)
            g_byte_array_append(wire, (guint8[]){0x17, 2 * late, taken % 16, 0, 8}, 5);
    }
    return wire;
}

static double lap_s(GTimer *timer)
{
    double elapsed_s = g_timer_elapsed(timer, NULL);
    g_timer_start(timer);
    return elapsed_s;
}

static double record(const char *path, guint parts)
{
    g_autoptr(GByteArray) wire = make_part();
    g_autoptr(SwoopProgram) program = swoop_program_new();
    g_autoptr(SwoopSession) session = swoop_session_new(program);
    swoop_session_set_settings(session, &(SwoopSettings){"swo", .clock_hz = CLOCK_HZ});
    g_assert_true(swoop_session_create_file(session, path, SWOOP_SAVE_REPLACE, NULL));
    g_autoptr(GTimer) timer = g_timer_new();
    SwoopSwoDecoder *decoder = swoop_swo_decoder_new(session);
    for (guint i = 0; i < parts; i++)
        swoop_swo_decoder_push(decoder, wire->data, wire->len, SWOOP_NO_TIME);
    swoop_swo_decoder_finish(decoder);
    swoop_swo_decoder_free(decoder);
    g_assert_true(swoop_session_finish(session, NULL));
    double taken_s = lap_s(timer);
    GStatBuf info;
    g_assert_cmpint(g_stat(path, &info), ==, 0);
    printf("Decoded and saved in %.1f s. The session takes %.0f MB, %.2f x the capture\n", taken_s,
           (double)info.st_size / 1e6, (double)info.st_size / wire->len / parts);
    return taken_s;
}

static void time_range(SwoopSession *session, gint64 from_ns, gint64 length_s)
{
    SwoopQuery query = QUERY;
    query.from_ns = from_ns;
    query.until_ns = from_ns + length_s * SWOOP_NS_PER_S;
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &query, NULL);
    g_autoptr(SwoopEvents) events = swoop_events_new(session, &query, NULL);
    printf("%6d s %8.3f s", (int)length_s, lap_s(timer));
    g_autoptr(SwoopTimeline) timeline = swoop_timeline_new(
        session, &query, (SwoopTimeWindow){length_s * SWOOP_NS_PER_S, query.until_ns}, 6, NULL);
    printf(" %8.3f s", lap_s(timer));
    const char *name = g_array_index(events->rows, SwoopEventRow, 0).name;
    g_autoptr(SwoopOccurrences) runs =
        swoop_occurrences_new(session, &query, (SwoopRunSearch){name, name, 100}, NULL);
    printf(" %8.3f s", lap_s(timer));
    g_assert_true(timeline != NULL && runs != NULL);
    if (length_s <= PART_S) {
        g_autofree char *trace = g_strconcat(swoop_session_path(session), ".json", NULL);
        g_autoptr(SwoopSink) out = swoop_sink_open(trace, TRUE, NULL, NULL);
        g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
        g_assert_true(swoop_export_run(swoop_exporter_find("trace", NULL),
                                       &(SwoopExport){session, profile, "bench", out, notes},
                                       NULL));
        printf(" %8.3f s", lap_s(timer));
        g_unlink(trace);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        g_printerr("Usage: bench-interrupts SESSION [MINUTES]\n");
        return EXIT_FAILURE;
    }
    gint64 length_s = 60 * (argc > 2 ? g_ascii_strtoll(argv[2], NULL, 10) : 60);
    double recording_s = record(argv[1], length_s / PART_S);

    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(SwoopSession) session = swoop_session_open(argv[1], NULL, NULL, NULL);
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &QUERY, NULL);
    g_autoptr(SwoopEvents) events = swoop_events_new(session, &QUERY, NULL);
    g_autoptr(SwoopTimeline) timeline =
        swoop_timeline_new(session, &QUERY, (SwoopTimeWindow){0, SWOOP_NO_TIME}, 6, NULL);
    double opening_s = lap_s(timer);
    const SwoopEventRow *rows = (const SwoopEventRow *)events->rows->data;
    g_assert_nonnull(timeline);
    g_assert_cmpuint(rows[0].runs.own.count + rows[1].runs.own.count, ==, length_s * RATE_HZ);
    printf("Opened to its tables and timeline in %.2f s, %.3f x the decoding\n\n", opening_s,
           opening_s / recording_s);

    puts("   Range     Tables   Timeline       Runs     Export");
    for (gint64 range_s = 1; range_s < length_s / 2; range_s *= 10)
        time_range(session, length_s / 2 * SWOOP_NS_PER_S, range_s);
    return g_unlink(argv[1]);
}
