#include "ui/panels/events/event-detail.h"

#include <math.h>

#include "export/report/events-report.h"
#include "model/profile/threads.h"
#include "model/timeline/occurrences.h"
#include "ui/panels/events/deadline-entry.h"
#include "ui/panels/events/histogram.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/text-table.h"
#include "ui/widgets/widgets.h"

#define MAX_OCCURRENCES 200

/* The lane and the name, the other name, the range, and whether the view is frozen. */
#define REQUEST "(&s&s&sxxb)"

/* While recording, spans are read again at every refresh, so only the newest are. */
#define LIVE_NS (2 * SWOOP_NS_PER_S)

enum {
    COLUMN_TIME,
    COLUMN_ELAPSED,
    COLUMN_CYCLES,
    COLUMN_OWN,
    COLUMN_WAIT,
    COLUMN_ARGUMENTS
};

typedef struct {
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    SwoopEventChoices choices;
    SwoopEventRow row; /* only its names, clock and deadline */
    char *during;      /* what means its runs in a query */
    gint64 slow_ns;
    SwoopRange range;
    GtkWidget *deadline;
    GtkLabel *misses;
    GtkWidget *select_slow;
    GtkWidget *elapsed;
    GtkWidget *waited;
    GtkWidget *until_other;
    GtkDropDown *other;
    GtkStringList *names;
    gboolean listing; /* the names are being replaced */
    SwoopTextTable *occurrences;
    GtkLabel *note;
} Detail;

static void detail_free(gpointer data)
{
    Detail *self = data;
    g_free(self->row.lane);
    g_free(self->row.name);
    g_free(self->during);
    g_free(self);
}

SwoopQuery swoop_events_query(const SwoopSnapshot *snapshot, SwoopRange range)
{
    SwoopQuery query = snapshot->query;
    query.from_ns = range.from_ns;
    query.until_ns =
        snapshot->frozen && range.until_ns == SWOOP_NO_TIME ? snapshot->end_ns : range.until_ns;
    query.during = NULL;
    query.longer_than_ns = query.shorter_than_ns = 0;
    query.ordinary = FALSE;
    return query;
}

static gboolean reads_only_newest(const SwoopSnapshot *snapshot, SwoopRange range)
{
    return snapshot->growing && !snapshot->frozen && range.from_ns == SWOOP_NO_TIME;
}

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    if (request == NULL)
        return NULL;
    SwoopRunSearch wanted = {.limit = MAX_OCCURRENCES, .order = SWOOP_BY_ELAPSED_TIME};
    SwoopRange range;
    g_variant_get(request, REQUEST, &wanted.lane, &wanted.name, &wanted.other, &range.from_ns,
                  &range.until_ns, NULL);
    if (reads_only_newest(snapshot, range))
        range.from_ns = snapshot->end_ns > LIVE_NS ? snapshot->end_ns - LIVE_NS : SWOOP_NO_TIME;
    SwoopQuery query = swoop_events_query(snapshot, range);
    return swoop_occurrences_new(session, &query, wanted, NULL);
}

static void add_occurrence(SwoopTextTable *table, const SwoopSpan *span, const SwoopRunFigures *run)
{
    g_autofree char *arguments = swoop_span_arguments_text(span);
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT " %s", span->begin_ns, span->name);
    g_autofree char *elapsed = g_strconcat(
        run->is_miss ? "▲ " : "",
        swoop_format_at_least(swoop_format_duration(run->elapsed_ns), run->is_lower_bound).text,
        NULL);
    swoop_text_table_add_row(table, id);
    swoop_text_table_add_cell(
        table,
        span->begin_ns != SWOOP_NO_TIME ? swoop_format_instant(span->begin_ns, 1000).text : "–",
        -(double)span->begin_ns);
    swoop_text_table_add_cell(table, elapsed, run->elapsed_ns);
    swoop_text_table_add_cell(
        table,
        swoop_format_at_least(swoop_format_cycles(run->elapsed_cycles), run->is_lower_bound).text,
        run->elapsed_cycles);
    swoop_text_table_add_cell(table, swoop_format_duration(run->own_ns).text, run->own_ns);
    swoop_text_table_add_cell(table, swoop_format_duration(run->waited_ns).text, run->waited_ns);
    swoop_text_table_add_cell(table, arguments, 0);
}

