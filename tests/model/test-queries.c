#include <math.h>

#include "made-up.h"
#include "model/profile/find-function.h"
#include "model/profile/rows.h"
#include "model/stacks/call-tree.h"
#include "model/stacks/callers.h"
#include "model/timeline/console.h"
#include "model/timeline/event-figures.h"
#include "model/timeline/occurrences.h"

#define ALL SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES)
#define LIST(...) ((char *[]){__VA_ARGS__, NULL})

static void add(SwoopSession *session, const char *stack, guint32 thread, guint count)
{
    made_up_samples(session, made_up_key(session, stack, (SwoopKey){.thread = thread}), count, 0);
}

static void assert_text(GString *actual, const char *expected)
{
    g_assert_cmpstr(g_strchomp(actual->str), ==, expected);
    g_string_free(actual, TRUE);
}

static GString *rows_of(SwoopSession *session, SwoopQuery query, SwoopGrouping by)
{
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &query, NULL);
    g_autoptr(GArray) rows = swoop_profile_rows(profile, by);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++) {
        const SwoopRow *row = &g_array_index(rows, SwoopRow, i);
        g_string_append_printf(text, "%s%s=%d", row->thread != NULL ? row->thread->name : row->name,
                               row->idle ? "*" : "", (int)row->samples);
        if (swoop_rows_have_totals(profile, by))
            g_string_append_printf(text, "/%d", (int)row->total);
        g_string_append_c(text, ' ');
    }
    return text;
}

static SwoopSession *session_with_stacks(void)
{
    SwoopSession *session = made_up_session();
    add(session, "mac", 0, 5);
    add(session, "mbc", 0, 3);
    add(session, "mbbb", 0, 2);
    add(session, "!c", 0, 1);
    add(session, "", 0, 9);
    return session;
}

static void test_totals_count_recursion_once(void)
{
    g_autoptr(SwoopSession) session = session_with_stacks();
    assert_text(rows_of(session, ALL, SWOOP_BY_FUNCTION), "c=9/9 b=2/5 m=0/10 a=0/5");
    SwoopQuery flat = ALL;
    flat.flat = TRUE;
    assert_text(rows_of(session, flat, SWOOP_BY_FUNCTION), "c=9 b=2");
}

static GString *outline(const SwoopCallTree *tree)
{
    GString *text = g_string_new(NULL);
    for (guint i = 1; i < tree->count; i++) {
        const SwoopCallNode *node = &tree->nodes[i], *parent = &tree->nodes[node->parent];
        g_assert_cmpuint(node->start + node->total, <=, parent->start + parent->total);
        g_assert_cmpuint(node->end, <=, parent->end);
        g_string_append_printf(text, "%.*s%c%d@%d ", node->depth - 1, "....", node->step.name[0],
                               (int)node->total, (int)node->start);
    }
    return text;
}

static void test_call_tree(void)
{
    g_autoptr(SwoopSession) session = session_with_stacks();
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &ALL, NULL);
    g_autoptr(SwoopCallTree) tree = swoop_call_tree_new(profile, 0);
    g_autoptr(SwoopCallTree) inverted = swoop_call_tree_new(profile, SWOOP_TREE_INVERTED);
    assert_text(outline(tree), "(1@0 .c1@0 m10@1 .a5@1 ..c5@1 .b5@6 ..b2@6 ...b2@6 ..c3@8");
    assert_text(outline(inverted),
                "b2@0 .b2@0 ..b2@0 ...m2@0 c9@2 .(1@2 .a5@3 ..m5@3 .b3@8 ..m3@8");

    g_autofree gboolean *matches = g_new(gboolean, tree->count);
    g_assert_cmpuint(swoop_call_tree_search(tree, "B", matches), ==, 5);

    /* A zoom into m > b > c survives a branch that grows before it. */
    add(session, "maa", 0, 1);
    g_autoptr(SwoopProfile) later = swoop_profile_new(session, &ALL, NULL);
    g_autoptr(SwoopCallTree) grown = swoop_call_tree_new(later, 0);
    g_assert_cmpuint(swoop_call_tree_find(grown, tree, tree->count - 1), ==, grown->count - 1);
}

static GString *list_of(const GArray *callers)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < callers->len; i++)
        g_string_append_printf(text, "%s=%d ", g_array_index(callers, SwoopCallEdge, i).step.name,
                               (int)g_array_index(callers, SwoopCallEdge, i).samples);
    return text;
}

