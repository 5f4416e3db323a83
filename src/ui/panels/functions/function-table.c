#include "model/annotation/heat.h"
#include "model/annotation/hotspot.h"
#include "ui/panels/functions/function-table-private.h"
#include "ui/widgets/shortcuts.h"
#include "ui/widgets/widgets.h"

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
    swoop_lens_ask(self->lens, request_new(self));
}

static void show(gpointer panel)
{
    SwoopFunctionTable *self = panel;
    SwoopSnapshot *snapshot = swoop_lens_snapshot(self->lens);
    const SwoopRanking *ranking = swoop_lens_result(self->lens);
    if (snapshot == NULL) {
        g_hash_table_remove_all(self->expanded);
        self->pending = SWOOP_VIEW_NONE;
        ask_again(self);
    }

    /* A session's first snapshot has names only, and answers nobody. */
    g_autoptr(SwoopSnapshot) own = NULL;
    if (snapshot != NULL && !snapshot->has_lines && self->by == SWOOP_BY_FUNCTION) {
        g_autoptr(GVariant) request = g_variant_ref_sink(request_new(self));
        snapshot = own = swoop_snapshot_new_like(snapshot);
        swoop_snapshot_answer(
            own, NULL, &(SwoopQuestion){0, swoop_ranking_look, swoop_ranking_free, request}, NULL);
        ranking = swoop_snapshot_find_answer(own, 0)->result;
    }
    swoop_rank_view_show(self->view, snapshot, ranking);
}

static void explain_emptiness(SwoopFunctionTable *self, const SwoopRanking *ranking)
{
    const SwoopProfile *profile = ranking->profile;
    gboolean filtered = swoop_query_has_range(swoop_document_query(self->document)) ||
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
        text = "Choose a longer time, or more threads.";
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
    swoop_function_table_update_actions(self);
    if (self->pending != SWOOP_VIEW_NONE)
        swoop_function_table_open(self, self->pending);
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

void swoop_function_table_open(SwoopFunctionTable *self, SwoopView view)
{
    const SwoopRanking *ranking = swoop_rank_view_ranking(self->view);
    gboolean ready = ranking != NULL && swoop_rank_view_snapshot(self->view)->has_lines;
    const SwoopRank *rank = swoop_rank_view_selected(self->view);

    /* The first row is meant only if it is the first match of all that has been typed. */
    if (rank == NULL && swoop_lens_is_current(self->lens) &&
        (rank = swoop_ranking_at(ranking, 0)) != NULL)
        swoop_rank_view_select(self->view, rank->id);
    gboolean waits = !ready || (rank == NULL && !swoop_lens_is_current(self->lens));
    self->pending = waits ? view : SWOOP_VIEW_NONE;
    if (!waits && rank != NULL)
        reveal(self, rank, view);
    else if (!waits && view == SWOOP_VIEW_SOURCE)
        gtk_widget_activate_action(GTK_WIDGET(self), "tiles.open", "s", "source");
}

static void on_opened(SwoopFunctionTable *self)
{
    swoop_function_table_open(self, SWOOP_VIEW_SOURCE);
}

static void on_selected(SwoopFunctionTable *self)
{
    swoop_function_table_update_actions(self);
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
    swoop_function_table_update_actions(self);
}

void swoop_function_table_group(SwoopFunctionTable *self, SwoopGrouping by)
{
    self->by = by;
    ask_again(self);
    follow_place(self);
    swoop_function_table_update_actions(self);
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
    if (!swoop_lens_is_current(self->lens))
        self->pending = SWOOP_VIEW_SOURCE;
    else
        on_opened(self);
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
    static const SwoopLensOps ops = {show, swoop_ranking_look, swoop_ranking_free};
    SwoopFunctionTable *self =
        g_object_new(SWOOP_TYPE_FUNCTION_TABLE, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    self->document = document;
    self->by = by;
    g_autoptr(GMenu) menu = swoop_function_table_row_menu_new();
    self->view = swoop_rank_view_new(by == SWOOP_BY_LINE ? "Hottest lines" : "Functions",
                                     G_MENU_MODEL(menu), self->texts);
    self->empty = swoop_empty_state_new(NULL, "", "");
    g_object_set(self->empty, "visible", FALSE, "can-target", FALSE, "margin-top", 24, NULL);
    GtkWidget *overlay = g_object_new(GTK_TYPE_OVERLAY, "child", self->view, NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), self->empty);
    gtk_box_append(GTK_BOX(self), swoop_function_table_toolbar_new(self));
    gtk_box_append(GTK_BOX(self), overlay);
    swoop_shortcuts_attach(self, "table.");

    const struct {
        gpointer object;
        const char *signal;
        GCallback callback;
    } handlers[] = {
        {self->view, "shown", G_CALLBACK(on_shown)},
        {self->view, "opened", G_CALLBACK(on_opened)},
        {self->view, "selected", G_CALLBACK(on_selected)},
        {self->view, "expand", G_CALLBACK(on_expand)},
        {self->view, "sorted", G_CALLBACK(ask_again)},
        {self->search, "changed", G_CALLBACK(ask_again)},
        {self->search, "activate", G_CALLBACK(on_search_activated)},
        {self->search, "stop-search", G_CALLBACK(on_search_stopped)},
        {document, "reveal", G_CALLBACK(follow_place)},
        {document, "filtered", G_CALLBACK(swoop_function_table_update_actions)},
        {document, "sources-changed", G_CALLBACK(on_sources_changed)},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(handlers); i++)
        g_signal_connect_object(handlers[i].object, handlers[i].signal, handlers[i].callback, self,
                                G_CONNECT_SWAPPED);
    self->lens = swoop_lens_new(self, document, &ops);
    swoop_function_table_group(self, by);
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

static void insert_actions(GtkWidget *holder, GActionGroup *actions)
{
    gtk_widget_insert_action_group(holder, "table", actions);
}

/* GTK 4.8 greys out their buttons when the holder gets a new parent, as when its tab is moved. */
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