static void show(gpointer panel)
{
    Detail *self = swoop_state_of(panel);
    const SwoopOccurrences *found = swoop_panel_query_result(self->panel_query);
    gboolean any_arguments = FALSE, any_own = FALSE;
    for (guint i = 0; found != NULL && i < found->longest->len; i++) {
        const SwoopSpan *span = &g_array_index(found->longest, SwoopSpan, i);
        SwoopRunFigures run = swoop_run_figures(&self->row, span);
        add_occurrence(self->occurrences, span, &run);
        any_arguments = any_arguments || span->arguments != NULL;
        any_own = any_own || run.own_ns < run.elapsed_ns;
    }
    swoop_text_table_commit(self->occurrences);
    if (found == NULL)
        return;
    swoop_text_table_show_column(self->occurrences, COLUMN_ARGUMENTS, any_arguments);
    swoop_text_table_show_column(self->occurrences, COLUMN_OWN, any_own);
    swoop_histogram_set_durations(self->until_other, "Follows after", &found->until_other);
    gtk_label_set_text(self->note,
                       reads_only_newest(swoop_panel_query_snapshot(self->panel_query), self->range)
                           ? "The longest of the last 2 s"
                           : "The longest; select one to see what ran");
}

static const char *other_name(Detail *self)
{
    return gtk_string_list_get_string(self->names, gtk_drop_down_get_selected(self->other));
}

static void ask(Detail *self)
{
    if (!self->listing && other_name(self) != NULL)
        swoop_panel_query_ask(self->panel_query,
                              g_variant_new("(sssxxb)", self->row.lane, self->row.name,
                                            other_name(self), self->range.from_ns,
                                            self->range.until_ns,
                                            swoop_document_is_frozen(self->document)));
}

static void show_selection(Detail *self)
{
    const SwoopQuery *query = swoop_document_query(self->document);
    gboolean is_chosen = query->during != NULL && g_strcmp0(query->during, self->during) == 0;
    swoop_histogram_show_selection(
        self->elapsed,
        is_chosen ? &(SwoopTimeLimits){query->longer_than_ns, query->shorter_than_ns} : NULL);
}

/* Freezing changes no query, but widens the answer. */
static void on_filtered(GtkStack *pages)
{
    show_selection(swoop_state_of(pages));
    ask(swoop_state_of(pages));
}

static guint place_of(GtkStringList *names, const char *name)
{
    guint place = 0;
    for (const char *listed; (listed = gtk_string_list_get_string(names, place)) != NULL; place++)
        if (g_str_equal(listed, name))
            break;
    return place;
}

/* Names are only added, since the list may be open. */
static void list_names(Detail *self, const SwoopEvents *events, gboolean anew)
{
    GListModel *model = G_LIST_MODEL(self->names);
    self->listing = TRUE;
    if (anew)
        gtk_string_list_splice(self->names, 0, g_list_model_get_n_items(model), NULL);
    for (guint i = 0; i < events->rows->len; i++) {
        const char *name = g_array_index(events->rows, SwoopEventRow, i).name;
        if (place_of(self->names, name) == g_list_model_get_n_items(model))
            gtk_string_list_append(self->names, name);
    }
    if (anew)
        gtk_drop_down_set_selected(self->other, place_of(self->names, self->row.name));
    self->listing = FALSE;
}

