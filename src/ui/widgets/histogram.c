#include "ui/widgets/histogram.h"

#include <math.h>

#include "base/units.h"
#include "model/timeline/events.h"
#include "ui/widgets/paint.h"
#include "ui/widgets/widgets.h"

#define MARGIN 10
#define TEXT_ROW 18
#define LEAST_BUCKETS 12

typedef struct {
    char title[128];
    SwoopDurations durations;
    guint first;
    guint count;
    guint64 most;
} Histogram;

static double bar_width(const Histogram *self, GtkWidget *widget)
{
    return MAX(gtk_widget_get_width(widget) - 2.0 * MARGIN, 1) / self->count;
}

static void paint(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const Histogram *self = data;
    g_autoptr(PangoLayout) layout = swoop_small_layout_new(area);
    GdkRGBA faint = swoop_text_colour(area, 0.65F);
    double room = MAX(width - 2 * MARGIN, 2), floor_y = height - TEXT_ROW;
    swoop_paint_text(cr, layout, swoop_text_colour(area, 1), self->title, MARGIN, 10, room);
    swoop_paint_box(cr, swoop_text_colour(area, 0.2F), MARGIN, floor_y, room, 1);
    if (self->most == 0)
        return;

    /* Rare long ones are what people look for, so a count of one stays in sight. */
    double step = bar_width(self, GTK_WIDGET(area)), tallest = MAX(floor_y - TEXT_ROW - 4, 2);
    for (guint i = 0; i < self->count; i++) {
        guint64 count = self->durations.buckets[self->first + i];
        double bar = MAX(round(tallest * (double)count / (double)self->most), 2);
        if (count > 0)
            swoop_paint_box(cr, swoop_theme_colour(area, "accent_bg_color", 1),
                            round(MARGIN + i * step), floor_y - bar, MAX(floor(step) - 1, 1), bar);
    }
    double y = floor_y + TEXT_ROW / 2.0;
    swoop_paint_text(cr, layout, faint,
                     swoop_format_duration(swoop_duration_bucket_ns(self->first)).text, MARGIN, y,
                     room / 2);
    swoop_paint_text(
        cr, layout, faint,
        swoop_format_duration(swoop_duration_bucket_ns(self->first + self->count)).text,
        width - MARGIN, y, -room / 2);
}

static gboolean on_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                 GtkTooltip *tooltip, const Histogram *self)
{
    double place = self->most > 0 ? (x - MARGIN) / bar_width(self, widget) : -1;
    if (place < 0 || place >= self->count)
        return FALSE;
    guint bucket = self->first + (guint)place;
    return swoop_tooltip_take(
        tooltip, g_strdup_printf("%s from %s to %s",
                                 swoop_format_count(self->durations.buckets[bucket]).text,
                                 swoop_format_duration(swoop_duration_bucket_ns(bucket)).text,
                                 swoop_format_duration(swoop_duration_bucket_ns(bucket + 1)).text));
}

GtkWidget *swoop_histogram_new(void)
{
    GtkWidget *area = g_object_new(GTK_TYPE_DRAWING_AREA, "accessible-role",
                                   GTK_ACCESSIBLE_ROLE_IMG, "content-height", 56, "has-tooltip",
                                   TRUE, "hexpand", TRUE, "vexpand", TRUE, NULL);
    Histogram *self = g_new0(Histogram, 1);
    g_object_set_data_full(G_OBJECT(area), "histogram", self, g_free);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), paint, self, NULL);
    g_signal_connect(area, "query-tooltip", G_CALLBACK(on_query_tooltip), self);
    return area;
}

void swoop_histogram_set(GtkWidget *histogram, const char *title, const SwoopDurations *durations)
{
    Histogram *self = g_object_get_data(G_OBJECT(histogram), "histogram");
    *self = (Histogram){.durations = *durations, .first = SWOOP_DURATION_BUCKETS};
    guint last = 0;
    for (guint i = 0; i < SWOOP_DURATION_BUCKETS; i++) {
        if (durations->buckets[i] == 0)
            continue;
        self->first = MIN(self->first, i);
        self->most = MAX(self->most, durations->buckets[i]);
        last = i;
    }
    if (self->most > 0) {
        self->count = MAX(last - self->first + 1, LEAST_BUCKETS);
        self->first -= MIN((self->count - (last - self->first + 1)) / 2, self->first);
        self->first = MIN(self->first, SWOOP_DURATION_BUCKETS - self->count);
    }
    SwoopDurationFigures figures = swoop_durations_figures(durations);
    if (durations->count > 0)
        g_snprintf(self->title, sizeof self->title, "%s %s (%s to %s)", title,
                   swoop_format_duration(figures.mean).text,
                   swoop_format_duration(figures.min).text,
                   swoop_format_duration(figures.max).text);
    else
        g_snprintf(self->title, sizeof self->title, "%s not known", title);
    swoop_set_accessible_name(histogram, self->title);
    gtk_widget_queue_draw(histogram);
}
