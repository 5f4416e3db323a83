/* Variables, missed deadlines and chosen stretches on the timeline. */
#include <math.h>

#include "made-up.h"
#include "model/file/session-file.h"
#include "model/session/deadlines.h"
#include "model/timeline/timeline.h"

#define S SWOOP_NS_PER_S
#define US G_GINT64_CONSTANT(1000)
#define WHOLE ((SwoopTimeWindow){0, SWOOP_NO_TIME})
#define END_MS 60000
#define SPIKE_MS 33333
#define NAN_MS 44444
#define OVERRUN_MS 22220
#define NAN_BITS 0x7FC00000

/* "mode" is written once, at 1 s. "level" is polled, and is unknown from 10 s to 20 s. The job runs
 * in `a` for one of every ten milliseconds, and once for five. */
static void record(SwoopSession *session, gint64 from_ms, gint64 until_ms)
{
    g_autoptr(SwoopValueType) whole = swoop_value_type_new("int", SWOOP_ENCODING_SIGNED, 32);
    g_autoptr(SwoopValueType) real = swoop_value_type_new("float", SWOOP_ENCODING_FLOAT, 32);
    swoop_session_declare_variable(session, "mode", whole);
    swoop_session_declare_variable(session, "level", whole);
    swoop_session_declare_variable(session, "gain", real);
    guint32 a = made_up_key(session, "a", (SwoopKey){0});
    guint32 b = made_up_key(session, "b", (SwoopKey){0});
    for (gint64 ms = from_ms; ms < until_ms; ms++) {
        gint64 ns = ms * MS, run_ms = ms / 10 * 10 == OVERRUN_MS ? 5 : 1;
        if (ms == 1000)
            swoop_session_add_reading(session,
                                      &(SwoopReading){"mode", ns, SWOOP_READING_TRACED, 7});
        SwoopReadingKind kind =
            ms < 10000 || ms >= 20000 ? SWOOP_READING_POLLED : SWOOP_READING_UNKNOWN;
        if (ms < 50000 && (kind == SWOOP_READING_POLLED || ms == 10000))
            swoop_session_add_reading(
                session, &(SwoopReading){"level", ns, kind, ms == SPIKE_MS ? -900 : ms % 3});
        swoop_session_add_reading(session, &(SwoopReading){"gain", ns, SWOOP_READING_TRACED,
                                                           ms == NAN_MS ? NAN_BITS : 0});
        made_up_samples(session, ms % 10 < run_ms ? a : b, 1, ns + 500 * US);
        if (ms % 10 == run_ms)
            swoop_session_add_span(session,
                                   &(SwoopSpan){SWOOP_LANE_FUNCTIONS, "job", ns - run_ms * MS, ns});
        if (ms % 250 == 0) /* short chunks, whose summaries stand in for them when zoomed out */
            g_assert_true(swoop_session_flush(session, NULL));
    }
}

static const SwoopTrack *track_named(const SwoopTimeline *timeline, const char *name)
{
    SWOOP_FOR_ARRAY (const SwoopTrack, track, timeline->tracks)
        if (g_str_equal(track->name, name))
            return track;
    g_assert_not_reached();
}

/* -1 if it is not in sight. */
static gint64 slice_at(const SwoopTimeline *timeline, gint64 ms)
{
    gint64 offset_ns = ms * MS - timeline->from_ns;
    return offset_ns >= 0 && offset_ns / timeline->slice_ns < timeline->slice_count
               ? offset_ns / timeline->slice_ns
               : -1;
}

