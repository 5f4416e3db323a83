#include "ui/panels/functions/function-table.h"

#include "base/text.h"
#include "elf/code/timed-function.h"
#include "model/annotation/heat.h"
#include "model/annotation/hotspot.h"
#include "model/profile/find-function.h"
#include "model/session/idle-marks.h"
#include "ui/document/idle-actions.h"
#include "ui/document/instruments-model.h"
#include "ui/document/panel-query.h"
#include "ui/panels/functions/rank-view.h"
#include "ui/panels/functions/table-export.h"
#include "ui/panels/timing-menu.h"
#include "ui/widgets/shortcuts.h"
#include "ui/widgets/widgets.h"

#define SWOOP_TYPE_FUNCTION_TABLE (swoop_function_table_get_type())
G_DECLARE_FINAL_TYPE(SwoopFunctionTable, swoop_function_table, SWOOP, FUNCTION_TABLE, GtkBox)

struct _SwoopFunctionTable {
    GtkBox parent_instance;
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    SwoopRankView *view;
    SwoopLineTexts *texts;
    GtkWidget *search;
    GtkWidget *idle_button;
    GtkWidget *empty;
    GActionGroup *actions;
    GMenu *timing;

    SwoopGrouping by;
    GHashTable *expanded; /* the subjects of rows */
    gboolean revealing;
    SwoopView pending; /* where a row is to be opened once the rows are ready */
};

static void group(SwoopFunctionTable *self, SwoopGrouping by);
static void function_table_open(SwoopFunctionTable *self, SwoopView view);

static void on_source(SwoopFunctionTable *self, GVariant *parameter)
{
    function_table_open(self, SWOOP_VIEW_SOURCE);
}

static void on_instructions(SwoopFunctionTable *self, GVariant *parameter)
{
    function_table_open(self, SWOOP_VIEW_DISASSEMBLY);
}

static void on_search(SwoopFunctionTable *self, GVariant *parameter)
{
    gtk_widget_grab_focus(self->search);
}

