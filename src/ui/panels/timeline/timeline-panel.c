/* The Timeline panel. */
#include <math.h>

#include "base/units.h"
#include "ui/panels/panels.h"
#include "ui/panels/timeline/timeline-private.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define RULER_HEIGHT 26
#define SHORTEST_NS 1000
#define FOLLOWED_NS (10 * SWOOP_NS_PER_S)
#define LEAST_LIVE_NS (4 * SWOOP_NS_PER_S) /* so that a young recording does not jump about */
#define ZOOM_STEP 2.0

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    SwoopTimeWindow window;
    g_variant_get(request, "(xx)", &window.length_ns, &window.until_ns);
    if (snapshot->frozen && window.until_ns == SWOOP_NO_TIME)
        window.until_ns = snapshot->end_ns;
    return swoop_timeline_new(session, &snapshot->query, window, SWOOP_SERIES_COLOURS, NULL);
}

static gboolean is_growing(const SwoopTimelinePanel *self)
{
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    return snapshot != NULL && snapshot->growing;
}

static gint64 end_of(const SwoopTimelinePanel *self)
{
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    return MAX(snapshot != NULL ? snapshot->end_ns : 0, SHORTEST_NS);
}

static gint64 whole_length(const SwoopTimelinePanel *self)
{
    return is_growing(self) ? MAX(end_of(self), LEAST_LIVE_NS) : end_of(self);
}

SwoopRange swoop_timeline_shown(const SwoopTimelinePanel *self)
{
    SwoopTimeWindow window = self->window;
    if (window.length_ns == 0)
        return (SwoopRange){0, whole_length(self)};
    gint64 until_ns = window.until_ns != SWOOP_NO_TIME ? window.until_ns : end_of(self);
    until_ns = MAX(until_ns, window.length_ns);
    return (SwoopRange){until_ns - window.length_ns, until_ns};
}

SwoopRange swoop_timeline_selection(const SwoopTimelinePanel *self)
{
    const SwoopQuery *query = swoop_document_query(self->document);
    SwoopRange drag = self->dragged;
    if (self->selecting)
        return (SwoopRange){MIN(drag.from_ns, drag.until_ns), MAX(drag.from_ns, drag.until_ns)};
    if (!swoop_query_has_range(query))
        return (SwoopRange){0};
    gint64 until_ns = query->until_ns != SWOOP_NO_TIME ? query->until_ns : end_of(self);
    gint64 from_ns = query->last_ns > 0 ? until_ns - query->last_ns : query->from_ns;
    return (SwoopRange){MAX(from_ns, 0), until_ns};
}

static double plot_width(const SwoopTimelinePanel *self)
{
    return MAX(gtk_widget_get_width(self->canvas) - SWOOP_TIMELINE_GUTTER - SWOOP_TIMELINE_EDGE, 1);
}

double swoop_timeline_x(const SwoopTimelinePanel *self, gint64 time_ns)
{
    SwoopRange shown = swoop_timeline_shown(self);
    double part = (double)(time_ns - shown.from_ns) / (double)(shown.until_ns - shown.from_ns);
    return SWOOP_TIMELINE_GUTTER +
           CLAMP(part, -2, 3) * plot_width(self); /* cairo's range is small */
}

gint64 swoop_timeline_time(const SwoopTimelinePanel *self, double x)
{
    SwoopRange shown = swoop_timeline_shown(self);
    double part = CLAMP((x - SWOOP_TIMELINE_GUTTER) / plot_width(self), 0, 1);
    return shown.from_ns + llround(part * (double)(shown.until_ns - shown.from_ns));
}

void swoop_timeline_redraw(SwoopTimelinePanel *self)
{
    gtk_widget_queue_draw(self->ruler);
    gtk_widget_queue_draw(self->canvas);
}

static gboolean is_following(const SwoopTimelinePanel *self)
{
    return self->window.length_ns > 0 && self->window.until_ns == SWOOP_NO_TIME;
}

/* The lanes are only a picture, so what stands out in them is also given in words. */
static void describe_lanes(const SwoopTimeline *timeline, GString *text)
{
    SWOOP_FOR_ARRAY (const SwoopTrack, track, timeline->tracks) {
        gboolean missed = FALSE;
        for (guint i = 0; track->missed != NULL && i < timeline->slice_count; i++)
            missed |= track->missed[i];
        if (missed)
            g_string_append_printf(text, "; %s misses its deadline", track->name);
        if (!track->extremes.has_numbers)
            continue;
        g_autofree char *min = swoop_value_label(track->variable.type, track->extremes.min);
        g_autofree char *max = swoop_value_label(track->variable.type, track->extremes.max);
        g_string_append_printf(text, "; %s from %s to %s", track->name, min, max);
    }
}

