#include "swo/records/timebase.h"

#define MS SWOOP_NS_PER_MS

/* A sample each millisecond. Returns the time of the first of ten. */
static gint64 ten_samples(SwoopTimebase *timebase, gboolean after_loss, gint64 host_ns,
                          gint64 *end_ns)
{
    gint64 times[10] = {0};
    swoop_timebase_set_pace(timebase, 1024000, 1024);
    *end_ns = swoop_timebase_assign(timebase, times, 10, after_loss, host_ns);
    return times[0];
}

static void test_counting_and_the_host_clock(void)
{
    SwoopTimebase timebase = {0};
    gint64 end_ns;
    g_assert_cmpint(ten_samples(&timebase, FALSE, 17 * MS, &end_ns), ==, 0);
    g_assert_cmpint(end_ns, ==, 10 * MS); /* the host's jitter is ignored */
    g_assert_cmpint(ten_samples(&timebase, TRUE, 50 * MS, &end_ns), ==, 10 * MS);
    g_assert_cmpint(end_ns, ==, 50 * MS);
    g_assert_cmpint(ten_samples(&timebase, FALSE, 3000 * MS, &end_ns), ==, 2990 * MS);
    g_assert_cmpint(ten_samples(&timebase, TRUE, 100 * MS, &end_ns), ==, 3000 * MS);
    g_assert_cmpint(end_ns, >, 3000 * MS); /* it never goes back */
}

static void test_no_pace_and_no_host(void)
{
    SwoopTimebase timebase = {0};
    gint64 times[4] = {0};
    g_assert_cmpint(swoop_timebase_assign(&timebase, times, 4, FALSE, SWOOP_NO_TIME), ==,
                    SWOOP_NO_TIME);
    g_assert_cmpint(swoop_timebase_assign(&timebase, times, 4, FALSE, 8 * MS), ==, 8 * MS);
    g_assert_cmpint(times[3], ==, 6 * MS);
}

static void test_timestamps_are_barely_bent(void)
{
    SwoopTimebase timebase = {0};
    swoop_timebase_set_pace(&timebase, 1000000, 1024);
    swoop_timebase_advance(&timebase, 10000, FALSE, 60 * MS);
    g_assert_cmpint(swoop_timebase_ago(&timebase, 0), ==, 10 * MS);
    swoop_timebase_advance(&timebase, 10000, TRUE, 90 * MS);
    g_assert_cmpint(swoop_timebase_ago(&timebase, 0), ==, 90 * MS);
    g_assert_cmpint(swoop_timebase_ago(&timebase, 10000), ==, 80 * MS);
    swoop_timebase_advance(&timebase, 1000000, FALSE, 100 * MS); /* far ahead of the host */
    g_assert_cmpint(swoop_timebase_ago(&timebase, 1000000), ==, 90 * MS);
    g_assert_cmpint(swoop_timebase_ago(&timebase, 0), ==, 1080 * MS);
}

/* 50 ms of timestamps. Returns the time of the last. */
static gint64 slice(SwoopTimebase *timebase, gint64 host_ms)
{
    swoop_timebase_set_pace(timebase, 1000000, 1024);
    swoop_timebase_advance(timebase, 50000, FALSE, host_ms * MS);
    return swoop_timebase_ago(timebase, 0);
}

static void test_a_late_host_changes_no_timestamp(void)
{
    SwoopTimebase timebase = {0};
    for (gint64 ms = 50; ms <= 8000; ms += 50) /* it takes the bytes only every 1.5 s */
        g_assert_cmpint(slice(&timebase, (ms + 1499) / 1500 * 1500), ==, ms * MS);
}

static void test_a_pause_is_skipped_once_it_has_lasted(void)
{
    SwoopTimebase timebase = {0};
    for (gint64 ms = 50; ms <= 3000; ms += 50)
        g_assert_cmpint(slice(&timebase, 700 + ms), ==, (ms + (ms > 2000 ? 700 : 0)) * MS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/timebase/counting-and-the-host-clock", test_counting_and_the_host_clock);
    g_test_add_func("/timebase/no-pace-and-no-host", test_no_pace_and_no_host);
    g_test_add_func("/timebase/timestamps-are-barely-bent", test_timestamps_are_barely_bent);
    g_test_add_func("/timebase/a-late-host", test_a_late_host_changes_no_timestamp);
    g_test_add_func("/timebase/a-pause", test_a_pause_is_skipped_once_it_has_lasted);
    return g_test_run();
}
