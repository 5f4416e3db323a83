/* The open session beside a baseline: another file, or another range of it. */
#include "ui/document/baseline-model.h"
#include "ui/document/panel-query.h"
#include "ui/panels/compare-view.h"
#include "ui/panels/panels.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define ICON "swoop-compare-symbolic"

typedef struct {
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    SwoopBaseline *baseline; /* or NULL */
    GCancellable *opening;   /* while a file is being read */
    GError *failure;         /* of that reading */
    GtkStack *pages;
    GtkLabel *name;
    GtkToggleButton *flame;
    GtkToggleButton *old_shape;
    GtkStack *body;
    GtkWidget *view;
    GtkWidget *message;
} Compare;

typedef struct {
    SwoopComparison *comparison; /* or NULL, with an error */
    GError *error;
    SwoopChangeTree *changes; /* NULL for the table */
    SwoopSide drawn;
} Result;

static void result_free(gpointer data)
{
    Result *result = data;
    g_clear_pointer(&result->changes, swoop_change_tree_free);
    g_clear_pointer(&result->comparison, swoop_comparison_free);
    g_clear_error(&result->error);
    g_free(result);
}

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    if (request == NULL)
        return NULL;
    g_autoptr(GVariant) baseline = NULL;
    gboolean flame, old_shape;
    g_variant_get(request, "(@aybb)", &baseline, &flame, &old_shape);
    Result *result = g_new0(Result, 1);
    result->drawn = old_shape ? SWOOP_BEFORE : SWOOP_AFTER;
    result->comparison = swoop_baseline_compare(swoop_baseline_from_variant(baseline), session,
                                                snapshot, &result->error);
    if (flame && result->comparison != NULL && swoop_comparison_has_stacks(result->comparison))
        result->changes = swoop_change_tree_new(result->comparison, result->drawn);
    return result;
}

static void show(gpointer panel)
{
    static const Result none = {NULL};
    Compare *self = swoop_state_of(panel);
    const Result *result = swoop_panel_query_result(self->panel_query);
    if (result == NULL || self->baseline == NULL)
        result = &none;
    swoop_compare_view_show(self->view, result->comparison, result->changes, result->drawn);
    gtk_stack_set_visible_child(self->body,
                                result->comparison != NULL ? self->view : self->message);
    if (self->failure != NULL)
        swoop_status_set(self->message, ICON, "The Baseline Cannot Be Read",
                         self->failure->message);
    else if (result->error != NULL)
        swoop_status_set(self->message, ICON, "Nothing to Compare", result->error->message);
    else if (result->comparison == NULL)
        swoop_status_set(self->message, ICON, "Reading the Baseline…", "");
    gtk_widget_set_visible(GTK_WIDGET(self->flame),
                           result->comparison != NULL &&
                               swoop_comparison_has_stacks(result->comparison));
    gtk_widget_set_visible(GTK_WIDGET(self->old_shape), result->changes != NULL);
    gboolean chosen = self->baseline != NULL || self->opening != NULL || self->failure != NULL;
    gtk_stack_set_visible_child_name(self->pages, chosen ? "content" : "empty");
}

static void ask(Compare *self)
{
    swoop_panel_query_ask(self->panel_query,
                          self->baseline == NULL
                              ? NULL
                              : g_variant_new("(@aybb)", swoop_baseline_to_variant(self->baseline),
                                              gtk_toggle_button_get_active(self->flame),
                                              gtk_toggle_button_get_active(self->old_shape)));
}

static void stop_opening(Compare *self)
{
    g_cancellable_cancel(self->opening);
    g_clear_object(&self->opening);
}

/* Takes `baseline`, which may be NULL. */
static void set_baseline(Compare *self, SwoopBaseline *baseline)
{
    stop_opening(self);
    g_clear_error(&self->failure);
    g_clear_pointer(&self->baseline, swoop_baseline_unref);
    self->baseline = baseline;
    g_autofree char *name =
        baseline != NULL ? g_strconcat("Baseline: ", swoop_baseline_name(baseline), NULL) : NULL;
    gtk_label_set_text(self->name, name);
    ask(self);
    show(self->pages);
}

/* Destroying the panel cancels the task, so `data` is valid unless the task is cancelled. */
static void on_opened(GObject *unused, GAsyncResult *task, gpointer data)
{
    Compare *self = data;
    g_autoptr(GError) error = NULL;
    SwoopBaseline *baseline = g_task_propagate_pointer(G_TASK(task), &error);
    if (g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(task))))
        return;
    set_baseline(self, baseline);
    self->failure = g_steal_pointer(&error);
    show(self->pages);
}