static void show_window(SwoopTimelinePanel *self)
{
    SwoopRange shown = swoop_timeline_shown(self);
    gint64 step_ns = (shown.until_ns - shown.from_ns) / 100;
    const SwoopTimeline *timeline = swoop_panel_query_result(self->panel_query);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "From %s to %s", swoop_format_instant(shown.from_ns, step_ns).text,
                    swoop_format_instant(shown.until_ns, step_ns).text);
    if (timeline != NULL) {
        describe_lanes(timeline, text);
        swoop_timeline_describe_moments(timeline, text);
    }
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->canvas),
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text->str, -1);
    gtk_widget_set_visible(GTK_WIDGET(self->follow), is_growing(self));
    gtk_toggle_button_set_active(self->follow, is_following(self));
    swoop_timeline_redraw(self);
}

void swoop_timeline_set_window(SwoopTimelinePanel *self, SwoopTimeWindow window)
{
    self->window = window;
    swoop_panel_query_ask(self->panel_query,
                          g_variant_new("(xx)", window.length_ns, window.until_ns));
    show_window(self);
}

/* A window that is pushed against the end of a recording stays there. */
void swoop_timeline_show_range(SwoopTimelinePanel *self, double from_ns, double length_ns)
{
    SwoopTimeWindow window = {0, SWOOP_NO_TIME};
    if (length_ns < (double)whole_length(self)) {
        window.length_ns = MAX(llround(length_ns), SHORTEST_NS);
        gint64 until_ns = llround(MAX(from_ns, 0)) + window.length_ns;
        if (until_ns < end_of(self))
            window.until_ns = until_ns;
    }
    swoop_timeline_set_window(self, window);
}

void swoop_timeline_zoom(SwoopTimelinePanel *self, double factor, double x)
{
    SwoopRange shown = swoop_timeline_shown(self);
    double length_ns = (double)(shown.until_ns - shown.from_ns);
    double next_ns = MAX(length_ns * factor, SHORTEST_NS);
    gboolean at_end = is_growing(self) && self->window.until_ns == SWOOP_NO_TIME;
    double anchor = x >= 0   ? CLAMP((x - SWOOP_TIMELINE_GUTTER) / plot_width(self), 0, 1)
                    : at_end ? 1
                             : 0.5;
    double from_ns = (double)shown.from_ns + anchor * (length_ns - next_ns);
    swoop_timeline_show_range(self, x < 0 && at_end ? (double)end_of(self) : from_ns, next_ns);
}

void swoop_timeline_follow(SwoopTimelinePanel *self)
{
    gint64 length_ns = self->window.length_ns > 0 ? self->window.length_ns
                       : is_growing(self)         ? FOLLOWED_NS
                                                  : 0;
    swoop_timeline_set_window(self, (SwoopTimeWindow){length_ns, SWOOP_NO_TIME});
}

void swoop_timeline_select(SwoopTimelinePanel *self, SwoopRange range)
{
    if (range.until_ns != SWOOP_NO_TIME)
        range.until_ns = MIN(range.until_ns, end_of(self));
    self->known_range = range.until_ns > range.from_ns ? range : SWOOP_ALL_TIME;
    swoop_document_set_range(self->document, self->known_range);
}

/* A range that another panel chose is brought into sight. */
static void on_filtered(GtkStack *pages)
{
    SwoopTimelinePanel *self = swoop_state_of(pages);
    SwoopRange range = swoop_query_range(swoop_document_query(self->document));
    gboolean moved =
        range.from_ns != self->known_range.from_ns || range.until_ns != self->known_range.until_ns;
    self->known_range = range;
    if (moved && range.from_ns != SWOOP_NO_TIME && range.until_ns != SWOOP_NO_TIME) {
        gint64 length_ns = MAX(range.until_ns - range.from_ns, SHORTEST_NS);
        swoop_timeline_set_window(self,
                                  (SwoopTimeWindow){5 * length_ns, range.until_ns + 2 * length_ns});
    }
    swoop_timeline_redraw(self);
}

static gboolean has_series(const SwoopTimeline *timeline, const SwoopFunction *function)
{
    for (guint i = 0; i < timeline->series->len; i++)
        if (g_array_index(timeline->series, SwoopSeries, i).function == function)
            return TRUE;
    return FALSE;
}

static void give_colours(SwoopTimelinePanel *self, const SwoopTimeline *timeline)
{
    for (guint slot = 0; slot < SWOOP_SERIES_COLOURS; slot++)
        if (!has_series(timeline, self->coloured[slot]))
            self->coloured[slot] = NULL;
    for (guint i = 0; i < timeline->series->len; i++) {
        const SwoopFunction *function = g_array_index(timeline->series, SwoopSeries, i).function;
        guint place = SWOOP_SERIES_COLOURS;
        for (guint slot = SWOOP_SERIES_COLOURS; slot-- > 0;)
            if (self->coloured[slot] == function ||
                (self->coloured[slot] == NULL &&
                 (place == SWOOP_SERIES_COLOURS || self->coloured[place] != function)))
                place = slot;
        if (place < SWOOP_SERIES_COLOURS)
            self->coloured[place] = function;
    }
}

