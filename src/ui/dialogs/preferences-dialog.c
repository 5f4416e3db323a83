#include "ui/dialogs/preferences-dialog.h"

#include "ui/document/preferences.h"
#include "ui/widgets/widgets.h"

#define EDITOR_HELP "{file} and {line} are filled in. Leave it empty for the desktop’s editor."

static const struct {
    const char *value;
    const char *title;
    AdwColorScheme scheme;
} themes[] = {
    {NULL, "Follow the system", ADW_COLOR_SCHEME_DEFAULT},
    {"light", "Light", ADW_COLOR_SCHEME_FORCE_LIGHT},
    {"dark", "Dark", ADW_COLOR_SCHEME_FORCE_DARK},
};

static guint chosen_theme(void)
{
    g_autofree char *value = swoop_preference_get(SWOOP_PREFERENCE_THEME);
    guint index = G_N_ELEMENTS(themes) - 1;
    while (index > 0 && g_strcmp0(themes[index].value, value) != 0)
        index--;
    return index;
}

void swoop_apply_theme(void)
{
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                       themes[chosen_theme()].scheme);
}

static void on_theme_chosen(AdwComboRow *row)
{
    guint index = adw_combo_row_get_selected(row);
    if (index >= G_N_ELEMENTS(themes))
        return;
    swoop_preference_set(SWOOP_PREFERENCE_THEME, themes[index].value);
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(), themes[index].scheme);
}

static GtkWidget *theme_row_new(void)
{
    g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(themes); i++)
        gtk_string_list_append(titles, themes[i].title);
    GtkWidget *row = g_object_new(ADW_TYPE_COMBO_ROW, "title", "Colours", "model", titles, NULL);
    adw_combo_row_set_selected(ADW_COMBO_ROW(row), chosen_theme());
    g_signal_connect(row, "notify::selected", G_CALLBACK(on_theme_chosen), NULL);
    return row;
}

static void on_editor_edited(GtkWidget *row, GtkEditable *entry)
{
    g_autoptr(GError) error = NULL;
    swoop_preference_set(SWOOP_PREFERENCE_EDITOR, gtk_editable_get_text(entry));
    g_strfreev(swoop_preferences_editor_argv("", 1, &error));
    swoop_row_show_problem(row, entry, error, EDITOR_HELP);
}

static GtkWidget *editor_row_new(void)
{
    g_autofree char *command = swoop_preference_get(SWOOP_PREFERENCE_EDITOR);
    GtkWidget *row = swoop_row_new("Editor", EDITOR_HELP);
    GtkWidget *entry = swoop_entry_new("Editor", "code -g {file}:{line}", 22);
    gtk_editable_set_text(GTK_EDITABLE(entry), command != NULL ? command : "");
    g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_editor_edited), row);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), entry);
    return row;
}

void swoop_preferences_dialog_show(GtkWindow *parent)
{
    AdwPreferencesGroup *group = ADW_PREFERENCES_GROUP(adw_preferences_group_new());
    adw_preferences_group_add(group, theme_row_new());
    adw_preferences_group_add(group, editor_row_new());
    GtkWidget *page = adw_preferences_page_new();
    adw_preferences_page_add(ADW_PREFERENCES_PAGE(page), group);
    GtkWindow *dialog = swoop_dialog_new(parent, "Preferences", NULL, page);
    gtk_window_set_default_size(dialog, 620, 320);
    gtk_window_present(dialog);
}
