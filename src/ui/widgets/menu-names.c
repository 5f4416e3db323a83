#include "ui/widgets/menu-names.h"

#include "ui/widgets/widgets.h"

static gboolean is_menu_item(GtkAccessible *accessible)
{
    GtkAccessibleRole role = gtk_accessible_get_accessible_role(accessible);
    return role == GTK_ACCESSIBLE_ROLE_MENU_ITEM ||
           role == GTK_ACCESSIBLE_ROLE_MENU_ITEM_CHECKBOX ||
           role == GTK_ACCESSIBLE_ROLE_MENU_ITEM_RADIO;
}

/* GTK 4.18 refers a screen reader to the item's label, which it hides, so the item has no name. */
static gboolean on_map(GSignalInvocationHint *hint, guint count, const GValue *values,
                       gpointer data)
{
    GtkWidget *item = g_value_get_object(&values[0]);
    if (!is_menu_item(GTK_ACCESSIBLE(item)))
        return TRUE;
    GtkWidget *label = gtk_widget_get_first_child(item);
    while (label != NULL && !GTK_IS_LABEL(label))
        label = gtk_widget_get_next_sibling(label);
    if (label != NULL) {
        gtk_accessible_reset_relation(GTK_ACCESSIBLE(item), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
        swoop_set_accessible_name(item, gtk_label_get_text(GTK_LABEL(label)));
    }
    return TRUE;
}

void swoop_name_menu_items(void)
{
    g_autoptr(GTypeClass) class = g_type_class_ref(GTK_TYPE_WIDGET); /* which makes the signal */
    g_signal_add_emission_hook(g_signal_lookup("map", GTK_TYPE_WIDGET), 0, on_map, NULL, NULL);
}
