#include "ui/tiles/tiling.h"

#define LEAST_RATIO 0.05

SwoopTiling *swoop_tiling_new_tile(void)
{
    SwoopTiling tile = {.tabs = g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&tile, sizeof tile);
}

SwoopTiling *swoop_tiling_new_split(gboolean vertical, double ratio, SwoopTiling *first,
                                    SwoopTiling *second)
{
    SwoopTiling split = {first, second, vertical};
    swoop_tiling_set_ratio(&split, ratio);
    return g_memdup2(&split, sizeof split);
}

void swoop_tiling_free(SwoopTiling *self)
{
    g_clear_pointer(&self->first, swoop_tiling_free);
    g_clear_pointer(&self->second, swoop_tiling_free);
    g_clear_pointer(&self->tabs, g_ptr_array_unref);
    g_free(self);
}

void swoop_tiling_set_ratio(SwoopTiling *split, double ratio)
{
    split->ratio = CLAMP(ratio, LEAST_RATIO, 1 - LEAST_RATIO);
}

static void add_tiles(SwoopTiling *node, GPtrArray *tiles)
{
    if (node->tabs != NULL) {
        g_ptr_array_add(tiles, node);
        return;
    }
    add_tiles(node->first, tiles);
    add_tiles(node->second, tiles);
}

GPtrArray *swoop_tiling_tiles(SwoopTiling *self)
{
    GPtrArray *tiles = g_ptr_array_new();
    add_tiles(self, tiles);
    return tiles;
}

SwoopTiling *swoop_tiling_find(SwoopTiling *self, const char *id, guint *index)
{
    if (self->tabs != NULL)
        return g_ptr_array_find_with_equal_func(self->tabs, id, g_str_equal, index) ? self : NULL;
    SwoopTiling *tile = swoop_tiling_find(self->first, id, index);
    return tile != NULL ? tile : swoop_tiling_find(self->second, id, index);
}

const char *swoop_tiling_current(const SwoopTiling *tile)
{
    return tile->tabs->len > 0 ? tile->tabs->pdata[tile->current] : NULL;
}

static SwoopTiling **slot_of(SwoopTiling **slot, const SwoopTiling *node)
{
    if (*slot == node)
        return slot;
    if ((*slot)->tabs != NULL)
        return NULL;
    SwoopTiling **found = slot_of(&(*slot)->first, node);
    return found != NULL ? found : slot_of(&(*slot)->second, node);
}

SwoopTiling *swoop_tiling_split(SwoopTiling **root, SwoopTiling *node, SwoopEdge side, double share)
{
    SwoopTiling **slot = slot_of(root, node), *tile = swoop_tiling_new_tile();
    gboolean vertical = side == SWOOP_EDGE_TOP || side == SWOOP_EDGE_BOTTOM;
    g_assert(slot != NULL);
    *slot = side == SWOOP_EDGE_LEFT || side == SWOOP_EDGE_TOP
                ? swoop_tiling_new_split(vertical, share, tile, node)
                : swoop_tiling_new_split(vertical, 1 - share, node, tile);
    return tile;
}

static gboolean is_empty(const SwoopTiling *node)
{
    return node->tabs != NULL && node->tabs->len == 0;
}

static void collapse(SwoopTiling **slot)
{
    SwoopTiling *node = *slot;
    if (node->tabs != NULL)
        return;
    collapse(&node->first);
    collapse(&node->second);
    if (is_empty(node->first) || is_empty(node->second)) {
        SwoopTiling **kept = is_empty(node->first) ? &node->second : &node->first;
        *slot = g_steal_pointer(kept);
        swoop_tiling_free(node);
    }
}

/* The tab before it comes to the front: a file opens after the one that was being read. */
static void take_out(SwoopTiling *tile, guint index)
{
    g_ptr_array_remove_index(tile->tabs, index);
    if (tile->current > 0 && tile->current >= index)
        tile->current--;
}

void swoop_tiling_put(SwoopTiling **root, SwoopTiling *tile, const char *id, guint index)
{
    char *copy = g_strdup(id);
    guint old_index = 0;
    SwoopTiling *old = swoop_tiling_find(*root, id, &old_index);
    if (old != NULL) {
        take_out(old, old_index);
        index -= old == tile && old_index < index;
    }
    tile->current = MIN(index, tile->tabs->len);
    g_ptr_array_insert(tile->tabs, tile->current, copy);
    collapse(root);
}

void swoop_tiling_remove(SwoopTiling **root, const char *id)
{
    guint index;
    SwoopTiling *tile = swoop_tiling_find(*root, id, &index);
    if (tile != NULL)
        take_out(tile, index);
    collapse(root);
}
