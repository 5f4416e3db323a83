#include "ui/panel-parts.h"

#define STATE_KEY "swoop-state"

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

GtkLabel *swoop_status_line_new(void)
{
    GtkLabel *label =
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(label), "status-line");
    return label;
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
