/* The layout as data: random rearrangements, and files that are damaged. */
#include <string.h>

#include "ui/tiles/tiling.h"

#define TABS 7
#define STEPS 3000

static gboolean is_known(const char *id)
{
    return !g_str_equal(id, "unknown");
}

static void describe(const SwoopTiling *node, GString *text)
{
    if (node->tabs == NULL) {
        g_string_append_c(text, '(');
        describe(node->first, text);
        g_string_append_printf(text, " %c%.2f ", node->vertical ? '/' : '|', node->ratio);
        describe(node->second, text);
        g_string_append_c(text, ')');
    }
    for (guint i = 0; node->tabs != NULL && i < node->tabs->len; i++)
        g_string_append_printf(text, "%s%s", (char *)node->tabs->pdata[i],
                               i == node->current ? "*" : "");
}

static char *shape_of(const SwoopTiling *root)
{
    GString *text = g_string_new(NULL);
    describe(root, text);
    return g_string_free(text, FALSE);
}

static void assert_shape(const SwoopTiling *root, const char *expected)
{
    g_assert_nonnull(root);
    g_autofree char *shape = shape_of(root);
    g_assert_cmpstr(shape, ==, expected);
}

static void test_split_move_collapse(void)
{
    g_autoptr(SwoopTiling) root = swoop_tiling_new_tile();
    SwoopTiling *first = root;
    swoop_tiling_put(&root, first, "a", G_MAXUINT);
    swoop_tiling_put(&root, first, "b", G_MAXUINT);
    swoop_tiling_put(&root, first, "c", G_MAXUINT);
    swoop_tiling_put(&root, first, "a", 2);
    assert_shape(root, "ba*c");
    swoop_tiling_put(&root, swoop_tiling_split(&root, first, SWOOP_EDGE_RIGHT, 0.5), "a", 0);
    assert_shape(root, "(b*c |0.50 a*)");
    swoop_tiling_put(&root, swoop_tiling_split(&root, root, SWOOP_EDGE_BOTTOM, 0.3), "c", 0);
    assert_shape(root, "((b* |0.50 a*) /0.70 c*)");
    swoop_tiling_put(&root, first, "a", 0);
    assert_shape(root, "(a*b /0.70 c*)");
    swoop_tiling_remove(&root, "c");
    swoop_tiling_remove(&root, "a");
    assert_shape(root, "b*");
    swoop_tiling_remove(&root, "b");
    g_assert_null(swoop_tiling_current(root));
}

static void test_no_tab_is_lost(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autoptr(SwoopTiling) root = swoop_tiling_new_tile();
    gboolean open[TABS] = {0};
    for (int step = 0; step < STEPS; step++) {
        int which = g_rand_int_range(random, 0, TABS), move = g_rand_int_range(random, 0, 4);
        const char id[] = {(char)('a' + which), '\0'};
        g_autoptr(GPtrArray) before = swoop_tiling_tiles(root);
        SwoopTiling *tile = before->pdata[g_rand_int_range(random, 0, before->len)];
        if (move >= 2)
            tile = swoop_tiling_split(&root, move == 2 ? tile : root,
                                      g_rand_int_range(random, 0, 4), 0.25);
        if ((open[which] = move > 0 || step % 2 == 0))
            swoop_tiling_put(&root, tile, id, g_rand_int_range(random, 0, TABS));
        else
            swoop_tiling_remove(&root, id);

        g_autofree char *shape = shape_of(root);
        for (int i = 0; i < TABS; i++) {
            g_assert_cmpint(strchr(shape, 'a' + i) != NULL, ==, open[i]);
            g_assert_true(strchr(shape, 'a' + i) == strrchr(shape, 'a' + i));
        }
        g_autoptr(GPtrArray) after = swoop_tiling_tiles(root);
        for (guint i = 0; i < after->len && after->len > 1; i++)
            g_assert_nonnull(swoop_tiling_current(after->pdata[i]));

        g_autofree char *json = swoop_tiling_to_json(root);
        g_autoptr(SwoopTiling) read = swoop_tiling_from_json(json, is_known);
        if (shape[0] != '\0')
            assert_shape(read, shape);
    }
}

static SwoopTiling *read_quoted(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return swoop_tiling_from_json(json, is_known);
}

static void test_what_can_be_mended(void)
{
    const char *text = "{'version': 1, 'vertical': true, 'ratio': 7,\r\n"
                       " 'first': {'tabs': ['unknown', 'a', 'b', 'a'], 'current': 99},\r\n"
                       " 'second': {'vertical': false, 'ratio': 0.5, 'new': [],\r\n"
                       "            'first': {'tabs': ['b'], 'current': 0},\r\n"
                       "            'second': {'tabs': ['c', 'd'], 'current': 1}}}";
    g_autoptr(SwoopTiling) root = read_quoted(text);
    assert_shape(root, "(a*b /0.95 cd*)");
    for (gsize length = 0; length < strlen(text); length++) {
        g_autofree char *cut = g_strndup(text, length);
        g_assert_null(read_quoted(cut));
    }
}

static void test_damage(void)
{
    g_autofree char *deep = g_strnfill(100000, '[');
    const char *const texts[] = {
        "null",
        "[]",
        "\xff\xfe",
        deep,
        "{'version': 2, 'tabs': ['a'], 'current': 0}",
        "{'version': 1, 'tabs': [], 'current': 0}",
        "{'version': 1, 'tabs': ['a', null], 'current': 0}",
        "{'version': 1, 'tabs': 'a', 'current': 0}",
        "{'version': 1, 'vertical': true, 'ratio': 0.5, 'first': {'tabs': ['a'], 'current': 0}}",
        "{'version': 1, 'vertical': true, 'ratio': 'half', 'first': 1, 'second': null}",
    };
    g_assert_null(swoop_tiling_from_json(NULL, is_known));
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_null(read_quoted(texts[i]));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tiling/split-move-collapse", test_split_move_collapse);
    g_test_add_func("/tiling/no-tab-is-lost", test_no_tab_is_lost);
    g_test_add_func("/tiling/what-can-be-mended", test_what_can_be_mended);
    g_test_add_func("/tiling/damage", test_damage);
    return g_test_run();
}
