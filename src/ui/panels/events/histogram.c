#include "ui/panels/events/histogram.h"

#include <math.h>

#include "model/timeline/event-figures.h"
#include "ui/widgets/paint.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define MARGIN 10
#define TEXT_ROW 18
#define BAR_PITCH 6
#define LEAST_HEIGHT 8
#define LABEL_ROOM 56

typedef struct {
    GtkWidget *area;
    SwoopLimitsFunc selected;
    gpointer data;
    char *title;
    GArray *classes;
    gint64 deadline_ns;
    SwoopBars bars; /* they stand still during a drag */
    gboolean has_selection;
    SwoopTimeLimits selection;
    gboolean dragging;
    double drag_from, drag_to; /* in bars */
    gboolean grows_left;       /* Shift and an arrow move the selection's left end */
} Histogram;

static Histogram *histogram_of(GtkWidget *area)
{
    return g_object_get_data(G_OBJECT(area), "histogram");
}

static void histogram_free(gpointer data)
{
    Histogram *self = data;
    g_free(self->title);
    g_array_unref(self->classes);
    g_free(self);
}

static double room_of(const Histogram *self)
{
    return MAX(gtk_widget_get_width(self->area) - 2 * MARGIN, 2);
}

static double x_of(const Histogram *self, double place)
{
    return round(MARGIN + room_of(self) * CLAMP(place / self->bars.count, 0, 1));
}

static double place_of(const Histogram *self, double x)
{
    return CLAMP((x - MARGIN) / room_of(self), 0, 0.9999) * self->bars.count;
}

static void lay_out(Histogram *self)
{
    if (!self->dragging)
        swoop_bars_fill(&self->bars, self->classes, (guint)(room_of(self) / BAR_PITCH),
                        self->deadline_ns);
    gtk_widget_queue_draw(self->area);
}

static gboolean is_selected(const Histogram *self, int bar)
{
    if (self->dragging)
        return bar >= (int)MIN(self->drag_from, self->drag_to) &&
               bar <= (int)MAX(self->drag_from, self->drag_to);
    return self->has_selection && self->bars.at[bar].count > 0 &&
           swoop_time_limits_hold(self->selection, self->bars.at[bar].longest_ns);
}

static void paint_selection(const Histogram *self, cairo_t *cr, double floor_y)
{
    const SwoopBars *bars = &self->bars;
    SwoopTimeLimits limits = self->selection;
    double left = limits.longer_than_ns > 0 ? swoop_bars_place(bars, limits.longer_than_ns) : 0;
    double right =
        limits.shorter_than_ns > 0 ? swoop_bars_place(bars, limits.shorter_than_ns) : bars->count;
    if (self->dragging) {
        left = floor(MIN(self->drag_from, self->drag_to));
        right = floor(MAX(self->drag_from, self->drag_to)) + 1;
    }
    swoop_paint_box(cr, swoop_theme_colour(self->area, "accent_bg_color", 0.18F), x_of(self, left),
                    TEXT_ROW + 2, MAX(x_of(self, right) - x_of(self, left), 1),
                    floor_y - TEXT_ROW - 2);
}

static void paint_bars(const Histogram *self, cairo_t *cr, double floor_y)
{
    double range = MAX(floor_y - TEXT_ROW - 4 - LEAST_HEIGHT, 1);
    for (int i = -1; (i = swoop_bars_next(&self->bars, i, 1)) >= 0;) {
        const SwoopBar *bar = &self->bars.at[i];
        double part = self->bars.tallest > 1
                          ? log((double)bar->count) / log((double)self->bars.tallest)
                          : 0.5;
        double height = round(LEAST_HEIGHT + range * part);
        gboolean misses = self->deadline_ns > 0 && bar->longest_ns > self->deadline_ns;
        gboolean is_dim = (self->dragging || self->has_selection) && !is_selected(self, i);
        swoop_paint_box(cr,
                        swoop_theme_colour(self->area, misses ? "error_color" : "accent_bg_color",
                                           is_dim ? 0.35F : 1),
                        x_of(self, i), floor_y - height,
                        MAX(x_of(self, i + 1) - x_of(self, i) - 1, 1), height);
    }
}

static void paint_deadline(const Histogram *self, cairo_t *cr, PangoLayout *layout, double floor_y)
{
    GdkRGBA colour = swoop_theme_colour(self->area, "error_color", 1);
    double x = x_of(self, swoop_bars_place(&self->bars, self->deadline_ns));
    for (int y = TEXT_ROW + 2; y < floor_y; y += 6)
        swoop_paint_box(cr, colour, x, y, 1, MIN(4, floor_y - y));
    gboolean fits_right = x + LABEL_ROOM < MARGIN + room_of(self);
    swoop_paint_text(cr, layout, colour, "deadline", fits_right ? x + 4 : x - 4, TEXT_ROW + 10,
                     fits_right ? LABEL_ROOM : -LABEL_ROOM);
}

