#include "ui/dialogs/reading-dialog.h"

#include "model/file/session-file.h"
#include "ui/document/wording.h"
#include "ui/start/option-rows.h"
#include "ui/widgets/widgets.h"

gboolean swoop_reading_dialog_applies(SwoopDocument *document)
{
    const char *file = swoop_document_config(document)->file;
    return swoop_document_path(document) != NULL && file != NULL && !g_str_equal(file, "-") &&
           !g_str_has_suffix(file, SWOOP_SESSION_SUFFIX);
}

static GtkWidget *first_problem(GtkWidget *widget)
{
    GtkWidget *found = gtk_widget_has_css_class(widget, "error") ? widget : NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(widget); found == NULL && child != NULL;
         child = gtk_widget_get_next_sibling(child))
        found = first_problem(child);
    return found;
}

static void on_read_again(GtkWidget *button, SwoopDocument *document)
{
    GtkWidget *dialog = GTK_WIDGET(gtk_widget_get_root(button)), *problem = first_problem(dialog);
    if (problem != NULL) {
        gtk_widget_grab_focus(problem);
        return;
    }
    const SwoopConfig *config =
        swoop_options_model_config(g_object_get_data(G_OBJECT(dialog), "options"));
    g_autoptr(GError) error = NULL;
    if (!swoop_config_check(config, &error)) {
        g_autofree char *message = swoop_word_for_window(error->message);
        swoop_toast(button, message);
        return;
    }
    swoop_document_start(document, config);
    gtk_window_close(GTK_WINDOW(dialog));
}

void swoop_reading_dialog_show(GtkWindow *parent, SwoopDocument *document)
{
    SwoopOptionsModel *options = swoop_options_model_new_for_file(swoop_document_config(document));
    GtkWidget *page = adw_preferences_page_new();
    AdwPreferencesGroup *any = swoop_group_add(
        page, "Capture", "For a timeline, give the clock. SWO also needs the interval.");
    AdwPreferencesGroup *liteos = swoop_group_add(page, "LiteOS", NULL);
    SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_READS_ANY | SWOOP_OPTION_READS_LITEOS)
        adw_preferences_group_add(option->flags & SWOOP_OPTION_READS_ANY ? any : liteos,
                                  swoop_option_row_new(options, option));

    GtkWidget *again = swoop_button_new("Read Again", NULL, "suggested-action");
    g_signal_connect(again, "clicked", G_CALLBACK(on_read_again), document);
    GtkWindow *dialog = swoop_dialog_new(parent, "Reading Options", again, page);
    g_object_set_data_full(G_OBJECT(dialog), "options", options, g_object_unref);
    gtk_window_present(dialog);
}
