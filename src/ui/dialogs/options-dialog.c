#include "ui/dialogs/options-dialog.h"

#include "ui/start/image-list.h"
#include "ui/start/option-rows.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/widgets.h"

static void add_images(gpointer list, char **paths, gboolean option)
{
    SwoopOptionsModel *options = g_object_get_data(list, "options");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (swoop_options_model_config(options)->elves != NULL)
        g_strv_builder_addv(builder, (const char **)swoop_options_model_config(options)->elves);
    g_strv_builder_addv(builder, (const char **)paths);
    g_auto(GStrv) elves = g_strv_builder_end(builder);
    swoop_options_model_set_elves(options, elves);
}

static void on_add_image(GtkWidget *list)
{
    swoop_choose(list,
                 &(SwoopChooser){"Add an Image", GTK_FILE_CHOOSER_ACTION_OPEN, .several = TRUE},
                 add_images);
}

static void on_leave(GtkWidget *button, const char *action)
{
    GtkWindow *dialog = GTK_WINDOW(gtk_widget_get_root(button));
    GtkWindow *parent = gtk_window_get_transient_for(dialog);
    gtk_window_close(dialog);
    gtk_widget_activate_action(GTK_WIDGET(parent), action, NULL);
}

/* Closes the dialog, and then activates one of its parent's actions. */
static GtkWidget *leaving_button_new(const char *label, const char *action, const char *css_class)
{
    GtkWidget *button = swoop_button_new(label, NULL, css_class);
    g_signal_connect(button, "clicked", G_CALLBACK(on_leave), (gpointer)action);
    return button;
}

static void add_images_group(GtkWidget *page, SwoopOptionsModel *options, gboolean in_session)
{
    AdwPreferencesGroup *group = swoop_group_add(
        page, "Images",
        "Every ELF that runs on the board, and how far each was moved from where it was linked");
    GtkWidget *list = swoop_image_list_new(options), *add = swoop_button_new("Add…", NULL, NULL);
    g_object_set_data(G_OBJECT(list), "options", options);
    g_signal_connect_swapped(add, "clicked", G_CALLBACK(on_add_image), list);
    adw_preferences_group_set_header_suffix(group, add);
    adw_preferences_group_add(group, list);
    if (!in_session)
        return;
    GtkWidget *apply = leaving_button_new("Apply to the Samples Shown", "win.apply-images", NULL);
    g_object_set(apply, "halign", GTK_ALIGN_END, "margin-top", 12, NULL);
    g_object_bind_property(list, "visible", apply, "visible", G_BINDING_SYNC_CREATE);
    adw_preferences_group_add(group, apply);
}

void swoop_options_dialog_show(GtkWindow *parent, SwoopOptionsModel *options, gboolean in_session)
{
    GtkWidget *page = adw_preferences_page_new();
    if (in_session)
        adw_preferences_group_add(swoop_group_add(page, "Samples", NULL),
                                  swoop_mode_list_new(options));
    AdwPreferencesGroup *board = swoop_group_add(
        page, "Board", "Swoop finds these out by itself. What you set is kept for this firmware.");
    SWOOP_FOR_OPTIONS (option, SWOOP_OPTION_OVERRIDES)
        if (!(option->flags & SWOOP_OPTION_UNDER_MODE))
            adw_preferences_group_add(board, swoop_option_row_new(options, option));
    add_images_group(page, options, in_session);

    GtkWindow *dialog = swoop_dialog_new(parent, "Recording Options",
                                         leaving_button_new(in_session ? "Record Anew" : "Record",
                                                            "win.record-anew", "suggested-action"),
                                         page);
    gtk_window_present(dialog);
}
