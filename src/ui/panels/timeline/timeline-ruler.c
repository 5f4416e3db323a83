#include <math.h>

#include "base/units.h"
#include "ui/panels/timeline/timeline-private.h"

#define LEAST_TICK_SPACING 110

static gint64 tick_step_ns(double least_ns)
{
    static const gint64 seconds[] = {15, 30, 60, 120, 300, 600, 1800, 3600};
    for (gsize i = 0; i < G_N_ELEMENTS(seconds) && least_ns > 10e9; i++)
        if ((double)seconds[i] * 1e9 >= least_ns)
            return seconds[i] * SWOOP_NS_PER_S;
    gint64 step_ns = least_ns > 10e9 ? 3600 * SWOOP_NS_PER_S : 1;
    for (guint i = 0; (double)step_ns < least_ns; i++)
        step_ns = i % 3 == 1 ? step_ns * 5 / 2 : step_ns * 2;
    return step_ns;
}

/* Each kind has a shape of its own, so that none depends on its colour. */
static void paint_mark(GtkWidget *widget, cairo_t *cr, SwoopMarkKind kind, double x, int bottom)
{
    GdkRGBA colour = swoop_text_colour(widget, kind == SWOOP_MARK_TEXT ? 0.45F : 0.9F);
    if (kind == SWOOP_MARK_TEXT) {
        cairo_arc(cr, x + 0.5, bottom - 3, 1.8, 0, 2 * G_PI);
    } else if (kind == SWOOP_MARK_OVERFLOW || kind == SWOOP_MARK_DAMAGE) {
        colour = swoop_theme_colour(widget, "warning_color", 1);
        cairo_move_to(cr, x + 0.5, bottom - 8);
        cairo_rel_line_to(cr, 4.5, 8);
        cairo_rel_line_to(cr, -9, 0);
    } else if (kind == SWOOP_MARK_RESET) {
        cairo_move_to(cr, x + 0.5, bottom);
        cairo_rel_line_to(cr, -4.5, -4.5);
        cairo_rel_line_to(cr, 4.5, -4.5);
        cairo_rel_line_to(cr, 4.5, 4.5);
    } else if (kind == SWOOP_MARK_GAP) {
        cairo_rectangle(cr, x - 2, bottom - 8, 2, 8);
        cairo_rectangle(cr, x + 1, bottom - 8, 2, 8);
    } else {
        cairo_rectangle(cr, x, bottom - 9, 1, 9);
        cairo_rectangle(cr, x, bottom - 9, 6, 4);
    }
    gdk_cairo_set_source_rgba(cr, &colour);
    cairo_fill(cr);
}

static void paint_flag(GtkWidget *widget, cairo_t *cr, PangoLayout *layout, const char *text,
                       double x)
{
    int width;
    pango_layout_set_width(layout, -1);
    pango_layout_set_text(layout, text, -1);
    pango_layout_get_pixel_size(layout, &width, NULL);
    double left = round(MAX(MIN(x - width / 2.0, gtk_widget_get_width(widget) - width - 6),
                            SWOOP_TIMELINE_GUTTER + 5));
    swoop_paint_box(cr, swoop_theme_colour(widget, "accent_bg_color", 1), left - 5, 1, width + 10,
                    16);
    swoop_paint_text(cr, layout, swoop_theme_colour(widget, "accent_fg_color", 1), text, left, 9,
                     width + 2);
}

void swoop_timeline_paint_ruler(GtkDrawingArea *area, cairo_t *cr, int width, int height,
                                gpointer data)
{
    const SwoopTimelinePanel *panel = data;
    const SwoopTimeline *timeline = swoop_panel_query_result(panel->panel_query);
    GtkWidget *widget = GTK_WIDGET(area);
    g_autoptr(PangoLayout) layout = swoop_small_layout_new(area);
    swoop_paint_box(cr, swoop_text_colour(area, 0.14F), 0, height - 1, width, 1);
    if (timeline == NULL || width <= SWOOP_TIMELINE_GUTTER)
        return;
    cairo_rectangle(cr, SWOOP_TIMELINE_GUTTER - 1, 0, width, height);
    cairo_clip(cr);

    SwoopRange shown = swoop_timeline_shown(panel);
    double pixel_ns = (double)(shown.until_ns - shown.from_ns) / (width - SWOOP_TIMELINE_GUTTER);
    gint64 step_ns = tick_step_ns(pixel_ns * LEAST_TICK_SPACING);
    for (gint64 ns = shown.from_ns / step_ns * step_ns; ns <= shown.until_ns; ns += step_ns) {
        double x = round(swoop_timeline_x(panel, ns)) - 1;
        swoop_paint_box(cr, swoop_text_colour(area, 0.2F), x, 3, 1, height - 4);
        if (ns >= shown.from_ns && x + 40 < width)
            swoop_paint_text(cr, layout, swoop_text_colour(area, 0.7F),
                             swoop_format_instant(ns, step_ns).text, x + 5, 9, LEAST_TICK_SPACING);
    }
    SWOOP_FOR_ARRAY (const SwoopTimelineMark, mark, timeline->marks)
        paint_mark(widget, cr, mark->kind, round(swoop_timeline_x(panel, mark->time_ns)),
                   height - 1);
    SWOOP_FOR_ARRAY (const SwoopMoment, moment, timeline->moments)
        paint_mark(widget, cr, moment->kind, round(swoop_timeline_x(panel, moment->time_ns)),
                   height - 1);

    SwoopRange selection = swoop_timeline_selection(panel);
    double from = round(swoop_timeline_x(panel, selection.from_ns));
    double until = round(swoop_timeline_x(panel, selection.until_ns));
    if (selection.until_ns > selection.from_ns)
        swoop_paint_box(cr, swoop_theme_colour(area, "accent_bg_color", 0.25F), from - 1, 0,
                        until - from + 2, height);
    if (panel->selecting) {
        paint_flag(widget, cr, layout,
                   swoop_format_duration((double)(selection.until_ns - selection.from_ns)).text,
                   (from + until) / 2);
    } else if (panel->pointer_x >= 0) {
        swoop_paint_box(cr, swoop_theme_colour(area, "accent_bg_color", 1), round(panel->pointer_x),
                        1, 1, height);
        gint64 time_ns = swoop_timeline_time(panel, panel->pointer_x);
        paint_flag(widget, cr, layout, swoop_format_instant(time_ns, llround(pixel_ns)).text,
                   panel->pointer_x);
    }
}