/* Labels round times, each as far from the last as its text needs. */
static void paint_axis(const Histogram *self, cairo_t *cr, PangoLayout *layout, double floor_y)
{
    const SwoopBars *bars = &self->bars;
    guint parts = MAX((guint)(room_of(self) / (LABEL_ROOM + 8)), 1);
    double ratio = pow(bars->until_ns / bars->from_ns, 1.0 / parts), free_x = 0;
    for (guint i = 0; i < parts; i++) {
        double from_ns = bars->from_ns * pow(ratio, i);
        gint64 ns = swoop_round_between((gint64)ceil(from_ns), (gint64)ceil(from_ns * ratio));
        double x = x_of(self, swoop_bars_place(bars, ns));
        if (x < free_x || x + LABEL_ROOM - 2 * MARGIN > MARGIN + room_of(self))
            continue;
        swoop_paint_box(cr, swoop_text_colour(self->area, 0.4F), x, floor_y, 1, 4);
        free_x = x + 12 +
                 swoop_paint_text(cr, layout, swoop_text_colour(self->area, 0.65F),
                                  swoop_format_time(ns).text, x + 2, floor_y + TEXT_ROW / 2.0 + 1,
                                  LABEL_ROOM);
    }
}

static void paint(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const Histogram *self = data;
    g_autoptr(PangoLayout) layout = swoop_small_layout_new(area);
    double floor_y = height - TEXT_ROW;
    swoop_paint_text(cr, layout, swoop_text_colour(area, 1), self->title, MARGIN, 10,
                     room_of(self));
    swoop_paint_box(cr, swoop_text_colour(area, 0.2F), MARGIN, floor_y, room_of(self), 1);
    if (self->bars.tallest == 0)
        return;
    if (self->dragging || self->has_selection)
        paint_selection(self, cr, floor_y);
    paint_bars(self, cr, floor_y);
    if (self->deadline_ns > 0)
        paint_deadline(self, cr, layout, floor_y);
    paint_axis(self, cr, layout, floor_y);
}

static char *describe_bars(const Histogram *self, int first, int last)
{
    guint64 count = 0;
    for (int i = first; i <= last; i++)
        count += self->bars.at[i].count;
    SwoopQuantity longest = swoop_format_time(self->bars.at[last].longest_ns);
    if (count == 1)
        return g_strdup_printf("1 run of %s", longest.text);
    return g_strdup_printf("%s runs of %s to %s", swoop_format_count(count).text,
                           swoop_format_time(self->bars.at[first].least_ns).text, longest.text);
}

/* A lone bar is a small target, so its neighbours stand for it. */
static int bar_near(const Histogram *self, double place)
{
    int bar = (int)place;
    for (int i = 0; i < 3; i++) {
        int near = bar + (i == 2 ? -1 : i);
        if (near >= 0 && near < (int)self->bars.count && self->bars.at[near].count > 0)
            return near;
    }
    return -1;
}

static gboolean on_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                 GtkTooltip *tooltip, const Histogram *self)
{
    int bar = keyboard || self->dragging ? -1 : bar_near(self, place_of(self, x));
    return bar >= 0 && swoop_tooltip_take(tooltip, describe_bars(self, bar, bar));
}

static gboolean find_selection(const Histogram *self, int *first, int *last)
{
    *first = *last = -1;
    for (int i = -1; (i = swoop_bars_next(&self->bars, i, 1)) >= 0;)
        if (is_selected(self, i)) {
            *first = *first < 0 ? i : *first;
            *last = i;
        }
    return *first >= 0;
}

