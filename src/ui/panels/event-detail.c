#include "ui/panels/event-detail.h"

#include <math.h>

#include "base/units.h"
#include "export/report/events-report.h"
#include "model/timeline/occurrences.h"
#include "ui/widgets/histogram.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/text-table.h"
#include "ui/widgets/widgets.h"

#define MAX_OCCURRENCES 200
#define REQUEST "(&s&sxxb)" /* the event, the other one, the range, and whether it is frozen */

/* While recording, spans are read again at every refresh, so only the newest are. */
#define LIVE_NS (2 * SWOOP_NS_PER_S)

enum {
    COLUMN_TIME,
    COLUMN_DURATION,
    COLUMN_WAIT,
    COLUMN_ARGUMENTS
};

typedef struct {
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    void (*chosen)(gpointer data, SwoopRange range);
    gpointer data;
    char *name;
    SwoopRange range;
    GtkWidget *own;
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
    g_free(((Detail *)data)->name);
    g_free(data);
}

static gboolean reads_only_newest(const SwoopSnapshot *snapshot, SwoopRange range)
{
    return snapshot->growing && !snapshot->frozen && range.from_ns == SWOOP_NO_TIME;
}

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    if (request == NULL)
        return NULL;
    const char *name, *other;
    SwoopQuery query = snapshot->query;
    g_variant_get(request, REQUEST, &name, &other, &query.from_ns, &query.until_ns, NULL);
    if (reads_only_newest(snapshot, swoop_query_range(&query)))
        query.from_ns = snapshot->end_ns > LIVE_NS ? snapshot->end_ns - LIVE_NS : SWOOP_NO_TIME;
    if (snapshot->frozen && query.until_ns == SWOOP_NO_TIME)
        query.until_ns = snapshot->end_ns;
    return swoop_occurrences_new(session, &query, name, other, MAX_OCCURRENCES, NULL);
}

static void add_occurrence(SwoopTextTable *table, const SwoopSpan *span)
{
    gint64 elapsed_ns = swoop_span_elapsed_ns(span);
    double own_ns = elapsed_ns != SWOOP_NO_TIME ? (double)(elapsed_ns - span->paused_ns) : NAN;
    double waited_ns = span->was_submitted ? (double)span->waited_ns : NAN;
    g_autofree char *arguments = swoop_span_arguments_text(span);
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT " %s", span->begin_ns, span->name);
    swoop_text_table_add_row(table, id);
    swoop_text_table_add_cell(
        table,
        span->begin_ns != SWOOP_NO_TIME ? swoop_format_instant(span->begin_ns, 1000).text : "–",
        -(double)span->begin_ns);
    swoop_text_table_add_cell(table, swoop_format_duration(own_ns).text, own_ns);
    swoop_text_table_add_cell(table, swoop_format_duration(waited_ns).text, waited_ns);
    swoop_text_table_add_cell(table, arguments, 0);
}

static void show(gpointer panel)
{
    Detail *self = swoop_state_of(panel);
    const SwoopOccurrences *found = swoop_panel_query_result(self->panel_query);
    gboolean any_arguments = FALSE;
    for (guint i = 0; found != NULL && i < found->longest->len; i++) {
        const SwoopSpan *span = &g_array_index(found->longest, SwoopSpan, i);
        add_occurrence(self->occurrences, span);
        any_arguments = any_arguments || span->arguments != NULL;
    }
    swoop_text_table_commit(self->occurrences);
    if (found == NULL)
        return;
    swoop_text_table_show_column(self->occurrences, COLUMN_ARGUMENTS, any_arguments);
    swoop_histogram_set(self->until_other, "Follows after", &found->until_other);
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
                              g_variant_new("(ssxxb)", self->name, other_name(self),
                                            self->range.from_ns, self->range.until_ns,
                                            swoop_document_is_frozen(self->document)));
}

/* Freezing changes no query, but widens the answer. */
static void on_filtered(GtkStack *pages)
{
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
        const char *name = g_array_index(events->rows, SwoopSpanTotal, i).name;
        if (place_of(self->names, name) == g_list_model_get_n_items(model))
            gtk_string_list_append(self->names, name);
    }
    if (anew)
        gtk_drop_down_set_selected(self->other, place_of(self->names, self->name));
    self->listing = FALSE;
}

void swoop_event_detail_show(GtkWidget *detail, const SwoopEvents *events, guint row,
                             SwoopRange range)
{
    Detail *self = swoop_state_of(detail);
    const SwoopSpanTotal *total = &g_array_index(events->rows, SwoopSpanTotal, row);
    g_autofree char *old = self->name;
    self->name = g_strdup(total->name);
    self->range = range;
    swoop_histogram_set(self->own, total->waited.count > 0 ? "Processing" : "Duration",
                        &total->own);
    swoop_histogram_set(self->waited, "Waiting", &total->waited);
    gtk_widget_set_visible(self->waited, total->waited.count > 0);
    swoop_text_table_show_column(self->occurrences, COLUMN_WAIT, total->waited.count > 0);
    list_names(self, events, g_strcmp0(old, self->name) != 0);
    ask(self);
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
    self->chosen(self->data, (SwoopRange){span->begin_ns, until_ns});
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
    self->until_other = swoop_histogram_new();
    return swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, choice, self->until_other, NULL);
}

GtkWidget *swoop_event_detail_new(SwoopDocument *document,
                                  void (*chosen)(gpointer data, SwoopRange range), gpointer data)
{
    Detail *self = SWOOP_NEW(Detail, .document = document, .chosen = chosen, .data = data,
                             .own = swoop_histogram_new(), .waited = swoop_histogram_new(),
                             .note = swoop_line_new("status-line"));
    self->occurrences =
        swoop_text_table_new("Occurrences", (SwoopTextColumn[]){{"At", SWOOP_CELL_NUMBER, 100},
                                                                {"Took", SWOOP_CELL_NUMBER, 76},
                                                                {"Waited", SWOOP_CELL_NUMBER, 76},
                                                                {"Arguments", SWOOP_CELL_TEXT, 120},
                                                                {NULL}});
    g_signal_connect_swapped(self->occurrences, "selected", G_CALLBACK(on_occurrence_selected),
                             self);

    GtkWidget *histograms = swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, self->own, self->waited,
                                          until_other_new(self), NULL);
    GtkWidget *scrolled = swoop_scrolled_new(histograms);
    g_object_set(scrolled, "hscrollbar-policy", GTK_POLICY_NEVER, "hexpand", FALSE, "width-request",
                 270, NULL);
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
