/* Arranging tiles by menu and key. */
#include "ui/panels/panels.h"
#include "ui/tiles/tiles-private.h"
#include "ui/widgets/widgets.h"

#define EDGE_SHARE 0.35

static void on_open(SwoopTiles *self, GVariant *id)
{
    if (swoop_panel_find(g_variant_get_string(id, NULL)) != NULL)
        swoop_tiles_sync(self, swoop_tiles_place(self, g_variant_get_string(id, NULL), NULL));
}

static void on_open_here(SwoopTiles *self, GVariant *id)
{
    if (swoop_panel_find(g_variant_get_string(id, NULL)) != NULL)
        swoop_tiles_sync(self,
                         swoop_tiles_place(self, g_variant_get_string(id, NULL), self->active));
}

static void close_tab(SwoopTiles *self, const char *id)
{
    swoop_tiling_remove(&self->layout, id);
    swoop_tiles_sync(self, NULL);
}

static void on_close(SwoopTiles *self, GVariant *id)
{
    close_tab(self, g_variant_get_string(id, NULL));
}

static void on_close_tab(SwoopTiles *self, GVariant *parameter)
{
    if (swoop_tiling_current(self->active) != NULL)
        close_tab(self, swoop_tiling_current(self->active));
}

static void move_current_tab(SwoopTiles *self, SwoopTiling *tile)
{
    self->maximized = FALSE;
    swoop_tiling_put(&self->layout, tile, swoop_tiling_current(self->active), G_MAXUINT);
    swoop_tiles_sync(self, tile);
}

/* A tab that is alone has nothing to split from, so it goes to that edge of the window. */
static void on_split(SwoopTiles *self, GVariant *direction)
{
    static const char *const names[] = {[SWOOP_EDGE_LEFT] = "left",
                                        [SWOOP_EDGE_RIGHT] = "right",
                                        [SWOOP_EDGE_TOP] = "up",
                                        [SWOOP_EDGE_BOTTOM] = "down"};
    gboolean alone = self->active->tabs->len == 1;
    for (SwoopEdge side = 0; side < G_N_ELEMENTS(names); side++)
        if (g_str_equal(names[side], g_variant_get_string(direction, NULL)) &&
            self->active->tabs->len > 0)
            move_current_tab(self,
                             swoop_tiling_split(&self->layout, alone ? self->layout : self->active,
                                                side, alone ? EDGE_SHARE : 0.5));
}

static SwoopTiling *next_tile(SwoopTiles *self)
{
    g_autoptr(GPtrArray) tiles = swoop_tiling_tiles(self->layout);
    guint index = 0;
    g_ptr_array_find(tiles, self->active, &index);
    return tiles->pdata[(index + 1) % tiles->len];
}

static void on_move_tab(SwoopTiles *self, GVariant *parameter)
{
    if (next_tile(self) != self->active)
        move_current_tab(self, next_tile(self));
}

static void on_next_tile(SwoopTiles *self, GVariant *parameter)
{
    swoop_tiles_sync(self, next_tile(self));
}

static void on_step_tab(SwoopTiles *self, GVariant *step)
{
    SwoopTiling *tile = self->active;
    if (tile->tabs->len > 0)
        tile->current =
            (tile->current + tile->tabs->len + g_variant_get_int32(step)) % tile->tabs->len;
    swoop_tiles_sync(self, tile);
}

static void on_maximize(SwoopTiles *self, GVariant *parameter)
{
    self->maximized = !self->maximized;
    swoop_tiles_sync(self, self->active);
}

static void on_reset(SwoopTiles *self, GVariant *parameter)
{
    swoop_tiling_free(self->layout);
    self->layout = swoop_tiles_default_layout();
    swoop_tiles_sync(self, NULL);
}

static const struct {
    const char *name;
    void (*activate)(SwoopTiles *self, GVariant *parameter);
    const char *parameter_type;
} actions[] = {
    {"open", on_open, "s"},      {"open-here", on_open_here, "s"}, {"close", on_close, "s"},
    {"close-tab", on_close_tab}, {"split", on_split, "s"},         {"move-tab", on_move_tab},
    {"next-tile", on_next_tile}, {"step-tab", on_step_tab, "i"},   {"maximize", on_maximize},
    {"reset", on_reset},
};

static void enable_actions(SwoopTiles *self)
{
    for (gsize i = 0; self->actions != NULL && i < G_N_ELEMENTS(actions); i++)
        g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(
                                        G_ACTION_MAP(self->actions), actions[i].name)),
                                    gtk_widget_get_mapped(GTK_WIDGET(self)));
}

void swoop_tiles_add_actions(SwoopTiles *self)
{
    self->actions = G_ACTION_GROUP(g_simple_action_group_new());
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
        swoop_action_add(self->actions, actions[i].name, actions[i].parameter_type,
                         actions[i].activate == on_maximize, G_CALLBACK(actions[i].activate), self);
    enable_actions(self);
    g_signal_connect_after(self, "map", G_CALLBACK(enable_actions), NULL);
    g_signal_connect_after(self, "unmap", G_CALLBACK(enable_actions), NULL);
}