static void on_chosen(gpointer panel, char **paths, gboolean option)
{
    Compare *self = swoop_state_of(panel);
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    if (snapshot == NULL)
        return;
    set_baseline(self, NULL);
    self->opening = g_cancellable_new();
    swoop_baseline_open(paths, swoop_document_config(self->document), snapshot->profile->program,
                        self->opening, on_opened, self);
    show(panel);
    gtk_widget_grab_focus(GTK_WIDGET(self->body)); /* else a stray Enter presses the first tool */
}

static void on_open(Compare *self)
{
    swoop_choose(self->pages,
                 &(SwoopChooser){"Open the Baseline: a Session, or a Capture with Its ELF",
                                 GTK_FILE_CHOOSER_ACTION_OPEN, .several = TRUE},
                 on_chosen);
}

static void on_keep(Compare *self)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    if (snapshot != NULL)
        set_baseline(self, swoop_baseline_new_from_view(snapshot));
}

static void on_forget(Compare *self)
{
    set_baseline(self, NULL);
}

static GtkWidget *tools_new(Compare *self)
{
    self->name = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                              PANGO_ELLIPSIZE_MIDDLE, "margin-start", 2, NULL);
    self->flame =
        swoop_toggle_new("Graph", "Show a differential flame graph", G_CALLBACK(ask), self);
    self->old_shape =
        swoop_toggle_new("Before", "Draw the baseline’s stacks, with those that have vanished",
                         G_CALLBACK(ask), self);
    GtkWidget *tools = swoop_box_new(
        GTK_ORIENTATION_HORIZONTAL, 4, GTK_WIDGET(self->name), self->old_shape, self->flame,
        swoop_tool_new("view-pin-symbolic", "Keep the current range as the baseline",
                       G_CALLBACK(on_keep), self),
        swoop_tool_new("document-open-symbolic", "Open another baseline", G_CALLBACK(on_open),
                       self),
        swoop_tool_new("edit-clear-symbolic", "Forget the baseline", G_CALLBACK(on_forget), self),
        NULL);
    gtk_widget_add_css_class(tools, "small-tools");
    return tools;
}

static GtkWidget *invitation_new(Compare *self)
{
    GtkWidget *page = swoop_empty_state_new(
        ICON, "Did the Change Help?",
        "Open an earlier session as the baseline. Or keep the range that is shown now, and then "
        "select another on the timeline or record again.");
    GtkWidget *open = swoop_button_new("Open Baseline…", NULL, NULL);
    GtkWidget *keep = swoop_button_new("Keep as Baseline", NULL, NULL);
    g_signal_connect_swapped(open, "clicked", G_CALLBACK(on_open), self);
    g_signal_connect_swapped(keep, "clicked", G_CALLBACK(on_keep), self);
    GtkWidget *buttons = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 8, open, keep, NULL);
    gtk_widget_set_halign(buttons, GTK_ALIGN_CENTER);
    adw_status_page_set_child(ADW_STATUS_PAGE(page), buttons);
    return page;
}

static void compare_free(gpointer data)
{
    Compare *self = data;
    g_clear_pointer(&self->baseline, swoop_baseline_unref);
    g_clear_error(&self->failure);
    g_free(self);
}

GtkWidget *swoop_compare_panel_new(SwoopDocument *document)
{
    Compare *self = g_new0(Compare, 1);
    self->document = document;
    self->view = swoop_compare_view_new(document);
    self->message = swoop_empty_state_new(ICON, "", "");
    self->body = g_object_new(GTK_TYPE_STACK, "focusable", TRUE, "vexpand", TRUE, "vhomogeneous",
                              FALSE, NULL);
    gtk_stack_add_child(self->body, self->view);
    gtk_stack_add_child(self->body, self->message);
    self->pages = swoop_pages_new(
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, tools_new(self), self->body, NULL),
        invitation_new(self), self, compare_free);
    g_signal_connect_swapped(self->pages, "destroy", G_CALLBACK(stop_opening), self);
    self->panel_query = swoop_panel_query_new(self->pages, document, show, compute, result_free);
    show(self->pages);
    return GTK_WIDGET(self->pages);
}
