/* A table's toolbar and menus, and what they do. */
#include "base/text.h"
#include "model/profile/find-function.h"
#include "model/session/idle-marks.h"
#include "ui/document/idle-actions.h"
#include "ui/panels/functions/function-table-private.h"
#include "ui/panels/functions/table-export.h"
#include "ui/widgets/widgets.h"

static void on_source(SwoopFunctionTable *self, GVariant *parameter)
{
    swoop_function_table_open(self, SWOOP_VIEW_SOURCE);
}

static void on_instructions(SwoopFunctionTable *self, GVariant *parameter)
{
    swoop_function_table_open(self, SWOOP_VIEW_DISASSEMBLY);
}

static void on_search(SwoopFunctionTable *self, GVariant *parameter)
{
    gtk_widget_grab_focus(self->search);
}

static void on_by_file(SwoopFunctionTable *self, GVariant *parameter)
{
    swoop_function_table_group(self, self->by == SWOOP_BY_FILE ? SWOOP_BY_FUNCTION : SWOOP_BY_FILE);
}

static void on_busy(SwoopFunctionTable *self, GVariant *parameter)
{
    SwoopQuery query = *swoop_document_query(self->document);
    query.of_busy = !query.of_busy;
    swoop_document_set_query(self->document, &query);
}

/* The selected row, if it is that of a function. */
static const SwoopRow *markable_row(SwoopFunctionTable *self)
{
    const SwoopRank *rank = swoop_rank_view_selected(self->view);
    return rank != NULL && rank->row->name != NULL ? rank->row : NULL;
}

static char **idle_marks(SwoopFunctionTable *self)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    return snapshot != NULL ? snapshot->idle_marks : NULL;
}

static gboolean is_line(SwoopFunctionTable *self, const SwoopRow *row)
{
    return self->by == SWOOP_BY_LINE && row->location.file != NULL && row->location.line > 0;
}

static char *mark_of(SwoopFunctionTable *self, const SwoopRow *row)
{
    const SwoopProfile *profile = swoop_rank_view_ranking(self->view)->profile;
    return is_line(self, row)      ? swoop_idle_mark_of_line(profile, row->location)
           : row->function != NULL ? swoop_idle_mark_of_function(profile->program, row->function)
                                   : g_strdup(row->name);
}

/* The mark that means the selected row, or NULL. */
static const char *idle_entry(SwoopFunctionTable *self)
{
    const SwoopRow *row = markable_row(self);
    for (char **entry = idle_marks(self); row != NULL && entry != NULL && *entry != NULL; entry++)
        if ((is_line(self, row) && swoop_idle_mark_is_at(*entry, row->location)) ||
            (row->function != NULL
                 ? swoop_function_matches(swoop_rank_view_ranking(self->view)->profile->program,
                                          row->function, *entry)
                 : g_str_equal(*entry, row->name) || g_str_equal(*entry, row->short_name)))
            return *entry;
    return NULL;
}

static void set_idle(SwoopFunctionTable *self, const char *mark, gboolean idle)
{
    swoop_mark_idle(self, self->document, (char *[]){(char *)mark, NULL}, idle);
}

static void on_idle(SwoopFunctionTable *self, GVariant *parameter)
{
    const char *entry = idle_entry(self);
    g_autofree char *mark = entry != NULL ? g_strdup(entry) : mark_of(self, markable_row(self));
    set_idle(self, mark, entry == NULL);
}

static void on_not_idle(SwoopFunctionTable *self, GVariant *mark)
{
    set_idle(self, g_variant_get_string(mark, NULL), FALSE);
}

static void on_copy(SwoopFunctionTable *self, GVariant *parameter)
{
    GtkWidget *typed = GTK_WIDGET(gtk_editable_get_delegate(GTK_EDITABLE(self->search)));
    const SwoopRank *rank = swoop_rank_view_selected(self->view);
    if (gtk_widget_is_focus(typed)) {
        gtk_widget_activate_action(typed, "clipboard.copy", NULL);
    } else if (rank != NULL) {
        g_autoptr(GString) text = g_string_new(NULL);
        swoop_ranking_append_text(swoop_rank_view_ranking(self->view), rank, text);
        gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), g_strchomp(text->str));
    }
}

static void on_copy_all(SwoopFunctionTable *self, GVariant *parameter)
{
    swoop_table_copy(self->view);
}

static void on_export(SwoopFunctionTable *self, GVariant *parameter)
{
    swoop_table_export(self->view, self->document);
}

static const struct {
    const char *name;
    void (*activate)(SwoopFunctionTable *self, GVariant *parameter);
    gboolean toggles;
    const char *parameter_type;
} actions[] = {
    {"source", on_source},
    {"instructions", on_instructions},
    {"search", on_search},
    {"by-file", on_by_file, TRUE},
    {"busy", on_busy, TRUE},
    {"idle", on_idle, TRUE},
    {"not-idle", on_not_idle, FALSE, "s"},
    {"copy", on_copy},
    {"copy-all", on_copy_all},
    {"export", on_export},
};

