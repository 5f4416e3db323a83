/* What the window remembers, and for which firmware. */
#include <glib/gstdio.h>

#include "ui/document/options-model.h"
#include "ui/document/preferences.h"

#define LIST(...) ((char *[]){__VA_ARGS__, NULL})

static void record_with_overrides(void)
{
    g_autoptr(SwoopOptionsModel) options = swoop_options_model_new(
        &(SwoopConfig){.elves = LIST("/a/[app];1.elf", "/a/boot.elf@0x8000"),
                       .probe = "jlink:123",
                       .mode = "poll",
                       .clock_hz = 72000000,
                       .baud = 921600,
                       .core = 1,
                       .claim_swo_pin = TRUE});
    swoop_options_model_remember(options);
}

static void assert_overrides(SwoopOptionsModel *options, const char *expected)
{
    g_autofree char *line = swoop_options_model_describe(options);
    g_assert_cmpstr(line, ==, expected);
}

#define OVERRIDES "Core 1 · Core Clock 72M · Baud Rate 921600 · Claim the SWO Pin"

static void test_second_run(void)
{
    record_with_overrides();
    g_autoptr(SwoopOptionsModel) options = swoop_options_model_new(&(SwoopConfig){0});
    const SwoopConfig *config = swoop_options_model_config(options);
    g_assert_cmpstr(config->probe, ==, "jlink:123");
    g_assert_cmpstrv(config->elves, LIST("/a/[app];1.elf", "/a/boot.elf@0x8000"));
    g_assert_cmpint(swoop_options_model_mode(options), ==, SWOOP_MODE_POLLING);
    assert_overrides(options, OVERRIDES);

    g_autoptr(SwoopOptionsModel) laid_over =
        swoop_options_model_new(&(SwoopConfig){.clock_hz = 8000000, .exceptions = TRUE});
    g_assert_cmpuint(swoop_options_model_config(laid_over)->clock_hz, ==, 8000000);
    g_assert_cmpuint(swoop_options_model_config(laid_over)->baud, ==, 921600);
    g_assert_cmpint(swoop_options_model_mode(laid_over), ==, SWOOP_MODE_TRACE);

    g_autoptr(SwoopOptionsModel) as_given =
        swoop_options_model_new(&(SwoopConfig){.probe = "stlink"});
    assert_overrides(as_given, "");
}

static void test_lists_stay_with_their_firmware(void)
{
    record_with_overrides();
    g_autoptr(SwoopOptionsModel) first = swoop_options_model_new(&(SwoopConfig){0});
    swoop_options_model_set_list(first, "watch", LIST("a.c::m[1]", "Ring<int, 4>::head"));
    swoop_options_model_set_list(first, "time", LIST("step"));
    swoop_options_model_remember(first);

    g_autoptr(SwoopOptionsModel) options =
        swoop_options_model_new(&(SwoopConfig){.timed = LIST("other")});
    const SwoopConfig *config = swoop_options_model_config(options);
    g_assert_cmpstrv(config->watches, LIST("a.c::m[1]", "Ring<int, 4>::head"));
    g_assert_cmpstrv(config->timed, LIST("other"));

    swoop_options_model_set_source(options, NULL, "tcp:localhost:3443", FALSE);
    g_auto(SwoopConfig) streamed = swoop_options_model_for_recording(options);
    g_assert_true(streamed.watches == NULL && streamed.timed == NULL);

    swoop_options_model_set_elves(options, LIST("/b/other.elf"));
    g_assert_true(config->watches == NULL && config->timed == NULL);
    swoop_options_model_set_elves(options, LIST("/a/[app];1.elf"));
    g_assert_cmpstrv(config->timed, LIST("other"));
}

static void test_overrides_stay_with_their_firmware(void)
{
    record_with_overrides();
    g_autoptr(SwoopOptionsModel) options = swoop_options_model_new(&(SwoopConfig){0});
    swoop_options_model_set_elves(options, LIST("/b/other.elf"));
    assert_overrides(options, "");
    swoop_options_model_set_elves(options, LIST("/a/[app];1.elf"));
    assert_overrides(options, OVERRIDES);
    swoop_options_model_set_elves(options, LIST("/a/[app];1.elf@4"));
    assert_overrides(options, OVERRIDES);

    swoop_options_model_set_demo(options, TRUE);
    assert_overrides(options, "");
    g_assert_null(swoop_options_model_config(options)->elves);
    g_assert_cmpint(swoop_options_model_mode(options), ==, SWOOP_MODE_POLLING);
    swoop_options_model_remember(options);
    swoop_options_model_set_demo(options, FALSE);
    assert_overrides(options, OVERRIDES);

    g_autoptr(SwoopOptionsModel) next =
        swoop_options_model_new(&(SwoopConfig){.elves = LIST("/c/new.elf")});
    assert_overrides(next, "");
    g_assert_cmpstr(swoop_options_model_config(next)->probe, ==, "jlink:123");
}

static void test_every_mode_can_be_recorded(void)
{
    g_autoptr(SwoopOptionsModel) options = swoop_options_model_new(&(SwoopConfig){0});
    for (int i = 0; i < 2 * 25; i++) {
        SwoopModeChoice from = i % 5, to = i / 5 % 5;
        swoop_options_model_set_source(options, NULL, i < 25 ? NULL : "serial:/dev/ttyUSB0", FALSE);
        swoop_options_model_set_mode(options, from);
        swoop_options_model_set(options, "counters", from == SWOOP_MODE_TRACE ? "true" : NULL);
        swoop_options_model_set_mode(options, to);
        g_assert_cmpint(swoop_options_model_mode(options), ==, to);

        g_auto(SwoopConfig) config = swoop_options_model_for_recording(options);
        g_autoptr(GError) error = NULL;
        swoop_config_check(&config, &error);
        g_assert_no_error(error);
        if (to == SWOOP_MODE_TRACE && config.stream == NULL)
            g_assert_true(config.exceptions && swoop_config_lets_swo_yield(&config));
    }
}

