/* SwoopTiles: the document's panels, as tabs in tiles that the user arranges.
 *
 * It restores the layout of the last run, and saves each change. Its actions, which are named
 * "tiles.", act on the tile that last had the focus or a click.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

#define SWOOP_TYPE_TILES (swoop_tiles_get_type())
G_DECLARE_FINAL_TYPE(SwoopTiles, swoop_tiles, SWOOP, TILES, GtkWidget)

SwoopTiles *swoop_tiles_new(SwoopDocument *document);

/* For the window, so that menus and keys reach them from outside the tiles. */
GActionGroup *swoop_tiles_actions(SwoopTiles *self);

/* Raises a panel or a file (see panels.h), opening it beside its like if it is closed. The focus
 * stays where it is, unless that is now hidden. */
void swoop_tiles_open(SwoopTiles *self, const char *id);

/* Writes out a change that is still waiting. */
void swoop_tiles_save(SwoopTiles *self);
