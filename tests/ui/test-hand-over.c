#include "ui/document/hand-over.h"

#define PRIORITY_REDRAW (G_PRIORITY_HIGH_IDLE + 20) /* GDK's */
#define PRIORITY_TEXT_LAYOUT (PRIORITY_REDRAW + 5)  /* GtkTextView's */
#define SLOW_FRAME_US 60000
#define MANY 10

static guint frames, results, layouts;

static gboolean draw_slowly(gpointer unused)
{
    g_usleep(SLOW_FRAME_US);
    frames++;
    return G_SOURCE_CONTINUE;
}

static void count_result(gpointer object)
{
    results++;
}

static void test_an_animation_does_not_starve_a_result(void)
{
    g_autoptr(GObject) object = g_object_new(G_TYPE_OBJECT, NULL);
    frames = results = 0;
    guint animation = g_idle_add_full(PRIORITY_REDRAW, draw_slowly, NULL, NULL);
    swoop_hand_over(count_result, object);
    for (guint turn = 0; results == 0 && turn < 2 * MANY; turn++)
        g_main_context_iteration(NULL, TRUE);
    g_source_remove(animation);

    g_assert_cmpuint(results, ==, 1);
    g_assert_cmpuint(frames, <, MANY);
    g_assert_cmpuint(object->ref_count, ==, 1);
    g_assert_false(g_main_context_pending(NULL));
}

static gboolean lay_out(gpointer unused)
{
    layouts++;
    return G_SOURCE_REMOVE;
}

/* The next result is ready before this one has been shown. */
static void receive_slowly(gpointer object)
{
    g_assert_cmpuint(layouts, ==, results);
    if (++results == MANY)
        return;
    swoop_hand_over(receive_slowly, object);
    g_idle_add_full(PRIORITY_TEXT_LAYOUT, lay_out, NULL, NULL);
    g_usleep(SLOW_FRAME_US);
}

static void test_results_do_not_starve_layout(void)
{
    g_autoptr(GObject) object = g_object_new(G_TYPE_OBJECT, NULL);
    results = layouts = 0;
    swoop_hand_over(receive_slowly, object);
    while (results < MANY)
        g_main_context_iteration(NULL, TRUE);
    g_assert_cmpuint(layouts, ==, MANY - 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hand-over/an-animation-does-not-starve-a-result",
                    test_an_animation_does_not_starve_a_result);
    g_test_add_func("/hand-over/results-do-not-starve-layout", test_results_do_not_starve_layout);
    return g_test_run();
}
