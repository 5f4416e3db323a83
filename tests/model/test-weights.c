/* Stretches that were sampled at different rates count by their time. */
#include <math.h>

#include "model/compare/gate.h"
#include "model/file/session-file.h"
#include "model/stacks/call-tree.h"
#include "samplers.h"
#include "scratch.h"

#define SECOND SWOOP_NS_PER_S

typedef struct {
    const char *name;
    Sampler first, second;
    gboolean marked;
} Change;

static void mark(SwoopSession *session, SwoopMarkKind kind, gint64 time_ns)
{
    swoop_session_add_mark(session, &(SwoopMark){kind, time_ns, .count = 1});
}

/* A second of a, and then one of b at a tenth of the rate. */
static void record_change(SwoopSession *session, const Change *change)
{
    sample_firmware(session, firmware_turns, 1, change->first, (SwoopRange){0, SECOND}, 1);
    if (change->marked)
        mark(session, SWOOP_MARK_RATE, SECOND);
    sample_firmware(session, firmware_turns, 1, change->second, (SwoopRange){SECOND, 2 * SECOND},
                    10);
}

static void assert_share(const SwoopProfile *profile, double truth, double tolerance)
{
    SwoopShare share = function_share(profile, 'a');
    g_assert_cmpfloat_with_epsilon(share.value, truth, tolerance);
    g_assert_true(share.low <= truth && truth <= share.high);
}

static void test_change(gconstpointer change)
{
    g_autofree char *path = g_build_filename(scratch_folder(), "a.swoop", NULL);
    g_autoptr(SwoopSession) session = made_up_bare_session();
    g_assert_true(swoop_session_create_file(session, path, 0, NULL));
    record_change(session, change);
    g_autoptr(SwoopProfile) live = whole_profile(session);
    assert_share(live, 0.5, 0.02);

    g_autoptr(GArray) rows = swoop_profile_rows(live, SWOOP_BY_FUNCTION);
    guint64 a = g_array_index(rows, SwoopRow, 0).samples,
            b = g_array_index(rows, SwoopRow, 1).samples;
    g_assert_cmpuint(a + b, ==, live->counts.samples);
    g_assert_cmpuint(MAX(a, b), >, 3 * MIN(a, b));

    g_autoptr(SwoopCallTree) tree = swoop_call_tree_new(live, 0);
    g_assert_cmpfloat_with_epsilon(tree->nodes[1].weight / tree->nodes[0].weight, 0.5, 0.02);

    g_assert_true(swoop_session_finish(session, NULL));
    g_autoptr(SwoopSession) opened = swoop_session_open(path, NULL, NULL, NULL);
    g_autoptr(SwoopProfile) again = whole_profile(opened);
    assert_share(again, 0.5, 0.02);

    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES);
    query.from_ns = SECOND / 4;
    query.until_ns = SECOND + SECOND / 4;
    g_autoptr(SwoopProfile) range = swoop_profile_new(opened, &query, NULL);
    assert_share(range, 0.75, 0.04);

    g_autoptr(SwoopSession) steady = record_firmware(firmware_turns, 2, SAMPLER_SWO, 2 * SECOND);
    g_autoptr(SwoopProfile) baseline = whole_profile(steady);
    g_autoptr(SwoopComparison) comparison = swoop_comparison_new(baseline, again, NULL);
    g_assert_cmpuint(comparison->significant, ==, 0);
}

static void test_gap_belongs_to_nothing(gconstpointer sampler)
{
    g_autoptr(SwoopSession) session =
        record_firmware(firmware_turns, 1, GPOINTER_TO_INT(sampler), SECOND);
    mark(session, SWOOP_MARK_GAP, SECOND);
    made_up_samples(session, made_up_key(session, "c", (SwoopKey){0}), 1, SECOND + MS);
    mark(session, SWOOP_MARK_RATE, 9 * SECOND);
    sample_firmware(session, firmware_turns, 1, SAMPLER_POLL,
                    (SwoopRange){9 * SECOND, 9 * SECOND + SECOND / 4}, 3);
    g_autoptr(SwoopProfile) profile = whole_profile(session);
    assert_share(profile, 0.8, 0.01);
}

static void test_stacks_that_sag(void)
{
    g_autoptr(SwoopSession) session = made_up_bare_session();
    sample_firmware(session, firmware_random, 1, SAMPLER_STACKS, (SwoopRange){0, 60 * SECOND}, 1);
    sample_firmware(session, firmware_turns, 1, SAMPLER_STACKS,
                    (SwoopRange){60 * SECOND, 120 * SECOND}, 4);
    g_autoptr(SwoopProfile) profile = whole_profile(session);
    SwoopEstimate estimate = swoop_profile_load(profile);
    g_assert_cmpfloat_with_epsilon(estimate.value, (0.412 + 1) / 2, 0.03);
}

static void test_steady_shares_are_counts(gconstpointer sampler)
{
    for (guint run = 1; run <= 10; run++) {
        g_autoptr(SwoopSession) session =
            record_firmware(firmware_random, run, GPOINTER_TO_INT(sampler), 10 * SECOND);
        g_autoptr(SwoopProfile) profile = whole_profile(session);
        g_assert_cmpfloat(swoop_profile_load(profile).value, ==,
                          swoop_counts_load(&profile->counts));
    }
}

int main(int argc, char **argv)
{
    static const Change changes[] = {
        {"/weights/change/swo-thinned", SAMPLER_SWO, SAMPLER_SWO, TRUE},
        {"/weights/change/swo-to-polling", SAMPLER_SWO, SAMPLER_POLL, TRUE},
        {"/weights/change/polling-by-key", SAMPLER_POLL, SAMPLER_POLL, TRUE},
        {"/weights/change/polling-sags", SAMPLER_POLL, SAMPLER_POLL, FALSE},
    };
    scratch_init();
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++)
        g_test_add_data_func(changes[i].name, &changes[i], test_change);
    g_test_add_data_func("/weights/gap/swo", GINT_TO_POINTER(SAMPLER_SWO),
                         test_gap_belongs_to_nothing);
    g_test_add_data_func("/weights/gap/poll", GINT_TO_POINTER(SAMPLER_POLL),
                         test_gap_belongs_to_nothing);
    g_test_add_func("/weights/stacks-that-sag", test_stacks_that_sag);
    g_test_add_data_func("/weights/steady/swo", GINT_TO_POINTER(SAMPLER_SWO),
                         test_steady_shares_are_counts);
    g_test_add_data_func("/weights/steady/stacks", GINT_TO_POINTER(SAMPLER_STACKS),
                         test_steady_shares_are_counts);
    return g_test_run();
}
