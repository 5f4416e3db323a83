/* The Flame Graph panel. */
#include "base/units.h"
#include "ui/document/panel-query.h"
#include "ui/panels/panels.h"
#include "ui/panels/stacks/call-step.h"
#include "ui/panels/stacks/flame-view.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

typedef struct {
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    GtkStack *pages;
    SwoopFlameView *view;
    GtkEditable *search;
    GtkToggleButton *inverted;
    GtkToggleButton *by_thread;
    GtkWidget *whole;
    GtkWidget *source;
    GtkLabel *status;
} Flame;

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    return swoop_call_tree_new(snapshot->profile, g_variant_get_uint32(request));
}

static const SwoopCallNode *node_of(const Flame *self, guint index)
{
    const SwoopCallTree *tree = swoop_panel_query_result(self->panel_query);
    return tree != NULL ? &tree->nodes[index] : NULL;
}

static char *describe(gpointer data, guint index)
{
    const Flame *self = data;
    const SwoopProfile *profile = swoop_panel_query_snapshot(self->panel_query)->profile;
    const SwoopCallNode *node = node_of(self, index);
    g_autofree char *title = swoop_call_step_describe(&node->step);
    GString *text = g_string_new(title);
    g_string_append_printf(
        text, "\n%s samples, %s", swoop_format_count(node->total).text,
        swoop_format_share(swoop_profile_fraction(profile, node->weight), 2).text);
    if (node->self > 0 && node->self < node->total)
        g_string_append_printf(
            text, " (%s end here)",
            swoop_format_share(swoop_profile_fraction(profile, node->self_weight), 2).text);
    return g_string_free(text, FALSE);
}

static char *status_text(const Flame *self, const SwoopProfile *profile)
{
    if (gtk_editable_get_text(self->search)[0] != '\0')
        return g_strdup_printf(
            "The matches hold %s of the samples",
            swoop_format_share(swoop_profile_fraction(profile, swoop_flame_view_found(self->view)),
                               1)
                .text);
    if (swoop_flame_view_current(self->view) > 0)
        return g_strdelimit(describe((gpointer)self, swoop_flame_view_current(self->view)), "\n",
                            ' ');
    return g_strdup(profile->has_stacks
                        ? "Click to zoom; double-click for the source"
                        : "No callers in plain PC samples: shown by image, file and function");
}

static void show_status(Flame *self)
{
    const SwoopCallNode *current = node_of(self, swoop_flame_view_current(self->view));
    gtk_widget_set_sensitive(self->whole, swoop_flame_view_zoomed(self->view) > 0);
    gtk_widget_set_sensitive(self->source,
                             current != NULL && swoop_call_step_has_place(&current->step));
    g_autofree char *text =
        current != NULL ? status_text(self, swoop_panel_query_snapshot(self->panel_query)->profile)
                        : NULL;
    gtk_label_set_text(self->status, text);
}

static void show(gpointer panel)
{
    Flame *self = swoop_state_of(panel);
    const SwoopCallTree *tree = swoop_panel_query_result(self->panel_query);
    swoop_flame_view_set_tree(self->view, tree);
    swoop_flame_view_mark(self->view, swoop_document_place(self->document)->function);
    if (tree != NULL) {
        gtk_stack_set_visible_child_name(self->pages, tree->count > 1 ? "content" : "empty");
        gtk_widget_set_visible(
            GTK_WIDGET(self->by_thread),
            swoop_panel_query_snapshot(self->panel_query)->profile->threads->len > 0);
    }
    show_status(self);
}

static void ask(Flame *self)
{
    SwoopTreeFlags flags =
        (gtk_toggle_button_get_active(self->inverted) ? SWOOP_TREE_INVERTED : 0) |
        (gtk_toggle_button_get_active(self->by_thread) ? SWOOP_TREE_THREADS : 0);
    swoop_panel_query_ask(self->panel_query, g_variant_new_uint32(flags));
}

static void reveal(Flame *self, SwoopView view)
{
    const SwoopCallNode *node = node_of(self, swoop_flame_view_current(self->view));
    if (node != NULL)
        swoop_call_step_reveal(&node->step, self->document, view);
}

static void on_selected(Flame *self)
{
    reveal(self, SWOOP_VIEW_NONE);
    show_status(self);
}

static void on_activated(Flame *self)
{
    reveal(self, SWOOP_VIEW_SOURCE);
}

static void on_revealed(SwoopFlameView *view, const SwoopPlace *place)
{
    swoop_flame_view_mark(view, place->function);
}

static void on_search_changed(Flame *self)
{
    swoop_flame_view_search(self->view, gtk_editable_get_text(self->search));
    show_status(self);
}

static void on_whole(Flame *self)
{
    swoop_flame_view_zoom(self->view, 0);
}

static GtkWidget *tools_new(Flame *self)
{
    self->search = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Search the graph",
                                "hexpand", TRUE, NULL);
    swoop_set_accessible_name(self->search, "Search the graph");
    g_signal_connect_swapped(self->search, "changed", G_CALLBACK(on_search_changed), self);
    g_signal_connect(self->search, "stop-search", G_CALLBACK(gtk_editable_set_text), "");
    self->inverted = swoop_toggle_new("Inverted", "Put the running function above its callers",
                                      G_CALLBACK(ask), self);
    self->by_thread =
        swoop_toggle_new("By Thread", "Give each thread a graph of its own", G_CALLBACK(ask), self);
    self->whole = swoop_tool_new("zoom-fit-best-symbolic", "Show the whole graph",
                                 G_CALLBACK(on_whole), self);
    self->source =
        swoop_tool_new("swoop-source-symbolic", "Open its source", G_CALLBACK(on_activated), self);
    GtkWidget *tools = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 4, self->search, self->inverted,
                                     self->by_thread, self->whole, self->source, NULL);
    gtk_widget_add_css_class(tools, "small-tools");
    return tools;
}

GtkWidget *swoop_flame_panel_new(SwoopDocument *document)
{
    Flame *self = g_new0(Flame, 1);
    self->document = document;
    self->view = swoop_flame_view_new(&(SwoopFlameStyle){describe, .data = self});
    g_signal_connect_swapped(self->view, "selected", G_CALLBACK(on_selected), self);
    g_signal_connect_swapped(self->view, "activated", G_CALLBACK(on_activated), self);
    SWOOP_CONNECT(document, "reveal", on_revealed, self->view);
    self->status = swoop_line_new("status-line");

    self->pages = swoop_pages_new(
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, tools_new(self),
                      swoop_scrolled_new(GTK_WIDGET(self->view)), self->status, NULL),
        swoop_empty_state_new("swoop-flame-symbolic", "No Samples in Code",
                              "The core was asleep, or the filters leave nothing to draw"),
        self, g_free);
    swoop_panel_set_main(self->pages, self->view);
    self->panel_query = swoop_panel_query_new(self->pages, document, show, compute,
                                              (GDestroyNotify)swoop_call_tree_free);
    ask(self);
    return GTK_WIDGET(self->pages);
}