static void on_by_file(SwoopFunctionTable *self, GVariant *parameter)
{
    group(self, self->by == SWOOP_BY_FILE ? SWOOP_BY_FUNCTION : SWOOP_BY_FILE);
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

/* The selected row's function, if it has code of its own; else NULL. */
static const SwoopFunction *timeable_function(SwoopFunctionTable *self)
{
    const SwoopRank *rank = swoop_rank_view_selected(self->view);
    const SwoopFunction *function = rank != NULL ? rank->row->function : NULL;
    return function != NULL && !function->is_section && !function->is_plain &&
                   g_strcmp0(rank->row->name, function->name) == 0
               ? function
               : NULL;
}

static const char *timed_entry(SwoopFunctionTable *self)
{
    const SwoopFunction *function = timeable_function(self);
    return function != NULL ? swoop_instruments_model_entry_for(
                                  swoop_instruments_model_of(self->document),
                                  swoop_rank_view_ranking(self->view)->profile->program, function)
                            : NULL;
}

static void on_time(SwoopFunctionTable *self, GVariant *parameter)
{
    const char *entry = timed_entry(self);
    if (entry != NULL) {
        swoop_instruments_model_remove(swoop_instruments_model_of(self->document), SWOOP_TIMED,
                                       entry);
        return;
    }
    g_autofree char *text = swoop_timed_function_text(
        swoop_rank_view_ranking(self->view)->profile->program, timeable_function(self));
    gtk_widget_activate_action(GTK_WIDGET(self), "win.time", "s", text);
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
    {"time", on_time},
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

/* With shares of busy time an idle function has no row, so only this menu can unmark it. */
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

static void update_actions(SwoopFunctionTable *self)
{
    const SwoopQuery *query = swoop_document_query(self->document);
    gboolean has_rows = swoop_ranking_at(swoop_rank_view_ranking(self->view), 0) != NULL;
    set_action(self, "by-file", self->by != SWOOP_BY_LINE, self->by == SWOOP_BY_FILE);
    set_action(self, "busy", TRUE, query->of_busy);
    set_action(self, "idle", markable_row(self) != NULL, idle_entry(self) != NULL);
    set_action(self, "time",
               timeable_function(self) != NULL &&
                   swoop_instruments_model_can_choose(swoop_instruments_model_of(self->document)),
               FALSE);
    swoop_timing_menu_update(self->timing, "table.time", timed_entry(self) != NULL);
    set_action(self, "copy-all", has_rows, FALSE);
    set_action(self, "export", has_rows, FALSE);

    GtkMenuButton *button = GTK_MENU_BUTTON(self->idle_button);
    char **marks = idle_marks(self);
    g_autofree char *label = g_strdup_printf("%u Idle", marks != NULL ? g_strv_length(marks) : 0);
    if (g_strcmp0(gtk_menu_button_get_label(button), label) != 0)
        swoop_menu_button_set_label(button, label);
    gtk_widget_set_visible(self->idle_button, marks != NULL);
}

static GMenu *row_menu_new(SwoopFunctionTable *self)
{
    GMenu *menu = swoop_menu_new((const SwoopMenuItem[]){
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
    g_menu_insert_section(menu, 1, NULL, G_MENU_MODEL(self->timing));
    return menu;
}

static GtkWidget *toggle_new(const char *label, const char *action, const char *tip)
{
    GtkWidget *button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", label, "action-name", action,
                                     "tooltip-text", tip, "focus-on-click", FALSE, NULL);
    gtk_widget_add_css_class(button, "flat");
    return button;
}

static GtkWidget *toolbar_new(SwoopFunctionTable *self)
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
    g_autoptr(GMenu) menu = row_menu_new(self);
    GtkWidget *more = swoop_menu_button_new("view-more-symbolic", "Table Menu", menu);
    gtk_menu_button_set_has_frame(GTK_MENU_BUTTON(more), FALSE);

    GtkWidget *toolbar = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 4, self->search, by_file, busy,
                                       self->idle_button, more, NULL);
    gtk_widget_add_css_class(toolbar, "panel-tools");
    return toolbar;
}

G_DEFINE_FINAL_TYPE(SwoopFunctionTable, swoop_function_table, GTK_TYPE_BOX)

static GVariant *request_new(SwoopFunctionTable *self)
{
    gboolean reversed;
    SwoopSort sort = swoop_rank_view_sort(self->view, &reversed);
    return swoop_ranking_request(self->by, sort, reversed,
                                 gtk_editable_get_text(GTK_EDITABLE(self->search)), self->expanded);
}

/* Has the rows made again, after a change to what they should be. */
static void ask_again(SwoopFunctionTable *self)
{
    swoop_panel_query_ask(self->panel_query, request_new(self));
}

static void show(gpointer panel)
{
    SwoopFunctionTable *self = panel;
    SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    const SwoopRanking *ranking = swoop_panel_query_result(self->panel_query);
    if (snapshot == NULL) {
        g_hash_table_remove_all(self->expanded);
        self->pending = SWOOP_VIEW_NONE;
        ask_again(self);
    }

    /* A session's first snapshot has names only, and no answers for the panels. So the ranking is
     * worked out here. */
    g_autoptr(SwoopSnapshot) own = NULL;
    if (snapshot != NULL && !snapshot->has_lines && self->by == SWOOP_BY_FUNCTION) {
        g_autoptr(GVariant) request = g_variant_ref_sink(request_new(self));
        snapshot = own = swoop_snapshot_new_like(snapshot);
        swoop_snapshot_answer(
            own, NULL, &(SwoopPanelRequest){0, swoop_ranking_compute, swoop_ranking_free, request},
            NULL);
        ranking = swoop_snapshot_find_answer(own, 0)->result;
    }
    swoop_rank_view_show(self->view, snapshot, ranking);
}

static void explain_emptiness(SwoopFunctionTable *self, const SwoopRanking *ranking)
{
    const SwoopProfile *profile = ranking->profile;
    gboolean filtered = swoop_query_has_range(swoop_document_query(self->document)) ||
                        swoop_query_has_stretches(&profile->query) ||
                        profile->query.threads != NULL;
    const char *title = "No Samples in Any Function",
               *text = profile->query.of_busy && profile->counts.idle > 0
                           ? "All of them are idle. Turn Busy Time off to see them."
                           : "The core was asleep, or outside the ELF.";
    if (ranking->searched && ranking->highest_share > 0) {
        title = "Nothing Matches";
        text = "The search is for functions and files that have samples.";
    } else if (profile->counts.samples == 0 && filtered) {
        title = "No Samples in This Selection";
        text = swoop_query_has_stretches(&profile->query)
                   ? "Choose more runs, or remove a condition."
                   : "Choose a longer time, or more threads.";
    } else if (profile->counts.samples == 0) {
        title = profile->live ? "Waiting for Samples" : "No Samples";
        text = profile->live ? "Functions appear here as soon as they are sampled."
                             : "This recording holds no samples of the program counter.";
    } else if (swoop_program_function_count(profile->program) == 0) {
        title = "No ELF";
        text = "Choose the firmware's ELF to turn the addresses into functions.";
    }
    swoop_status_set(self->empty,
                     ranking->searched ? "edit-find-symbolic" : "swoop-functions-symbolic", title,
                     text);
}

static void on_shown(SwoopFunctionTable *self)
{
    const SwoopRanking *ranking = swoop_rank_view_ranking(self->view);
    gboolean is_empty = ranking != NULL && ranking->ranks->len == 0;
    if (is_empty)
        explain_emptiness(self, ranking);
    gtk_widget_set_visible(self->empty, is_empty);
    update_actions(self);
    if (self->pending != SWOOP_VIEW_NONE)
        function_table_open(self, self->pending);
}

static SwoopHotspot hotspot_of(const SwoopRanking *ranking, const SwoopRank *rank)
{
    const SwoopRow *row = rank->row, *whole = rank->whole;
    SwoopHotspot spot = {0};
    if (ranking->by == SWOOP_BY_FUNCTION && row != whole)
        spot = swoop_hotspot_find(ranking->profile, (SwoopHotspot){whole->function}, row->name);
    else if (ranking->by != SWOOP_BY_FUNCTION && whole->location.file != NULL &&
             (ranking->by == SWOOP_BY_FILE || whole->location.line > 0))
        spot = swoop_hotspot_find(ranking->profile, (SwoopHotspot){.location = whole->location},
                                  row != whole ? row->name : NULL);
    if (spot.function != NULL)
        return spot;

    spot.function = row->function != NULL ? row->function : whole->function;
    spot.location = spot.function != NULL ? swoop_heat_hottest_line(ranking->profile, spot.function)
                                          : row->location;
    return spot;
}

static void reveal(SwoopFunctionTable *self, const SwoopRank *rank, SwoopView view)
{
    SwoopHotspot spot = hotspot_of(swoop_rank_view_ranking(self->view), rank);
    if (view == SWOOP_VIEW_SOURCE && spot.location.file == NULL)
        view = SWOOP_VIEW_DISASSEMBLY;
    if (view == SWOOP_VIEW_DISASSEMBLY && spot.function == NULL)
        view = SWOOP_VIEW_NONE;
    self->revealing = TRUE;
    swoop_document_reveal(self->document,
                          &(SwoopPlace){spot.function, spot.location, .view = view});
    self->revealing = FALSE;
}

/* Reveals the selected row, else the first. */
static void function_table_open(SwoopFunctionTable *self, SwoopView view)
{
    const SwoopRanking *ranking = swoop_rank_view_ranking(self->view);
    gboolean ready = ranking != NULL && swoop_rank_view_snapshot(self->view)->has_lines;
    const SwoopRank *rank = swoop_rank_view_selected(self->view);

    /* The first row is meant only if it is the first match of all that has been typed. */
    if (rank == NULL && swoop_panel_query_is_current(self->panel_query) &&
        (rank = swoop_ranking_at(ranking, 0)) != NULL)
        swoop_rank_view_select(self->view, rank->id);
    gboolean waits = !ready || (rank == NULL && !swoop_panel_query_is_current(self->panel_query));
    self->pending = waits ? view : SWOOP_VIEW_NONE;
    if (!waits && rank != NULL)
        reveal(self, rank, view);
    else if (!waits && view == SWOOP_VIEW_SOURCE)
        gtk_widget_activate_action(GTK_WIDGET(self), "tiles.open", "s", "source");
}

static void on_selected(SwoopFunctionTable *self)
{
    update_actions(self);
    reveal(self, swoop_rank_view_selected(self->view), SWOOP_VIEW_NONE);
}

static void follow_place(SwoopFunctionTable *self)
{
    const SwoopPlace *place = swoop_document_place(self->document);
    const SwoopRank *rank = swoop_rank_view_selected(self->view);
    SwoopRowId id = {place->function};
    if (self->by != SWOOP_BY_FUNCTION && place->location.file != NULL)
        id = (SwoopRowId){place->location.file,
                          self->by == SWOOP_BY_LINE ? place->location.line : 0};
    gboolean at_part = rank != NULL && rank->id.part != NULL && rank->id.subject == id.subject;
    if (self->revealing || id.subject == NULL || at_part)
        return;
    swoop_rank_view_select(self->view, id);
    update_actions(self);
}

static void group(SwoopFunctionTable *self, SwoopGrouping by)
{
    self->by = by;
    ask_again(self);
    follow_place(self);
    update_actions(self);
}

static void on_expand(SwoopFunctionTable *self, gboolean expanded)
{
    const SwoopRank *rank = swoop_rank_view_selected(self->view);
    gconstpointer subject = rank->id.subject;
    if (expanded && rank->expandable)
        g_hash_table_add(self->expanded, (gpointer)subject);
    if (!expanded && g_hash_table_remove(self->expanded, subject))
        swoop_rank_view_select(self->view, (SwoopRowId){subject});
    ask_again(self);
}

static void on_search_activated(SwoopFunctionTable *self)
{
    ask_again(self);
    if (!swoop_panel_query_is_current(self->panel_query))
        self->pending = SWOOP_VIEW_SOURCE;
    else
        function_table_open(self, SWOOP_VIEW_SOURCE);
}

static void on_search_stopped(SwoopFunctionTable *self)
{
    gtk_editable_set_text(GTK_EDITABLE(self->search), "");
    gtk_widget_grab_focus(GTK_WIDGET(self->view));
}

static void on_sources_changed(SwoopFunctionTable *self)
{
    swoop_line_texts_forget(self->texts);
    g_signal_emit_by_name(self->texts, "changed");
}

static GtkWidget *table_new(SwoopDocument *document, SwoopGrouping by)
{
    SwoopFunctionTable *self =
        g_object_new(SWOOP_TYPE_FUNCTION_TABLE, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    self->document = document;
    self->by = by;
    self->timing = g_menu_new();
    g_autoptr(GMenu) menu = row_menu_new(self);
    self->view = swoop_rank_view_new(by == SWOOP_BY_LINE ? "Hottest lines" : "Functions",
                                     G_MENU_MODEL(menu), self->texts);
    self->empty = swoop_empty_state_new(NULL, "", "");
    g_object_set(self->empty, "visible", FALSE, "can-target", FALSE, "margin-top", 24, NULL);
    GtkWidget *overlay = g_object_new(GTK_TYPE_OVERLAY, "child", self->view, NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), self->empty);
    gtk_box_append(GTK_BOX(self), toolbar_new(self));
    gtk_box_append(GTK_BOX(self), overlay);
    swoop_shortcuts_attach(self, "table.");

    SWOOP_CONNECT(self->view, "shown", on_shown, self);
    SWOOP_CONNECT(self->view, "opened", on_source, self);
    SWOOP_CONNECT(self->view, "selected", on_selected, self);
    SWOOP_CONNECT(self->view, "expand", on_expand, self);
    SWOOP_CONNECT(self->view, "sorted", ask_again, self);
    SWOOP_CONNECT(self->search, "changed", ask_again, self);
    SWOOP_CONNECT(self->search, "activate", on_search_activated, self);
    SWOOP_CONNECT(self->search, "stop-search", on_search_stopped, self);
    SWOOP_CONNECT(document, "reveal", follow_place, self);
    SWOOP_CONNECT(document, "filtered", update_actions, self);
    SWOOP_CONNECT(swoop_instruments_model_of(document), "changed", update_actions, self);
    SWOOP_CONNECT(document, "sources-changed", on_sources_changed, self);
    self->panel_query =
        swoop_panel_query_new(self, document, show, swoop_ranking_compute, swoop_ranking_free);
    group(self, by);
    return GTK_WIDGET(self);
}

GtkWidget *swoop_functions_panel_new(SwoopDocument *document)
{
    return table_new(document, SWOOP_BY_FUNCTION);
}

GtkWidget *swoop_hotspots_panel_new(SwoopDocument *document)
{
    return table_new(document, SWOOP_BY_LINE);
}

static void insert_actions(GtkWidget *holder, GActionGroup *group)
{
    gtk_widget_insert_action_group(holder, "table", group);
}

/* GTK 4.8 greys out the actions' buttons when the holder gets a new parent, as when its tab is
 * moved. */
void swoop_function_table_lend_actions(GtkWidget *table, GtkWidget *holder)
{
    g_signal_connect_object(holder, "map", G_CALLBACK(insert_actions),
                            SWOOP_FUNCTION_TABLE(table)->actions, 0);
}

static gboolean function_table_grab_focus(GtkWidget *widget)
{
    SwoopFunctionTable *self = SWOOP_FUNCTION_TABLE(widget);
    return gtk_widget_grab_focus(GTK_WIDGET(self->view));
}

static void function_table_finalize(GObject *object)
{
    SwoopFunctionTable *self = SWOOP_FUNCTION_TABLE(object);
    g_hash_table_unref(self->expanded);
    g_object_unref(self->texts);
    g_object_unref(self->actions);
    g_object_unref(self->timing);
    G_OBJECT_CLASS(swoop_function_table_parent_class)->finalize(object);
}

static void swoop_function_table_class_init(SwoopFunctionTableClass *class)
{
    G_OBJECT_CLASS(class)->finalize = function_table_finalize;
    GTK_WIDGET_CLASS(class)->grab_focus = function_table_grab_focus;
}

static void swoop_function_table_init(SwoopFunctionTable *self)
{
    self->expanded = g_hash_table_new(NULL, NULL);
    self->texts = g_object_new(SWOOP_TYPE_LINE_TEXTS, NULL);
    self->actions = G_ACTION_GROUP(g_simple_action_group_new());
}
