#include "base/units.h"
#include "model/statistics/stats.h"

static void test_times(void)
{
    static const struct {
        const char *text;
        gint64 ns;
    } good[] = {{"0", 0},      {"500ms", 500000000}, {"1.5s", 1500000000},
                {".5us", 500}, {"2m", 120000000000}, {"24h", 86400000000000}};
    static const char *const bad[] = {"",     "10",    "-1s",   "1,5s",     "s",
                                      "infs", "0x10s", "1e30s", "5 parsecs"};
    gint64 ns;
    for (gsize i = 0; i < G_N_ELEMENTS(good); i++) {
        g_assert_true(swoop_parse_time(good[i].text, &ns, NULL));
        g_assert_cmpint(ns, ==, good[i].ns);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++)
        g_assert_false(swoop_parse_time(bad[i], &ns, NULL));
}

static void test_rates(void)
{
    static const struct {
        const char *text;
        guint64 hz;
    } good[] = {{"72M", 72000000}, {"921600", 921600}, {"2.25MHz", 2250000}, {"32.768k", 32768}};
    static const char *const bad[] = {"", "0", "72m", "-5", "5G", "fast", "0.1"};
    guint64 hz;
    for (gsize i = 0; i < G_N_ELEMENTS(good); i++) {
        g_assert_true(swoop_parse_rate(good[i].text, &hz, NULL));
        g_assert_cmpuint(hz, ==, good[i].hz);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++)
        g_assert_false(swoop_parse_rate(bad[i], &hz, NULL));
}

static void test_formats(void)
{
    const struct {
        SwoopQuantity got;
        const char *wanted;
    } cases[] = {
        {swoop_format_count(999), "999"},
        {swoop_format_count(3500000000), "3,500,000,000"},
        {swoop_format_share(0.125, 1), "12.5%"},
        {swoop_format_share(1e-9, 2), "<0.01%"},
        {swoop_format_time(49900000), "49.9 ms"},
        {swoop_format_time(59990000000), "1 min 00 s"},
        {swoop_format_time(86400000000000), "24 h 00 min"},
        {swoop_format_rate(2250000, "baud"), "2.25 Mbaud"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(cases[i].got.text, ==, cases[i].wanted);
}

static void test_wilson(void)
{
    g_assert_cmpfloat_with_epsilon(swoop_share(81, 263).low, 0.2553, 1e-4);
    g_assert_cmpfloat_with_epsilon(swoop_share(81, 263).high, 0.3662, 1e-4);
    g_assert_cmpfloat(swoop_share(0, 20).low, ==, 0);
    g_assert_cmpfloat_with_epsilon(swoop_share(0, 20).high, 0.1611, 1e-4);
    g_assert_cmpfloat_with_epsilon(swoop_share(1, 1).low, 0.05, 1e-9);
    g_assert_cmpfloat_with_epsilon(swoop_share(0, 1).high, 0.95, 1e-9);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/units/times", test_times);
    g_test_add_func("/units/rates", test_rates);
    g_test_add_func("/units/formats", test_formats);
    g_test_add_func("/stats/wilson", test_wilson);
    return g_test_run();
}
