#include "ui/dialogs/name-list.h"

#include <string.h>

#include "ui/dialogs/name-item.h"
#include "ui/document/wording.h"
#include "ui/widgets/widgets.h"

/* One program's names, which the jobs that read them share. */
typedef struct {
    SwoopProgram *program;
    SwoopGlobals *globals; /* NULL for functions, and until the first job is done */
} Names;

struct _SwoopNameList {
    AdwBin parent_instance;
    SwoopChoiceKind kind;
    Names *names; /* or NULL */
    gboolean is_reading;
    char *problem, *search;
    GListStore *store;
    GtkFilter *filter;
    GtkSingleSelection *selection;
    GtkWidget *view, *scrolled, *empty;
};

G_DEFINE_FINAL_TYPE(SwoopNameList, swoop_name_list, ADW_TYPE_BIN)

typedef struct {
    Names *names;
    SwoopNameItem *parent; /* NULL for the top level */
} Job;

static void names_clear(gpointer data)
{
    Names *names = data;
    g_clear_pointer(&names->globals, swoop_globals_free);
    swoop_program_unref(names->program);
}

static void names_unref(Names *names)
{
    g_atomic_rc_box_release_full(names, names_clear);
}

static void job_free(gpointer data)
{
    Job *job = data;
    names_unref(job->names);
    g_clear_object(&job->parent);
    g_free(job);
}

static void show_emptiness(SwoopNameList *self)
{
    gboolean is_empty = g_list_model_get_n_items(G_LIST_MODEL(self->selection)) == 0;
    gboolean watches = self->kind == SWOOP_WATCHED;
    gtk_widget_set_visible(self->empty, is_empty);
    gtk_widget_set_visible(self->scrolled, !is_empty);
    if (self->problem != NULL)
        swoop_status_set(self->empty, NULL, "Cannot Read the Firmware", self->problem);
    else if (self->names == NULL || self->is_reading)
        swoop_status_set(self->empty, NULL, "Reading the ELF…", NULL);
    else if (swoop_program_image_count(self->names->program) == 0)
        swoop_status_set(self->empty, NULL, "No Firmware", "Choose its ELF to list what it has");
    else
        swoop_status_set(self->empty, NULL, watches ? "No Variables Found" : "No Functions Found",
                         watches ? "Press Enter to watch what you have typed" : NULL);
}

static void read_in_thread(GTask *task, gpointer object, gpointer data, GCancellable *unused)
{
    const Job *job = data;
    Names *names = job->names;
    if (job->parent == NULL && SWOOP_NAME_LIST(object)->kind == SWOOP_WATCHED)
        names->globals = swoop_globals_new(names->program);
    g_task_return_pointer(task,
                          job->parent != NULL
                              ? swoop_name_items_of_parts(names->globals, job->parent->text)
                          : names->globals != NULL ? swoop_name_items_of_globals(names->globals)
                                                   : swoop_name_items_of_functions(names->program),
                          (GDestroyNotify)g_ptr_array_unref);
}

static void on_read(GObject *object, GAsyncResult *result, gpointer unused)
{
    SwoopNameList *self = SWOOP_NAME_LIST(object);
    const Job *job = g_task_get_task_data(G_TASK(result));
    g_autoptr(GPtrArray) items = g_task_propagate_pointer(G_TASK(result), NULL);
    if (job->names != self->names)
        return;
    self->is_reading = FALSE;
    g_list_store_splice(job->parent != NULL ? job->parent->parts : self->store, 0, 0, items->pdata,
                        items->len);
    show_emptiness(self);
}

static void read_names(SwoopNameList *self, SwoopNameItem *parent)
{
    g_autoptr(GTask) task = g_task_new(self, NULL, on_read, NULL);
    g_task_set_task_data(task,
                         SWOOP_NEW(Job, g_atomic_rc_box_acquire(self->names),
                                   parent != NULL ? g_object_ref(parent) : NULL),
                         job_free);
    g_task_run_in_thread(task, read_in_thread);
}

