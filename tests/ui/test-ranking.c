/* The parts of the tables and the source panel that need no window. */
#include "model/annotation/heat.h"
#include "model/annotation/hotspot.h"
#include "ui/panels/functions/ranking.h"

static void assert_interval(guint64 part, guint64 total, const char *expected, gboolean uncertain)
{
    g_autofree char *text = swoop_share_interval_text(swoop_share(part, total));
    g_assert_cmpstr(text, ==, expected);
    g_assert_cmpint(swoop_share_is_uncertain(swoop_share(part, total)), ==, uncertain);
}

static void test_intervals(void)
{
    assert_interval(400, 1000, "37.0–43.1%", FALSE);
    assert_interval(3, 1000, "0.10–0.88%", TRUE);
    assert_interval(1, 10000000, "0.00–0.01%", TRUE);
    assert_interval(1000, 1000, "99.6–100.0%", FALSE);
    assert_interval(31, 100000, "0.02–0.05%", TRUE);
    assert_interval(32, 100000, "0.02–0.05%", FALSE);
    assert_interval(0, 0, "", FALSE);
}

static void test_hot_lines(void)
{
    static const SwoopLineHeat lines[] = {{3, 5, .weight = 5},
                                          {7, 4, .weight = 4},
                                          {9, 40, 60, .weight = 100},
                                          {20, .called = 6, .weight = 6},
                                          {21, 1, .weight = 1}};
    g_autoptr(GArray) heat = g_array_new(FALSE, FALSE, sizeof(SwoopLineHeat));
    g_assert_cmpuint(swoop_heat_next_hot(heat, 1, TRUE), ==, 0);
    g_array_append_vals(heat, lines, G_N_ELEMENTS(lines));
    static const guint steps[][3] = {{1, 3, 20}, {3, 9, 20}, {8, 9, 3}, {9, 20, 3}, {20, 3, 9}};
    for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_assert_cmpuint(swoop_heat_next_hot(heat, steps[i][0], TRUE), ==, steps[i][1]);
        g_assert_cmpuint(swoop_heat_next_hot(heat, steps[i][0], FALSE), ==, steps[i][2]);
    }
}

/* walk() at a.c:5 calls itself, and has step() of b.h inlined at a.c:6. run() has it at a.c:20. */
static const char a_c[] = "src/a.c", b_h[] = "lib/b.h";
static const SwoopFunction walk = {0x100, 8, "walk", "walk", .index = 0},
                           run = {0x200, 8, "Run", "Run", .index = 1};
static const SwoopFrame at_call[] = {{"walk", "walk", {a_c, 5}, {a_c, 1}}},
                        in_walk[] = {{"step", "step", {b_h, 2}, {b_h, 1}},
                                     {"walk", "walk", {a_c, 6}, {a_c, 1}}},
                        in_run[] = {{"step", "step", {b_h, 2}, {b_h, 1}},
                                    {"Run", "Run", {a_c, 20}, {a_c, 18}}};
static const SwoopCaller outer = {NULL, 0x104, {&walk, {a_c, 1}, at_call, 1}},
                         inner = {&outer, 0x104, {&walk, {a_c, 1}, at_call, 1}};
static const SwoopSite sites[] = {
    {0x102, 50, 1, {&walk, {a_c, 1}, at_call, 1}, &inner, .weight = 50},
    {0x106, 30, 2, {&walk, {a_c, 1}, in_walk, 2}, &inner, .weight = 30},
    {0x200, 40, 9, {&run, {a_c, 18}, in_run, 2}, .weight = 40},
};

typedef struct {
    SwoopProfile profile;
    SwoopSnapshot snapshot;
} Fixture;

static void set_up(Fixture *self, gconstpointer unused)
{
    self->profile = (SwoopProfile){.counts.samples = 200,
                                   .parts.all = {200, 200},
                                   .has_stacks = TRUE,
                                   .sites = g_array_new(FALSE, FALSE, sizeof(SwoopSite))};
    g_array_append_vals(self->profile.sites, sites, G_N_ELEMENTS(sites));
    self->snapshot =
        (SwoopSnapshot){.profile = &self->profile,
                        .functions = swoop_profile_rows(&self->profile, SWOOP_BY_FUNCTION)};
}

static void tear_down(Fixture *self, gconstpointer unused)
{
    g_array_unref(self->snapshot.functions);
    g_array_unref(self->profile.sites);
}

