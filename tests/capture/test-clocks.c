/* Events and SWO samples each have a clock of their own, and both must keep to the host's. */
#include <math.h>

#include "capture/rtt/tick-clock.h"
#include "swo/records/timebase.h"

#define MS 1e6

/* A stamp is written every 7 ms or so, and found by looks that are 2 to 3 ms apart. Now and then a
 * look is late, or a thread is preempted between its stamp and its write. */
static void follow_stamps(GRand *random, guint64 hz, double ppm, double silence_ns)
{
    SwoopTickClock clock = {hz};
    double start_ticks = G_MAXUINT32 - 3.0 * hz, now_ns = 0, last_ns = 0;
    gint64 last_offset_ns = 0;
    for (guint i = 0; i < 3000; i++) {
        now_ns += i == 1500 ? silence_ns : g_rand_double_range(random, 6, 8) * MS;
        double written_ns = now_ns + (i % 97 == 96 ? 4 * MS : 0);
        double window_ns = (i % 50 == 49 ? 30 : g_rand_double_range(random, 2, 3)) * MS;
        double after_ns = written_ns - window_ns * g_rand_double(random);
        gint64 by_ns = (gint64)(after_ns + window_ns);
        guint32 stamp = (guint64)(start_ticks + now_ns * (1 + ppm / 1e6) * hz / 1e9);
        swoop_tick_clock_observe(&clock, stamp, stamp, (gint64)after_ns, by_ns);

        double error_ns = swoop_tick_clock_read(&clock, stamp, by_ns) + clock.offset_ns - now_ns;
        gboolean settled = i % 1500 >= 400;
        g_assert_cmpfloat(fabs(error_ns), <, (settled ? 0.6 : 3) * MS);
        if (settled)
            g_assert_cmpfloat(ABS(clock.offset_ns - last_offset_ns), <=,
                              (now_ns - last_ns + 30 * MS) / 1000);
        last_ns = now_ns;
        last_offset_ns = clock.offset_ns;
    }
    g_assert_cmpfloat_with_epsilon(swoop_tick_clock_measured_hz(&clock) / hz, 1, 0.003);
}

static void test_stamps(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    follow_stamps(random, 32768, 400, 10 * MS);
    follow_stamps(random, 1000000, -400, 3600e9);
    follow_stamps(random, 64000000, 20, 300e9); /* it wraps four times in that silence */
}

/* The core runs 1.5 % faster or slower than was measured, three polls in a row are late, and the
 * stream pauses. */
static void test_samples(void)
{
    for (int variant = 0; variant < 4; variant++) {
        gboolean stamped = variant % 2;
        SwoopTimebase timebase = {.follows_host = TRUE};
        swoop_timebase_set_pace(&timebase, 1000000, 100);
        double now_ns = 0;
        for (guint i = 0; i < 400; i++) {
            now_ns += 50 * MS / (variant < 2 ? 1.015 : 0.985) + (i == 200 ? 80 * MS : 0);
            gint64 times[500], host_ns = (gint64)(now_ns + (i / 3 == 40 ? 20 * MS : 0));
            if (stamped)
                swoop_timebase_advance(&timebase, 50000, i == 200, host_ns);
            else
                swoop_timebase_assign(&timebase, times, G_N_ELEMENTS(times), i == 200, host_ns);
            double error_ns = swoop_timebase_ago(&timebase, 0) - now_ns;
            g_assert_cmpfloat(fabs(error_ns), <, (i < 50 ? 3.5 : 0.2) * MS);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/clocks/stamps", test_stamps);
    g_test_add_func("/clocks/samples", test_samples);
    return g_test_run();
}
