/* How often intervals hold the truth, and how wide they are, over seeded runs. */
#include <math.h>

#include "model/compare/gate.h"
#include "model/file/session-file.h"
#include "samplers.h"
#include "scratch.h"

#define SECOND SWOOP_NS_PER_S

static const double truths[] = {0.31, 0.10, 0.002}; /* of a, b and c */

typedef struct {
    const char *name;
    Firmware firmware;
    Sampler sampler;
} Case;

typedef struct {
    guint covered;
    double half_widths;
    double squared_errors;
} Score;

static guint runs(void)
{
    return g_test_slow() ? 1000 : 200;
}

static void score(Score *self, SwoopShare share, double truth)
{
    self->covered += share.low <= truth && truth <= share.high;
    self->half_widths += (share.high - share.low) / 2;
    self->squared_errors += (share.value - truth) * (share.value - truth);
}

/* As a multiple of the width that the scatter of the runs calls for. */
static double width_of(const Score *self)
{
    return self->half_widths / runs() / (SWOOP_Z_95 * sqrt(self->squared_errors / runs()));
}

static void test_coverage(gconstpointer data)
{
    const Case *self = data;
    Score scores[G_N_ELEMENTS(truths)] = {{0}};
    gint64 length_ns = (self->sampler == SAMPLER_STACKS ? 20 : 2) * SECOND;
    guint64 samples = 0;
    for (guint run = 1; run <= runs(); run++) {
        g_autoptr(SwoopSession) session =
            record_firmware(self->firmware, run, self->sampler, length_ns);
        g_autoptr(SwoopProfile) profile = whole_profile(session);
        g_assert_cmpuint(profile->warnings->len, ==, 0);
        samples += profile->counts.samples;
        for (gsize i = 0; i < G_N_ELEMENTS(truths); i++)
            score(&scores[i], function_share(profile, (char)('a' + i)), truths[i]);
    }
    guint covered = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(truths); i++) {
        g_test_message("%s, a share of %g: %.1f in 100 covered, %.2f times as wide as needed",
                       self->name, truths[i], 100.0 * scores[i].covered / runs(),
                       width_of(&scores[i]));
        covered += scores[i].covered;
    }
    guint intervals = runs() * G_N_ELEMENTS(truths);
    g_assert_cmpuint(covered * 100, >=, intervals * 92);
    if (self->sampler == SAMPLER_STACKS) /* c has a sample or two, and may be covered more often */
        g_assert_cmpuint((covered - scores[2].covered) * 100, <=, runs() * 2 * 98);

    /* Polled intervals are never narrower than those of independent samples. Only where that floor
     * is wider than the scatter calls for may they hold too often. */
    gboolean floored = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(truths) && self->sampler == SAMPLER_POLL; i++) {
        double binomial = SWOOP_Z_95 * sqrt(truths[i] * (1 - truths[i]) * runs() / (double)samples);
        double times_binomial = scores[i].half_widths / runs() / binomial;
        gboolean at_floor = times_binomial <= 1.2 && width_of(&scores[i]) > 1.2;
        g_assert_cmpfloat(times_binomial, >=, 0.95);
        g_assert_true(width_of(&scores[i]) <= 1.5 || at_floor);
        floored |= at_floor;
    }
    if (self->sampler != SAMPLER_STACKS && !floored)
        g_assert_cmpuint(covered * 100, <=, intervals * 98);
}

static void test_same_firmware_is_no_change(gconstpointer data)
{
    const Case *self = data;
    guint flagged = 0, pairs = runs() / 2;
    for (guint run = 1; run <= pairs; run++) {
        g_autoptr(SwoopSession) old =
            record_firmware(self->firmware, 2 * run, self->sampler, SECOND);
        g_autoptr(SwoopSession) new =
            record_firmware(self->firmware, 2 * run + 1, SAMPLER_POLL, SECOND);
        g_autoptr(SwoopProfile) before = whole_profile(old);
        g_autoptr(SwoopProfile) after = whole_profile(new);
        g_autoptr(SwoopComparison) comparison = swoop_comparison_new(before, after, NULL);
        flagged += comparison->significant > 0 || comparison->load.significant;
    }
    g_test_message("%u of %u pairs flagged", flagged, pairs);
    g_assert_cmpuint(flagged * 100, <=, pairs * 8);
}

static guint two_points_more(gint64 time_ns, guint32 run)
{
    guint function = firmware_random(time_ns, run);
    return function == 1 && time_ns / (30 * US) % 5 == 0 ? 0 : function;
}

