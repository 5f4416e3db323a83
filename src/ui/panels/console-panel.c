/* The Console panel: the text that the firmware wrote. */
#include "base/units.h"
#include "model/timeline/console.h"
#include "ui/document/panel-query.h"
#include "ui/panels/panels.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define MAX_LINES 5000
#define REQUEST "(xxx)" /* the range that is shown, and the position reached in it */

typedef struct {
    SwoopPanelQuery *panel_query;
    GtkStack *pages;
    GtkWidget *empty;
    GtkScrolledWindow *scrolled;
    GtkTextView *view;
    GtkLabel *note;
} Console;

typedef struct {
    SwoopConsole *console;
    SwoopRange range;
    gboolean anew; /* these lines do not follow on from those that are shown */
} Lines;

static void lines_free(gpointer data)
{
    g_clear_pointer(&((Lines *)data)->console, swoop_console_free);
    g_free(data);
}

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    SwoopRange shown = SWOOP_ALL_TIME, range = swoop_query_range(&snapshot->query);
    gint64 position = 0;
    if (request != NULL)
        g_variant_get(request, REQUEST, &shown.from_ns, &shown.until_ns, &position);
    Lines *lines = g_new(Lines, 1);
    lines->range = range;
    lines->anew =
        request == NULL || shown.from_ns != range.from_ns || shown.until_ns != range.until_ns;
    lines->console = swoop_console_new(session, range, lines->anew ? 0 : position, MAX_LINES, NULL);
    return lines;
}

/* GTK 4.8 warns when the text of a view that has been scrolled is replaced. */
static void start_anew(Console *self)
{
    self->view = g_object_new(GTK_TYPE_TEXT_VIEW, "editable", FALSE, "monospace", TRUE,
                              "left-margin", 10, "right-margin", 10, "top-margin", 6,
                              "bottom-margin", 6, "cursor-visible", FALSE, NULL);
    swoop_set_accessible_name(self->view, "Console text");
    gtk_widget_add_css_class(GTK_WIDGET(self->view), "console");
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->view);
    gtk_text_buffer_set_enable_undo(buffer, FALSE);
    gtk_text_buffer_create_tag(buffer, "time", "foreground", "#808088", NULL);
    GtkTextIter start;
    gtk_text_buffer_get_start_iter(buffer, &start);
    gtk_text_buffer_create_mark(buffer, "last", &start, TRUE);
    gtk_scrolled_window_set_child(self->scrolled, GTK_WIDGET(self->view));
    gtk_widget_set_visible(GTK_WIDGET(self->note), FALSE);
}

static void append(GtkTextBuffer *buffer, const SwoopConsoleLine *line)
{
    g_autoptr(GString) lead = g_string_new(gtk_text_buffer_get_char_count(buffer) > 0 ? "\n" : "");
    if (line->time_ns != SWOOP_NO_TIME)
        g_string_append_printf(lead, "%10s  ",
                               swoop_format_instant(line->time_ns, SWOOP_NS_PER_MS).text);
    if (line->port != 0)
        g_string_append_printf(lead, "[%" G_GUINT64_FORMAT "] ", line->port);
    GtkTextIter end;
    gtk_text_buffer_get_end_iter(buffer, &end);
    gtk_text_buffer_insert_with_tags_by_name(buffer, &end, lead->str, -1, "time", NULL);
    gtk_text_buffer_insert(buffer, &end, line->text, -1);
}

static void add_lines(Console *self, const GArray *lines, gboolean follow)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->view);
    for (guint i = 0; i < lines->len; i++)
        append(buffer, &g_array_index(lines, SwoopConsoleLine, i));

    /* Else, on a busy machine, GTK lays the lines out only as it draws them, and warns that the
     * scrollbar has moved in the middle of a frame. */
    if (lines->len > 0)
        gtk_widget_queue_resize(GTK_WIDGET(self->view));

    GtkTextIter start, end;
    int excess = gtk_text_buffer_get_line_count(buffer) - MAX_LINES;
    if (excess >= 0)
        gtk_widget_set_visible(GTK_WIDGET(self->note), TRUE);
    if (excess > 0) {
        gtk_text_buffer_get_start_iter(buffer, &start);
        gtk_text_buffer_get_iter_at_line(buffer, &end, excess);
        gtk_text_buffer_delete(buffer, &start, &end);
    }
    if (!follow || lines->len == 0)
        return;
    gtk_text_buffer_get_iter_at_line(buffer, &end, gtk_text_buffer_get_line_count(buffer) - 1);
    gtk_text_buffer_move_mark_by_name(buffer, "last", &end);
    gtk_text_view_scroll_mark_onscreen(self->view, gtk_text_buffer_get_mark(buffer, "last"));
}

static gboolean is_near_end(Console *self)
{
    GtkAdjustment *rows = gtk_scrolled_window_get_vadjustment(self->scrolled);
    return gtk_adjustment_get_value(rows) + 1.5 * gtk_adjustment_get_page_size(rows) >=
           gtk_adjustment_get_upper(rows);
}

static void show(gpointer panel)
{
    Console *self = swoop_state_of(panel);
    const Lines *lines = swoop_panel_query_result(self->panel_query);
    if (lines == NULL || lines->console == NULL) {
        start_anew(self);
        swoop_panel_query_ask(self->panel_query, NULL);
    } else if (swoop_panel_query_is_current(self->panel_query)) {
        /* An answer to an older request would repeat lines that are here already. */
        if (lines->anew)
            start_anew(self);
        add_lines(self, lines->console->lines,
                  swoop_panel_query_snapshot(self->panel_query)->growing &&
                      (lines->anew || is_near_end(self)));
        swoop_panel_query_ask(self->panel_query,
                              g_variant_new(REQUEST, lines->range.from_ns, lines->range.until_ns,
                                            lines->console->position));
    }

    gboolean any = gtk_text_buffer_get_char_count(gtk_text_view_get_buffer(self->view)) > 0;
    gboolean ranged = lines != NULL && lines->range.from_ns != SWOOP_NO_TIME;
    gtk_widget_set_opacity(self->empty, !swoop_panel_query_is_waiting(self->panel_query));
    gtk_stack_set_visible_child_name(self->pages, any ? "content" : "empty");
    if (!any)
        swoop_status_set(self->empty, "swoop-console-symbolic", "No Text",
                         ranged ? "The firmware wrote nothing in the selected time range"
                                : "What the firmware writes to ITM or RTT appears here");
}

GtkWidget *swoop_console_panel_new(SwoopDocument *document)
{
    Console *self = g_new0(Console, 1);
    self->scrolled = GTK_SCROLLED_WINDOW(swoop_scrolled_new(NULL));
    self->note = swoop_line_new("status-line");
    gtk_label_set_text(self->note, "These are the last " G_STRINGIFY(
                                       MAX_LINES) " lines. Select a "
                                                  "range on the timeline for earlier ones");
    start_anew(self);
    self->empty = swoop_empty_state_new("swoop-console-symbolic", "", "");
    self->pages = swoop_pages_new(
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, self->scrolled, self->note, NULL), self->empty,
        self, g_free);
    self->panel_query = swoop_panel_query_new(self->pages, document, show, compute, lines_free);
    return GTK_WIDGET(self->pages);
}