static void show(gpointer panel)
{
    SwoopTimelinePanel *self = swoop_state_of(panel);
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    const SwoopTimeline *timeline = swoop_panel_query_result(self->panel_query);
    gboolean timeless = snapshot != NULL && snapshot->end_ns == SWOOP_NO_TIME;
    gtk_stack_set_visible_child_name(self->pages, timeless ? "empty" : "content");
    if (snapshot == NULL)
        swoop_timeline_set_window(self, (SwoopTimeWindow){0, SWOOP_NO_TIME});
    if (timeline != NULL) {
        give_colours(self, timeline);
        gtk_drawing_area_set_content_height(GTK_DRAWING_AREA(self->canvas),
                                            swoop_timeline_least_chart_height(self) +
                                                swoop_timeline_tracks_height(timeline));
    }
    show_window(self);
}

static void on_zoom_in(SwoopTimelinePanel *self)
{
    swoop_timeline_zoom(self, 1 / ZOOM_STEP, -1);
}

static void on_zoom_out(SwoopTimelinePanel *self)
{
    swoop_timeline_zoom(self, ZOOM_STEP, -1);
}

static void on_show_all(SwoopTimelinePanel *self)
{
    swoop_timeline_set_window(self, (SwoopTimeWindow){0, SWOOP_NO_TIME});
}

static void on_follow_toggled(SwoopTimelinePanel *self)
{
    if (gtk_toggle_button_get_active(self->follow) == is_following(self))
        return;
    if (is_following(self))
        swoop_timeline_set_window(
            self, (SwoopTimeWindow){self->window.length_ns, swoop_timeline_shown(self).until_ns});
    else
        swoop_timeline_follow(self);
}

static GtkWidget *header_new(SwoopTimelinePanel *self)
{
    self->follow = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", "Follow", "has-frame", FALSE,
                                "valign", GTK_ALIGN_CENTER, "visible", FALSE, "tooltip-text",
                                "Keep the newest samples in sight", NULL);
    g_signal_connect_swapped(self->follow, "toggled", G_CALLBACK(on_follow_toggled), self);
    GtkWidget *tools = swoop_box_new(
        GTK_ORIENTATION_HORIZONTAL, 2,
        swoop_tool_new("zoom-out-symbolic", "Zoom out", G_CALLBACK(on_zoom_out), self),
        swoop_tool_new("zoom-in-symbolic", "Zoom in (Ctrl+scroll)", G_CALLBACK(on_zoom_in), self),
        swoop_tool_new("zoom-fit-best-symbolic", "Show all of it", G_CALLBACK(on_show_all), self),
        self->follow, NULL);
    gtk_widget_add_css_class(tools, "timeline-tools");
    gtk_widget_set_halign(tools, GTK_ALIGN_START);

    self->ruler = g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", RULER_HEIGHT,
                               "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
    swoop_set_accessible_name(self->ruler, "Time ruler");
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->ruler), swoop_timeline_paint_ruler, self,
                                   NULL);
    GtkWidget *header = g_object_new(GTK_TYPE_OVERLAY, "child", self->ruler, NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(header), tools);
    return header;
}

GtkWidget *swoop_timeline_panel_new(SwoopDocument *document)
{
    SwoopTimelinePanel *self = g_new0(SwoopTimelinePanel, 1);
    self->document = document;
    self->pointer_x = -1;
    self->known_range = swoop_query_range(swoop_document_query(document));
    self->canvas = g_object_new(GTK_TYPE_DRAWING_AREA, "focusable", TRUE, "accessible-role",
                                GTK_ACCESSIBLE_ROLE_IMG, NULL);
    swoop_set_accessible_name(self->canvas, "Load over time");
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->canvas), swoop_timeline_paint, self,
                                   NULL);
    GtkWidget *scrolled = swoop_scrolled_new(self->canvas);
    g_object_set(scrolled, "hscrollbar-policy", GTK_POLICY_NEVER, NULL);

    GtkWidget *empty = swoop_empty_state_new(
        "swoop-timeline-symbolic", "No Times",
        "These samples do not say when they were taken. For a stream, set Core Clock and Interval "
        "in Recording Options. For a capture, set them in Reading Options");
    self->pages = swoop_pages_new(
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, header_new(self), scrolled, NULL), empty, self,
        g_free);
    swoop_panel_set_main(self->pages, self->canvas);
    self->panel_query = swoop_panel_query_new(self->pages, document, show, compute,
                                              (GDestroyNotify)swoop_timeline_free);
    swoop_timeline_add_input(self);
    SWOOP_CONNECT(document, "filtered", on_filtered, self->pages);
    on_show_all(self);
    return GTK_WIDGET(self->pages);
}
