#include "ui/start/start-page.h"

#include <glib/gstdio.h>

#include "ui/document/history.h"
#include "ui/widgets/widgets.h"

struct _SwoopStartPage {
    AdwBin parent_instance;
    GtkWidget *columns, *record, *unsaved, *recent;
};

G_DEFINE_FINAL_TYPE(SwoopStartPage, swoop_start_page, ADW_TYPE_BIN)

static void fill(SwoopStartPage *self);

static void opens(GtkWidget *actionable, const char *path)
{
    gtk_actionable_set_action_target_value(GTK_ACTIONABLE(actionable),
                                           g_variant_new_bytestring(path));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(actionable), "win.open-path");
}

static void on_discard_confirmed(GObject *dialog, const char *response, SwoopStartPage *self)
{
    swoop_history_discard(g_object_get_data(dialog, "path"));
    fill(self);
}

static void on_discard_clicked(GObject *button, SwoopStartPage *self)
{
    AdwMessageDialog *dialog =
        swoop_message_dialog_new(self, "Discard This Recording?", "It cannot be brought back.");
    adw_message_dialog_add_responses(dialog, "keep", "_Keep", "discard", "_Discard Recording",
                                     NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    g_object_set_data_full(G_OBJECT(dialog), "path", g_strdup(g_object_get_data(button, "path")),
                           g_free);
    g_signal_connect_object(dialog, "response::discard", G_CALLBACK(on_discard_confirmed), self, 0);
    gtk_window_present(GTK_WINDOW(dialog));
}

static GtkWidget *unsaved_row_new(SwoopStartPage *self, const char *path)
{
    GStatBuf info = {0};
    g_stat(path, &info);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(info.st_mtime);
    g_autofree char *when = time != NULL ? g_date_time_format(time, "%-d %b %Y, %R") : g_strdup("");
    g_autofree char *size = g_format_size(info.st_size);
    g_autofree char *subtitle = g_strjoin(" · ", when, size, NULL);

    GtkWidget *row = swoop_row_new("Unsaved recording", subtitle),
              *open = swoop_button_new("Open", NULL, NULL);
    GtkWidget *discard = swoop_icon_button_new("user-trash-symbolic", "Discard");
    opens(open, path);
    g_object_set_data_full(G_OBJECT(discard), "path", g_strdup(path), g_free);
    g_signal_connect(discard, "clicked", G_CALLBACK(on_discard_clicked), self);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), open);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), discard);
    return row;
}

static GtkWidget *recent_row_new(SwoopStartPage *self, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = g_path_get_dirname(path);
    GtkWidget *row = swoop_row_new(name, folder);
    g_object_set(row, "title-lines", 1, "subtitle-lines", 1, NULL);
    gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(row), TRUE);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row),
                              gtk_image_new_from_icon_name("go-next-symbolic"));
    opens(row, path);
    return row;
}

static void fill_list(SwoopStartPage *self, GtkWidget *list, char **paths,
                      GtkWidget *(*row_new)(SwoopStartPage *, const char *))
{
    swoop_list_clear(list);
    gtk_widget_set_visible(list, paths[0] != NULL);
    for (char **path = paths; *path != NULL; path++)
        gtk_list_box_append(GTK_LIST_BOX(list), row_new(self, *path));
    g_strfreev(paths);
}

static void fill(SwoopStartPage *self)
{
    fill_list(self, self->unsaved, swoop_history_unsaved(), unsaved_row_new);
    fill_list(self, self->recent, swoop_history_recent(), recent_row_new);
}

GtkWidget *swoop_start_page_new(SwoopSetup *setup)
{
    SwoopStartPage *self = g_object_new(SWOOP_TYPE_START_PAGE, NULL);
    gtk_box_append(GTK_BOX(self->columns), GTK_WIDGET(setup));
    g_signal_connect(self, "map", G_CALLBACK(fill), NULL);
    return GTK_WIDGET(self);
}

static gboolean start_page_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(SWOOP_START_PAGE(widget)->record);
}

static void swoop_start_page_class_init(SwoopStartPageClass *class)
{
    GtkWidgetClass *widget = swoop_class_set_template(class, "start-page");
    widget->grab_focus = start_page_grab_focus;
    gtk_widget_class_bind_template_child(widget, SwoopStartPage, columns);
    gtk_widget_class_bind_template_child(widget, SwoopStartPage, record);
    gtk_widget_class_bind_template_child(widget, SwoopStartPage, unsaved);
    gtk_widget_class_bind_template_child(widget, SwoopStartPage, recent);
}

static void swoop_start_page_init(SwoopStartPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