static void set_action(SwoopFunctionTable *self, const char *name, gboolean enabled, gboolean on)
{
    GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->actions), name);
    g_simple_action_set_enabled(G_SIMPLE_ACTION(action), enabled);
    if (g_action_get_state_type(action) != NULL)
        g_simple_action_set_state(G_SIMPLE_ACTION(action), g_variant_new_boolean(on));
}

/* With shares of busy time an idle function has no row, so this is the way back for it. */
static void fill_idle_menu(GtkMenuButton *button, gpointer table)
{
    SwoopFunctionTable *self = table;
    g_autoptr(GMenu) names = g_menu_new();
    for (char **name = idle_marks(self); name != NULL && *name != NULL; name++) {
        g_autofree char *clean = swoop_clean_text(*name, -1, FALSE);
        g_autoptr(GString) label = g_string_new(clean);
        g_string_replace(label, "_", "__", 0); /* one alone would mark a mnemonic */
        g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
        g_menu_item_set_action_and_target(item, "table.not-idle", "s", *name);
        g_menu_append_item(names, item);
    }
    g_autoptr(GMenu) menu = g_menu_new();
    g_menu_append_section(menu, "Count as Busy Again", G_MENU_MODEL(names));
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

void swoop_function_table_update_actions(SwoopFunctionTable *self)
{
    const SwoopQuery *query = swoop_document_query(self->document);
    gboolean has_rows = swoop_ranking_at(swoop_rank_view_ranking(self->view), 0) != NULL;
    set_action(self, "by-file", self->by != SWOOP_BY_LINE, self->by == SWOOP_BY_FILE);
    set_action(self, "busy", TRUE, query->of_busy);
    set_action(self, "idle", markable_row(self) != NULL, idle_entry(self) != NULL);
    set_action(self, "copy-all", has_rows, FALSE);
    set_action(self, "export", has_rows, FALSE);

    GtkMenuButton *button = GTK_MENU_BUTTON(self->idle_button);
    char **marks = idle_marks(self);
    g_autofree char *label = g_strdup_printf("%u Idle", marks != NULL ? g_strv_length(marks) : 0);
    if (g_strcmp0(gtk_menu_button_get_label(button), label) != 0)
        swoop_menu_button_set_label(button, label);
    gtk_widget_set_visible(self->idle_button, marks != NULL);
}

GMenu *swoop_function_table_row_menu_new(void)
{
    return swoop_menu_new((const SwoopMenuItem[]){
        {"Show _Source", "table.source"},
        {"Show _Instructions", "table.instructions"},
        {""},
        {"Count as I_dle Time", "table.idle"},
        {""},
        {"_Copy Row", "table.copy"},
        {"Copy _Table", "table.copy-all"},
        {"_Export as CSV…", "table.export"},
        {NULL},
    });
}

static GtkWidget *toggle_new(const char *label, const char *action, const char *tip)
{
    GtkWidget *button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", label, "action-name", action,
                                     "tooltip-text", tip, "focus-on-click", FALSE, NULL);
    gtk_widget_add_css_class(button, "flat");
    return button;
}

GtkWidget *swoop_function_table_toolbar_new(SwoopFunctionTable *self)
{
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
        swoop_action_add(self->actions, actions[i].name, actions[i].parameter_type,
                         actions[i].toggles, G_CALLBACK(actions[i].activate), self);
    swoop_function_table_lend_actions(GTK_WIDGET(self), GTK_WIDGET(self));

    const char *prompt = self->by == SWOOP_BY_LINE ? "Search lines" : "Search functions";
    self->search =
        g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", prompt, "hexpand", TRUE, NULL);
    swoop_set_accessible_name(self->search, prompt);
    GtkWidget *by_file = toggle_new("By File", "table.by-file", "Group the samples by source file");
    gtk_widget_set_visible(by_file, self->by != SWOOP_BY_LINE);
    GtkWidget *busy = toggle_new("Busy Time", "table.busy",
                                 "Show shares of the busy time, without sleep and idle code");
    self->idle_button = g_object_new(GTK_TYPE_MENU_BUTTON, "has-frame", FALSE, "tooltip-text",
                                     "The functions and lines that are marked as idle time", NULL);
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(self->idle_button), fill_idle_menu, self,
                                          NULL);
    g_autoptr(GMenu) menu = swoop_function_table_row_menu_new();
    GtkWidget *more = swoop_menu_button_new("view-more-symbolic", "Table Menu", menu);
    gtk_menu_button_set_has_frame(GTK_MENU_BUTTON(more), FALSE);

    GtkWidget *toolbar = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 4, self->search, by_file, busy,
                                       self->idle_button, more, NULL);
    gtk_widget_add_css_class(toolbar, "panel-tools");
    return toolbar;
}
