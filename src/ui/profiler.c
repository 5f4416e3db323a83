#include "ui/profiler.h"

#include "model/heat.h"
#include "ui/band.h"
#include "ui/code-pane.h"
#include "ui/function-table.h"
#include "ui/widgets.h"

#define TABLE_WIDTH 636

struct _SwoopProfiler {
    GtkBox parent_instance;
    SwoopDocument *document;
    SwoopBand *band;
    GtkWidget *search;
    SwoopFunctionTable *table;
    SwoopCodePane *code;
    gboolean has_lines;
    gboolean wants_source; /* a row was opened before the lines were read */
};

G_DEFINE_FINAL_TYPE(SwoopProfiler, swoop_profiler, GTK_TYPE_BOX)

static void open_source(SwoopProfiler *self)
{
    const SwoopTableEntry *entry = swoop_function_table_current(self->table);
    self->wants_source = entry != NULL && !self->has_lines;
    if (entry == NULL || self->wants_source)
        return;
    SwoopLocation hottest =
        entry->is_inlined
            ? swoop_heat_hottest_inlined_line(entry->profile, entry->owner, entry->row.name)
            : swoop_heat_hottest_line(entry->profile, entry->owner);
    if (hottest.file != NULL)
        swoop_code_pane_open_source(self->code, hottest);
    else
        swoop_code_pane_open_listing(self->code, entry->owner);
}

static void on_updated(SwoopProfiler *self)
{
    SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    self->has_lines = snapshot != NULL && snapshot->has_lines;
    if (snapshot != NULL)
        swoop_band_show(self->band, snapshot->profile);
    swoop_function_table_show(self->table, snapshot);
    swoop_code_pane_show(self->code, snapshot);
    if (self->wants_source)
        open_source(self);
}

GtkWidget *swoop_profiler_panel_new(SwoopDocument *document)
{
    SwoopProfiler *self = g_object_new(SWOOP_TYPE_PROFILER, NULL);
    self->document = document;
    g_signal_connect_object(document, "updated", G_CALLBACK(on_updated), self, G_CONNECT_SWAPPED);
    on_updated(self);
    return GTK_WIDGET(self);
}

static void on_action(GtkWidget *widget, const char *action, GVariant *parameter)
{
    SwoopProfiler *self = SWOOP_PROFILER(widget);
    const SwoopTableEntry *entry = swoop_function_table_current(self->table);
    if (g_str_equal(action, "profiler.source"))
        open_source(self);
    else if (g_str_equal(action, "profiler.instructions") && entry != NULL)
        swoop_code_pane_open_listing(self->code, entry->owner);
    else if (g_str_equal(action, "profiler.close-tab"))
        swoop_code_pane_close_tab(self->code);
    else if (g_str_equal(action, "profiler.search"))
        gtk_widget_grab_focus(self->search);
}

static void on_search_changed(SwoopProfiler *self)
{
    swoop_function_table_search(self->table, gtk_editable_get_text(GTK_EDITABLE(self->search)));
}

static void on_search_stopped(GtkEditable *search)
{
    gtk_editable_set_text(search, "");
}

static const struct {
    const char *name;
    const char *keys;
} actions[] = {
    {"profiler.source", "<Control>u"},
    {"profiler.instructions", "<Control>i"},
    {"profiler.close-tab", "<Control>w"},
    {"profiler.search", "<Control>f"},
};

static void swoop_profiler_class_init(SwoopProfilerClass *class)
{
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
        gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), actions[i].name, NULL, on_action);
}

static void add_shortcuts(SwoopProfiler *self)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(controller),
                                      GTK_SHORTCUT_SCOPE_GLOBAL);
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
        gtk_shortcut_controller_add_shortcut(
            GTK_SHORTCUT_CONTROLLER(controller),
            gtk_shortcut_new(gtk_shortcut_trigger_parse_string(actions[i].keys),
                             gtk_named_action_new(actions[i].name)));
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
}

static void swoop_profiler_init(SwoopProfiler *self)
{
    self->band = g_object_new(SWOOP_TYPE_BAND, NULL);
    self->table = g_object_new(SWOOP_TYPE_FUNCTION_TABLE, "width-request", 300, NULL);
    self->code = g_object_new(SWOOP_TYPE_CODE_PANE, NULL);
    g_signal_connect_swapped(self->table, "opened", G_CALLBACK(open_source), self);

    self->search = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Search functions",
                                "valign", GTK_ALIGN_CENTER, NULL);
    swoop_set_accessible_name(self->search, "Search functions");
    g_signal_connect_object(self->search, "search-changed", G_CALLBACK(on_search_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_swapped(self->search, "activate", G_CALLBACK(open_source), self);
    g_signal_connect(self->search, "stop-search", G_CALLBACK(on_search_stopped), NULL);
    gtk_box_append(GTK_BOX(self->band), self->search);
    gtk_box_append(GTK_BOX(self->band), swoop_button_new("Source", "profiler.source", NULL));
    gtk_box_append(GTK_BOX(self->band),
                   swoop_button_new("Instructions", "profiler.instructions", NULL));

    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->band));
    gtk_box_append(GTK_BOX(self), gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
    gtk_box_append(GTK_BOX(self),
                   g_object_new(GTK_TYPE_PANED, "start-child", self->table, "end-child", self->code,
                                "position", TABLE_WIDTH, "resize-start-child", FALSE,
                                "shrink-start-child", FALSE, "shrink-end-child", FALSE, "vexpand",
                                TRUE, NULL));
    add_shortcuts(self);
}
