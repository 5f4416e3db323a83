/* SwoopPositions: a list model that has only a length, for a view whose cells look their contents
 * up by position. It costs the same however long it is. */
#pragma once

#include <gio/gio.h>

#define SWOOP_TYPE_POSITIONS (swoop_positions_get_type())
G_DECLARE_FINAL_TYPE(SwoopPositions, swoop_positions, SWOOP, POSITIONS, GObject)

/* Adds or removes items at the end. */
void swoop_positions_set_count(SwoopPositions *self, guint count);

guint swoop_position_of(gpointer item);