static void test_polling_finds_two_points(void)
{
    g_autoptr(SwoopSession) old = record_firmware(firmware_random, 1, SAMPLER_POLL, 2 * SECOND);
    g_autoptr(SwoopSession) new = record_firmware(two_points_more, 2, SAMPLER_POLL, 2 * SECOND);
    g_autoptr(SwoopProfile) before = whole_profile(old);
    g_autoptr(SwoopProfile) after = whole_profile(new);
    g_autoptr(SwoopComparison) comparison = swoop_comparison_new(before, after, NULL);
    g_assert_cmpuint(comparison->significant, ==, 2);
}

static guint once_a_second(gint64 time_ns, guint32 run)
{
    return (time_ns + run * 77 * MS) % SECOND < 310 * MS ? 0 : SLEEP;
}

static void test_phases_are_no_noise(gconstpointer sampler)
{
    for (guint run = 1; run <= 10; run++) {
        g_autoptr(SwoopSession) session =
            record_firmware(once_a_second, run, GPOINTER_TO_INT(sampler), 5 * SECOND);
        g_autoptr(SwoopProfile) profile = whole_profile(session);
        SwoopShare share = function_share(profile, 'a');
        g_assert_true(share.low <= 0.31 && 0.31 <= share.high);
        g_assert_cmpfloat(share.high - share.low, <, 0.016);
    }
}

static guint paced_in_phases(gint64 time_ns, guint32 run)
{
    guint function = firmware_paced(time_ns, run);
    return time_ns / (SECOND / 2) % 2 == 0 || function > 1 ? function : 1 - function;
}

static void test_phases_hide_no_noise(void)
{
    Score both = {0};
    for (guint run = 1; run <= runs(); run++) {
        g_autoptr(SwoopSession) session =
            record_firmware(paced_in_phases, run, SAMPLER_SWO, 2 * SECOND);
        g_autoptr(SwoopProfile) profile = whole_profile(session);
        score(&both, function_share(profile, 'a'), (truths[0] + truths[1]) / 2);
    }
    g_test_message("%u of %u covered", both.covered, runs());
    g_assert_cmpuint(both.covered * 100, >=, runs() * 92);
}

static void assert_same(const SwoopProfile *one, const SwoopProfile *other)
{
    SwoopShare a = function_share(one, 'b'), b = function_share(other, 'b');
    g_assert_cmpfloat_with_epsilon(a.low, b.low, 1e-7);
    g_assert_cmpfloat_with_epsilon(a.high, b.high, 1e-7);
}

/* SWO's session is long enough for a chunk to be passed over. */
static void test_every_way_agrees(gconstpointer data)
{
    Sampler sampler = GPOINTER_TO_INT(data);
    gint64 length_ns = (sampler == SAMPLER_SWO ? 300 : 3) * SECOND;
    g_autofree char *path = g_build_filename(scratch_folder(), "a.swoop", NULL);
    g_autoptr(SwoopSession) session = made_up_bare_session();
    g_assert_true(swoop_session_create_file(session, path, 0, NULL));
    for (gint64 from_ns = 0; from_ns < length_ns; from_ns += length_ns / 3) {
        sample_firmware(session, firmware_paced, 1, sampler,
                        (SwoopRange){from_ns, from_ns + length_ns / 3}, 1);
        swoop_profile_unref(whole_profile(session));
    }
    g_autoptr(SwoopProfile) live = whole_profile(session);
    g_assert_cmpuint(swoop_profile_effective_samples(live), <, live->counts.samples / 4);
    g_assert_true(swoop_session_finish(session, NULL));

    g_autoptr(SwoopSession) opened = swoop_session_open(path, NULL, NULL, NULL);
    g_autoptr(SwoopProfile) reopened = whole_profile(opened);
    assert_same(live, reopened);
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES);
    query.from_ns = 0;
    g_autoptr(SwoopProfile) ranged = swoop_profile_new(opened, &query, NULL);
    assert_same(live, ranged);
}