static void test_bad_values(void)
{
    swoop_preferences_write("recording.ini",
                            "\xef\xbb\xbf[no firmware]\r\nclock=fast\r\ncore=99\r\nbaud=2M\r\n");
    g_autoptr(SwoopOptionsModel) options = swoop_options_model_new(&(SwoopConfig){0});
    assert_overrides(options, "Baud Rate 2M");
    const GError *error;
    g_assert_false(swoop_options_model_set(options, "baud", "2X"));
    g_assert_cmpstr(swoop_options_model_unreadable(options, &error)->key, ==, "baud");
    g_assert_nonnull(error);
    assert_overrides(options, "");

    swoop_preferences_write("recording.ini", "\xff[[\n=");
    g_autoptr(SwoopOptionsModel) fresh = swoop_options_model_new(&(SwoopConfig){0});
    g_assert_null(swoop_options_model_config(fresh)->elves);
}

static void test_editor_command(void)
{
    g_assert_null(swoop_editor_argv(" ", "/a.c", 1, NULL));
    g_auto(GStrv) argv =
        swoop_editor_argv("'my editor' -g {file}:{line}", "/src/a b;$(c){line}.c", 42, NULL);
    g_assert_cmpstrv(argv, LIST("my editor", "-g", "/src/a b;$(c){line}.c:42"));
}

static void test_a_profiler_in_the_firmware(void)
{
    g_autoptr(SwoopOptionsModel) options = swoop_options_model_new(&(SwoopConfig){0});
    swoop_options_model_set_mode(options, SWOOP_MODE_TRACE);
    swoop_options_model_set_source(options, NULL, "serial:/dev/ttyACM0", TRUE);
    swoop_options_model_remember(options);

    g_autoptr(SwoopOptionsModel) next = swoop_options_model_new(&(SwoopConfig){0});
    g_auto(SwoopConfig) zephyr = swoop_options_model_for_recording(next);
    g_assert_cmpstr(zephyr.input_format, ==, "zephyr-perf");
    g_assert_true(swoop_config_check(&zephyr, NULL));

    swoop_options_model_set_source(next, NULL, "ws://board/ws", TRUE);
    g_assert_true(swoop_options_model_is_on_target(next));
    g_assert_null(swoop_options_model_config(next)->input_format);
}

static void test_how_a_file_was_read_stays_with_it(void)
{
    g_autoptr(SwoopOptionsModel) options =
        swoop_options_model_new(&(SwoopConfig){.file = "perf.data",
                                               .input_format = "liteos-perf",
                                               .section = "2",
                                               .address_variant = "64"});
    g_auto(SwoopConfig) config = swoop_options_model_for_recording(options);
    g_assert_null(config.input_format);
    g_assert_null(config.section);
    g_assert_null(config.address_variant);
}

static void test_rtt_address_counts_only_with_rtt(void)
{
    g_autoptr(SwoopOptionsModel) given = swoop_options_model_new(
        &(SwoopConfig){.rtt_address = 0x20000400, .event_clock_hz = 1000000});
    swoop_options_model_remember(given);
    g_autoptr(SwoopOptionsModel) options = swoop_options_model_new(&(SwoopConfig){0});
    assert_overrides(options, "RTT Address 0x20000400 · Event Clock 1M");
    g_auto(SwoopConfig) with = swoop_options_model_for_recording(options);
    g_assert_cmphex(with.rtt_address, ==, 0x20000400);

    swoop_options_model_set(options, "rtt", NULL);
    g_auto(SwoopConfig) without = swoop_options_model_for_recording(options);
    g_assert_false(swoop_config_uses_rtt(&without));
    g_assert_false(swoop_options_model_set(options, "rtt-address", "0x20000402"));
    assert_overrides(options, "Event Clock 1M");
}

static void remove_files(void)
{
    for (const char *const *name = (const char *[]){"recording.ini", "", NULL}; *name != NULL;
         name++) {
        g_autofree char *path = g_build_filename(g_get_user_config_dir(), "swoop", *name, NULL);
        g_remove(path);
    }
}

/* G_TEST_OPTION_ISOLATE_DIRS would do this, but it leaks. */
static void run_afresh(gconstpointer test)
{
    (*(const GTestFunc *)test)();
    remove_files();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        GTestFunc func;
    } tests[] = {
        {"/options/second-run", test_second_run},
        {"/options/overrides-stay-with-their-firmware", test_overrides_stay_with_their_firmware},
        {"/options/lists-stay-with-their-firmware", test_lists_stay_with_their_firmware},
        {"/options/every-mode-can-be-recorded", test_every_mode_can_be_recorded},
        {"/options/a-profiler-in-the-firmware", test_a_profiler_in_the_firmware},
        {"/options/how-a-file-was-read-stays-with-it", test_how_a_file_was_read_stays_with_it},
        {"/options/rtt-address-counts-only-with-rtt", test_rtt_address_counts_only_with_rtt},
        {"/options/bad-values", test_bad_values},
        {"/preferences/editor-command", test_editor_command},
    };
    g_autofree char *home = g_dir_make_tmp("swoop-test-XXXXXX", NULL);
    g_setenv("XDG_CONFIG_HOME", home, TRUE);
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(tests); i++)
        g_test_add_data_func(tests[i].name, &tests[i].func, run_afresh);
    int status = g_test_run();
    g_rmdir(home);
    return status;
}
