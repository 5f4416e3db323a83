#include "ui/dialogs/instruments-dialog.h"

#include "ui/dialogs/dialog.h"
#include "ui/dialogs/name-list.h"
#include "ui/document/instrument-words.h"
#include "ui/document/wording.h"

static const struct {
    const char *title, *entry, *placeholder, *add, *remove, *chosen;
} words[] = {
    [SWOOP_WATCHED] = {"Watch Variables", "Variable or expression",
                       "Search, or type motor.speed, taps[3] or 0x20000010:u16", "_Watch",
                       "Stop Watching", "Watched"},
    [SWOOP_TIMED] = {"Time Functions", "Function", "Search, or type a function’s name", "_Time",
                     "Stop Timing", "Timed"},
};

G_DECLARE_FINAL_TYPE(SwoopInstrumentsDialog, swoop_instruments_dialog, SWOOP, INSTRUMENTS_DIALOG,
                     SwoopDialog)

struct _SwoopInstrumentsDialog {
    SwoopDialog parent_instance;
    GtkWidget *note, *heading, *chosen, *chosen_window, *entry, *add, *problem, *names_bin;
    SwoopNameList *names;
    SwoopInstrumentsModel *model; /* the parent's */
    SwoopChoiceKind kind;
    gboolean is_from_entry; /* the last text that was to be added */
};

G_DEFINE_FINAL_TYPE(SwoopInstrumentsDialog, swoop_instruments_dialog, SWOOP_TYPE_DIALOG)

static const char *text_of(gpointer row)
{
    return g_object_get_data(row, "text");
}

static void on_remove(GtkWidget *row)
{
    SwoopInstrumentsDialog *self = SWOOP_INSTRUMENTS_DIALOG(gtk_widget_get_root(row));
    gtk_widget_grab_focus(self->entry);
    swoop_instruments_model_remove(self->model, self->kind, text_of(row));
}

static GtkWidget *row_new(SwoopInstrumentsDialog *self, const char *text)
{
    GtkWidget *row = swoop_row_new(text, " ");
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *name = g_strconcat(words[self->kind].remove, " ", valid, NULL);
    GtkWidget *button = swoop_icon_button_new("list-remove-symbolic", name);
    GtkWidget *icon = gtk_image_new_from_icon_name("dialog-warning-symbolic");
    g_object_set(button, "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);
    gtk_widget_add_css_class(icon, "warning");
    swoop_set_accessible_name(icon, "Not in use");
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_remove), row);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), icon);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), button);
    g_object_set_data_full(G_OBJECT(row), "text", g_strdup(text), g_free);
    g_object_set_data(G_OBJECT(row), "icon", icon);
    return row;
}

static void show_row(SwoopInstrumentsDialog *self, GtkWidget *row)
{
    const SwoopChoice *choice =
        swoop_choices_find(swoop_instruments_model_choices(self->model), self->kind, text_of(row));
    g_autofree char *status = choice != NULL ? swoop_describe_choice(self->model, choice) : NULL;
    swoop_row_set_subtitle(row, status != NULL ? status : " ");
    gtk_widget_set_visible(g_object_get_data(G_OBJECT(row), "icon"),
                           choice != NULL && choice->problem != NULL);
}

/* Rows are kept where they can be, since one may have the focus. */
static void show_chosen(SwoopInstrumentsDialog *self)
{
    GtkListBox *list = GTK_LIST_BOX(self->chosen);
    char **texts = swoop_instruments_model_list(self->model, self->kind);
    for (int i = 0;; i++) {
        const char *text = texts != NULL ? texts[i] : NULL;
        GtkListBoxRow *row;
        while ((row = gtk_list_box_get_row_at_index(list, i)) != NULL &&
               g_strcmp0(text_of(row), text) != 0)
            gtk_list_box_remove(list, GTK_WIDGET(row));
        if (text == NULL)
            break;
        if (row == NULL)
            gtk_list_box_append(list, row_new(self, text));
        show_row(self, GTK_WIDGET(gtk_list_box_get_row_at_index(list, i)));
    }
    gtk_widget_set_visible(self->chosen_window, texts != NULL);
}

static void show(SwoopInstrumentsDialog *self)
{
    if (g_cancellable_is_cancelled(swoop_dialog_closed(self)))
        return;
    const SwoopChoices *choices = swoop_instruments_model_choices(self->model);
    gtk_label_set_text(GTK_LABEL(self->note),
                       self->kind == SWOOP_TIMED
                           ? swoop_describe_timing_methods(self->model)
                           : "Every write is traced over SWO while the comparators and the link "
                             "allow. The other variables are polled. Neither halts the core.");
    show_chosen(self);
    swoop_name_list_set_program(self->names, choices != NULL ? choices->program : NULL,
                                swoop_instruments_model_error(self->model));
}

