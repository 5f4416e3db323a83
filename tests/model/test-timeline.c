#include <math.h>

#include "base/units.h"
#include "made-up.h"
#include "model/file/session-file.h"
#include "model/timeline/timeline.h"

#define ALL SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES)
#define WHOLE ((SwoopTimeWindow){0, SWOOP_NO_TIME})
#define STEP_NS 10000

/* Until 100 ms a quarter is `a` and the rest sleep; nothing comes until 150 ms; then all is `b`. */
static void record(SwoopSession *session, gint64 from_ns, gint64 until_ns)
{
    guint32 a = made_up_key(session, "a", (SwoopKey){.thread = 1});
    guint32 b = made_up_key(session, "b", (SwoopKey){.thread = 2});
    guint32 sleep = made_up_key(session, "", (SwoopKey){0});
    for (gint64 ns = from_ns; ns < until_ns; ns += STEP_NS) {
        if (ns < 100 * MS || ns >= 150 * MS)
            made_up_samples(session, ns >= 150 * MS ? b : ns / STEP_NS % 4 == 0 ? a : sleep, 1, ns);
        if (ns % (10 * MS) == 0)
            swoop_session_add_span(session,
                                   &(SwoopSpan){SWOOP_LANE_INTERRUPTS, "tick", ns, ns + MS});
        if (ns % (10 * MS) == 0)
            swoop_session_add_counter(session, &(SwoopCounter){"CPI", ns, 0.5});
        if (ns == 100 * MS)
            swoop_session_add_mark(session, &(SwoopMark){SWOOP_MARK_RESET, ns, .count = 1});
    }
}

static float at(const SwoopTimeline *timeline, const float *columns, gint64 time_ns)
{
    gint64 column = (time_ns - timeline->from_ns) / timeline->column_ns;
    g_assert_true(column >= 0 && column < timeline->column_count);
    return columns[column];
}

static const SwoopTrack *track_named(const SwoopTimeline *timeline, const char *name)
{
    for (guint i = 0; i < timeline->tracks->len; i++)
        if (g_str_equal(g_array_index(timeline->tracks, SwoopTrack, i).name, name))
            return &g_array_index(timeline->tracks, SwoopTrack, i);
    return NULL;
}

static void test_load_gaps_and_lanes(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    record(session, 0, 300 * MS);
    g_autoptr(SwoopTimeline) timeline = swoop_timeline_new(session, &ALL, WHOLE, 1, NULL);
    g_assert_cmpfloat_with_epsilon(at(timeline, timeline->load, 50 * MS), 0.25, 0.01);
    g_assert_true(isnan(at(timeline, timeline->load, 125 * MS)));
    g_assert_cmpfloat(at(timeline, timeline->load, 200 * MS), ==, 1);

    const SwoopSeries *series = &g_array_index(timeline->series, SwoopSeries, 0);
    g_assert_cmpuint(timeline->series->len, ==, 2);
    g_assert_cmpstr(series[0].function->name, ==, "b");
    g_assert_cmpfloat(at(timeline, series[0].shares, 50 * MS), ==, 0);
    g_assert_cmpfloat_with_epsilon(at(timeline, series[1].shares, 50 * MS), 0.25, 0.01);

    const SwoopTrack *tick = track_named(timeline, "tick");
    double busy_ns = 0;
    for (guint i = 0; i < timeline->slice_count; i++)
        busy_ns += isnan(tick->values[i]) ? 0 : tick->values[i] * (double)timeline->slice_ns;
    g_assert_cmpfloat_with_epsilon(busy_ns, 30e6, 100);
    g_assert_cmpuint(tick->spans->len, ==, 30);
    g_assert_cmpfloat(track_named(timeline, "CPI")->values[0], ==, 0.5);
    g_assert_cmpuint(timeline->marks->len, ==, 1);
    g_assert_cmpint(g_array_index(timeline->marks, SwoopTimelineMark, 0).time_ns, ==, 100 * MS);
}

