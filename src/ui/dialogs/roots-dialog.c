#include "ui/dialogs/roots-dialog.h"

#include "ui/widgets/choosers.h"
#include "ui/widgets/widgets.h"

#define SWOOP_TYPE_ROOTS_DIALOG (swoop_roots_dialog_get_type())
G_DECLARE_FINAL_TYPE(SwoopRootsDialog, swoop_roots_dialog, SWOOP, ROOTS_DIALOG,
                     AdwPreferencesWindow)

struct _SwoopRootsDialog {
    AdwPreferencesWindow parent_instance;
    SwoopDocument *document;
    SwoopProfile *profile;
    GtkWidget *roots;
    GtkWidget *maps;
    GtkWidget *kept;
};

G_DEFINE_FINAL_TYPE(SwoopRootsDialog, swoop_roots_dialog, ADW_TYPE_PREFERENCES_WINDOW)

static void fill(SwoopRootsDialog *self);

static void complain(SwoopRootsDialog *self, const GError *error)
{
    swoop_toast(self->roots, error->message);
}

static void remember(SwoopRootsDialog *self)
{
    g_auto(SwoopSourceRules) rules = swoop_sources_get_rules(self->profile->sources);
    g_autoptr(GError) error = NULL;
    if (!swoop_source_rules_remember(&rules, self->profile->program, &error))
        complain(self, error);
    fill(self);
    g_signal_emit_by_name(self->document, "sources-changed");
}

static gboolean add(SwoopRootsDialog *self, const SwoopSourceRules *rules)
{
    g_autoptr(GError) error = NULL;
    if (!swoop_source_rules_check(rules, &error)) {
        complain(self, error);
        return FALSE;
    }
    swoop_sources_add_rules(self->profile->sources, rules);
    remember(self);
    return TRUE;
}

static void on_folder_chosen(gpointer self, char **paths, gboolean option)
{
    add(self, &(SwoopSourceRules){.roots = paths});
}

static void on_add_folder(SwoopRootsDialog *self)
{
    swoop_choose(self, &(SwoopChooser){"Add a Source Root", GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER},
                 on_folder_chosen);
}

static void on_add_map(SwoopRootsDialog *self, GtkEditable *entry)
{
    if (add(self,
            &(SwoopSourceRules){.maps = (char *[]){(char *)gtk_editable_get_text(entry), NULL}}))
        gtk_editable_set_text(entry, "");
}

static void on_remove(GtkWidget *button, SwoopRootsDialog *self)
{
    GtkWidget *row = gtk_widget_get_ancestor(button, GTK_TYPE_LIST_BOX_ROW);
    g_auto(SwoopSourceRules) rules = swoop_sources_get_rules(self->profile->sources);
    char **rule = gtk_widget_get_parent(row) == self->roots ? rules.roots : rules.maps;
    rule += MIN((guint)gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(row)), g_strv_length(rule));
    for (g_free(*rule); *rule != NULL; rule++)
        rule[0] = rule[1];
    swoop_sources_set_rules(self->profile->sources, &rules);
    remember(self);
}

static void fill_list(SwoopRootsDialog *self, GtkWidget *list, char **rules)
{
    swoop_list_clear(list);
    gtk_widget_set_visible(list, rules[0] != NULL);
    for (; *rules != NULL; rules++) {
        GtkWidget *row = swoop_row_new(*rules, NULL),
                  *remove = swoop_icon_button_new("user-trash-symbolic", "Remove");
        g_signal_connect(remove, "clicked", G_CALLBACK(on_remove), self);
        adw_action_row_add_suffix(ADW_ACTION_ROW(row), remove);
        gtk_list_box_append(GTK_LIST_BOX(list), row);
    }
}

static void fill(SwoopRootsDialog *self)
{
    g_auto(SwoopSourceRules) rules = swoop_sources_get_rules(self->profile->sources);
    fill_list(self, self->roots, rules.roots);
    fill_list(self, self->maps, rules.maps);
}

static void add_kept(const char *recorded, GBytes *packed, gboolean changed, gpointer list)
{
    gtk_list_box_append(list, swoop_row_new(recorded, changed ? "Changed since the build" : NULL));
    gtk_widget_set_visible(gtk_widget_get_ancestor(list, ADW_TYPE_PREFERENCES_GROUP), TRUE);
}

GtkWindow *swoop_roots_dialog_new(GtkWindow *parent, SwoopDocument *document)
{
    SwoopRootsDialog *self =
        g_object_new(SWOOP_TYPE_ROOTS_DIALOG, "transient-for", parent, "destroy-with-parent", TRUE,
                     "title", "Source Roots", "search-enabled", FALSE, "default-height", 480, NULL);
    self->document = g_object_ref(document);
    self->profile = swoop_profile_ref(swoop_document_snapshot(document)->profile);
    fill(self);
    swoop_sources_foreach_kept(self->profile->sources, add_kept, self->kept);
    return GTK_WINDOW(self);
}

static void roots_dialog_finalize(GObject *object)
{
    g_object_unref(SWOOP_ROOTS_DIALOG(object)->document);
    swoop_profile_unref(SWOOP_ROOTS_DIALOG(object)->profile);
    G_OBJECT_CLASS(swoop_roots_dialog_parent_class)->finalize(object);
}

static void swoop_roots_dialog_class_init(SwoopRootsDialogClass *class)
{
    G_OBJECT_CLASS(class)->finalize = roots_dialog_finalize;
}

static void swoop_roots_dialog_init(SwoopRootsDialog *self)
{
    GtkWidget *add_folder = swoop_button_new("Add Folder…", NULL, NULL);
    g_signal_connect_swapped(add_folder, "clicked", G_CALLBACK(on_add_folder), self);
    AdwPreferencesGroup *roots = g_object_new(
        ADW_TYPE_PREFERENCES_GROUP, "title", "Roots", "header-suffix", add_folder, "description",
        "Folders to search. The file whose path ends most like the recorded one is taken.", NULL);
    adw_preferences_group_add(roots, self->roots = swoop_list_new());

    GtkWidget *entry = g_object_new(ADW_TYPE_ENTRY_ROW, "title", "Add a map, as OLD=NEW",
                                    "show-apply-button", TRUE, NULL);
    swoop_set_accessible_name(entry, "New map");
    g_signal_connect_swapped(entry, "apply", G_CALLBACK(on_add_map), self);
    AdwPreferencesGroup *maps = g_object_new(
        ADW_TYPE_PREFERENCES_GROUP, "title", "Maps", "description",
        "Sources built under OLD are now under NEW. Maps are tried before roots.", NULL);
    adw_preferences_group_add(maps, entry);
    adw_preferences_group_add(maps, self->maps = swoop_list_new());
    gtk_widget_set_margin_top(self->maps, 12);

    AdwPreferencesGroup *kept = g_object_new(
        ADW_TYPE_PREFERENCES_GROUP, "title", "In the Session", "visible", FALSE, "description",
        "Whoever gets the session gets these files, whole. Save As can leave them out.", NULL);
    adw_preferences_group_add(kept, self->kept = swoop_list_new());

    AdwPreferencesPage *page = ADW_PREFERENCES_PAGE(adw_preferences_page_new());
    adw_preferences_page_add(page, roots);
    adw_preferences_page_add(page, maps);
    adw_preferences_page_add(page, kept);
    adw_preferences_window_add(ADW_PREFERENCES_WINDOW(self), page);
}
