/* The default layout, and where a tab goes when it is opened. */
#include "ui/panels/panels.h"
#include "ui/tiles/tiles-private.h"

/* Each home is split off the ones before it, so the last spans them. */
static const struct {
    SwoopEdge side;
    double share;
} homes[] = {
    [SWOOP_HOME_LEFT] = {SWOOP_EDGE_LEFT, 0.5},
    [SWOOP_HOME_RIGHT] = {SWOOP_EDGE_RIGHT, 0.5},
    [SWOOP_HOME_BOTTOM] = {SWOOP_EDGE_BOTTOM, 0.34},
};

static SwoopTiling *new_home(SwoopTiling **root, SwoopHome home)
{
    /* A tile along the bottom keeps its whole width. */
    SwoopTiling *node = *root;
    if (home != SWOOP_HOME_BOTTOM && node->tabs == NULL && node->vertical)
        node = node->first;
    return swoop_tiling_split(root, node, homes[home].side, homes[home].share);
}

SwoopTiling *swoop_tiles_default_layout(void)
{
    SwoopTiling *root = swoop_tiling_new_tile();
    for (SwoopHome home = 0; home < G_N_ELEMENTS(homes); home++) {
        SwoopTiling *tile = NULL;
        for (const SwoopPanel *panel = swoop_panels; panel->id != NULL; panel++) {
            if (panel->home != home || !panel->at_first)
                continue;
            if (tile == NULL)
                tile = new_home(&root, home);
            swoop_tiling_put(&root, tile, panel->id, G_MAXUINT);
            tile->current = 0;
        }
    }
    return root;
}

/* The ids of the open files, which the caller owns. */
static GPtrArray *open_files(SwoopTiling *root)
{
    g_autoptr(GPtrArray) tiles = swoop_tiling_tiles(root);
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    SWOOP_FOR_POINTERS (SwoopTiling, tile, tiles)
        SWOOP_FOR_POINTERS (const char, id, tile->tabs)
            if (swoop_panel_file(id) != NULL)
                g_ptr_array_add(files, g_strdup(id));
    return files;
}

/* The file last shown if it is still open, else any, else NULL. */
static char *front_file(SwoopTiles *self)
{
    if (self->last_file != NULL && swoop_tiling_find(self->layout, self->last_file, NULL) != NULL)
        return g_strdup(self->last_file);
    g_autoptr(GPtrArray) files = open_files(self->layout);
    return files->len > 0 ? g_strdup(files->pdata[0]) : NULL;
}

/* The tile with the most tabs that are at home there, else a new one. */
static SwoopTiling *home_of(SwoopTiles *self, SwoopHome home)
{
    g_autoptr(GPtrArray) tiles = swoop_tiling_tiles(self->layout);
    SwoopTiling *best = NULL;
    guint most = 0;
    SWOOP_FOR_POINTERS (SwoopTiling, tile, tiles) {
        guint count = 0;
        for (guint j = 0; j < tile->tabs->len; j++)
            count += swoop_panel_find(tile->tabs->pdata[j])->home == home;
        if (count > most) {
            best = tile;
            most = count;
        }
    }
    return best != NULL ? best : new_home(&self->layout, home);
}

SwoopTiling *swoop_tiles_place(SwoopTiles *self, const char *id, SwoopTiling *tile)
{
    g_autofree char *file = front_file(self);
    g_autofree char *tab = g_strdup(file != NULL && g_str_equal(id, SWOOP_SOURCE_TAB) ? file : id);
    gboolean is_file = swoop_panel_file(tab) != NULL;
    guint index = G_MAXUINT;
    SwoopTiling *found = swoop_tiling_find(self->layout, tab, &index);
    if (found == NULL && is_file) {
        found = swoop_tiling_find(self->layout, file != NULL ? file : SWOOP_SOURCE_TAB, &index);
        index += found != NULL;
    }
    if (tile == NULL)
        tile = found != NULL ? found : home_of(self, swoop_panel_find(tab)->home);
    swoop_tiling_put(&self->layout, tile, tab, tile == found ? index : G_MAXUINT);
    if (is_file) {
        swoop_tiling_remove(&self->layout, SWOOP_SOURCE_TAB);
        g_free(self->last_file);
        self->last_file = g_steal_pointer(&tab);
    }
    return tile;
}

gboolean swoop_tiles_place_behind(SwoopTiles *self, const char *id)
{
    if (swoop_tiling_find(self->layout, id, NULL) != NULL)
        return FALSE;
    SwoopTiling *tile = home_of(self, swoop_panel_find(id)->home);
    guint front = tile->current;
    swoop_tiling_put(&self->layout, tile, id, G_MAXUINT);
    tile->current = MIN(front, tile->tabs->len - 1);
    return TRUE;
}

void swoop_tiles_close_files(SwoopTiles *self)
{
    g_autoptr(GPtrArray) files = open_files(self->layout);
    for (guint i = 0; i < files->len; i++) {
        guint index;
        SwoopTiling *tile = swoop_tiling_find(self->layout, files->pdata[i], &index);
        if (swoop_tiling_find(self->layout, SWOOP_SOURCE_TAB, NULL) == NULL) {
            g_free(tile->tabs->pdata[index]);
            tile->tabs->pdata[index] = g_strdup(SWOOP_SOURCE_TAB);
        }
        swoop_tiling_remove(&self->layout, files->pdata[i]);
    }
}
