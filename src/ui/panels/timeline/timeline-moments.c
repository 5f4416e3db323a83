/* The moments of a boot on the timeline: a line with a label for each, and the same in words. */
#include <math.h>

#include "base/units.h"
#include "ui/panels/timeline/timeline-private.h"

#define LABEL_ROWS 3
#define LABEL_TOP 5
#define LABEL_HEIGHT 16
#define LABEL_PADDING 4
#define MOST_SPOKEN 12

char *swoop_timeline_moment_text(const SwoopMoment *moment)
{
    g_autofree char *what = swoop_moment_describe(moment);
    if (moment->bound_ns == 0)
        return g_steal_pointer(&what);
    return g_strdup_printf("%s at %s ± %s", what,
                           swoop_format_duration((double)moment->time_ns).text,
                           swoop_format_duration((double)moment->bound_ns).text);
}

void swoop_timeline_describe_moments(const SwoopTimeline *timeline, GString *text)
{
    for (guint i = 0; i < MIN(timeline->moments->len, MOST_SPOKEN); i++) {
        g_autofree char *words =
            swoop_timeline_moment_text(&g_array_index(timeline->moments, SwoopMoment, i));
        g_string_append_printf(text, "; %s", words);
    }
}

/* A label goes into the first row that has room. One that finds none appears on zooming in. */
static void paint_label(const SwoopTimelinePainter *self, const SwoopMoment *moment, double x,
                        double *row_ends, guint rows)
{
    guint row = 0;
    while (row < rows && row_ends[row] > x)
        row++;
    if (row == rows)
        return;
    g_autofree char *label = swoop_moment_label(moment);
    int width;
    pango_layout_set_width(self->layout, -1);
    pango_layout_set_text(self->layout, label, -1);
    pango_layout_get_pixel_size(self->layout, &width, NULL);
    double top = LABEL_TOP + row * (LABEL_HEIGHT + 2), room = width + 2 * LABEL_PADDING;
    swoop_paint_box(self->cr, swoop_text_colour(self->widget, 0.6F), x, top, room + 2,
                    LABEL_HEIGHT);
    swoop_paint_box(self->cr, swoop_theme_colour(self->widget, "view_bg_color", 1), x + 1, top + 1,
                    room, LABEL_HEIGHT - 2);
    swoop_paint_text(self->cr, self->layout, swoop_text_colour(self->widget, 0.9F), label,
                     x + 1 + LABEL_PADDING, top + LABEL_HEIGHT / 2.0, width + 2);
    row_ends[row] = x + room + 2 + LABEL_PADDING;
}

void swoop_timeline_paint_moments(const SwoopTimelinePainter *self, int height)
{
    double row_ends[LABEL_ROWS] = {0};
    guint rows =
        CLAMP(swoop_timeline_chart_height(self->panel) / (LABEL_HEIGHT + LABEL_TOP), 0, LABEL_ROWS);
    SWOOP_FOR_ARRAY (const SwoopMoment, moment, self->timeline->moments) {
        double from = swoop_timeline_painter_x(self, moment->time_ns - moment->bound_ns);
        double until = swoop_timeline_painter_x(self, moment->time_ns + moment->bound_ns);
        double x = swoop_timeline_painter_x(self, moment->time_ns);
        if (x >= self->right)
            break;
        swoop_paint_box(self->cr, swoop_text_colour(self->widget, 0.08F), from, 0, until - from,
                        height);
        swoop_paint_box(self->cr, swoop_text_colour(self->widget, 0.6F), x, 0, 1, height);
    }
    SWOOP_FOR_ARRAY (const SwoopMoment, moment, self->timeline->moments) {
        double x = swoop_timeline_painter_x(self, moment->time_ns);
        if (x < self->right)
            paint_label(self, moment, x, row_ends, rows);
    }
}
