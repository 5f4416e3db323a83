/* Samples that are chosen by runs and conditions: their intervals, weights, and a growing session.
 */
#include <glib/gstdio.h>
#include <math.h>

#include "model/file/session-file.h"
#include "model/selection/variables.h"
#include "model/timeline/events.h"
#include "samplers.h"
#include "scratch.h"

#define S SWOOP_NS_PER_S
#define FINE_NS (2 * US)

static void add_run(SwoopSession *session, gint64 begin_ns, gint64 length_ns)
{
    swoop_session_add_span(
        session, &(SwoopSpan){SWOOP_LANE_FUNCTIONS, "job", begin_ns, begin_ns + length_ns});
}

static SwoopProfile *profile_of(SwoopSession *session, const char *during, const char *when)
{
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES);
    query.during = (char *)during;
    query.when = when != NULL ? (char *[]){(char *)when, NULL} : NULL;
    g_autoptr(GError) error = NULL;
    SwoopProfile *profile = swoop_profile_new(session, &query, &error);
    g_assert_no_error(error);
    return profile;
}

typedef struct {
    const char *name;
    Firmware firmware;
    Sampler sampler;
    gint64 period_ns, length_ns; /* of the runs */
    gint64 recording_ns;
} Case;

static const Case cases[] = {
    {"brief", firmware_random, SAMPLER_SWO, MS, 150 * US, 2 * S},
    {"rare", firmware_random, SAMPLER_SWO, 500 * MS, 2650 * US, 3 * S},
    {"in-step-with-windows", firmware_paced, SAMPLER_SWO, 48 * MS, 3 * MS, 3 * S},
    {"paced", firmware_paced, SAMPLER_SWO, 10 * MS, 500 * US, 2 * S},
    {"tick", firmware_tick, SAMPLER_SWO, 4 * MS, 700 * US, 2 * S},
    {"phases", firmware_phases, SAMPLER_SWO, 300 * MS, 100 * MS, 3 * S},
    {"polled", firmware_frames, SAMPLER_POLL, 170 * MS, 50 * MS, 2 * S},
    {"stacks", firmware_random, SAMPLER_STACKS, 400 * MS, 100 * MS, 20 * S},
};

/* The truth is that of the very runs that were recorded. */
static void test_coverage(gconstpointer data)
{
    const Case *it = data;
    guint trials = g_test_slow() ? 1000 : 100, covered = 0;
    double widths = 0, squared_errors = 0;
    for (guint32 seed = 0; seed < trials; seed++) {
        g_autoptr(SwoopSession) session = made_up_session();
        sample_firmware(session, it->firmware, seed, it->sampler, (SwoopRange){0, it->recording_ns},
                        1);
        double in_a = 0, all = 0;
        gint64 step_ns = MAX(it->length_ns / 2000, FINE_NS) + 1;
        for (gint64 begin_ns = 0; begin_ns + it->length_ns < it->recording_ns;
             begin_ns += it->period_ns) {
            add_run(session, begin_ns, it->length_ns);
            for (gint64 at_ns = step_ns / 2; at_ns < it->length_ns; at_ns += step_ns, all++)
                in_a += it->firmware(begin_ns + at_ns, seed) == 0;
        }
        g_autoptr(SwoopProfile) profile = profile_of(session, "job", NULL);
        SwoopShare share = function_share(profile, 'a');
        covered += share.low <= in_a / all && in_a / all <= share.high;
        widths += share.high - share.low;
        squared_errors += pow(share.value - in_a / all, 2);
    }
    double width = widths / trials / (2 * SWOOP_Z_95 * sqrt(squared_errors / trials));
    g_test_message("%s: %.1f %% covered, %.1f times as wide as needed", it->name,
                   100.0 * covered / trials, width);
    g_assert_cmpfloat((double)covered / trials, >=, g_test_slow() ? 0.93 : 0.9);
    /* These samples have none of the error of the host's clock, for which polled ones allow. */
    g_assert_cmpfloat(width, <, it->sampler == SAMPLER_POLL ? 8 : 4);
}

