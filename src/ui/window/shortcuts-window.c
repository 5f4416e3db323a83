/* Binds the window's own keys, and lists all keys in the shortcuts window. */
#include "ui/window/shortcuts-window.h"

#include "ui/dialogs/dialog.h"
#include "ui/panels/panels.h"
#include "ui/widgets/shortcuts.h"

#define COLUMNS 2

void swoop_shortcuts_bind(GtkApplication *application)
{
    for (const SwoopShortcut *row = swoop_shortcuts; row->title != NULL; row++)
        if (swoop_shortcut_acts_in(row, "win.") || swoop_shortcut_acts_in(row, "tiles."))
            gtk_application_set_accels_for_action(application, row->action,
                                                  (const char *[]){row->keys, NULL});
    for (const SwoopPanel *panel = swoop_panels; panel->id != NULL; panel++) {
        g_autofree char *action = g_strconcat("tiles.open::", panel->id, NULL);
        gtk_application_set_accels_for_action(application, action,
                                              (const char *[]){panel->key, NULL});
    }
}

/* Starts a group in the column that is shortest so far. */
static GtkWidget *add_group(GtkWidget *columns, const char *title)
{
    GtkWidget *shortest = NULL;
    int least = G_MAXINT, height;
    for (GtkWidget *column = gtk_widget_get_first_child(columns); column != NULL;
         column = gtk_widget_get_next_sibling(column)) {
        gtk_widget_measure(column, GTK_ORIENTATION_VERTICAL, -1, &height, NULL, NULL, NULL);
        shortest = height < least ? column : shortest;
        least = MIN(height, least);
    }
    GtkWidget *group =
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 4, swoop_label_new(title, "heading"), NULL);
    gtk_box_append(GTK_BOX(shortest), group);
    return group;
}

static void add_row(GtkWidget *group, const char *title, const char *keys)
{
    GtkWidget *label = swoop_label_new(title, NULL);
    g_object_set(label, "hexpand", TRUE, "wrap", TRUE, NULL);
    gtk_box_append(GTK_BOX(group), swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12, label,
                                                 gtk_shortcut_label_new(keys), NULL));
}

/* Not a GtkShortcutsWindow, whose page buttons get a negative size under libadwaita 1.2. */
void swoop_shortcuts_show(GtkWindow *parent)
{
    GtkWidget *columns = g_object_new(GTK_TYPE_BOX, "spacing", 48, "homogeneous", TRUE, NULL);
    gtk_widget_add_css_class(columns, "shortcuts");
    for (int i = 0; i < COLUMNS; i++)
        gtk_box_append(GTK_BOX(columns), gtk_box_new(GTK_ORIENTATION_VERTICAL, 24));

    GtkWidget *group = NULL;
    for (const SwoopShortcut *row = swoop_shortcuts; row->title != NULL; row++) {
        if (row->keys == NULL)
            group = add_group(columns, row->title);
        else
            add_row(group, row->title, row->keys);
    }
    group = add_group(columns, "Panels");
    for (const SwoopPanel *panel = swoop_panels; panel->id != NULL; panel++)
        if (panel->key != NULL)
            add_row(group, panel->title, panel->key);

    gtk_window_present(g_object_new(SWOOP_TYPE_DIALOG, "transient-for", parent, "title",
                                    "Keyboard Shortcuts", "default-width", 900, "body",
                                    swoop_scrolled_new(columns), NULL));
}
