/* How often a comparison is wrong, on seeded runs. */
#include <math.h>

#include "model/compare/gate.h"
#include "scratch.h"

#define PAIRS 200
#define FUNCTIONS 100
#define ADDRESS(function) (0x1000 + 16 * (function))
#define TICKETS 65536
#define SLEEP FUNCTIONS

typedef struct {
    guint samples;
    guint longest_burst; /* a whole burst falls in one function: the worst that polling can do */
    double hottest_gain; /* taken from sleep */
} Run;

static SwoopProgram *program;

static SwoopProgram *program_new(void)
{
    char names[FUNCTIONS][8];
    SwoopPlainSymbol symbols[FUNCTIONS];
    for (guint i = 0; i < FUNCTIONS; i++) {
        g_snprintf(names[i], sizeof names[i], "f%u", i);
        symbols[i] = (SwoopPlainSymbol){ADDRESS(i), ADDRESS(i + 1), names[i]};
    }
    g_autoptr(SwoopProgram) empty = swoop_program_new();
    return swoop_program_new_with_symbols(empty, symbols, FUNCTIONS);
}

/* Function i has 0.25 / (i + 1)² of the time, down to a few samples in 100,000. The rest is sleep.
 */
static void deal_tickets(guint8 *tickets, double hottest_gain)
{
    guint dealt = 0;
    for (guint i = 0; i < FUNCTIONS; i++) {
        double share = 0.25 / ((i + 1) * (i + 1)) + (i == 0 ? hottest_gain : 0);
        for (guint count = (guint)lround(share * TICKETS); count > 0; count--)
            tickets[dealt++] = i;
    }
    while (dealt < TICKETS)
        tickets[dealt++] = SLEEP;
}

static SwoopProfile *sample(GRand *rand, Run run, gboolean tell_bursts)
{
    static guint8 tickets[TICKETS];
    deal_tickets(tickets, run.hottest_gain);
    guint64 counts[FUNCTIONS + 1] = {0}, total = 0, squares = 0;
    while (total < run.samples) {
        guint32 draw = g_rand_int(rand);
        guint64 burst = 1 + (draw / TICKETS) % MAX(run.longest_burst, 1);
        counts[tickets[draw % TICKETS]] += burst;
        total += burst;
        squares += burst * burst;
    }

    g_autoptr(SwoopSession) session = swoop_session_new(program);
    if (tell_bursts)
        swoop_session_set_settings(
            session, &(SwoopSettings){.burst_samples = (squares + total - 1) / total});
    for (guint i = 0; i <= FUNCTIONS; i++) {
        SwoopKey key = {.activity = SWOOP_ACTIVITY_SLEEP};
        if (i != SLEEP)
            key = (SwoopKey){ADDRESS(i)};
        guint32 id = swoop_keys_intern(swoop_session_keys(session), &key);
        swoop_session_add_samples(session, &(SwoopSamples){1, &id, NULL, &counts[i]});
    }
    return swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), NULL);
}

typedef struct {
    guint flagged;  /* pairs in which any function or the load was called significant */
    guint found;    /* those in which the first row was the hottest function, and significant */
    guint exceeded; /* those that a gate on the true growth stopped */
} Outcome;

static Outcome compare_pairs(guint pairs, Run before, Run after, gboolean tell_bursts)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(9);
    g_autoptr(GArray) limits = swoop_limits_new();
    g_array_append_vals(limits, &(SwoopLimit){SWOOP_LIMIT_GROWTH, after.hottest_gain}, 1);
    Outcome outcome = {0};
    for (guint pair = 0; pair < pairs; pair++) {
        g_autoptr(SwoopProfile) a = sample(rand, before, tell_bursts);
        g_autoptr(SwoopProfile) b = sample(rand, after, tell_bursts);
        g_autoptr(SwoopComparison) comparison = swoop_comparison_new(a, b, NULL);
        const SwoopComparisonRow *first = &g_array_index(comparison->rows, SwoopComparisonRow, 0);
        outcome.flagged += comparison->significant > 0 || comparison->load.significant;
        outcome.found += first->change.significant && first->function->address == ADDRESS(0);
        g_autoptr(GArray) findings = swoop_gate_run(limits, NULL, b, comparison, NULL);
        outcome.exceeded += swoop_findings_verdict(findings) == SWOOP_VERDICT_EXCEEDED;
    }
    g_test_message("of %u pairs, %u flagged, %u found and %u stopped", pairs, outcome.flagged,
                   outcome.found, outcome.exceeded);
    return outcome;
}