/* The second that is sampled ten times as often must not count ten times. */
static void test_weights(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    sample_firmware(session, firmware_turns, 0, SAMPLER_SWO, (SwoopRange){0, S}, 10);
    swoop_session_add_mark(session, &(SwoopMark){SWOOP_MARK_RATE, S});
    sample_firmware(session, firmware_turns, 0, SAMPLER_SWO, (SwoopRange){S, 2 * S}, 1);
    for (gint64 begin_ns = 0; begin_ns < 2 * S; begin_ns += 100 * MS)
        add_run(session, begin_ns, 60 * MS);
    g_autoptr(SwoopProfile) profile = profile_of(session, "job", NULL);
    g_assert_cmpfloat_with_epsilon(function_share(profile, 'a').value, 0.5, 0.02);
}

/* Samples that overflows in the runs have cost widen their intervals, and others hardly do. */
static void test_losses(void)
{
    double lost[2];
    for (guint in_run = 0; in_run < 2; in_run++) {
        g_autoptr(SwoopSession) session = made_up_session();
        sample_firmware(session, firmware_random, 0, SAMPLER_SWO, (SwoopRange){0, 2 * S}, 1);
        add_run(session, S, 20 * MS);
        swoop_session_add_mark(session,
                               &(SwoopMark){SWOOP_MARK_OVERFLOW, in_run ? S + MS : S - MS, 0, 1});
        swoop_session_add_mark(session, &(SwoopMark){SWOOP_MARK_MISSING, S + 40 * MS, 0, 50});
        g_autoptr(SwoopProfile) profile = profile_of(session, "job", NULL);
        lost[in_run] = (double)profile->estimator.lost;
    }
    g_assert_cmpfloat(lost[0], ==, 1);
    g_assert_cmpfloat(lost[1], >=, 50);
}

/* The deadline comes late, and only the long run misses it. */
static void check_tables_in_state(SwoopSession *session, gint64 ms, guint64 runs, guint64 length_ms)
{
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES);
    query.when = (char *[]){"state=1", NULL};
    if (ms > 15000)
        swoop_deadlines_set(swoop_session_deadlines(session), "job", 6 * MS);
    g_autoptr(SwoopEvents) events = swoop_events_new(session, &query, NULL);
    const SwoopEventRow *job = swoop_events_find(events, NULL, "job");
    g_assert_cmpuint(job->count, ==, runs);
    g_assert_cmpuint(job->misses.over, ==, ms > 22000);
    g_autoptr(SwoopVariables) variables = swoop_variables_new(session, &query, NULL);
    g_assert_cmpuint(g_array_index(variables->rows, SwoopVariableInfo, 1).totals.polled, ==,
                     20 * length_ms);
}

/* Readings fill many parts' worth of chunks, and the state changes only a few times among them. A
 * run of several seconds is known only when it ends. */
