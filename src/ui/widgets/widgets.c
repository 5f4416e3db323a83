#include "ui/widgets/widgets.h"

#include "base/text.h"

GtkWidgetClass *swoop_class_set_template(gpointer widget_class, const char *name)
{
    g_autofree char *path = g_strdup_printf("/app/swoop/Swoop/ui/%s.ui", name);
    gtk_widget_class_set_template_from_resource(widget_class, path);
    return widget_class;
}

void swoop_class_add_signal(gpointer object_class, const char *name)
{
    g_signal_new(name, G_TYPE_FROM_CLASS(object_class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

void swoop_set_accessible_name(gpointer widget, const char *name)
{
    /* Newer GTK gives containers this role, which may not have a name. */
    if (gtk_accessible_get_accessible_role(widget) == GTK_ACCESSIBLE_ROLE_GENERIC)
        g_object_set(widget, "accessible-role", GTK_ACCESSIBLE_ROLE_GROUP, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

void swoop_menu_button_set_label(GtkMenuButton *button, const char *label)
{
    gtk_menu_button_set_label(button, label);
    swoop_set_accessible_name(button, label);
}

void swoop_set_css_class(gpointer widget, const char *css_class, gboolean on)
{
    (on ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(widget, css_class);
}

GtkWidget *swoop_label_new(const char *text, const char *css_class)
{
    GtkWidget *label = gtk_label_new(text);
    gtk_label_set_xalign(GTK_LABEL(label), 0);
    if (css_class != NULL)
        gtk_widget_add_css_class(label, css_class);
    return label;
}

GtkWidget *swoop_button_new(const char *label, const char *action, const char *css_class)
{
    GtkWidget *button = gtk_button_new_with_label(label);
    gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
    if (action != NULL)
        gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
    if (css_class != NULL)
        gtk_widget_add_css_class(button, css_class);
    return button;
}

GtkWidget *swoop_icon_button_new(const char *icon, const char *name)
{
    GtkWidget *button = gtk_button_new_from_icon_name(icon);
    gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
    gtk_widget_add_css_class(button, "flat");
    gtk_widget_set_tooltip_text(button, name);
    swoop_set_accessible_name(button, name);
    return button;
}

static char *as_markup(const char *text)
{
    g_autofree char *clean = swoop_clean_text(text != NULL ? text : "", -1, TRUE);
    return g_markup_escape_text(clean, -1);
}

GtkWidget *swoop_row_new(const char *title, const char *subtitle)
{
    g_autofree char *title_markup = as_markup(title);
    g_autofree char *subtitle_markup = as_markup(subtitle);
    return g_object_new(ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", subtitle_markup,
                        NULL);
}

void swoop_row_set_subtitle(GtkWidget *row, const char *subtitle)
{
    g_autofree char *markup = as_markup(subtitle);
    adw_action_row_set_subtitle(ADW_ACTION_ROW(row), markup);
}

void swoop_row_show_problem(GtkWidget *row, gpointer entry, const GError *error,
                            const char *subtitle)
{
    swoop_set_css_class(entry, "error", error != NULL);
    swoop_row_set_subtitle(row, error != NULL ? error->message : subtitle);
}

GtkWidget *swoop_entry_new(const char *name, const char *placeholder, int chars)
{
    GtkWidget *entry =
        g_object_new(GTK_TYPE_ENTRY, "placeholder-text", placeholder, "width-chars", chars,
                     "max-width-chars", chars, "valign", GTK_ALIGN_CENTER, NULL);
    swoop_set_accessible_name(entry, name);
    return entry;
}

GtkWidget *swoop_list_new(void)
{
    GtkWidget *list = gtk_list_box_new();
    gtk_list_box_set_selection_mode(GTK_LIST_BOX(list), GTK_SELECTION_NONE);
    gtk_widget_add_css_class(list, "boxed-list");
    return list;
}

GtkWidget *swoop_scrolled_new(GtkWidget *child)
{
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", child, "vexpand", TRUE, NULL);
}

GtkWidget *swoop_empty_state_new(const char *icon, const char *title, const char *text)
{
    GtkWidget *page = g_object_new(ADW_TYPE_STATUS_PAGE, "vexpand", TRUE, NULL);
    gtk_widget_add_css_class(page, "compact");
    gtk_widget_add_css_class(page, "empty-state");
    swoop_status_set(page, icon, title, text);
    return page;
}

void swoop_action_add(gpointer map, const char *name, const char *parameter_type, gboolean toggles,
                      GCallback activate, gpointer object)
{
    g_autoptr(GSimpleAction) action =
        toggles ? g_simple_action_new_stateful(name, NULL, g_variant_new_boolean(FALSE))
                : g_simple_action_new(name, (const GVariantType *)parameter_type);
    g_signal_connect_object(action, "activate", activate, object, G_CONNECT_SWAPPED);
    g_action_map_add_action(map, G_ACTION(action));
}

GMenu *swoop_menu_new(const SwoopMenuItem *items)
{
    GMenu *menu = g_menu_new();
    while (items->label != NULL) {
        g_autoptr(GMenu) section = g_menu_new();
        for (; items->label != NULL && items->label[0] != '\0'; items++)
            g_menu_append(section, items->label, items->action);
        g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
        items += items->label != NULL;
    }
    return menu;
}

GtkWidget *swoop_menu_button_new(const char *icon, const char *name, GMenu *menu)
{
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", icon, "menu-model", menu,
                                     "tooltip-text", name, "valign", GTK_ALIGN_CENTER, NULL);
    swoop_set_accessible_name(button, name);
    return button;
}

GtkWidget *swoop_box_new(GtkOrientation orientation, int spacing, ...)
{
    GtkWidget *box = gtk_box_new(orientation, spacing);
    va_list children;
    va_start(children, spacing);
    for (GtkWidget *child; (child = va_arg(children, GtkWidget *)) != NULL;)
        gtk_box_append(GTK_BOX(box), child);
    va_end(children);
    return box;
}

void swoop_list_clear(GtkWidget *list)
{
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(GTK_LIST_BOX(list), 0)) != NULL;)
        gtk_list_box_remove(GTK_LIST_BOX(list), GTK_WIDGET(row));
}

void swoop_status_set(GtkWidget *status_page, const char *icon, const char *title, const char *text)
{
    g_autofree char *markup = as_markup(text);
    g_object_set(status_page, "icon-name", icon, "title", title, "description", markup, NULL);
}

/* The heading is part of the body, since libadwaita 1.7 measures a heading of its own at widths
 * that it does not fit, and GTK warns. */
AdwMessageDialog *swoop_message_dialog_new(gpointer widget, const char *heading, const char *text)
{
    g_autofree char *body = g_markup_printf_escaped(
        "<span size='x-large' weight='ultrabold'>%s</span>\n\n%s", heading, text);
    AdwMessageDialog *dialog =
        g_object_new(ADW_TYPE_MESSAGE_DIALOG, "transient-for", gtk_widget_get_root(widget), "title",
                     heading, "body-use-markup", TRUE, "body", body, NULL);
    swoop_set_accessible_name(dialog, heading);
    return dialog;
}

void swoop_alert(gpointer widget, const char *heading, const char *text)
{
    g_autofree char *clean = swoop_clean_text(text, -1, TRUE);
    AdwMessageDialog *dialog = swoop_message_dialog_new(widget, heading, clean);
    adw_message_dialog_add_response(dialog, "close", "_Close");
    gtk_window_present(GTK_WINDOW(dialog));
}

void swoop_toast(gpointer widget, const char *text)
{
    GtkWidget *overlay = gtk_widget_get_ancestor(widget, ADW_TYPE_TOAST_OVERLAY);
    g_autofree char *markup = as_markup(text);
    if (overlay != NULL)
        adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(overlay), adw_toast_new(markup));
}
