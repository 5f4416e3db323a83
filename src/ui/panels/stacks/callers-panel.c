/* The Callers panel: who calls the selected function, and what it calls. */
#include "base/units.h"
#include "model/stacks/callers.h"
#include "ui/document/panel-query.h"
#include "ui/panels/panels.h"
#include "ui/panels/stacks/call-step.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/text-table.h"
#include "ui/widgets/widgets.h"

#define MAX_ROWS 500

typedef struct {
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    GtkStack *pages;
    GtkWidget *empty;
    GtkWidget *options;
    SwoopTextTable *callers;
    SwoopTextTable *callees;
    GtkLabel *name;
    GtkLabel *shares;
    GtkWidget *call;
} Callers;

/* Until a function is selected, the hottest stands in. */
static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    const SwoopProfile *profile = snapshot->profile;
    if (!profile->has_stacks || snapshot->functions->len == 0)
        return NULL;
    const SwoopFunction *function =
        request != NULL ? swoop_program_function_at(profile->program, g_variant_get_uint64(request))
                        : NULL;
    return swoop_callers_new(
        profile,
        function != NULL ? function : g_array_index(snapshot->functions, SwoopRow, 0).function);
}

/* A handler is not called by the code below it in the stack. */
static const char *relation(const SwoopCallers *found, const GArray *list,
                            const SwoopCallStep *step)
{
    if (step->function == NULL || step->function == found->function)
        return "";
    if (list == found->callers)
        return found->function->isr ? " (interrupted)" : "";
    return step->function->isr ? " (interrupt)" : "";
}

static void fill(SwoopTextTable *table, const SwoopCallers *found, const GArray *list)
{
    for (guint i = 0; i < MIN(list->len, MAX_ROWS); i++) {
        const SwoopCallEdge *row = &g_array_index(list, SwoopCallEdge, i);
        double part = row->weight / found->total_weight;
        g_autofree char *name =
            g_strconcat(row->step.short_name, relation(found, list, &row->step), NULL);
        g_autofree char *id = swoop_call_step_describe(&row->step);
        swoop_text_table_add_row(table, id);
        swoop_text_table_add_cell(table, name, 0);
        swoop_text_table_add_cell(table, swoop_format_count(row->samples).text,
                                  (double)row->samples);
        swoop_text_table_add_cell(table, swoop_format_share(part, 1).text, part);
    }
    swoop_text_table_commit(table);
}

static void show(gpointer panel)
{
    Callers *self = swoop_state_of(panel);
    const SwoopCallers *found = swoop_panel_query_result(self->panel_query);
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    gtk_widget_set_opacity(self->empty, !swoop_panel_query_is_waiting(self->panel_query));
    gtk_stack_set_visible_child_name(self->pages, found != NULL ? "content" : "empty");
    if (snapshot == NULL) /* in the next session, that address may be another function's */
        swoop_panel_query_ask(self->panel_query, NULL);
    if (snapshot == NULL || found == NULL) {
        gboolean stacks = snapshot != NULL && snapshot->profile->has_stacks;
        gtk_widget_set_visible(self->options, !stacks);
        swoop_status_set(self->empty, "swoop-callers-symbolic",
                         stacks ? "No Samples in Code" : "No Call Stacks",
                         stacks ? "The core was asleep, or the filters leave nothing"
                                : "Plain PC samples do not say who called. Record in the mode Call "
                                  "stacks to find out");
        return;
    }
    g_autofree char *shares = g_strdup_printf(
        "Total %s · Self %s",
        swoop_format_share(swoop_profile_fraction(snapshot->profile, found->total_weight), 2).text,
        swoop_format_share(swoop_profile_fraction(snapshot->profile, found->self_weight), 2).text);
    gtk_label_set_text(self->name, found->function->short_name);
    gtk_label_set_text(self->shares, shares);
    fill(self->callers, found, found->callers);
    fill(self->callees, found, found->callees);
    gtk_widget_set_sensitive(self->call, found->callers->len > 0);
}

static void on_revealed(GtkStack *pages, const SwoopPlace *place)
{
    Callers *self = swoop_state_of(pages);
    if (place->function != NULL)
        swoop_panel_query_ask(self->panel_query, g_variant_new_uint64(place->function->address));
}

static void on_activated(SwoopTextTable *table, Callers *self)
{
    const SwoopCallers *found = swoop_panel_query_result(self->panel_query);
    int row = swoop_text_table_selected(table);
    if (found == NULL || row < 0)
        return;
    const GArray *list = table == self->callers ? found->callers : found->callees;
    swoop_call_step_reveal(&g_array_index(list, SwoopCallEdge, row).step, self->document,
                           SWOOP_VIEW_NONE);
}

static void on_show_call(Callers *self)
{
    const SwoopCallers *found = swoop_panel_query_result(self->panel_query);
    int row = MAX(swoop_text_table_selected(self->callers), 0);
    if (found != NULL && found->callers->len > 0)
        swoop_call_step_reveal(&g_array_index(found->callers, SwoopCallEdge, row).step,
                               self->document, SWOOP_VIEW_SOURCE);
}

static SwoopTextTable *table_new(Callers *self, const char *title)
{
    SwoopTextTable *table =
        swoop_text_table_new(title, (SwoopTextColumn[]){{title, SWOOP_CELL_TEXT, 140},
                                                        {"Samples", SWOOP_CELL_NUMBER, 90},
                                                        {"Of its total", SWOOP_CELL_BAR, 160},
                                                        {NULL}});
    g_signal_connect(table, "activated", G_CALLBACK(on_activated), self);
    return table;
}

GtkWidget *swoop_callers_panel_new(SwoopDocument *document)
{
    Callers *self = g_new0(Callers, 1);
    self->document = document;
    self->callers = table_new(self, "Called by");
    self->callees = table_new(self, "Calls");
    self->name = swoop_line_new("heading");
    self->shares = swoop_line_new("dim-label");
    gtk_widget_set_hexpand(GTK_WIDGET(self->shares), TRUE);
    self->call = swoop_button_new("Show Call", NULL, NULL);
    gtk_widget_set_tooltip_text(self->call, "Open the line from which the caller calls it");
    g_signal_connect_swapped(self->call, "clicked", G_CALLBACK(on_show_call), self);
    GtkWidget *middle =
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12, self->name, self->shares, self->call, NULL);
    gtk_widget_set_css_classes(middle, (const char *[]){"small-tools", "subject", NULL});

    self->empty = swoop_empty_state_new("swoop-callers-symbolic", "", "");
    self->options = swoop_button_new("Choose the Mode…", "win.options", "pill");
    gtk_widget_set_halign(self->options, GTK_ALIGN_CENTER);
    adw_status_page_set_child(ADW_STATUS_PAGE(self->empty), self->options);
    self->pages = swoop_pages_new(
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, self->callers, middle, self->callees, NULL),
        self->empty, self, g_free);
    self->panel_query = swoop_panel_query_new(self->pages, document, show, compute,
                                              (GDestroyNotify)swoop_callers_free);
    SWOOP_CONNECT(document, "reveal", on_revealed, self->pages);
    on_revealed(self->pages, swoop_document_place(document));
    return GTK_WIDGET(self->pages);
}