static void test_callers_and_callees(void)
{
    g_autoptr(SwoopSession) session = session_with_stacks();
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &ALL, NULL);
    g_autoptr(SwoopCallers) b =
        swoop_callers_new(profile, swoop_profile_find_function(profile, "b", NULL));
    g_assert_cmpuint(b->total, ==, 5);
    g_assert_cmpuint(b->self, ==, 2);
    assert_text(list_of(b->callers), "m=5 b=2");
    assert_text(list_of(b->callees), "c=3 b=2");
}

static SwoopSession *session_with_threads(void)
{
    SwoopSession *session = made_up_session();
    swoop_session_set_thread(session, &(SwoopThread){1, "net"});
    swoop_session_set_thread(session, &(SwoopThread){2, "net"});
    swoop_session_set_thread(session, &(SwoopThread){3, .entry = made_up_address('e') | 1});
    swoop_session_set_thread(session, &(SwoopThread){5, "IDLE", .idle = TRUE});
    add(session, "a", 1, 20);
    add(session, "b", 2, 10);
    add(session, "a", 3, 9);
    add(session, "a", 4, 3);
    add(session, "h", 4, 5);
    add(session, "i", 5, 40);
    add(session, "", 5, 5);
    add(session, "a", 0, 2);
    made_up_samples(session, made_up_key(session, "x", (SwoopKey){.thread = 5, .exception = 16}), 6,
                    0);
    return session;
}

static void test_threads_are_named_and_chosen(void)
{
    g_autoptr(SwoopSession) session = session_with_threads();
    assert_text(rows_of(session, ALL, SWOOP_BY_THREAD),
                "IDLE=46 net (0x1)=20 net (0x2)=10 e=9 h=8 (unknown)=2");
    SwoopQuery query = ALL;
    query.threads = LIST("net");
    assert_text(rows_of(session, query, SWOOP_BY_FUNCTION), "a=20 b=10");
    query.threads = LIST("0x2", "h");
    assert_text(rows_of(session, query, SWOOP_BY_FUNCTION), "b=10 h=5 a=3");

    query.threads = LIST("nett");
    g_autoptr(SwoopProfile) profile = swoop_profile_new(session, &query, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_false(swoop_profile_check_names(profile, &error));
    g_assert_nonnull(strstr(error->message, "net (0x1), net (0x2)"));
}

static void test_idle_code_corrects_the_load(void)
{
    g_autoptr(SwoopSession) session = session_with_threads();
    SwoopQuery query = ALL;
    g_autoptr(SwoopProfile) plain = swoop_profile_new(session, &query, NULL);
    g_assert_cmpfloat_with_epsilon(swoop_counts_load(&plain->counts), 0.55, 1e-9);

    query.idle = LIST("b");
    assert_text(rows_of(session, query, SWOOP_BY_FUNCTION), "i*=40 a=34 b*=10 x=6 h=5");
    query.of_busy = TRUE;
    assert_text(rows_of(session, query, SWOOP_BY_FUNCTION), "a=34 x=6 h=5");
    g_autoptr(SwoopProfile) busy = swoop_profile_new(session, &query, NULL);
    g_assert_cmpfloat_with_epsilon(swoop_counts_load(&busy->counts), 0.45, 1e-9);
    g_assert_cmpfloat_with_epsilon(swoop_profile_fraction(busy, 9), 0.2, 1e-9);
}

static void test_a_range_sees_late_samples(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    guint32 key = made_up_key(session, "a", (SwoopKey){0});
    SwoopQuery query = ALL;
    query.until_ns = 10 * MS;
    made_up_samples(session, key, 1, 20 * MS);
    made_up_samples(session, key, 2, 5 * MS);
    assert_text(rows_of(session, query, SWOOP_BY_FUNCTION), "a=2");
    made_up_samples(session, key, 1, 9 * MS);
    assert_text(rows_of(session, query, SWOOP_BY_FUNCTION), "a=3");
}

static SwoopSession *session_with_spans(void)
{
    SwoopSession *session = made_up_session();
    const SwoopSpan spans[] = {
        {SWOOP_LANE_INTERRUPTS, "inner", 2 * MS, 5 * MS},
        {SWOOP_LANE_INTERRUPTS, "outer", 1 * MS, 9 * MS, .paused_ns = 3 * MS},
        {SWOOP_LANE_INTERRUPTS, "outer", 11 * MS, SWOOP_NO_TIME, .period_ns = 10 * MS},
        {SWOOP_LANE_INTERRUPTS, "outer", 21 * MS, 22 * MS},
        {SWOOP_LANE_INTERRUPTS, "inner", 28 * MS, 29 * MS, .was_submitted = TRUE, .waited_ns = MS},
        {SWOOP_LANE_THREADS, "", 0, 30 * MS, .thread = 1},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(spans); i++)
        swoop_session_add_span(session, &spans[i]);
    swoop_session_extend(session, 30 * MS);
    return session;
}

static GString *events_of(SwoopSession *session, SwoopQuery query)
{
    g_autoptr(SwoopEvents) events = swoop_events_new(session, &query, NULL);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < events->rows->len; i++) {
        const SwoopEventRow *row = &g_array_index(events->rows, SwoopEventRow, i);
        SwoopDurationFigures own = swoop_durations_figures(&row->runs.own);
        g_string_append_printf(text, "%s %d %g/s %g..%g..%g; ", row->name, (int)row->count,
                               swoop_events_rate(events, row), own.min / 1e6, own.mean / 1e6,
                               own.max / 1e6);
    }
    return text;
}