static void show_deadline(Detail *self, const SwoopEventRow *row)
{
    swoop_deadline_entry_show(self->deadline, row->name, row->misses.deadline_ns);
    g_autofree char *misses =
        g_strdup_printf("%s missed", swoop_format_at_least(swoop_format_count(row->misses.over),
                                                           row->misses_are_lower_bound)
                                         .text);
    gtk_label_set_text(self->misses, row->misses.deadline_ns > 0 ? misses : "");
    swoop_set_css_class(self->misses, "error", row->misses.over > 0);

    self->slow_ns = swoop_event_row_slow_ns(row);
    gtk_widget_set_sensitive(self->select_slow, self->slow_ns > 0);
    g_autofree char *tip =
        self->slow_ns > 0
            ? g_strdup_printf("Show in every panel what ran in those that took over %s",
                              swoop_format_time(self->slow_ns).text)
            : g_strdup("No run stands out as slow");
    gtk_widget_set_tooltip_text(self->select_slow, tip);
}

void swoop_event_detail_show(GtkWidget *detail, const SwoopEvents *events, guint index,
                             SwoopRange range)
{
    Detail *self = swoop_state_of(detail);
    const SwoopEventRow *row = &g_array_index(events->rows, SwoopEventRow, index);
    g_autofree char *old = self->row.name;
    gboolean has_new_deadline = self->row.misses.deadline_ns != row->misses.deadline_ns;
    g_free(self->row.lane);
    self->row = (SwoopEventRow){g_strdup(row->lane), g_strdup(row->name), .misses = row->misses,
                                .clock_hz = row->clock_hz};
    self->range = range;
    g_free(self->during);
    self->during = row->thread != 0 && swoop_events_find(events, NULL, row->name) != row
                       ? swoop_thread_id_text(row->thread)
                       : g_strdup(row->name);

    gboolean waits = row->runs.waited.count > 0;
    g_autofree char *title =
        swoop_histogram_title(waits ? "Processing" : "Elapsed", swoop_event_row_elapsed(row),
                              row->max_elapsed_is_lower_bound);
    swoop_histogram_set(self->elapsed, title, swoop_event_row_classes(row),
                        row->misses.deadline_ns);
    swoop_histogram_set_durations(self->waited, "Waiting", &row->runs.waited);
    gtk_widget_set_visible(self->waited, waits);
    swoop_text_table_show_column(self->occurrences, COLUMN_WAIT, waits);
    swoop_text_table_show_column(self->occurrences, COLUMN_CYCLES, row->clock_hz > 0);
    show_deadline(self, row);
    show_selection(self);
    list_names(self, events, g_strcmp0(old, row->name) != 0);
    ask(self);
    if (has_new_deadline) /* its own answer may have come first */
        show(detail);
}

static void on_runs_selected(gpointer data, const SwoopTimeLimits *limits)
{
    Detail *self = data;
    self->choices.selected(self->choices.data, limits != NULL ? self->during : NULL,
                           limits != NULL ? *limits : (SwoopTimeLimits){0});
}

static void on_select_slow(Detail *self)
{
    on_runs_selected(self, &(SwoopTimeLimits){self->slow_ns});
}

static void on_occurrence_selected(Detail *self)
{
    const SwoopOccurrences *found = swoop_panel_query_result(self->panel_query);
    const SwoopSpan *span =
        &g_array_index(found->longest, SwoopSpan, swoop_text_table_selected(self->occurrences));
    if (span->begin_ns == SWOOP_NO_TIME)
        return;
    gint64 until_ns =
        span->end_ns > span->begin_ns ? span->end_ns : span->begin_ns + SWOOP_NS_PER_MS;
    self->choices.picked(self->choices.data, (SwoopRange){span->begin_ns, until_ns});
}

static void on_setup_name(GtkListItemFactory *factory, GtkListItem *item)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                    "max-width-chars", 30, NULL);
    GtkExpression *name = gtk_property_expression_new(
        GTK_TYPE_STRING_OBJECT, gtk_property_expression_new(GTK_TYPE_LIST_ITEM, NULL, "item"),
        "string");
    gtk_expression_bind(name, label, "label", item);
    gtk_list_item_set_child(item, label);
}

