/* What a panel is put together from when it needs no widget type of its own. */
#pragma once

#include <gtk/gtk.h>

/* A stack of the pages "content" and, unless NULL, "empty", which keeps the panel's state and frees
 * it. */
GtkStack *swoop_pages_new(GtkWidget *content, GtkWidget *empty, gpointer state,
                          GDestroyNotify free_state);
gpointer swoop_state_of(gpointer pages);

/* Names the widget that gets the focus when the panel is raised, in place of its first control. */
void swoop_panel_set_main(gpointer panel, gpointer widget);
gboolean swoop_panel_focus_main(gpointer panel); /* FALSE if no such widget is in sight */

/* An empty label for one line of text, which is shortened to fit. */
GtkLabel *swoop_line_new(const char *css_class);

/* An icon button and a toggle button. Each calls its handler with `data` first. */
GtkWidget *swoop_tool_new(const char *icon, const char *name, GCallback clicked, gpointer data);
GtkToggleButton *swoop_toggle_new(const char *label, const char *tip, GCallback toggled,
                                  gpointer data);

/* Adds an event controller to `widget`. Pairs of a signal and its handler follow, ending in NULL;
 * each handler gets `data` first. Returns the controller. */
gpointer swoop_control(gpointer widget, gpointer controller, gpointer data,
                       ...) G_GNUC_NULL_TERMINATED;
