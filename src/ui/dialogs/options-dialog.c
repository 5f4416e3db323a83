#include "ui/dialogs/options-dialog.h"

#include "ui/dialogs/dialog.h"
#include "ui/start/image-list.h"
#include "ui/start/option-rows.h"
#include "ui/widgets/choosers.h"

G_DECLARE_FINAL_TYPE(SwoopOptionsDialog, swoop_options_dialog, SWOOP, OPTIONS_DIALOG, SwoopDialog)

struct _SwoopOptionsDialog {
    SwoopDialog parent_instance;
    AdwPreferencesGroup *samples, *board;
    GtkWidget *record, *images, *apply;
    SwoopOptionsModel *options; /* the parent's */
};

G_DEFINE_FINAL_TYPE(SwoopOptionsDialog, swoop_options_dialog, SWOOP_TYPE_DIALOG)

static void add_images(gpointer self, char **paths, gboolean option)
{
    SwoopOptionsModel *options = SWOOP_OPTIONS_DIALOG(self)->options;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (swoop_options_model_config(options)->elves != NULL)
        g_strv_builder_addv(builder, (const char **)swoop_options_model_config(options)->elves);
    g_strv_builder_addv(builder, (const char **)paths);
    g_auto(GStrv) elves = g_strv_builder_end(builder);
    swoop_options_model_set_elves(options, elves);
}

static void on_add_image(SwoopOptionsDialog *self)
{
    swoop_choose(self,
                 &(SwoopChooser){"Add an Image", GTK_FILE_CHOOSER_ACTION_OPEN, .several = TRUE},
                 add_images);
}

/* Closes the dialog, and then activates one of its parent's actions. */
static void on_done(SwoopOptionsDialog *self, GtkWidget *button)
{
    GtkWidget *parent = GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(self)));
    const char *action = button == self->record ? "win.record-anew" : "win.apply-images";
    gtk_window_close(GTK_WINDOW(self));
    gtk_widget_activate_action(parent, action, NULL);
}

void swoop_options_dialog_show(GtkWindow *parent, SwoopOptionsModel *options, gboolean in_session)
{
    SwoopOptionsDialog *self =
        g_object_new(swoop_options_dialog_get_type(), "transient-for", parent, NULL);
    self->options = options;
    GtkWidget *images = swoop_image_list_new(options);
    adw_bin_set_child(ADW_BIN(self->images), images);
    gtk_button_set_label(GTK_BUTTON(self->record), in_session ? "Record Anew" : "Record");
    gtk_widget_set_visible(GTK_WIDGET(self->samples), in_session);
    if (in_session) {
        adw_preferences_group_add(self->samples, swoop_mode_list_new(options));
        g_object_bind_property(images, "visible", self->apply, "visible", G_BINDING_SYNC_CREATE);
    }
    SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_OVERRIDES)
        if (!(option->flags & SWOOP_OPTION_UNDER_MODE))
            adw_preferences_group_add(self->board, swoop_option_row_new(options, option));
    gtk_window_present(GTK_WINDOW(self));
}

static void swoop_options_dialog_class_init(SwoopOptionsDialogClass *class)
{
    GtkWidgetClass *widget = swoop_class_set_template(class, "options-dialog");
    gtk_widget_class_bind_template_child(widget, SwoopOptionsDialog, samples);
    gtk_widget_class_bind_template_child(widget, SwoopOptionsDialog, board);
    gtk_widget_class_bind_template_child(widget, SwoopOptionsDialog, record);
    gtk_widget_class_bind_template_child(widget, SwoopOptionsDialog, images);
    gtk_widget_class_bind_template_child(widget, SwoopOptionsDialog, apply);
    gtk_widget_class_bind_template_callback(widget, on_add_image);
    gtk_widget_class_bind_template_callback(widget, on_done);
}

static void swoop_options_dialog_init(SwoopOptionsDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
