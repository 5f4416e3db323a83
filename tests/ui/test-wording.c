#include "ui/document/wording.h"

#include <string.h>

static void test_options_become_controls(void)
{
    static const char *const cases[][2] = {
        {"Leave --clock out, or use --mode poll.",
         "Leave “Core Clock” out, or use the mode Polling."},
        {"Sample less often (--interval) or not.", "Sample less often (“Interval”) or not."},
        {"Choose another with --event.", "Choose another with the filter bar."},
        {"Give it with --event-clock, or --rtt-address.",
         "Give it with “Event Clock”, or “RTT Address”."},
        {"--section takes an id.", "“Section” takes an id."},
        {"Replace it with --force. --", "Replace it with --force. --"},
        {"/tmp/a--clock is empty.", "/tmp/a--clock is empty."},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = swoop_word_for_window(cases[i][0]);
        g_assert_cmpstr(text, ==, cases[i][1]);
    }
}

/* Returns how many options the messages under `path` name. */
static guint check_messages(const char *path)
{
    /* The window's own command line takes the first three. The rest are other programs'. */
    static const char *const typed[] = {
        "force",     "save-raw", "stream", "log", "compress-debug-sections",
        "print-elf", "serve-fd", NULL};
    guint count = 0;
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        count += check_messages(child);
    }
    g_autofree char *source = NULL;
    if (dir != NULL || !g_file_get_contents(path, &source, NULL, NULL))
        return count;

    g_autoptr(GRegex) literal = g_regex_new("\"[^\"\\n]*--[a-z][^\"\\n]*\"", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(literal, source, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL), count++) {
        g_autofree char *message = g_match_info_fetch(match, 0);
        g_autofree char *text = swoop_word_for_window(message + 1);
        for (const char *at = text; (at = strstr(at, "--")) != NULL;) {
            at += 2;
            g_autofree char *key = g_strndup(at, strspn(at, "abcdefghijklmnopqrstuvwxyz-"));
            if (!g_strv_contains(typed, key))
                g_test_fail_printf("%s: the window cannot spell --%s", path, key);
        }
    }
    return count;
}

static void test_every_message_of_the_core_is_spelt(void)
{
    static const char *const layers[] = {"base",   "elf",   "model",  "swo",    "import",
                                         "export", "probe", "target", "capture"};
    guint count = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(layers); i++) {
        g_autofree char *path = g_build_filename(g_getenv("SWOOP_SOURCE"), "src", layers[i], NULL);
        count += check_messages(path);
    }
    g_assert_cmpuint(count, >, 50);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wording/options-become-controls", test_options_become_controls);
    g_test_add_func("/wording/every-message-of-the-core-is-spelt",
                    test_every_message_of_the_core_is_spelt);
    return g_test_run();
}
