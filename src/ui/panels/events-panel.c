/* The Events panel. */
#include "base/units.h"
#include "ui/document/panel-query.h"
#include "ui/panels/event-detail.h"
#include "ui/panels/panels.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/text-table.h"
#include "ui/widgets/widgets.h"

#define MAX_ROWS 1000
#define TABLE_WIDTH 638

typedef struct {
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    GtkStack *pages;
    GtkWidget *empty;
    SwoopTextTable *table;
    GtkWidget *detail;

    /* Picking one occurrence narrows every other panel to it, but must not empty this one. */
    SwoopRange range;
    SwoopRange picked;
} Events;

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    SwoopQuery query = snapshot->query;
    g_variant_get(request, "(xx)", &query.from_ns, &query.until_ns);
    if (snapshot->frozen && query.until_ns == SWOOP_NO_TIME)
        query.until_ns = snapshot->end_ns;
    return swoop_events_new(session, &query, NULL);
}

static void add_row(SwoopTextTable *table, const SwoopEvents *events, const SwoopSpanTotal *row)
{
    SwoopDurationFigures own = swoop_durations_figures(&row->own);
    const double times[] = {own.min, own.mean, own.max};
    SwoopEventTexts texts = swoop_events_texts(events, row);
    swoop_text_table_add_row(table, row->name);
    swoop_text_table_add_cell(table, row->name, 0);
    swoop_text_table_add_cell(table, texts.count.text, (double)row->count);
    swoop_text_table_add_cell(table, texts.rate.text, swoop_events_rate(events, row));
    swoop_text_table_add_cell(table, texts.total.text, own.total);
    for (gsize i = 0; i < G_N_ELEMENTS(times); i++)
        swoop_text_table_add_cell(table, swoop_format_duration(times[i]).text, times[i]);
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
    for (guint i = 0; events != NULL && i < MIN(events->rows->len, MAX_ROWS); i++)
        add_row(self->table, events, &g_array_index(events->rows, SwoopSpanTotal, i));
    swoop_text_table_commit(self->table);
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
        swoop_text_table_choose(self->table, g_array_index(events->rows, SwoopSpanTotal, 0).name);
        fill(self, events);
    }
    show_detail(self);
    if (!any)
        swoop_status_set(self->empty, "swoop-events-symbolic", "No Interrupts or Events",
                         self->range.from_ns != SWOOP_NO_TIME
                             ? "None begins in the selected time range"
                             : "Record in the mode On-chip trace to time every interrupt");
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

static void on_occurrence_picked(gpointer data, SwoopRange range)
{
    Events *self = data;
    self->picked = range;
    swoop_document_set_range(self->document, range);
}

GtkWidget *swoop_events_panel_new(SwoopDocument *document)
{
    Events *self = g_new0(Events, 1);
    self->document = document;
    self->table =
        swoop_text_table_new("Events", (SwoopTextColumn[]){{"Name", SWOOP_CELL_TEXT, 150},
                                                           {"Count", SWOOP_CELL_NUMBER, 80},
                                                           {"Rate", SWOOP_CELL_NUMBER, 80},
                                                           {"Total", SWOOP_CELL_NUMBER, 84},
                                                           {"Min", SWOOP_CELL_NUMBER, 72},
                                                           {"Mean", SWOOP_CELL_NUMBER, 72},
                                                           {"Max", SWOOP_CELL_NUMBER, 72},
                                                           {NULL}});
    g_signal_connect_swapped(self->table, "selected", G_CALLBACK(show_detail), self);
    self->detail = swoop_event_detail_new(document, on_occurrence_picked, self);
    self->empty = swoop_empty_state_new("swoop-events-symbolic", "", "");
    self->pages = swoop_pages_new(g_object_new(GTK_TYPE_PANED, "start-child", self->table,
                                               "end-child", self->detail, "position", TABLE_WIDTH,
                                               "resize-start-child", FALSE, NULL),
                                  self->empty, self, g_free);
    self->panel_query = swoop_panel_query_new(self->pages, document, show, compute,
                                              (GDestroyNotify)swoop_events_free);
    SWOOP_CONNECT(document, "filtered", on_filtered, self->pages);
    on_filtered(self->pages);
    return GTK_WIDGET(self->pages);
}