static GtkWidget *until_other_new(Detail *self)
{
    g_autoptr(GtkListItemFactory) factory = gtk_signal_list_item_factory_new();
    g_signal_connect(factory, "setup", G_CALLBACK(on_setup_name), NULL);
    self->names = gtk_string_list_new(NULL);
    self->other = GTK_DROP_DOWN(gtk_drop_down_new(G_LIST_MODEL(self->names), NULL));
    g_object_set(self->other, "factory", factory, "hexpand", TRUE, NULL);
    swoop_set_accessible_name(self->other, "Time to the next");
    g_signal_connect_swapped(self->other, "notify::selected", G_CALLBACK(ask), self);
    GtkWidget *choice = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 6,
                                      swoop_label_new("Next", "caption"), self->other, NULL);
    gtk_widget_set_css_classes(choice, (const char *[]){"small-tools", "histogram-choice", NULL});
    gtk_widget_set_tooltip_text(
        choice, "The time from the selected event to the next of this one. It counts from "
                "submissions, where there are any, while “At” is when the processing began");
    self->until_other = swoop_histogram_new(NULL, NULL);
    return swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, choice, self->until_other, NULL);
}

static GtkWidget *tools_new(Detail *self)
{
    self->deadline = swoop_deadline_entry_new(self->document);
    self->misses = swoop_line_new("caption");
    gtk_widget_set_hexpand(GTK_WIDGET(self->misses), TRUE);
    self->select_slow = swoop_button_new("Select Slow Runs", NULL, NULL);
    g_signal_connect_swapped(self->select_slow, "clicked", G_CALLBACK(on_select_slow), self);
    GtkWidget *tools =
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 6, swoop_label_new("Deadline", "caption"),
                      self->deadline, self->misses, self->select_slow, NULL);
    gtk_widget_set_css_classes(tools, (const char *[]){"small-tools", "histogram-tools", NULL});
    return tools;
}

GtkWidget *swoop_event_detail_new(SwoopDocument *document, SwoopEventChoices choices)
{
    Detail *self =
        SWOOP_NEW(Detail, .document = document, .choices = choices,
                  .waited = swoop_histogram_new(NULL, NULL), .note = swoop_line_new("status-line"));
    self->elapsed = swoop_histogram_new(on_runs_selected, self);
    self->occurrences =
        swoop_text_table_new("Occurrences", (SwoopTextColumn[]){{"At", SWOOP_CELL_NUMBER, 100},
                                                                {"Took", SWOOP_CELL_NUMBER, 88},
                                                                {"Cycles", SWOOP_CELL_NUMBER, 80},
                                                                {"Own", SWOOP_CELL_NUMBER, 72},
                                                                {"Waited", SWOOP_CELL_NUMBER, 76},
                                                                {"Arguments", SWOOP_CELL_TEXT, 120},
                                                                {NULL}});
    g_signal_connect_swapped(self->occurrences, "selected", G_CALLBACK(on_occurrence_selected),
                             self);

    GtkWidget *histograms = swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, tools_new(self),
                                          self->elapsed, self->waited, until_other_new(self), NULL);
    GtkWidget *scrolled = swoop_scrolled_new(histograms);
    g_object_set(scrolled, "hscrollbar-policy", GTK_POLICY_NEVER, "hexpand", FALSE, "width-request",
                 380, NULL);
    GtkWidget *list =
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, self->occurrences, self->note, NULL);
    gtk_widget_set_hexpand(list, TRUE);
    GtkStack *pages =
        swoop_pages_new(swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 0, scrolled,
                                      gtk_separator_new(GTK_ORIENTATION_VERTICAL), list, NULL),
                        NULL, self, detail_free);
    self->panel_query = swoop_panel_query_new(pages, document, show, compute,
                                              (GDestroyNotify)swoop_occurrences_free);
    SWOOP_CONNECT(document, "filtered", on_filtered, pages);
    return GTK_WIDGET(pages);
}
