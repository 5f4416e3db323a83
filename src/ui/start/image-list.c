#include "ui/start/image-list.h"

#include <string.h>

#include "ui/widgets/widgets.h"

#define ENTRY_CHARS 12

static guint index_of(GtkWidget *widget)
{
    return gtk_list_box_row_get_index(
        GTK_LIST_BOX_ROW(gtk_widget_get_ancestor(widget, GTK_TYPE_LIST_BOX_ROW)));
}

static void on_offset_edited(GtkWidget *entry, SwoopOptionsModel *options)
{
    GtkWidget *row = gtk_widget_get_ancestor(entry, ADW_TYPE_ACTION_ROW);
    g_auto(GStrv) elves = g_strdupv(swoop_options_model_config(options)->elves);
    g_autofree char *offset = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(entry))));
    g_autofree char *path = swoop_config_image_path(elves[index_of(entry)]);
    g_autofree char *spec = g_strconcat(path, offset[0] != '\0' ? "@" : "", offset, NULL);
    g_autofree char *parsed = swoop_config_image_path(spec), *folder = g_path_get_dirname(path);
    gboolean valid = g_str_equal(parsed, path);
    g_autoptr(GError) error = valid ? NULL
                                    : g_error_new(G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                                                  "“%s” is not an offset such as 0x8000.", offset);
    swoop_row_show_problem(row, entry, error, folder);

    g_free(elves[index_of(entry)]);
    elves[index_of(entry)] = g_strdup(valid ? spec : path);
    g_object_set_data(G_OBJECT(gtk_widget_get_parent(row)), "editing", entry);
    swoop_options_model_set_elves(options, elves);
    g_object_set_data(G_OBJECT(gtk_widget_get_parent(row)), "editing", NULL);
}

static void on_remove_image(GtkWidget *button, SwoopOptionsModel *options)
{
    g_auto(GStrv) elves = g_strdupv(swoop_options_model_config(options)->elves);
    char **elf = elves + index_of(button);
    for (g_free(*elf); *elf != NULL; elf++)
        elf[0] = elf[1];
    swoop_options_model_set_elves(options, elves);
}

static GtkWidget *image_row_new(SwoopOptionsModel *options, const char *spec)
{
    g_autofree char *path = swoop_config_image_path(spec);
    g_autofree char *name = g_path_get_basename(path), *folder = g_path_get_dirname(path);
    GtkWidget *row = swoop_row_new(name, folder);
    GtkWidget *offset = swoop_entry_new("Offset", "No offset", ENTRY_CHARS);
    GtkWidget *remove = swoop_icon_button_new("user-trash-symbolic", "Remove Image");
    if (spec[strlen(path)] == '@')
        gtk_editable_set_text(GTK_EDITABLE(offset), spec + strlen(path) + 1);
    g_signal_connect(offset, "changed", G_CALLBACK(on_offset_edited), options);
    g_signal_connect(remove, "clicked", G_CALLBACK(on_remove_image), options);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), offset);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), remove);
    return row;
}

static void show_images(GtkWidget *list, SwoopOptionsModel *options)
{
    char **elves = swoop_options_model_config(options)->elves;
    char **shown = g_object_get_data(G_OBJECT(list), "shown");
    gboolean same = shown != NULL && elves != NULL &&
                    g_strv_equal((const char *const *)shown, (const char *const *)elves);
    g_object_set_data_full(G_OBJECT(list), "shown", g_strdupv(elves), (GDestroyNotify)g_strfreev);
    if (same || g_object_get_data(G_OBJECT(list), "editing") != NULL)
        return;
    swoop_list_clear(list);
    gtk_widget_set_visible(list, elves != NULL);
    for (; elves != NULL && *elves != NULL; elves++)
        gtk_list_box_append(GTK_LIST_BOX(list), image_row_new(options, *elves));
}

GtkWidget *swoop_image_list_new(SwoopOptionsModel *options)
{
    GtkWidget *list = swoop_list_new();
    show_images(list, options);
    SWOOP_CONNECT(options, "changed", show_images, list);
    return list;
}
