#include "ui/widgets/index-model.h"

struct _SwoopIndexModel {
    GObject parent_instance;
    guint count;
};

static GType get_item_type(GListModel *model)
{
    return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model)
{
    return SWOOP_INDEX_MODEL(model)->count;
}

static gpointer get_item(GListModel *model, guint position)
{
    if (position >= get_n_items(model))
        return NULL;
    GObject *item = g_object_new(G_TYPE_OBJECT, NULL);
    g_object_set_data(item, "position", GUINT_TO_POINTER(position));
    return item;
}

static void list_model_init(GListModelInterface *interface)
{
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(SwoopIndexModel, swoop_index_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

guint swoop_index_of(gpointer item)
{
    return GPOINTER_TO_UINT(g_object_get_data(item, "position"));
}

void swoop_index_model_set_count(SwoopIndexModel *self, guint count)
{
    guint had = self->count, kept = MIN(had, count);
    self->count = count;
    if (had != count)
        g_list_model_items_changed(G_LIST_MODEL(self), kept, had - kept, count - kept);
}

static void swoop_index_model_class_init(SwoopIndexModelClass *class)
{
}

static void swoop_index_model_init(SwoopIndexModel *self)
{
}