void swoop_name_list_set_program(SwoopNameList *self, SwoopProgram *program, const GError *error)
{
    if (program != NULL && self->names != NULL && self->names->program == program)
        return;
    g_clear_pointer(&self->names, names_unref);
    g_free(self->problem);
    self->problem = error != NULL ? swoop_word_for_window(error->message) : NULL;
    g_list_store_remove_all(self->store);
    self->is_reading = program != NULL;
    if (program != NULL) {
        self->names = g_atomic_rc_box_dup(sizeof(Names), &(Names){swoop_program_ref(program)});
        read_names(self, NULL);
    }
    show_emptiness(self);
}

/* Text that goes on past a variable's name is an expression that starts there. */
static gboolean matches(gpointer object, gpointer data)
{
    const char *label = SWOOP_NAME_ITEM(object)->label, *search = SWOOP_NAME_LIST(data)->search;
    return strcasestr(label, search) != NULL ||
           (g_str_has_prefix(search, label) && strchr(".[-) ", search[strlen(label)]) != NULL);
}

void swoop_name_list_search(SwoopNameList *self, const char *text)
{
    g_free(self->search);
    self->search = g_strchomp(g_strdup(text + strspn(text, "*( ")));
    gtk_filter_changed(self->filter, GTK_FILTER_CHANGE_DIFFERENT);
    show_emptiness(self);
}

static GListModel *parts_of(gpointer object, gpointer unused)
{
    GListStore *parts = SWOOP_NAME_ITEM(object)->parts;
    return parts != NULL ? G_LIST_MODEL(g_object_ref(parts)) : NULL;
}

static void on_expanded(SwoopNameList *self, GParamSpec *spec, GtkTreeListRow *row)
{
    g_autoptr(SwoopNameItem) item = gtk_tree_list_row_get_item(row);
    if (item == NULL || item->has_sought_parts || !gtk_tree_list_row_get_expanded(row))
        return;
    item->has_sought_parts = TRUE;
    read_names(self, item);
}

static void on_activated(SwoopNameList *self, guint position)
{
    g_autoptr(GtkTreeListRow) row = g_list_model_get_item(G_LIST_MODEL(self->selection), position);
    g_autoptr(SwoopNameItem) item = row != NULL ? gtk_tree_list_row_get_item(row) : NULL;
    if (item != NULL)
        g_signal_emit_by_name(self, "chosen", item->text);
}

static void on_add_clicked(GtkListItem *cell, GtkWidget *button)
{
    on_activated(SWOOP_NAME_LIST(gtk_widget_get_ancestor(button, SWOOP_TYPE_NAME_LIST)),
                 gtk_list_item_get_position(cell));
}

static gboolean on_key(SwoopNameList *self, guint key)
{
    GtkTreeListRow *row = gtk_single_selection_get_selected_item(self->selection);
    if (row == NULL || (key != GDK_KEY_Left && key != GDK_KEY_Right))
        return GDK_EVENT_PROPAGATE;
    gtk_tree_list_row_set_expanded(row, key == GDK_KEY_Right);
    return GDK_EVENT_STOP;
}

/* The keys act on the row, so nothing in it takes the focus. */
static void set_up_cell(SwoopNameList *self, GtkListItem *cell)
{
    GtkWidget *label = swoop_label_new("", NULL), *detail = swoop_label_new("", "dim-label");
    GtkWidget *button = swoop_icon_button_new("list-add-symbolic", "Add");
    g_object_set(label, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    g_object_set(detail, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 28, NULL);
    g_object_set(button, "focusable", FALSE, "has-frame", FALSE, NULL);
    SWOOP_CONNECT(button, "clicked", on_add_clicked, cell);
    gtk_list_item_set_child(cell, g_object_new(GTK_TYPE_TREE_EXPANDER, "focusable", FALSE, "child",
                                               swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12, label,
                                                             detail, button, NULL),
                                               NULL));
}

