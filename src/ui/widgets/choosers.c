#include "ui/widgets/choosers.h"

#define OPTION_ID "option"

static void on_response(GtkNativeDialog *dialog, int response, gpointer owner)
{
    GtkFileChooser *chooser = GTK_FILE_CHOOSER(dialog);
    g_autoptr(GListModel) files =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files(chooser) : NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; files != NULL && i < g_list_model_get_n_items(files); i++) {
        g_autoptr(GFile) file = g_list_model_get_item(files, i);
        if (g_file_peek_path(file) != NULL)
            g_strv_builder_add(builder, g_file_peek_path(file));
    }
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    const SwoopChosenFunc *func = g_object_get_data(G_OBJECT(dialog), "func");
    gboolean has_option = g_object_get_data(G_OBJECT(dialog), OPTION_ID) != NULL;
    if (paths[0] != NULL)
        (*func)(owner, paths,
                has_option &&
                    g_strcmp0(gtk_file_chooser_get_choice(chooser, OPTION_ID), "false") != 0);
}

static void add_filter(GtkFileChooser *chooser, const char *name, const char *patterns)
{
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
    g_auto(GStrv) list = g_strsplit(patterns, " ", -1);
    gtk_file_filter_set_name(filter, name);
    for (char **pattern = list; *pattern != NULL; pattern++)
        gtk_file_filter_add_pattern(filter, *pattern);
    gtk_file_chooser_add_filter(chooser, filter);
}

void swoop_choose(gpointer owner_widget, const SwoopChooser *chooser, SwoopChosenFunc func)
{
    GtkFileChooserNative *native = gtk_file_chooser_native_new(
        chooser->title, GTK_WINDOW(gtk_widget_get_root(owner_widget)), chooser->action, NULL, NULL);
    GtkFileChooser *dialog = GTK_FILE_CHOOSER(native);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(native), TRUE);
    if (chooser->several)
        gtk_file_chooser_set_select_multiple(dialog, TRUE);
    if (chooser->name != NULL)
        gtk_file_chooser_set_current_name(dialog, chooser->name);
    if (chooser->patterns != NULL) {
        add_filter(dialog, chooser->filter_name, chooser->patterns);
        add_filter(dialog, "All Files", "*");
    }
    if (chooser->option != NULL) {
        gtk_file_chooser_add_choice(dialog, OPTION_ID, chooser->option, NULL, NULL);
        g_object_set_data(G_OBJECT(native), OPTION_ID, native);
        gtk_file_chooser_set_choice(dialog, OPTION_ID, "true");
    }

    g_object_set_data_full(G_OBJECT(native), "func", g_memdup2(&func, sizeof func), g_free);
    g_signal_connect_object(native, "response", G_CALLBACK(on_response), owner_widget, 0);
    g_signal_connect_after(native, "response", G_CALLBACK(g_object_unref), NULL);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(native));
}