static void test_growing(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    g_autoptr(SwoopValueType) type = swoop_value_type_new("int", SWOOP_ENCODING_SIGNED, 32);
    swoop_session_declare_variable(session, "state", type);
    swoop_session_declare_variable(session, "level", type);
    guint32 key = made_up_key(session, "a", (SwoopKey){0});
    guint64 in_state = 0, in_runs = 0, at_level = 0, runs = 0, runs_in_state = 0;
    for (gint64 ms = 0; ms < 30000; ms++) {
        gint64 now_ns = ms * MS;
        if (ms % 7000 == 0)
            swoop_session_add_reading(
                session, &(SwoopReading){"state", now_ns, SWOOP_READING_TRACED, ms / 7000 % 2});
        for (guint i = 0; i < 20; i++)
            swoop_session_add_reading(session, &(SwoopReading){"level", now_ns + i * 10 * US,
                                                               SWOOP_READING_POLLED, ms / 100 % 3});
        made_up_samples(session, key, 1, now_ns + 500 * US);
        in_state += ms / 7000 % 2;
        at_level += ms > 0 && (ms - 1) / 100 % 3 == 2 && ms / 100 % 3 == 2;
        gint64 length_ms = ms == 22000                                   ? 12000
                           : ms % 50 == 49 && (ms < 10000 || ms > 22010) ? 5
                                                                         : 0;
        if (length_ms > 0)
            add_run(session, now_ns - length_ms * MS, length_ms * MS);
        in_runs += length_ms;
        runs += length_ms > 0;
        runs_in_state += length_ms > 0 && (ms - length_ms) / 7000 % 2 == 1;
        if (ms % 250 != 249)
            continue;
        swoop_session_tick(session, now_ns);
        g_assert_true(swoop_session_flush(session, NULL));
        if (ms % 1000 != 999)
            continue;
        g_autoptr(SwoopProfile) state = profile_of(session, NULL, "state=1");
        g_autoptr(SwoopProfile) level = profile_of(session, NULL, "level=2");
        g_autoptr(SwoopProfile) during = profile_of(session, "job", NULL);
        g_assert_cmpuint(state->counts.samples, ==, in_state);
        g_assert_cmpuint(level->counts.samples, ==, at_level);
        g_assert_cmpuint(during->counts.samples, ==, in_runs);
        g_assert_cmpuint(during->runs, ==, runs);
        g_assert_cmpint(during->span_ns, ==, (gint64)in_runs * MS);
        if (in_state > 0)
            check_tables_in_state(session, ms, runs_in_state, in_state);
    }
    g_assert_true(swoop_session_finish(session, NULL));
    g_autoptr(SwoopProfile) afresh = profile_of(session, NULL, "level>1");
    g_assert_cmpuint(afresh->counts.samples, ==, at_level);
}

/* The file is deleted in mid-recording, so that all must pass through a copy. */
static void test_rescue(void)
{
    g_autofree char *path = g_build_filename(scratch_folder(), "run.swoop", NULL);
    g_autoptr(SwoopSession) session = made_up_bare_session();
    g_assert_true(swoop_session_create_file(session, path, SWOOP_SAVE_LIVE, NULL));
    g_autoptr(SwoopValueType) type = swoop_value_type_new("enum e", SWOOP_ENCODING_UNSIGNED, 8);
    swoop_value_type_add_enumerator(type, "ON", 1);
    swoop_session_declare_variable(session, "state", type);
    guint32 key = made_up_key(session, "a", (SwoopKey){0});
    for (guint i = 0; i < 4; i++) {
        swoop_session_add_reading(session,
                                  &(SwoopReading){"state", i * S, SWOOP_READING_TRACED, i % 2});
        made_up_samples(session, key, 1 << i, i * S + MS);
        g_assert_true(i == 0 ? swoop_session_publish(session, NULL)
                             : swoop_session_flush(session, NULL));
        if (i == 1)
            g_assert_cmpint(g_unlink(path), ==, 0);
    }
    g_assert_nonnull(swoop_session_warning(session, SWOOP_WARNING_SAVED_ELSEWHERE));
    g_assert_true(swoop_session_finish(session, NULL));

    g_autoptr(SwoopSession) opened =
        swoop_session_open(swoop_session_path(session), NULL, NULL, NULL);
    const SwoopVariableInfo *state = swoop_session_variables(opened)->pdata[0];
    g_assert_cmpuint(state->totals.traced, ==, 4);
    g_assert_cmpuint(state->type->enumerators->len, ==, 1);
    g_autoptr(SwoopProfile) profile = profile_of(opened, NULL, "state=ON");
    g_assert_cmpuint(profile->counts.samples, ==, 2 + 8);
}

int main(int argc, char **argv)
{
    scratch_init();
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/selection/coverage/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_coverage);
    }
    g_test_add_func("/selection/weights", test_weights);
    g_test_add_func("/selection/losses", test_losses);
    g_test_add_func("/selection/growing", test_growing);
    g_test_add_func("/selection/rescue", test_rescue);
    return g_test_run();
}