static void test_filters(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    record(session, 0, 300 * MS);
    SwoopQuery query = ALL;
    query.threads = (char *[]){"a", NULL};
    g_autoptr(SwoopTimeline) one = swoop_timeline_new(session, &query, WHOLE, 3, NULL);
    g_assert_cmpfloat_with_epsilon(at(one, one->load, 50 * MS), 0.25, 0.01);
    g_assert_cmpfloat(at(one, one->load, 200 * MS), ==, 0);
    g_assert_null(track_named(one, "b"));

    query = ALL;
    query.idle = (char *[]){"a", NULL};
    g_autoptr(SwoopTimeline) idle = swoop_timeline_new(session, &query, WHOLE, 3, NULL);
    g_assert_cmpfloat(at(idle, idle->load, 50 * MS), ==, 0);
    g_assert_cmpfloat(at(idle, idle->load, 200 * MS), ==, 1);
}

static void test_a_span_that_began_before_the_window(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    record(session, 0, 50 * MS);
    SwoopTimeWindow window = {MS / 10, 20 * MS + MS / 2};
    g_autoptr(SwoopTimeline) timeline = swoop_timeline_new(session, &ALL, window, 1, NULL);
    const SwoopTrack *tick = track_named(timeline, "tick");
    g_assert_cmpuint(tick->spans->len, ==, 1);
    g_assert_cmpint(g_array_index(tick->spans, SwoopSpan, 0).begin_ns, ==, 20 * MS);
    g_assert_cmpfloat(tick->values[0], ==, 1);
}

static void assert_alike(const float *a, const float *b, guint count)
{
    for (guint i = 0; i < count; i++)
        g_assert_true(isnan(a[i]) ? isnan(b[i]) : fabsf(a[i] - b[i]) < 1e-5F);
}

/* Bins that were kept up while records arrived must equal those read back from the store. */
static void test_live_equals_stored(void)
{
    const SwoopTimeWindow windows[] = {WHOLE, {40 * MS, SWOOP_NO_TIME}, {40 * MS, 170 * MS}};
    for (gsize i = 0; i < G_N_ELEMENTS(windows); i++) {
        g_autoptr(SwoopSession) live = made_up_session();
        g_autoptr(SwoopSession) stored = made_up_session();
        for (gint64 ns = 0; ns < 420 * MS; ns += 70 * MS) {
            record(live, ns, ns + 70 * MS);
            swoop_timeline_free(swoop_timeline_new(live, &ALL, windows[i], 2, NULL));
        }
        record(stored, 0, 420 * MS);
        g_autoptr(SwoopTimeline) a = swoop_timeline_new(live, &ALL, windows[i], 2, NULL);
        g_autoptr(SwoopTimeline) b = swoop_timeline_new(stored, &ALL, windows[i], 2, NULL);
        g_assert_cmpint(a->from_ns, ==, b->from_ns);
        g_assert_cmpint(a->slice_ns, ==, b->slice_ns);
        g_assert_cmpuint(a->column_count, ==, b->column_count);
        assert_alike(a->load, b->load, a->column_count);
        assert_alike(track_named(a, "tick")->values, track_named(b, "tick")->values,
                     a->slice_count);
    }
}

static void test_short_chunks_are_summed(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    for (gint64 ns = 0; ns < 40 * MS; ns += MS) {
        record(session, ns, ns + MS);
        g_assert_true(swoop_session_flush(session, NULL));
    }
    swoop_session_extend(session, 1000 * MS);
    g_autoptr(SwoopTimeline) timeline = swoop_timeline_new(session, &ALL, WHOLE, 1, NULL);
    g_assert_cmpfloat_with_epsilon(at(timeline, timeline->load, 20 * MS), 0.25, 0.001);
    g_assert_true(isnan(at(timeline, timeline->load, 500 * MS)));
}

static void test_instants(void)
{
    g_assert_cmpstr(swoop_format_instant(1250 * MS, 50 * MS).text, ==, "1.25 s");
    g_assert_cmpstr(swoop_format_instant(59996 * MS, 10 * MS).text, ==, "1:00.00");
    g_assert_cmpstr(swoop_format_instant(3725000 * MS, 5000 * MS).text, ==, "1:02:05");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/timeline/load-gaps-and-lanes", test_load_gaps_and_lanes);
    g_test_add_func("/timeline/filters", test_filters);
    g_test_add_func("/timeline/earlier-span", test_a_span_that_began_before_the_window);
    g_test_add_func("/timeline/live-equals-stored", test_live_equals_stored);
    g_test_add_func("/timeline/short-chunks", test_short_chunks_are_summed);
    g_test_add_func("/timeline/instants", test_instants);
    return g_test_run();
}
