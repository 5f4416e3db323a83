/* Sessions with more of something than a view can hold. */
#include "base/error.h"
#include "model/made-up.h"
#include "model/stacks/call-tree.h"
#include "model/timeline/bins.h"
#include "model/timeline/timeline.h"

#define CROWD (SWOOP_MAX_BIN_ROWS + 100)

static SwoopTimeline *timeline_of(SwoopSession *session, char **threads, GError **error)
{
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES);
    query.threads = threads;
    swoop_session_extend(session, MS);
    return swoop_timeline_new(session, &query, (SwoopTimeWindow){0, SWOOP_NO_TIME}, 1, error);
}

static void assert_refused(SwoopSession *session)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(timeline_of(session, NULL, &error));
    g_assert_error(error, SWOOP_ERROR, SWOOP_ERROR_TOO_LARGE);
}

static void test_threads(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    for (guint32 id = 1; id <= CROWD; id++)
        made_up_samples(session, made_up_key(session, "a", (SwoopKey){.thread = id}), 1, 0);
    assert_refused(session);
    g_autoptr(SwoopTimeline) one = timeline_of(session, (char *[]){"7", NULL}, NULL);
    g_assert_cmpuint(one->tracks->len, ==, 1);
}

static void test_names(gconstpointer of_spans)
{
    g_autoptr(SwoopSession) session = made_up_session();
    for (guint i = 0; i < CROWD; i++) {
        g_autofree char *name = g_strdup_printf("%u", i);
        if (of_spans)
            swoop_session_add_span(session, &(SwoopSpan){SWOOP_LANE_EVENTS, name, 0, 1});
        else
            swoop_session_add_counter(session, &(SwoopCounter){name, 0, 1});
    }
    assert_refused(session);
}

static void test_deep_and_wide_stacks(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    g_autofree char *stack = g_strnfill(SWOOP_MAX_STACK_DEPTH, 'a');
    for (guint32 id = 1; id <= 600; id++)
        made_up_samples(session, made_up_key(session, stack, (SwoopKey){.thread = id}),
                        id == 600 ? 2 : 1, 0);
    g_autoptr(SwoopProfile) profile =
        swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), NULL);
    g_autoptr(SwoopCallTree) tree = swoop_call_tree_new(profile, SWOOP_TREE_THREADS);
    g_assert_cmpuint(tree->count, <, 300000);

    /* No sample is lost, and the hottest stack is whole. */
    guint64 samples = 0;
    for (const SwoopCallNode *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        samples += node->self;
        if (node->self == 2)
            g_assert_cmpuint(node->depth, ==, 1 + SWOOP_MAX_STACK_DEPTH);
    }
    g_assert_cmpuint(samples, ==, 601);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/threads", test_threads);
    g_test_add_data_func("/spans", "yes", test_names);
    g_test_add_data_func("/counters", NULL, test_names);
    g_test_add_func("/deep-and-wide-stacks", test_deep_and_wide_stacks);
    return g_test_run();
}
