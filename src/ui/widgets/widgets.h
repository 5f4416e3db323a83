/* Small widgets that recur. Text given to these is shown as it is, never as markup. */
#pragma once

#include <adwaita.h>

#define SWOOP_APP_ID "app.swoop.Swoop"

/* Gives a widget's class the template data/ui/NAME.ui. Returns the class. */
GtkWidgetClass *swoop_class_set_template(gpointer widget_class, const char *name);

/* A signal without parameters. */
void swoop_class_add_signal(gpointer object_class, const char *name);

/* Calls `handler` with `object` first, for as long as that object lives. */
#define SWOOP_CONNECT(source, signal, handler, object)                                             \
    g_signal_connect_object(source, signal, G_CALLBACK(handler), object, G_CONNECT_SWAPPED)

void swoop_set_accessible_name(gpointer widget, const char *name);
void swoop_set_css_class(gpointer widget, const char *css_class, gboolean on);

/* The label is also its accessible name, which newer GTK would take from the tooltip. */
void swoop_menu_button_set_label(GtkMenuButton *button, const char *label);

/* `css_class` may be NULL. */
GtkWidget *swoop_label_new(const char *text, const char *css_class);
GtkWidget *swoop_button_new(const char *label, const char *action, const char *css_class);
GtkWidget *swoop_icon_button_new(const char *icon, const char *name);
GtkWidget *swoop_row_new(const char *title, const char *subtitle);
void swoop_row_set_subtitle(GtkWidget *row, const char *subtitle);

/* Marks a row's entry and says why beside it; without an error, shows `subtitle` again. */
void swoop_row_show_problem(GtkWidget *row, gpointer entry, const GError *error,
                            const char *subtitle);

GtkWidget *swoop_entry_new(const char *name, const char *placeholder, int chars);
GtkWidget *swoop_list_new(void);
GtkWidget *swoop_scrolled_new(GtkWidget *child);

/* What a panel shows in place of its content: an AdwStatusPage that fits a small tile. */
GtkWidget *swoop_empty_state_new(const char *icon, const char *title, const char *text);

/* Calls `activate` with `object` and the parameter, which a toggle cannot have. */
void swoop_action_add(gpointer map, const char *name, const char *parameter_type, gboolean toggles,
                      GCallback activate, gpointer object);

/* A list ends with a NULL label, and an empty one starts a new section. */
typedef struct {
    const char *label;
    const char *action;
} SwoopMenuItem;

GMenu *swoop_menu_new(const SwoopMenuItem *items);

/* `menu` may be NULL. */
GtkWidget *swoop_menu_button_new(const char *icon, const char *name, GMenu *menu);

/* The children follow, ending in NULL. */
GtkWidget *swoop_box_new(GtkOrientation orientation, int spacing, ...) G_GNUC_NULL_TERMINATED;

void swoop_list_clear(GtkWidget *list);
void swoop_status_set(GtkWidget *status_page, const char *icon, const char *title,
                      const char *text);

/* A dialog over the window that holds `widget`, to which the caller adds responses. */
AdwMessageDialog *swoop_message_dialog_new(gpointer widget, const char *heading, const char *text);

/* Says what went wrong, over the window that holds `widget`. */
void swoop_alert(gpointer widget, const char *heading, const char *text);

/* Shows it in the window that holds `widget`. */
void swoop_toast(gpointer widget, const char *text);
