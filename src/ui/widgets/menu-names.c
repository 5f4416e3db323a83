#include "ui/widgets/menu-names.h"

#include "ui/widgets/widgets.h"

static gboolean is_menu_item(GtkAccessible *accessible)
{
    GtkAccessibleRole role = gtk_accessible_get_accessible_role(accessible);
    return role == GTK_ACCESSIBLE_ROLE_MENU_ITEM ||
           role == GTK_ACCESSIBLE_ROLE_MENU_ITEM_CHECKBOX ||
           role == GTK_ACCESSIBLE_ROLE_MENU_ITEM_RADIO;
}

/* GTK 4.18 refers a screen reader to a menu item's label, which it hides, so the item has no name.
 * And a drop-down's focus goes to a button within it, which does not get the drop-down's name. */
static gboolean on_map(GSignalInvocationHint *hint, guint count, const GValue *values,
                       gpointer data)
{
    GtkWidget *widget = g_value_get_object(&values[0]), *parent = gtk_widget_get_parent(widget);
    g_autofree char *text = NULL;
    if (GTK_IS_BUTTON(widget) && GTK_IS_DROP_DOWN(parent))
        gtk_accessible_update_relation(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                       parent, NULL, -1);
    if (is_menu_item(GTK_ACCESSIBLE(widget)) &&
        g_object_class_find_property(G_OBJECT_GET_CLASS(widget), "text") != NULL)
        g_object_get(widget, "text", &text, NULL);
    g_autofree char *markup = text != NULL ? g_markup_escape_text(text, -1) : NULL, *name = NULL;
    if (markup != NULL && pango_parse_markup(markup, -1, '_', NULL, &name, NULL, NULL)) {
        gtk_accessible_reset_relation(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
        swoop_set_accessible_name(widget, name);
    }
    return TRUE;
}

void swoop_name_menu_items(void)
{
    g_autoptr(GTypeClass) class = g_type_class_ref(GTK_TYPE_WIDGET); /* which makes the signal */
    g_signal_add_emission_hook(g_signal_lookup("map", GTK_TYPE_WIDGET), 0, on_map, NULL, NULL);
}
