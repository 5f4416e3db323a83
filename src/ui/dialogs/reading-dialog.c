#include "ui/dialogs/reading-dialog.h"

#include "model/file/session-file.h"
#include "ui/dialogs/dialog.h"
#include "ui/document/wording.h"
#include "ui/start/option-rows.h"

G_DECLARE_FINAL_TYPE(SwoopReadingDialog, swoop_reading_dialog, SWOOP, READING_DIALOG, SwoopDialog)

struct _SwoopReadingDialog {
    SwoopDialog parent_instance;
    AdwPreferencesGroup *any, *liteos;
    SwoopDocument *document; /* the parent's */
    SwoopOptionsModel *options;
    GData *rows; /* by their options' keys */
};

G_DEFINE_FINAL_TYPE(SwoopReadingDialog, swoop_reading_dialog, SWOOP_TYPE_DIALOG)

gboolean swoop_reading_dialog_applies(SwoopDocument *document)
{
    const char *file = swoop_document_config(document)->file;
    return swoop_document_path(document) != NULL && file != NULL && !g_str_equal(file, "-") &&
           !g_str_has_suffix(file, SWOOP_SESSION_SUFFIX);
}

static void on_read_again(SwoopReadingDialog *self)
{
    const SwoopOption *unreadable = swoop_options_model_unreadable(self->options, NULL);
    const SwoopConfig *config = swoop_options_model_config(self->options);
    g_autoptr(GError) error = NULL;
    if (unreadable != NULL) {
        gtk_widget_grab_focus(adw_action_row_get_activatable_widget(
            g_datalist_get_data(&self->rows, unreadable->key)));
    } else if (!swoop_config_check(config, &error)) {
        g_autofree char *message = swoop_word_for_window(error->message);
        swoop_toast(self->any, message);
    } else {
        swoop_document_start(self->document, config);
        gtk_window_close(GTK_WINDOW(self));
    }
}

void swoop_reading_dialog_show(GtkWindow *parent, SwoopDocument *document)
{
    SwoopReadingDialog *self =
        g_object_new(swoop_reading_dialog_get_type(), "transient-for", parent, NULL);
    self->document = document;
    self->options = swoop_options_model_new_for_file(swoop_document_config(document));
    SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_READS_ANY | SWOOP_OPTION_READS_LITEOS) {
        GtkWidget *row = swoop_option_row_new(self->options, option);
        g_datalist_set_data(&self->rows, option->key, row);
        adw_preferences_group_add(option->flags & SWOOP_OPTION_READS_ANY ? self->any : self->liteos,
                                  row);
    }
    gtk_window_present(GTK_WINDOW(self));
}

static void finalize(GObject *object)
{
    g_object_unref(SWOOP_READING_DIALOG(object)->options);
    g_datalist_clear(&SWOOP_READING_DIALOG(object)->rows);
    G_OBJECT_CLASS(swoop_reading_dialog_parent_class)->finalize(object);
}

static void swoop_reading_dialog_class_init(SwoopReadingDialogClass *class)
{
    GtkWidgetClass *widget = swoop_class_set_template(class, "reading-dialog");
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_bind_template_child(widget, SwoopReadingDialog, any);
    gtk_widget_class_bind_template_child(widget, SwoopReadingDialog, liteos);
    gtk_widget_class_bind_template_callback(widget, on_read_again);
}

static void swoop_reading_dialog_init(SwoopReadingDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
