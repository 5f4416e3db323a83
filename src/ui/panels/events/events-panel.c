/* The Events panel. */
#include "model/timeline/event-figures.h"
#include "ui/document/panel-query.h"
#include "ui/panels/events/event-detail.h"
#include "ui/panels/panels.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/text-table.h"
#include "ui/widgets/widgets.h"

#define MAX_ROWS 1000
#define TABLE_WIDTH 676

/* After the name. Those that tell of a deadline come first, since the rest may be out of sight. */
static const struct {
    SwoopFigureKind kind;
    int width;
} columns[] = {
    {SWOOP_FIGURE_COUNT, 76},    {SWOOP_FIGURE_MEAN, 70},   {SWOOP_FIGURE_P99, 70},
    {SWOOP_FIGURE_MAX, 78},      {SWOOP_FIGURE_MISSES, 66}, {SWOOP_FIGURE_MAX_ELAPSED, 102},
    {SWOOP_FIGURE_PERIOD, 70},   {SWOOP_FIGURE_JITTER, 70}, {SWOOP_FIGURE_RATE, 80},
    {SWOOP_FIGURE_TOTAL, 84},    {SWOOP_FIGURE_MIN, 70},    {SWOOP_FIGURE_P50, 70},
    {SWOOP_FIGURE_DEADLINE, 80},
};

typedef struct {
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    GtkStack *pages;
    GtkWidget *empty;
    SwoopTextTable *table;
    GtkLabel *note;
    GtkWidget *detail;

    /* Picking one occurrence narrows every other panel to it, but must not empty this one. */
    SwoopRange range;
    SwoopRange picked;
} Events;

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    SwoopRange range;
    g_variant_get(request, "(xx)", &range.from_ns, &range.until_ns);
    SwoopQuery query = swoop_events_query(snapshot, range);
    return swoop_events_new(session, &query, NULL);
}

static char *id_of(const SwoopEventRow *row)
{
    return g_strconcat(row->lane, "\n", row->name, NULL);
}