static void test_events_invent_no_duration(void)
{
    g_autoptr(SwoopSession) session = session_with_spans();
    assert_text(events_of(session, ALL), "outer 3 100/s 1..3..5; inner 2 66.6667/s 1..2..3;");
    SwoopQuery query = ALL;
    query.from_ns = 10 * MS;
    query.until_ns = 20 * MS;
    assert_text(events_of(session, query), "outer 1 100/s nan..nan..nan;");
}

static void test_occurrences(void)
{
    g_autoptr(SwoopSession) session = session_with_spans();
    g_autoptr(SwoopOccurrences) found =
        swoop_occurrences_new(session, &ALL, (SwoopRunSearch){"outer", "inner", 2}, NULL);
    g_assert_cmpuint(found->longest->len, ==, 2);
    g_assert_cmpint(g_array_index(found->longest, SwoopSpan, 0).begin_ns, ==, 1 * MS);
    g_assert_cmpint(g_array_index(found->longest, SwoopSpan, 1).begin_ns, ==, 21 * MS);

    /* The one at 11 ms comes again before any "inner" does, and the last "inner" starts at 27. */
    g_assert_cmpuint(found->until_other.count, ==, 2);
    g_assert_cmpint(found->until_other.min_ns, ==, 1 * MS);
    g_assert_cmpint(found->until_other.max_ns, ==, 6 * MS);

    g_autoptr(SwoopOccurrences) own =
        swoop_occurrences_new(session, &ALL, (SwoopRunSearch){"outer", "outer", 1}, NULL);
    g_assert_cmpuint(own->until_other.count, ==, 1); /* the last one's period is not known */
    g_assert_cmpfloat(swoop_durations_figures(&own->until_other).mean, ==, 10e6);
}

static GString *lines_of(SwoopSession *session, SwoopRange range, gint64 *position)
{
    g_autoptr(SwoopConsole) console = swoop_console_new(session, range, *position, 2, NULL);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < console->lines->len; i++)
        g_string_append_printf(text, "%s ",
                               g_array_index(console->lines, SwoopConsoleLine, i).text);
    *position = console->position;
    return text;
}

static void test_console(void)
{
    g_autoptr(SwoopSession) session = made_up_session();
    const char *const lines[] = {"one", "two", "three"};
    for (gint64 i = 0; i < 3; i++)
        swoop_session_add_mark(session, &(SwoopMark){SWOOP_MARK_TEXT, i * MS, .text = lines[i]});
    gint64 position = 0;
    assert_text(lines_of(session, SWOOP_ALL_TIME, &position), "two three");
    swoop_session_add_mark(session, &(SwoopMark){SWOOP_MARK_RESET, 3 * MS, .count = 1});
    swoop_session_add_mark(session, &(SwoopMark){SWOOP_MARK_TEXT, 4 * MS, .text = "four"});
    assert_text(lines_of(session, SWOOP_ALL_TIME, &position), "four");
    assert_text(lines_of(session, (SwoopRange){0, MS}, &(gint64){0}), "one");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stacks/totals", test_totals_count_recursion_once);
    g_test_add_func("/stacks/tree", test_call_tree);
    g_test_add_func("/stacks/neighbours", test_callers_and_callees);
    g_test_add_func("/threads/names", test_threads_are_named_and_chosen);
    g_test_add_func("/threads/idle", test_idle_code_corrects_the_load);
    g_test_add_func("/range/late-samples", test_a_range_sees_late_samples);
    g_test_add_func("/spans/events", test_events_invent_no_duration);
    g_test_add_func("/spans/occurrences", test_occurrences);
    g_test_add_func("/console", test_console);
    return g_test_run();
}