static void test_heat_of_calls(Fixture *self, gconstpointer unused)
{
    g_autofree char *copy = g_strdup(a_c);
    g_autoptr(GArray) heat = swoop_heat_with_calls(&self->profile, copy);
    g_assert_cmpuint(heat->len, ==, 3);
    g_assert_cmpuint(swoop_heat_find(heat, 5)->own, ==, 50);
    g_assert_cmpuint(swoop_heat_find(heat, 5)->called, ==, 30); /* once, for all the recursion */
    g_assert_cmpuint(swoop_heat_find(heat, 6)->inlined, ==, 30);
    g_assert_cmpuint(swoop_heat_find(heat, 20)->inlined, ==, 40);
}

static void test_hotspots(Fixture *self, gconstpointer unused)
{
    SwoopHotspot spot = swoop_hotspot_find(&self->profile, (SwoopHotspot){0}, NULL);
    g_assert_true(spot.function == &run && spot.location.file == b_h); /* both copies together */
    spot = swoop_hotspot_find(&self->profile, (SwoopHotspot){&walk}, NULL);
    g_assert_true(spot.location.file == a_c && spot.location.line == 5);
    spot = swoop_hotspot_find(&self->profile, (SwoopHotspot){&walk}, "step");
    g_assert_true(spot.function == &walk && spot.location.file == b_h);
    g_assert_null(
        swoop_hotspot_find(&self->profile, (SwoopHotspot){.location = {a_c, 7}}, NULL).function);
}

static void assert_names(Fixture *self, GVariant *floating, const char *expected)
{
    g_autoptr(GVariant) request = g_variant_ref_sink(floating);
    SwoopRanking *ranking = swoop_ranking_compute(NULL, &self->snapshot, request);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; swoop_ranking_at(ranking, i) != NULL; i++) {
        g_autofree char *name = swoop_ranking_name(ranking, swoop_ranking_at(ranking, i));
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", name);
        g_assert_cmpuint(swoop_ranking_find(ranking, swoop_ranking_at(ranking, i)->id), ==, i);
    }
    g_assert_cmpstr(names->str, ==, expected);
    swoop_ranking_free(ranking);
}

static void test_rankings(Fixture *self, gconstpointer unused)
{
    static const struct {
        SwoopGrouping by;
        SwoopSort sort;
        gboolean reversed;
        const char *search;
        gconstpointer expanded;
        const char *names;
    } cases[] = {
        {SWOOP_BY_FUNCTION, SWOOP_SORT_SAMPLES, FALSE, "", NULL, "walk, Run"},
        {SWOOP_BY_FUNCTION, SWOOP_SORT_SAMPLES, TRUE, "", NULL, "Run, walk"},
        {SWOOP_BY_FUNCTION, SWOOP_SORT_RECENT, FALSE, "", NULL, "Run, walk"},
        {SWOOP_BY_FUNCTION, SWOOP_SORT_NAME, TRUE, "", NULL, "walk, Run"},
        {SWOOP_BY_FUNCTION, SWOOP_SORT_TOTAL, FALSE, "", &walk, "walk, its own code, step, Run"},
        {SWOOP_BY_FUNCTION, SWOOP_SORT_SAMPLES, FALSE, " rUN ", &walk, "Run"},
        {SWOOP_BY_FUNCTION, SWOOP_SORT_SAMPLES, FALSE, "É", NULL, ""},
        {SWOOP_BY_FILE, SWOOP_SORT_SAMPLES, FALSE, "", b_h, "b.h, step, a.c"},
        {SWOOP_BY_FILE, SWOOP_SORT_NAME, FALSE, "", a_c, "a.c, walk, Run, b.h"},
        {SWOOP_BY_LINE, SWOOP_SORT_SAMPLES, FALSE, "", NULL, "b.h:2, a.c:5"},
        {SWOOP_BY_LINE, SWOOP_SORT_SAMPLES, FALSE, "src/", NULL, "a.c:5"},
        {SWOOP_BY_LINE, SWOOP_SORT_SAMPLES, FALSE, "b.h:2", NULL, "b.h:2"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GHashTable) expanded = g_hash_table_new(NULL, NULL);
        g_hash_table_add(expanded, (gpointer)cases[i].expanded);
        assert_names(self,
                     swoop_ranking_request(cases[i].by, cases[i].sort, cases[i].reversed,
                                           cases[i].search, expanded),
                     cases[i].names);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ranking/intervals", test_intervals);
    g_test_add_func("/ranking/hot-lines", test_hot_lines);
    g_test_add("/ranking/heat-of-calls", Fixture, NULL, set_up, test_heat_of_calls, tear_down);
    g_test_add("/ranking/hotspots", Fixture, NULL, set_up, test_hotspots, tear_down);
    g_test_add("/ranking/rankings", Fixture, NULL, set_up, test_rankings, tear_down);
    return g_test_run();
}
