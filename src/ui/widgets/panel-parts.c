#include "ui/widgets/panel-parts.h"

#include "ui/widgets/widgets.h"

#define STATE_KEY "swoop-state"
#define MAIN_KEY "swoop-main"

GtkStack *swoop_pages_new(GtkWidget *content, GtkWidget *empty, gpointer state,
                          GDestroyNotify free_state)
{
    GtkStack *pages =
        g_object_new(GTK_TYPE_STACK, "hhomogeneous", FALSE, "vhomogeneous", FALSE, NULL);
    gtk_stack_add_named(pages, content, "content");
    if (empty != NULL)
        gtk_stack_add_named(pages, empty, "empty");
    g_object_set_data_full(G_OBJECT(pages), STATE_KEY, state, free_state);
    return pages;
}

gpointer swoop_state_of(gpointer pages)
{
    return g_object_get_data(pages, STATE_KEY);
}

void swoop_panel_set_main(gpointer panel, gpointer widget)
{
    g_object_set_data(panel, MAIN_KEY, widget);
    GtkWidget *parent = gtk_widget_get_parent(widget);
    if (GTK_IS_VIEWPORT(parent)) /* else a tall picture jumps when it is clicked */
        gtk_viewport_set_scroll_to_focus(GTK_VIEWPORT(parent), FALSE);
}

gboolean swoop_panel_focus_main(gpointer panel)
{
    GtkWidget *widget = g_object_get_data(panel, MAIN_KEY);
    return widget != NULL && gtk_widget_get_mapped(widget) && gtk_widget_grab_focus(widget);
}

GtkLabel *swoop_line_new(const char *css_class)
{
    GtkLabel *label = GTK_LABEL(swoop_label_new("", css_class));
    gtk_label_set_ellipsize(label, PANGO_ELLIPSIZE_END);
    return label;
}

GtkWidget *swoop_tool_new(const char *icon, const char *name, GCallback clicked, gpointer data)
{
    GtkWidget *button = swoop_icon_button_new(icon, name);
    g_signal_connect_swapped(button, "clicked", clicked, data);
    return button;
}

GtkToggleButton *swoop_toggle_new(const char *label, const char *tip, GCallback toggled,
                                  gpointer data)
{
    GtkToggleButton *toggle =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", label, "tooltip-text", tip, NULL);
    g_signal_connect_swapped(toggle, "toggled", toggled, data);
    return toggle;
}

gpointer swoop_control(gpointer widget, gpointer controller, gpointer data, ...)
{
    va_list pairs;
    va_start(pairs, data);
    for (const char *signal; (signal = va_arg(pairs, const char *)) != NULL;)
        g_signal_connect_swapped(controller, signal, va_arg(pairs, GCallback), data);
    va_end(pairs);
    gtk_widget_add_controller(widget, controller);
    return controller;
}
