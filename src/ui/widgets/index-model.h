/* SwoopIndexModel: a list model that has only a length, for a view whose cells look their contents
 * up by position. It costs the same however long it is. */
#pragma once

#include <gio/gio.h>

#define SWOOP_TYPE_INDEX_MODEL (swoop_index_model_get_type())
G_DECLARE_FINAL_TYPE(SwoopIndexModel, swoop_index_model, SWOOP, INDEX_MODEL, GObject)

/* Adds or removes items at the end. */
void swoop_index_model_set_count(SwoopIndexModel *self, guint count);

guint swoop_index_of(gpointer item);
