#include "ui/document/wording.h"

static void test_options_become_controls(void)
{
    static const struct {
        const char *message;
        gboolean recorded;
        const char *expected; /* NULL if it stays */
    } cases[] = {
        {"Leave --clock out, or use --mode poll.", TRUE,
         "Leave “Core Clock” out, or use the mode Polling."},
        {"Sample less often (--interval) or not.", FALSE, "Sample less often or not."},
        {"Choose another with --event.", FALSE, "Choose another in the filter bar."},
        {"Give it with --event-clock, or --rtt-address.", TRUE,
         "Give it with “Event Clock”, or “RTT Address”."},
        {"Give it with --event-clock, or --rtt-address.", FALSE},
        {"A raw capture gets them from --clock and --interval.", FALSE,
         "A raw capture gets them from “Core Clock” and “Interval”."},
        {"/tmp/a--clock is empty.", TRUE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = swoop_word_for_window(cases[i].message, cases[i].recorded);
        const char *expected = cases[i].expected != NULL ? cases[i].expected : cases[i].message;
        g_assert_cmpstr(text, ==, expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wording/options-become-controls", test_options_become_controls);
    return g_test_run();
}