static void describe(Histogram *self)
{
    int first, last;
    g_autofree char *runs =
        find_selection(self, &first, &last) ? describe_bars(self, first, last) : NULL;
    g_autofree char *text = runs != NULL ? g_strconcat("Selected: ", runs, NULL)
                                         : g_strdup("Drag, or use the arrow keys and Shift, to "
                                                    "select runs. Escape selects none");
    if (self->selected != NULL)
        gtk_accessible_update_property(GTK_ACCESSIBLE(self->area),
                                       GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
}

static void select_bars(Histogram *self, int first, int last)
{
    SwoopTimeLimits limits;
    self->selected(self->data,
                   swoop_bars_limits(&self->bars, first, last, &limits) ? &limits : NULL);
}

static void on_drag_begin(Histogram *self, double x)
{
    gtk_widget_grab_focus(self->area);
    self->dragging = TRUE;
    self->drag_from = self->drag_to = place_of(self, x);
}

static void on_drag_update(Histogram *self, double dx, double dy, GtkGestureDrag *gesture)
{
    double x;
    gtk_gesture_drag_get_start_point(gesture, &x, NULL);
    self->drag_to = place_of(self, x + dx);
    gtk_widget_queue_draw(self->area);
}

static void on_drag_end(Histogram *self)
{
    if (!self->dragging)
        return;
    int first = (int)MIN(self->drag_from, self->drag_to);
    int last = (int)MAX(self->drag_from, self->drag_to);
    if (first == last)
        first = last = bar_near(self, self->drag_from);
    self->dragging = FALSE;
    select_bars(self, first, last);
    lay_out(self);
}

static void on_drag_cancel(Histogram *self)
{
    self->dragging = FALSE;
    lay_out(self);
}

/* Moves the selection by a bar, or with `extend` only the end of it that moved last. */
static void step_selection(Histogram *self, int step, gboolean extend)
{
    int first, last;
    if (!find_selection(self, &first, &last)) {
        first = swoop_bars_next(&self->bars, step > 0 ? -1 : (int)self->bars.count, step);
        select_bars(self, first, first);
        return;
    }
    if (!extend || first == last)
        self->grows_left = step < 0;
    int end = self->grows_left ? first : last, next = swoop_bars_next(&self->bars, end, step);
    next = next >= 0 ? next : end;
    select_bars(self, extend && !self->grows_left ? first : next,
                extend && self->grows_left ? last : next);
}

static gboolean on_key(Histogram *self, guint key, guint code, GdkModifierType state)
{
    if (state & (GDK_CONTROL_MASK | GDK_ALT_MASK))
        return FALSE;
    if (key == GDK_KEY_Left || key == GDK_KEY_Right) {
        step_selection(self, key == GDK_KEY_Left ? -1 : 1, (state & GDK_SHIFT_MASK) != 0);
    } else if (key == GDK_KEY_Home || key == GDK_KEY_End) {
        int bar = key == GDK_KEY_Home ? swoop_bars_next(&self->bars, -1, 1)
                                      : swoop_bars_next(&self->bars, (int)self->bars.count, -1);
        select_bars(self, bar, bar);
    } else if (key == GDK_KEY_Escape && self->has_selection) {
        self->selected(self->data, NULL);
    } else {
        return FALSE;
    }
    return TRUE;
}

GtkWidget *swoop_histogram_new(SwoopLimitsFunc selected, gpointer data)
{
    GtkWidget *area =
        g_object_new(GTK_TYPE_DRAWING_AREA, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG,
                     "content-height", selected != NULL ? 84 : 56, "has-tooltip", TRUE, "hexpand",
                     TRUE, "vexpand", selected != NULL, "focusable", selected != NULL, NULL);
    Histogram *self = SWOOP_NEW(Histogram, area, selected, data, g_strdup(""),
                                g_array_new(FALSE, FALSE, sizeof(SwoopDurationClass)));
    g_object_set_data_full(G_OBJECT(area), "histogram", self, histogram_free);
    gtk_widget_add_css_class(area, "histogram");
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), paint, self, NULL);
    g_signal_connect(area, "query-tooltip", G_CALLBACK(on_query_tooltip), self);
    g_signal_connect_swapped(area, "resize", G_CALLBACK(lay_out), self);
    if (selected != NULL) {
        swoop_control(area, gtk_gesture_drag_new(), self, "drag-begin", on_drag_begin,
                      "drag-update", on_drag_update, "drag-end", on_drag_end, "cancel",
                      on_drag_cancel, NULL);
        swoop_control(area, gtk_event_controller_key_new(), self, "key-pressed", on_key, NULL);
        gtk_widget_set_cursor_from_name(area, "crosshair");
    }
    lay_out(self);
    return area;
}

void swoop_histogram_set(GtkWidget *histogram, const char *title, GArray *classes,
                         gint64 deadline_ns)
{
    Histogram *self = histogram_of(histogram);
    g_free(self->title);
    g_array_unref(self->classes);
    self->title = g_strdup(title);
    self->classes = classes;
    self->deadline_ns = deadline_ns;
    swoop_set_accessible_name(histogram, title);
    lay_out(self);
    describe(self);
}

char *swoop_histogram_title(const char *what, SwoopDurationFigures figures, gboolean max_is_bound)
{
    SwoopQuantity max = swoop_format_at_least(swoop_format_duration(figures.max), max_is_bound);
    if (isnan(figures.mean))
        return g_strdup_printf("%s %s", what, isnan(figures.max) ? "not known" : max.text);
    return g_strdup_printf("%s %s (%s to %s)", what, swoop_format_duration(figures.mean).text,
                           swoop_format_duration(figures.min).text, max.text);
}

void swoop_histogram_set_durations(GtkWidget *histogram, const char *title,
                                   const SwoopDurations *durations)
{
    g_autofree char *text = swoop_histogram_title(title, swoop_durations_figures(durations), FALSE);
    swoop_histogram_set(histogram, text, swoop_durations_classes(durations), 0);
}

void swoop_histogram_show_selection(GtkWidget *histogram, const SwoopTimeLimits *limits)
{
    Histogram *self = histogram_of(histogram);
    self->has_selection = limits != NULL;
    self->selection = limits != NULL ? *limits : (SwoopTimeLimits){0};
    gtk_widget_queue_draw(histogram);
    describe(self);
}
