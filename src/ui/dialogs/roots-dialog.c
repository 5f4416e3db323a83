#include "ui/dialogs/roots-dialog.h"

#include "ui/dialogs/dialog.h"
#include "ui/widgets/choosers.h"

G_DECLARE_FINAL_TYPE(SwoopRootsDialog, swoop_roots_dialog, SWOOP, ROOTS_DIALOG, SwoopDialog)

struct _SwoopRootsDialog {
    SwoopDialog parent_instance;
    GtkWidget *roots, *maps, *kept;
    SwoopDocument *document;
    SwoopProfile *profile;
};

G_DEFINE_FINAL_TYPE(SwoopRootsDialog, swoop_roots_dialog, SWOOP_TYPE_DIALOG)

static void fill(SwoopRootsDialog *self);

static void remember(SwoopRootsDialog *self)
{
    g_auto(SwoopSourceRules) rules = swoop_sources_get_rules(self->profile->sources);
    g_autoptr(GError) error = NULL;
    if (!swoop_source_rules_remember(&rules, self->profile->program, &error))
        swoop_toast(self->roots, error->message);
    fill(self);
    g_signal_emit_by_name(self->document, "sources-changed");
}

static gboolean add(SwoopRootsDialog *self, const SwoopSourceRules *rules)
{
    g_autoptr(GError) error = NULL;
    if (!swoop_source_rules_check(rules, &error)) {
        swoop_toast(self->roots, error->message);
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

static void add_kept(const char *recorded, GBytes *packed, gboolean changed, gpointer group)
{
    adw_preferences_group_add(group,
                              swoop_row_new(recorded, changed ? "Changed since the build" : NULL));
    gtk_widget_show(group);
}

void swoop_roots_dialog_show(GtkWindow *parent, SwoopDocument *document)
{
    SwoopRootsDialog *self =
        g_object_new(swoop_roots_dialog_get_type(), "transient-for", parent, NULL);
    self->document = g_object_ref(document);
    self->profile = swoop_profile_ref(swoop_document_snapshot(document)->profile);
    fill(self);
    swoop_sources_foreach_kept(self->profile->sources, add_kept, self->kept);
    gtk_window_present(GTK_WINDOW(self));
}

static void finalize(GObject *object)
{
    g_object_unref(SWOOP_ROOTS_DIALOG(object)->document);
    swoop_profile_unref(SWOOP_ROOTS_DIALOG(object)->profile);
    G_OBJECT_CLASS(swoop_roots_dialog_parent_class)->finalize(object);
}

static void swoop_roots_dialog_class_init(SwoopRootsDialogClass *class)
{
    GtkWidgetClass *widget = swoop_class_set_template(class, "roots-dialog");
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_bind_template_child(widget, SwoopRootsDialog, roots);
    gtk_widget_class_bind_template_child(widget, SwoopRootsDialog, maps);
    gtk_widget_class_bind_template_child(widget, SwoopRootsDialog, kept);
    gtk_widget_class_bind_template_callback(widget, on_add_folder);
    gtk_widget_class_bind_template_callback(widget, on_add_map);
}

static void swoop_roots_dialog_init(SwoopRootsDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
