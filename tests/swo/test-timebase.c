#include "swo/timebase.h"

#define MS SWOOP_NS_PER_MS

/* A sample each millisecond. Returns the time of the first of ten. */
static gint64 ten_samples(SwoopTimebase *timebase, gboolean after_loss, gint64 host_ns,
                          gint64 *end_ns)
{
    gint64 times[10] = {0};
    swoop_timebase_set_pace(timebase, 1024000, 1024);
    *end_ns = swoop_timebase_assign(timebase, times, 10, FALSE, after_loss, host_ns);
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
    g_assert_cmpint(swoop_timebase_assign(&timebase, times, 4, FALSE, FALSE, SWOOP_NO_TIME), ==,
                    SWOOP_NO_TIME);
    g_assert_cmpint(swoop_timebase_assign(&timebase, times, 4, FALSE, FALSE, 8 * MS), ==, 8 * MS);
    g_assert_cmpint(times[3], ==, 6 * MS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/timebase/counting-and-the-host-clock", test_counting_and_the_host_clock);
    g_test_add_func("/timebase/no-pace-and-no-host", test_no_pace_and_no_host);
    return g_test_run();
}