static void check_tracks(const SwoopTimeline *timeline, gint64 end_ms)
{
    const SwoopTrack *mode = track_named(timeline, "mode"), *level = track_named(timeline, "level");
    const SwoopTrack *job = track_named(timeline, "job"), *gain = track_named(timeline, "gain");
    gint64 blur_ms = 4 * timeline->slice_ns / MS + 2;
    for (guint i = 0; i < timeline->slice_count; i++) {
        gint64 ms = (timeline->from_ns + i * timeline->slice_ns) / MS;
        if (ABS(ms - 1000) > blur_ms)
            g_assert_cmpint(mode->spreads[i].has_numbers && mode->spreads[i].max == 7, ==,
                            ms > 1000);
        if (MIN(MIN(ABS(ms - 10000), ABS(ms - 20000)), ABS(ms - MIN(end_ms, 50000))) > blur_ms)
            g_assert_cmpint(level->spreads[i].has_numbers, ==,
                            ms < 10000 || (ms > 20000 && ms < 50000));
        if (ABS(ms - SPIKE_MS) > blur_ms)
            g_assert_cmpuint(level->spreads[i].min, <=, 2);
        if (ABS(ms - OVERRUN_MS) > blur_ms && job->missed != NULL)
            g_assert_false(job->missed[i]);
        g_assert_true(ABS(ms - NAN_MS) <= blur_ms || !gain->spreads[i].has_others);
    }
    gint64 spike = slice_at(timeline, SPIKE_MS), overrun = slice_at(timeline, OVERRUN_MS);
    gint64 nan = slice_at(timeline, NAN_MS);
    if (spike >= 0 && end_ms > SPIKE_MS)
        g_assert_cmpint(swoop_value_signed(level->variable.type, level->spreads[spike].min), ==,
                        -900);
    g_assert_true(overrun < 0 || end_ms <= OVERRUN_MS + 5 || (job->missed && job->missed[overrun]));
    g_assert_true(nan < 0 || end_ms <= NAN_MS || gain->spreads[nan].has_others);
}

static SwoopTimeline *timeline_of(SwoopSession *session, const SwoopQuery *query,
                                  SwoopTimeWindow window)
{
    g_autoptr(GError) error = NULL;
    SwoopTimeline *timeline = swoop_timeline_new(session, query, window, 3, &error);
    g_assert_no_error(error);
    return timeline;
}

static void test_any_zoom(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    record(session, 0, END_MS - 1000); /* before its small chunks are merged */
    SwoopQuery all = SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES);
    g_autoptr(SwoopTimeline) before = timeline_of(session, &all, WHOLE);
    g_assert_null(track_named(before, "job")->missed);
    swoop_deadlines_set(swoop_session_deadlines(session), "job", 2 * MS);
    g_autoptr(SwoopTimeline) whole = timeline_of(session, &all, WHOLE);
    check_tracks(whole, END_MS - 1000);

    const gint64 middles_ms[] = {SPIKE_MS, NAN_MS, OVERRUN_MS, 15000, 55000};
    for (gsize i = 0; i < G_N_ELEMENTS(middles_ms); i++)
        for (gint64 length_ns = 100 * US; length_ns < 500 * S; length_ns *= 40) {
            g_autoptr(SwoopTimeline) timeline = timeline_of(
                session, &all, (SwoopTimeWindow){length_ns, middles_ms[i] * MS + length_ns / 2});
            check_tracks(timeline, END_MS - 1000);
        }
}

static void test_growing(gconstpointer length_s)
{
    g_autoptr(SwoopSession) session = made_up_session();
    swoop_deadlines_set(swoop_session_deadlines(session), "job", 2 * MS);
    SwoopQuery slow = SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES);
    slow.during = "job";
    slow.longer_than_ns = 2 * MS;
    SwoopTimeWindow window = {GPOINTER_TO_INT(length_s) * S, SWOOP_NO_TIME};
    for (gint64 ms = 0, step_ms = 1111; ms < END_MS; ms += step_ms) { /* once within the overrun */
        record(session, ms, ms + step_ms + (ms + step_ms == OVERRUN_MS ? 2 : 0));
        ms += ms + step_ms == OVERRUN_MS ? 2 : 0;
        g_autoptr(SwoopTimeline) timeline = timeline_of(session, &slow, window);
        if (ms > 5000)
            check_tracks(timeline, ms + step_ms);

        double chosen_ns = 0, most_load = 0;
        for (guint i = 0; i < timeline->slice_count; i++)
            chosen_ns += timeline->chosen[i] * (double)timeline->slice_ns;
        for (guint i = 0; i < timeline->column_count; i++)
            most_load = fmax(most_load, timeline->load[i]);
        gboolean shows = ms + step_ms > OVERRUN_MS + 5 && slice_at(timeline, OVERRUN_MS) >= 0;
        g_assert_cmpfloat_with_epsilon(chosen_ns, shows ? 5.0 * MS : 0, 10);
        g_assert_cmpfloat_with_epsilon(most_load * (double)timeline->column_ns / MS, shows ? 5 : 0,
                                       0.2);
        g_assert_cmpuint(timeline->series->len, ==, shows ? 2 : 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plots/any-zoom", test_any_zoom);
    g_test_add_data_func("/plots/growing-whole", GINT_TO_POINTER(0), test_growing);
    g_test_add_data_func("/plots/growing-followed", GINT_TO_POINTER(4), test_growing);
    return g_test_run();
}