/* Every other sample of a is lost. */
static void test_loss_is_allowed_for(gconstpointer kind)
{
    g_autoptr(SwoopSession) session = made_up_session();
    guint32 ids[] = {made_up_key(session, "a", (SwoopKey){0}),
                     made_up_key(session, "b", (SwoopKey){0})};
    for (gint64 i = 0; i < 10000; i++) {
        gboolean in_a = firmware_random(i * MS, 1) == 0;
        if (in_a && i % 2 == 0)
            swoop_session_add_mark(session,
                                   &(SwoopMark){GPOINTER_TO_INT(kind), i * MS, .count = 1});
        else
            made_up_samples(session, ids[!in_a], 1, i * MS);
    }
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES);
    query.from_ns = 2 * SECOND;
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &query, NULL);
    SwoopShare a = function_share(profile, 'a');
    g_assert_true(a.value < 0.2 && a.high >= 0.31 && a.high < 0.34);

    g_autoptr(SwoopSession) whole = record_firmware(firmware_random, 2, SAMPLER_SWO, SECOND);
    g_autoptr(SwoopProfile) baseline = whole_profile(whole);
    g_autoptr(SwoopComparison) comparison = swoop_comparison_new(baseline, profile, NULL);
    for (guint i = 0; i < comparison->rows->len; i++) {
        const SwoopComparisonRow *row = &g_array_index(comparison->rows, SwoopComparisonRow, i);
        g_assert_true(row->function->name[0] != 'a' || !row->change.significant);
    }
}

static void test_counts_are_binomial(void)
{
    g_autoptr(SwoopSession) session = made_up_bare_session();
    guint32 keys[] = {made_up_key(session, "a", (SwoopKey){0}),
                      made_up_key(session, "b", (SwoopKey){0})};
    swoop_session_add_samples(session, &(SwoopSamples){2, keys, NULL, (guint64[]){81, 182}});
    g_autoptr(SwoopProfile) profile = whole_profile(session);
    g_assert_cmpfloat_with_epsilon(function_share(profile, 'a').low, 0.2553, 1e-4);
    g_assert_cmpfloat_with_epsilon(function_share(profile, 'a').high, 0.3662, 1e-4);
}

int main(int argc, char **argv)
{
    static const Case cases[] = {
        {"swo/random", firmware_random, SAMPLER_SWO},
        {"swo/tick", firmware_tick, SAMPLER_SWO},
        {"swo/frames", firmware_frames, SAMPLER_SWO},
        {"swo/paced", firmware_paced, SAMPLER_SWO},
        {"swo/phases", firmware_phases, SAMPLER_SWO},
        {"fixed/random", firmware_random, SAMPLER_FIXED},
        {"fixed/phases", firmware_phases, SAMPLER_FIXED},
        {"poll/random", firmware_random, SAMPLER_POLL},
        {"poll/tick", firmware_tick, SAMPLER_POLL},
        {"poll/frames", firmware_frames, SAMPLER_POLL},
        {"poll/paced", firmware_paced, SAMPLER_POLL},
        {"poll/phases", firmware_phases, SAMPLER_POLL},
        {"stacks/random", firmware_random, SAMPLER_STACKS},
        {"stacks/tick", firmware_tick, SAMPLER_STACKS},
        {"stacks/phases", firmware_phases, SAMPLER_STACKS},
    };
    scratch_init();
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/intervals/coverage/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_coverage);
    }
    g_test_add_data_func("/intervals/no-change/tick", &cases[1], test_same_firmware_is_no_change);
    g_test_add_data_func("/intervals/no-change/paced", &cases[3], test_same_firmware_is_no_change);
    g_test_add_data_func("/intervals/phases/swo", GINT_TO_POINTER(SAMPLER_SWO),
                         test_phases_are_no_noise);
    g_test_add_data_func("/intervals/phases/poll", GINT_TO_POINTER(SAMPLER_POLL),
                         test_phases_are_no_noise);
    g_test_add_func("/intervals/phases/paced", test_phases_hide_no_noise);
    g_test_add_func("/intervals/two-points", test_polling_finds_two_points);
    g_test_add_data_func("/intervals/agree/swo", GINT_TO_POINTER(SAMPLER_SWO),
                         test_every_way_agrees);
    g_test_add_data_func("/intervals/agree/poll", GINT_TO_POINTER(SAMPLER_POLL),
                         test_every_way_agrees);
    g_test_add_data_func("/intervals/loss/missing", GINT_TO_POINTER(SWOOP_MARK_MISSING),
                         test_loss_is_allowed_for);
    g_test_add_data_func("/intervals/loss/overflow", GINT_TO_POINTER(SWOOP_MARK_OVERFLOW),
                         test_loss_is_allowed_for);
    g_test_add_func("/intervals/counts", test_counts_are_binomial);
    return g_test_run();
}