static void add_row(SwoopTextTable *table, const SwoopEvents *events, const SwoopEventRow *row)
{
    SwoopFigure figures[SWOOP_N_FIGURES];
    swoop_events_figures(events, row, figures);
    g_autofree char *id = id_of(row);
    g_autofree char *title = swoop_event_row_title(row);
    g_autofree char *name =
        g_strconcat(title, swoop_event_row_includes_interrupts(row) ? " *" : "", NULL);
    swoop_text_table_add_row(table, id);
    swoop_text_table_add_cell(table, name, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        swoop_text_table_add_cell(table, figures[columns[i].kind].shown.text,
                                  figures[columns[i].kind].value);
}

static void show_detail(Events *self)
{
    const SwoopEvents *events = swoop_panel_query_result(self->panel_query);
    int row = swoop_text_table_selected(self->table);
    if (events != NULL && row >= 0)
        swoop_event_detail_show(self->detail, events, row, self->range);
}

static void fill(Events *self, const SwoopEvents *events)
{
    gboolean needed[G_N_ELEMENTS(columns)] = {0}, any_starred = FALSE;
    guint count = events != NULL ? MIN(events->rows->len, MAX_ROWS) : 0;
    for (guint i = 0; i < count; i++) {
        const SwoopEventRow *row = &g_array_index(events->rows, SwoopEventRow, i);
        add_row(self->table, events, row);
        any_starred |= swoop_event_row_includes_interrupts(row);
        for (gsize column = 0; column < G_N_ELEMENTS(columns); column++)
            needed[column] |= swoop_event_row_needs(row, columns[column].kind);
    }
    swoop_text_table_commit(self->table);
    for (guint column = 0; count > 0 && column < G_N_ELEMENTS(columns); column++)
        swoop_text_table_show_column(self->table, column + 1, needed[column]);
    gtk_widget_set_visible(GTK_WIDGET(self->note), any_starred);
}

static void show(gpointer panel)
{
    Events *self = swoop_state_of(panel);
    const SwoopEvents *events = swoop_panel_query_result(self->panel_query);
    gboolean any = events != NULL && events->rows->len > 0;
    gtk_widget_set_opacity(self->empty, !swoop_panel_query_is_waiting(self->panel_query));
    gtk_stack_set_visible_child_name(self->pages, any ? "content" : "empty");
    fill(self, events);
    if (any && swoop_text_table_selected(self->table) < 0) {
        g_autofree char *id = id_of(&g_array_index(events->rows, SwoopEventRow, 0));
        swoop_text_table_choose(self->table, id);
        fill(self, events);
    }
    show_detail(self);
    if (!any)
        swoop_status_set(self->empty, "swoop-events-symbolic", "No Interrupts or Events",
                         self->range.from_ns != SWOOP_NO_TIME
                             ? "None begins in the selected time range"
                             : "Record in the mode On-chip trace to time every interrupt, or "
                               "choose a function to time");
}

static void on_filtered(GtkStack *pages)
{
    Events *self = swoop_state_of(pages);
    SwoopRange range = swoop_query_range(swoop_document_query(self->document));
    if (range.from_ns != self->picked.from_ns || range.until_ns != self->picked.until_ns)
        self->range = range;
    swoop_panel_query_ask(self->panel_query,
                          g_variant_new("(xx)", self->range.from_ns, self->range.until_ns));
}

static void choose(Events *self, SwoopRange range, const char *name, SwoopTimeLimits limits)
{
    SwoopQuery query = *swoop_document_query(self->document);
    query.from_ns = range.from_ns;
    query.until_ns = range.until_ns;
    query.during = (char *)name;
    query.longer_than_ns = limits.longer_than_ns;
    query.shorter_than_ns = limits.shorter_than_ns;
    query.ordinary = FALSE;
    if (self->picked.from_ns == range.from_ns && self->picked.until_ns == range.until_ns)
        query.last_ns = 0;
    swoop_document_set_query(self->document, &query);
}

static void on_occurrence_picked(gpointer data, SwoopRange range)
{
    Events *self = data;
    self->picked = range;
    choose(self, range, NULL, (SwoopTimeLimits){0});
}

static void on_runs_selected(gpointer data, const char *name, SwoopTimeLimits limits)
{
    Events *self = data;
    choose(self, self->range, name, limits);
}

static GtkWidget *table_new(Events *self)
{
    SwoopTextColumn all[G_N_ELEMENTS(columns) + 2] = {{"Name", SWOOP_CELL_TEXT, 170}};
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        all[i + 1] = (SwoopTextColumn){swoop_figure_title(columns[i].kind), SWOOP_CELL_NUMBER,
                                       columns[i].width};
    self->table = swoop_text_table_new("Events", all);
    g_signal_connect_swapped(self->table, "selected", G_CALLBACK(show_detail), self);
    self->note = swoop_line_new("status-line");
    gtk_label_set_text(self->note,
                       "* With the interrupts that ran meanwhile, since those were not traced.");
    return swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, GTK_WIDGET(self->table), self->note, NULL);
}

GtkWidget *swoop_events_panel_new(SwoopDocument *document)
{
    Events *self = g_new0(Events, 1);
    self->document = document;
    self->detail = swoop_event_detail_new(
        document, (SwoopEventChoices){on_occurrence_picked, on_runs_selected, self});
    self->empty = swoop_empty_state_new("swoop-events-symbolic", "", "");
    self->pages = swoop_pages_new(g_object_new(GTK_TYPE_PANED, "start-child", table_new(self),
                                               "end-child", self->detail, "position", TABLE_WIDTH,
                                               "resize-start-child", FALSE, NULL),
                                  self->empty, self, g_free);
    self->panel_query = swoop_panel_query_new(self->pages, document, show, compute,
                                              (GDestroyNotify)swoop_events_free);
    SWOOP_CONNECT(document, "filtered", on_filtered, self->pages);
    on_filtered(self->pages);
    return GTK_WIDGET(self->pages);
}
