/* A fixed interval that is locked to the firmware is noticed, and one that is not is left alone. */
#include "model/compare/comparison.h"
#include "samplers.h"
#include "scratch.h"

#define SECOND SWOOP_NS_PER_S
#define RUNS 20

static gboolean is_warned(const SwoopProfile *profile)
{
    return swoop_warnings_find(profile->warnings, SWOOP_WARNING_ALIASING) != NULL;
}

static SwoopProfile *profile_of(Firmware firmware, guint32 run, Sampler sampler)
{
    g_autoptr(SwoopSession) session = record_firmware(firmware, run, sampler, 2 * SECOND);
    return whole_profile(session);
}

static guint locks_late(gint64 time_ns, guint32 run)
{
    return (time_ns < SECOND / 2 ? firmware_random : firmware_paced)(time_ns, run);
}

static guint drifts(gint64 time_ns, guint32 run)
{
    return firmware_tick(time_ns + time_ns / 4000, run);
}

static guint wakes_seldom(gint64 time_ns, guint32 run)
{
    return firmware_random(time_ns, run) == 2 ? 0 : SLEEP;
}

static guint sleeps_for_long(gint64 time_ns, guint32 run)
{
    return time_ns > 1700 * MS ? firmware_random(time_ns, run) : SLEEP;
}

static guint only_sleeps(gint64 time_ns, guint32 run)
{
    return SLEEP;
}

typedef struct {
    const char *name;
    Firmware firmware;
    Sampler sampler;
    guint64 most_effective; /* 0 if it is not locked */
} Case;

static void test_locked(gconstpointer data)
{
    const Case *self = data;
    g_autoptr(SwoopProfile) first = profile_of(self->firmware, 0, self->sampler);
    for (guint run = 1; run <= RUNS; run++) {
        g_autoptr(SwoopProfile) profile = profile_of(self->firmware, run, self->sampler);
        g_assert_true(is_warned(profile));
        g_assert_cmpuint(swoop_profile_effective_samples(profile), <=, self->most_effective);
        SwoopShare a = function_share(profile, 'a'), c = function_share(profile, 'c');
        g_assert_true(a.low <= 0.31 && 0.31 <= a.high);
        g_assert_cmpfloat(c.high, >=, 0.002);
        g_autoptr(SwoopComparison) comparison = swoop_comparison_new(first, profile, NULL);
        g_assert_true(comparison->significant == 0 && !comparison->load.significant);
    }
}

static void test_free(gconstpointer data)
{
    const Case *self = data;
    for (guint run = 1; run <= RUNS; run++) {
        g_autoptr(SwoopProfile) profile = profile_of(self->firmware, run, self->sampler);
        g_assert_false(is_warned(profile));
    }
}

static void test_tick_of_an_old_session(void)
{
    g_autoptr(SwoopSession) session = record_firmware(firmware_random, 1, SAMPLER_FIXED, SECOND);
    swoop_session_set_settings(
        session, &(SwoopSettings){"swo", .interval_cycles = 1024, .tick_cycles = 16000});
    g_autoptr(SwoopProfile) profile = whole_profile(session);
    g_assert_true(is_warned(profile));
    g_assert_cmpuint(swoop_profile_effective_samples(profile), ==, 125);
}

int main(int argc, char **argv)
{
    static const Case cases[] = {
        {"/aliasing/locked/one-phase", firmware_paced, SAMPLER_FIXED, 1},
        {"/aliasing/locked/tick", firmware_tick, SAMPLER_FIXED, 125},
        {"/aliasing/locked/late", locks_late, SAMPLER_FIXED, 2},
        {"/aliasing/free/random", firmware_random, SAMPLER_FIXED},
        {"/aliasing/free/drifting", drifts, SAMPLER_FIXED},
        {"/aliasing/free/seldom-awake", wakes_seldom, SAMPLER_FIXED},
        {"/aliasing/free/long-sleep", sleeps_for_long, SAMPLER_FIXED},
        {"/aliasing/free/shifted", firmware_paced, SAMPLER_SWO},
        {"/aliasing/free/shifted-asleep", only_sleeps, SAMPLER_SWO},
    };
    scratch_init();
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].name, &cases[i],
                             cases[i].most_effective > 0 ? test_locked : test_free);
    g_test_add_func("/aliasing/tick-of-an-old-session", test_tick_of_an_old_session);
    return g_test_run();
}