static void test_noise_is_not_a_change(gconstpointer data)
{
    const Run *runs = data;
    Outcome outcome = compare_pairs(PAIRS, runs[0], runs[1], TRUE);
    g_assert_cmpuint(outcome.flagged, <=, PAIRS * 8 / 100);
    g_assert_cmpuint(outcome.exceeded, <=, PAIRS * 8 / 100);
}

static void test_bursts_would_mislead(void)
{
    Run polled = {20000, 64};
    g_assert_cmpuint(compare_pairs(20, polled, polled, FALSE).flagged, ==, 20);
}

static void test_two_points_are_found(void)
{
    Outcome outcome =
        compare_pairs(PAIRS, (Run){100000}, (Run){100000, .hottest_gain = 0.02}, TRUE);
    g_assert_cmpuint(outcome.found, ==, PAIRS);
    g_assert_cmpuint(outcome.exceeded, <=, PAIRS * 8 / 100);
}

static void test_intervals(void)
{
    g_assert_cmpfloat_with_epsilon(swoop_critical_z(1), 1.959964, 1e-6);
    g_assert_cmpfloat_with_epsilon(swoop_critical_z(50), 3.290527, 1e-6);

    /* Clopper and Pearson's exact 95 % intervals. */
    static const double exact[][4] = {{0, 100, 0, 0.0362},
                                      {5, 100, 0.0164, 0.1128},
                                      {50, 100, 0.3983, 0.6017},
                                      {100, 100, 0.9638, 1}};
    for (gsize i = 0; i < G_N_ELEMENTS(exact); i++) {
        SwoopShare share = swoop_estimate_interval(
            swoop_estimate_binomial((guint64)exact[i][0], (guint64)exact[i][1]),
            swoop_critical_z(1));
        g_assert_cmpfloat_with_epsilon(share.low, exact[i][2], 0.003);
        g_assert_cmpfloat_with_epsilon(share.high, exact[i][3], 0.003);
    }
    SwoopChange huge = swoop_change(swoop_estimate_binomial(G_MAXINT64, G_MAXINT64),
                                    swoop_estimate_binomial(1, 1), 2);
    g_assert_true(!huge.significant && isfinite(huge.difference.low + huge.difference.high));
}

int main(int argc, char **argv)
{
    static const Run alike[] = {{100000}, {100000}}, unequal[] = {{100000}, {300}};
    static const Run polled[] = {{100000, 256}, {100000, 256}}, mixed[] = {{30000}, {30000, 64}};
    scratch_init();
    g_test_init(&argc, &argv, NULL);
    program = program_new();

    g_test_add_func("/comparison/intervals", test_intervals);
    g_test_add_data_func("/comparison/noise/alike", alike, test_noise_is_not_a_change);
    g_test_add_data_func("/comparison/noise/unequal", unequal, test_noise_is_not_a_change);
    g_test_add_data_func("/comparison/noise/polled", polled, test_noise_is_not_a_change);
    g_test_add_data_func("/comparison/noise/mixed", mixed, test_noise_is_not_a_change);
    g_test_add_func("/comparison/bursts-would-mislead", test_bursts_would_mislead);
    g_test_add_func("/comparison/two-points", test_two_points_are_found);
    int status = g_test_run();
    swoop_program_unref(program);
    return status;
}
