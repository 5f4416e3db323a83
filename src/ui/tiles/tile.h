/* SwoopTile: a strip of tabs over the current one's page. It only shows; its buttons and menu
 * activate the actions of SwoopTiles.
 *
 * It can be made as small as one likes, and then clips its page. Its natural size is the least at
 * which it does not.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/tiles/tiling.h"

#define SWOOP_TYPE_TILE (swoop_tile_get_type())
G_DECLARE_FINAL_TYPE(SwoopTile, swoop_tile, SWOOP, TILE, GtkWidget)

/* `pages` maps ids to the widgets made so far. Those of `node`'s tabs are moved here. */
void swoop_tile_show(SwoopTile *self, const SwoopTiling *node, GHashTable *pages);

/* Into the current page if it takes the focus, else onto its tab. */
void swoop_tile_focus(SwoopTile *self);
void swoop_tile_pop_up_menu(SwoopTile *self);

/* The id of the tab that `widget` is or lies in, else NULL. */
const char *swoop_tile_tab_id(GtkWidget *widget);

/* Where a tab dropped at a point of the tile would go in the strip, and the gap that stands for.
 * FALSE if the point is below the strip. */
gboolean swoop_tile_gap_at(SwoopTile *self, double x, double y, guint *index, graphene_rect_t *gap);

/* Every panel, each item activating `action` with the id. */
GMenu *swoop_panels_menu_new(const char *action);
