#include "ui/dialogs/preferences-dialog.h"

#include "ui/dialogs/dialog.h"
#include "ui/document/preferences.h"

G_DECLARE_FINAL_TYPE(SwoopPreferencesDialog, swoop_preferences_dialog, SWOOP, PREFERENCES_DIALOG,
                     SwoopDialog)

struct _SwoopPreferencesDialog {
    SwoopDialog parent_instance;
    GtkWidget *colours, *editor_row, *editor;
};

G_DEFINE_FINAL_TYPE(SwoopPreferencesDialog, swoop_preferences_dialog, SWOOP_TYPE_DIALOG)

static void on_colours_chosen(AdwComboRow *row)
{
    if (adw_combo_row_get_selected(row) != GTK_INVALID_LIST_POSITION)
        g_settings_set_enum(swoop_preferences(), "color-scheme", adw_combo_row_get_selected(row));
}

static void check_editor(SwoopPreferencesDialog *self)
{
    g_autoptr(GError) error = NULL;
    g_strfreev(swoop_editor_argv(gtk_editable_get_text(GTK_EDITABLE(self->editor)), "", 1, &error));
    swoop_row_show_problem(
        self->editor_row, self->editor, error,
        "{file} and {line} are filled in. Leave it empty for the desktop’s editor.");
}

void swoop_preferences_dialog_show(GtkWindow *parent)
{
    SwoopPreferencesDialog *self =
        g_object_new(swoop_preferences_dialog_get_type(), "transient-for", parent, NULL);
    g_settings_bind(swoop_preferences(), "editor", self->editor, "text", G_SETTINGS_BIND_DEFAULT);
    check_editor(self);
    adw_combo_row_set_selected(ADW_COMBO_ROW(self->colours),
                               g_settings_get_enum(swoop_preferences(), "color-scheme"));
    g_signal_connect(self->colours, "notify::selected", G_CALLBACK(on_colours_chosen), NULL);
    gtk_window_present(GTK_WINDOW(self));
}

static void swoop_preferences_dialog_class_init(SwoopPreferencesDialogClass *class)
{
    GtkWidgetClass *widget = swoop_class_set_template(class, "preferences-dialog");
    gtk_widget_class_bind_template_child(widget, SwoopPreferencesDialog, colours);
    gtk_widget_class_bind_template_child(widget, SwoopPreferencesDialog, editor_row);
    gtk_widget_class_bind_template_child(widget, SwoopPreferencesDialog, editor);
    gtk_widget_class_bind_template_callback(widget, check_editor);
}

static void swoop_preferences_dialog_init(SwoopPreferencesDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
