/* The window's layout file. What is read can be written, and then reads the same. */
#include "fuzz/fuzz.h"
#include "ui/tiles/tiling.h"

static gboolean is_known(const char *id)
{
    return id[0] != '?';
}

static void run_layout(const FuzzTarget *self, FuzzInput input)
{
    g_autofree char *text = fuzz_text(input);
    g_autoptr(SwoopTiling) layout = swoop_tiling_from_json(text, is_known);
    if (layout == NULL)
        return;
    g_autoptr(GPtrArray) tiles = swoop_tiling_tiles(layout);
    for (guint i = 0; i < tiles->len; i++)
        g_assert_nonnull(swoop_tiling_current(tiles->pdata[i]));

    g_autofree char *written = swoop_tiling_to_json(layout);
    g_autoptr(SwoopTiling) again = swoop_tiling_from_json(written, is_known);
    g_assert_nonnull(again);
    g_autoptr(GPtrArray) tiles_again = swoop_tiling_tiles(again);
    g_assert_cmpuint(tiles_again->len, ==, tiles->len);
}

static void seed_layout(const FuzzTarget *self, GPtrArray *seeds)
{
    FUZZ_ADD_TEXT(seeds, "{\"version\":1,\"vertical\":true,\"ratio\":0.5,"
                         "\"first\":{\"tabs\":[\"a\",\"?\",\"source:/\\u00e9.c\"],\"current\":2},"
                         "\"second\":{\"vertical\":false,\"ratio\":1,"
                         "\"first\":{\"tabs\":[\"a\"],\"current\":0},"
                         "\"second\":{\"tabs\":[\"b\"],\"current\":0}}}");
}

const FuzzTarget fuzz_layout = {"layout", run_layout, seed_layout, 1000};