static void show_problem(SwoopInstrumentsDialog *self, const GError *error)
{
    g_autofree char *message = swoop_word_for_window(error != NULL ? error->message : "");
    gtk_label_set_text(GTK_LABEL(self->problem), message);
    gtk_widget_set_visible(self->problem, error != NULL);
    swoop_set_css_class(self->entry, "error", error != NULL && self->is_from_entry);
}

static void on_added(GObject *model, GAsyncResult *result, gpointer data)
{
    g_autoptr(SwoopInstrumentsDialog) self = data;
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_task_propagate_pointer(G_TASK(result), &error);
    if (g_cancellable_is_cancelled(swoop_dialog_closed(self)))
        return;
    if (text != NULL && self->is_from_entry)
        gtk_editable_set_text(GTK_EDITABLE(self->entry), "");
    show_problem(self, error);
}

static void on_chosen(SwoopInstrumentsDialog *self, const char *text)
{
    self->is_from_entry = FALSE;
    swoop_instruments_model_add(self->model, self->kind, text, on_added, g_object_ref(self));
}

static void on_entered(SwoopInstrumentsDialog *self)
{
    if (!gtk_widget_get_sensitive(self->add))
        return;
    on_chosen(self, gtk_editable_get_text(GTK_EDITABLE(self->entry)));
    self->is_from_entry = TRUE;
}

static void on_typed(SwoopInstrumentsDialog *self)
{
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->entry));
    self->is_from_entry = FALSE;
    gtk_widget_set_sensitive(self->add, text[strspn(text, " ")] != '\0');
    show_problem(self, NULL);
    swoop_name_list_search(self->names, text);
}

static gboolean on_entry_key(SwoopInstrumentsDialog *self, guint key)
{
    return key == GDK_KEY_Down && gtk_widget_grab_focus(GTK_WIDGET(self->names));
}

void swoop_instruments_dialog_show(GtkWindow *parent, SwoopInstrumentsModel *model,
                                   SwoopChoiceKind kind)
{
    SwoopInstrumentsDialog *self =
        g_object_new(swoop_instruments_dialog_get_type(), "transient-for", parent, "title",
                     words[kind].title, NULL);
    self->model = model;
    self->kind = kind;
    self->names = swoop_name_list_new(kind);
    adw_bin_set_child(ADW_BIN(self->names_bin), GTK_WIDGET(self->names));
    gtk_entry_set_placeholder_text(GTK_ENTRY(self->entry), words[kind].placeholder);
    gtk_button_set_label(GTK_BUTTON(self->add), words[kind].add);
    swoop_set_accessible_name(self->entry, words[kind].entry);
    gtk_label_set_text(GTK_LABEL(self->heading), words[kind].chosen);
    swoop_set_accessible_name(self->chosen, words[kind].chosen);
    SWOOP_CONNECT(self->names, "chosen", on_chosen, self);
    SWOOP_CONNECT(model, "changed", show, self);
    swoop_instruments_model_reload(model);
    show(self);
    gtk_window_set_focus(GTK_WINDOW(self), self->entry);
    gtk_window_present(GTK_WINDOW(self));
}

static void swoop_instruments_dialog_class_init(SwoopInstrumentsDialogClass *class)
{
    GtkWidgetClass *widget = swoop_class_set_template(class, "instruments-dialog");
    gtk_widget_class_bind_template_child(widget, SwoopInstrumentsDialog, note);
    gtk_widget_class_bind_template_child(widget, SwoopInstrumentsDialog, heading);
    gtk_widget_class_bind_template_child(widget, SwoopInstrumentsDialog, chosen);
    gtk_widget_class_bind_template_child(widget, SwoopInstrumentsDialog, chosen_window);
    gtk_widget_class_bind_template_child(widget, SwoopInstrumentsDialog, entry);
    gtk_widget_class_bind_template_child(widget, SwoopInstrumentsDialog, add);
    gtk_widget_class_bind_template_child(widget, SwoopInstrumentsDialog, problem);
    gtk_widget_class_bind_template_child(widget, SwoopInstrumentsDialog, names_bin);
    gtk_widget_class_bind_template_callback(widget, on_entered);
    gtk_widget_class_bind_template_callback(widget, on_typed);
    gtk_widget_class_bind_template_callback(widget, on_entry_key);
}

static void swoop_instruments_dialog_init(SwoopInstrumentsDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