static void bind_cell(SwoopNameList *self, GtkListItem *cell)
{
    GtkTreeExpander *expander = GTK_TREE_EXPANDER(gtk_list_item_get_child(cell));
    GtkTreeListRow *row = gtk_list_item_get_item(cell);
    g_autoptr(SwoopNameItem) item = gtk_tree_list_row_get_item(row);
    GtkWidget *label = gtk_widget_get_first_child(gtk_tree_expander_get_child(expander));
    GtkWidget *detail = gtk_widget_get_next_sibling(label);
    GtkWidget *button = gtk_widget_get_next_sibling(detail);
    const char *whole = self->kind == SWOOP_WATCHED ? item->text : item->label;
    g_autofree char *action =
        g_strconcat(self->kind == SWOOP_WATCHED ? "Watch " : "Time ", whole, NULL);
    g_autofree char *name = g_strconcat(whole, ", ", item->detail, NULL);
    gtk_tree_expander_set_list_row(expander, row);
    gtk_label_set_text(GTK_LABEL(label), item->label);
    gtk_label_set_text(GTK_LABEL(detail), item->detail);
    gtk_widget_set_tooltip_text(button, action);
    swoop_set_accessible_name(button, action);
    swoop_set_accessible_name(expander, name);
    swoop_set_accessible_name(gtk_widget_get_parent(GTK_WIDGET(expander)), name);
    SWOOP_CONNECT(row, "notify::expanded", on_expanded, self);
}

static void unbind_cell(SwoopNameList *self, GtkListItem *cell)
{
    g_signal_handlers_disconnect_by_data(gtk_list_item_get_item(cell), self);
}

SwoopNameList *swoop_name_list_new(SwoopChoiceKind kind)
{
    SwoopNameList *self = g_object_new(SWOOP_TYPE_NAME_LIST, NULL);
    self->kind = kind;
    swoop_set_accessible_name(self->view, kind == SWOOP_WATCHED ? "The firmware’s variables"
                                                                : "The firmware’s functions");
    show_emptiness(self);
    return self;
}

static gboolean name_list_grab_focus(GtkWidget *widget)
{
    SwoopNameList *self = SWOOP_NAME_LIST(widget);
    return gtk_widget_get_visible(self->scrolled) &&
           gtk_widget_child_focus(self->view, GTK_DIR_TAB_FORWARD);
}

static void name_list_dispose(GObject *object)
{
    g_clear_pointer(&SWOOP_NAME_LIST(object)->names, names_unref);
    G_OBJECT_CLASS(swoop_name_list_parent_class)->dispose(object);
}

static void name_list_finalize(GObject *object)
{
    g_free(SWOOP_NAME_LIST(object)->problem);
    g_free(SWOOP_NAME_LIST(object)->search);
    G_OBJECT_CLASS(swoop_name_list_parent_class)->finalize(object);
}

static void swoop_name_list_class_init(SwoopNameListClass *class)
{
    G_OBJECT_CLASS(class)->dispose = name_list_dispose;
    G_OBJECT_CLASS(class)->finalize = name_list_finalize;
    GTK_WIDGET_CLASS(class)->grab_focus = name_list_grab_focus;
    g_signal_new("chosen", SWOOP_TYPE_NAME_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void swoop_name_list_init(SwoopNameList *self)
{
    self->search = g_strdup("");
    self->store = g_list_store_new(SWOOP_TYPE_NAME_ITEM);
    self->filter = GTK_FILTER(gtk_custom_filter_new(matches, self, NULL));
    GtkFilterListModel *found = gtk_filter_list_model_new(G_LIST_MODEL(self->store), self->filter);
    self->selection = gtk_single_selection_new(G_LIST_MODEL(
        gtk_tree_list_model_new(G_LIST_MODEL(found), FALSE, FALSE, parts_of, NULL, NULL)));

    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(set_up_cell), self);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(bind_cell), self);
    g_signal_connect_swapped(factory, "unbind", G_CALLBACK(unbind_cell), self);
    self->view = gtk_list_view_new(GTK_SELECTION_MODEL(self->selection), factory);
    g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_activated), self);
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(self->view, keys);

    self->scrolled = swoop_scrolled_new(self->view);
    self->empty = swoop_empty_state_new(NULL, "", "");
    gtk_widget_set_vexpand(self->empty, TRUE);
    gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
    gtk_widget_add_css_class(GTK_WIDGET(self), "card");
    gtk_widget_add_css_class(GTK_WIDGET(self), "name-list");
    adw_bin_set_child(ADW_BIN(self), swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, self->scrolled,
                                                   self->empty, NULL));
}
