#include <math.h>

#include "ui/panels/timeline/timeline-private.h"

#define LEFT SWOOP_TIMELINE_GUTTER
#define CHART_TOP 3
#define LEAST_MARK 3 /* pixels, so that one brief run among many can be seen */

typedef SwoopTimelinePainter Painter;

double swoop_timeline_painter_x(const Painter *self, gint64 time_ns)
{
    return MIN(round(swoop_timeline_x(self->panel, time_ns)), self->right);
}

static double x_of(const Painter *self, gint64 time_ns)
{
    return swoop_timeline_painter_x(self, time_ns);
}

static GdkRGBA ink(const Painter *self, float alpha)
{
    return swoop_text_colour(self->widget, alpha);
}

static GdkRGBA layer_colour(const Painter *self, const SwoopLayer *layer)
{
    return layer->colour < SWOOP_SERIES_COLOURS ? swoop_series_colour(layer->colour)
                                                : ink(self, 0.28F);
}

static void paint_legend(const Painter *self, const SwoopLayer *layers, guint count, int height)
{
    double row = swoop_timeline_legend_row(self->panel, count);
    for (guint i = 0; i < count && (i + 1) * row <= height; i++) {
        const SwoopFunction *function = layers[i].series->function;
        double y = round(height - (i + 0.5) * row - 1);
        swoop_paint_box(self->cr, layer_colour(self, &layers[i]), 10, y - 4, 8, 8);
        swoop_paint_text(self->cr, self->layout, ink(self, function != NULL ? 0.9F : 0.6F),
                         function != NULL ? function->short_name : "other code", 24, y, LEFT - 30);
    }
}

static void paint_layers(const Painter *self, const SwoopLayer *layers, guint count, int height)
{
    const SwoopTimeline *timeline = self->timeline;
    g_autofree float *below = g_new0(float, timeline->column_count);
    double scale = height - CHART_TOP - 1;
    for (guint i = 0; i < count; i++) {
        for (guint column = 0; column < timeline->column_count; column++) {
            float share = layers[i].series->shares[column];
            if (!(share > 0))
                continue;
            double x = x_of(self, timeline->from_ns + column * timeline->column_ns);
            double width = x_of(self, timeline->from_ns + (column + 1) * timeline->column_ns) - x;
            double bottom = round(scale * below[column]);
            below[column] += share;
            double top = round(scale * below[column]);
            if (top > bottom && width > 0)
                cairo_rectangle(self->cr, x, height - 1 - top, width, top - bottom);
        }
        GdkRGBA colour = layer_colour(self, &layers[i]);
        gdk_cairo_set_source_rgba(self->cr, &colour);
        cairo_fill(self->cr);
    }
}

/* No samples is not the same as no load. */
static void hatch_gaps(const Painter *self, int height)
{
    const SwoopTimeline *timeline = self->timeline;
    for (guint column = 0; column < timeline->column_count; column++) {
        double x = x_of(self, timeline->from_ns + column * timeline->column_ns);
        double end = x_of(self, timeline->from_ns + (column + 1) * timeline->column_ns);
        if (isnan(timeline->load[column]) && end > x)
            cairo_rectangle(self->cr, x, CHART_TOP, end - x, height - CHART_TOP);
    }
    if (!cairo_has_current_point(self->cr))
        return;
    cairo_save(self->cr);
    cairo_clip(self->cr);
    for (int x = LEFT - height; x < self->right; x += 8) {
        cairo_move_to(self->cr, x, height);
        cairo_rel_line_to(self->cr, height, -height);
    }
    GdkRGBA colour = ink(self, 0.16F);
    gdk_cairo_set_source_rgba(self->cr, &colour);
    cairo_set_line_width(self->cr, 1);
    cairo_stroke(self->cr);
    cairo_restore(self->cr);
}

static void paint_chart(const Painter *self, const SwoopLayer *layers, guint count, int width,
                        int height)
{
    swoop_paint_box(self->cr, ink(self, 0.1F), LEFT, CHART_TOP, width - LEFT, 1);
    swoop_paint_box(self->cr, ink(self, 0.06F), LEFT, (height + CHART_TOP) >> 1, width - LEFT, 1);
    hatch_gaps(self, height);
    swoop_paint_text(self->cr, self->layout, ink(self, 0.6F), "100%", LEFT + 4, CHART_TOP + 8, 100);
    paint_layers(self, layers, count, height);
}

GdkRGBA swoop_timeline_track_colour(const Painter *self, const SwoopTrack *track)
{
    if (track->idle)
        return ink(self, 0.25F);
    if (track->kind == SWOOP_TRACK_VARIABLE || g_str_equal(track->group, SWOOP_LANE_MARKERS))
        return swoop_series_colour(track->kind == SWOOP_TRACK_VARIABLE ? 0 : 2);
    return swoop_series_colour(track->kind == SWOOP_TRACK_THREAD                  ? 0
                               : track->kind == SWOOP_TRACK_COUNTER               ? 2
                               : g_str_equal(track->group, SWOOP_LANE_INTERRUPTS) ? 3
                                                                                  : 1);
}

/* A thread's or a counter's bar grows with its value. A handler may take a thousandth of the time
 * and still matter, so each lane of spans has its own scale. */
static void paint_values(const Painter *self, const SwoopTrack *track, double top, double height)
{
    const SwoopTimeline *timeline = self->timeline;
    float most = track->kind == SWOOP_TRACK_THREAD ? 1 : 1e-30F;
    for (guint i = 0; i < timeline->slice_count; i++)
        most = fmaxf(most, track->values[i]);
    double least = track->kind == SWOOP_TRACK_SPANS ? 3 : 1;
    for (guint i = 0, next; i < timeline->slice_count; i = next) {
        next = i + 1;
        if (isnan(track->values[i]))
            continue;
        while (track->kind == SWOOP_TRACK_COUNTER && next < timeline->slice_count &&
               isnan(track->values[next]))
            next++; /* a reading holds until the next one */
        double x = x_of(self, timeline->from_ns + i * timeline->slice_ns);
        double end = x_of(self, timeline->from_ns + next * timeline->slice_ns);
        double bar = MAX(round(height * track->values[i] / most), least);
        cairo_rectangle(self->cr, x, top + height - bar, MAX(end - x, 1), bar);
    }
}

/* Where a handler interrupted this run, its bar is thin. */
static void thin_out_nested(const Painter *self, const SwoopSpan *outer, double top, double height)
{
    GdkRGBA paper = swoop_theme_colour(self->widget, "view_bg_color", 1);
    SWOOP_FOR_ARRAY (const SwoopTrack, track, self->timeline->tracks) {
        if (track->spans == NULL || !g_str_equal(track->group, SWOOP_LANE_INTERRUPTS))
            continue;
        SWOOP_FOR_ARRAY (const SwoopSpan, span, track->spans) {
            if (span == outer || span->begin_ns < outer->begin_ns || span->end_ns > outer->end_ns ||
                span->end_ns < span->begin_ns)
                continue;
            double x = x_of(self, span->begin_ns), width = x_of(self, span->end_ns) - x;
            swoop_paint_box(self->cr, paper, x, top, width, floor(height / 2) - 1);
            swoop_paint_box(self->cr, paper, x, top + floor(height / 2) + 1, width,
                            ceil(height / 2) - 1);
        }
    }
}

static void outline_spans(const Painter *self, const GArray *spans, double top, double height)
{
    SWOOP_FOR_ARRAY (const SwoopSpan, span, spans) {
        double x = x_of(self, span->begin_ns);
        double end = x_of(self, MAX(span->end_ns, span->begin_ns));
        cairo_rectangle(self->cr, x, top, MAX(end - x, 1), height);
        double submitted = x_of(self, span->begin_ns - span->waited_ns);
        if (submitted < x - 1) {
            cairo_rectangle(self->cr, submitted, top + floor(height / 2), x - submitted, 1);
            cairo_rectangle(self->cr, submitted - 1, top + floor(height / 2) - 2, 3, 5);
        }
    }
}

/* Spans that are mostly thinner than a pixel would merge into a solid bar, and hide how much time
 * they take. */
static gboolean shows_each_span(const Painter *self, const SwoopTrack *track)
{
    return track->spans != NULL && track->spans->len < (self->right - LEFT) / 3 + 8;
}

static void paint_miss(const Painter *self, double x, double width, double top, double height)
{
    GdkRGBA colour = swoop_theme_colour(self->widget, "error_color", 1);
    swoop_paint_box(self->cr, colour, x, top, MAX(width, 1), height);
    cairo_move_to(self->cr, x - 4, top - 3);
    cairo_rel_line_to(self->cr, 9, 0);
    cairo_rel_line_to(self->cr, -4.5, 7);
    cairo_fill(self->cr);
}

static void paint_misses(const Painter *self, const SwoopTrack *track, double top, double height)
{
    const SwoopTimeline *timeline = self->timeline;
    for (guint i = 0; track->spans == NULL && i < timeline->slice_count; i++)
        if (track->missed[i])
            paint_miss(self, x_of(self, timeline->from_ns + i * timeline->slice_ns), 1, top,
                       height);
    for (guint i = 0; track->spans != NULL && i < track->spans->len; i++) {
        const SwoopSpan *span = &g_array_index(track->spans, SwoopSpan, i);
        double x = x_of(self, span->begin_ns);
        if (swoop_span_times(span).least_ns > track->deadline_ns)
            paint_miss(self, x, x_of(self, span->end_ns) - x, top, height);
    }
}

static void paint_track(const Painter *self, const SwoopTrack *track, double top, double height)
{
    if (track->kind == SWOOP_TRACK_VARIABLE) {
        swoop_timeline_paint_variable(self, track, top, height);
        return;
    }
    gboolean each = shows_each_span(self, track);
    if (each)
        outline_spans(self, track->spans, top, height);
    else
        paint_values(self, track, top, height);
    GdkRGBA colour = swoop_timeline_track_colour(self, track);
    gdk_cairo_set_source_rgba(self->cr, &colour);
    cairo_fill(self->cr);
    if (track->missed != NULL)
        paint_misses(self, track, top, height);

    for (guint i = 0; each && i < track->spans->len; i++) {
        const SwoopSpan *span = &g_array_index(track->spans, SwoopSpan, i);
        if (span->paused_ns > 0 && span->end_ns > span->begin_ns &&
            x_of(self, span->end_ns) - x_of(self, span->begin_ns) > 3)
            thin_out_nested(self, span, top, height);
    }
}

static void clip_to_plot(const Painter *self, int width, int height)
{
    cairo_save(self->cr);
    cairo_rectangle(self->cr, LEFT, 0, width - LEFT, height);
    cairo_clip(self->cr);
}

static void paint_tracks(const Painter *self, int width, int height, int top)
{
    const GArray *tracks = self->timeline->tracks;
    for (guint i = 0; i < tracks->len; i++) {
        const SwoopTrack *track = &g_array_index(tracks, SwoopTrack, i);
        int row = swoop_track_height(track);
        if (i == 0 || track->kind == SWOOP_TRACK_VARIABLE ||
            !g_str_equal(track->group, track[-1].group))
            swoop_paint_box(self->cr, ink(self, 0.14F), 0, top, width, 1);
        if (i % 2 == 1)
            swoop_paint_box(self->cr, ink(self, 0.03F), 0, top, width, row);
        swoop_paint_box(self->cr, swoop_timeline_track_colour(self, track), 13, top + 4, 2,
                        row - 7);
        double taken = track->kind == SWOOP_TRACK_VARIABLE
                           ? swoop_timeline_paint_scale(self, track, top, row)
                           : 0;
        swoop_paint_text(self->cr, self->layout, ink(self, 0.9F), track->name, 24, top + row / 2.0,
                         LEFT - 30 - taken);
        clip_to_plot(self, width, height);
        paint_track(self, track, top + 3, row - 4);
        cairo_restore(self->cr);
        top += row;
    }
}

static void outline_chosen(const Painter *self, double height)
{
    const SwoopTimeline *timeline = self->timeline;
    for (guint i = 0, next; i < timeline->slice_count; i = next + 1) {
        for (next = i; next < timeline->slice_count && timeline->chosen[next] > 0;)
            next++;
        double x = x_of(self, timeline->from_ns + i * timeline->slice_ns);
        double width = x_of(self, timeline->from_ns + next * timeline->slice_ns) - x;
        if (next > i)
            cairo_rectangle(self->cr, x - floor(MAX(LEAST_MARK - width, 0) / 2), 0,
                            MAX(width, LEAST_MARK), height);
    }
}

static void shade_chosen(const Painter *self, int height)
{
    GdkRGBA tint = swoop_theme_colour(self->widget, "accent_color", 0.16F);
    GdkRGBA edge = swoop_theme_colour(self->widget, "accent_color", 1);
    outline_chosen(self, height);
    gdk_cairo_set_source_rgba(self->cr, &tint);
    cairo_fill(self->cr);
    outline_chosen(self, CHART_TOP);
    gdk_cairo_set_source_rgba(self->cr, &edge);
    cairo_fill(self->cr);
}

static void paint_overlays(const Painter *self, int width, int height)
{
    if (self->timeline->chosen != NULL)
        shade_chosen(self, height);
    SWOOP_FOR_ARRAY (const SwoopTimelineMark, mark, self->timeline->marks)
        if (mark->kind == SWOOP_MARK_RESET || mark->kind == SWOOP_MARK_SECTION ||
            mark->kind == SWOOP_MARK_GAP)
            swoop_paint_box(self->cr, ink(self, mark->kind == SWOOP_MARK_RESET ? 0.8F : 0.3F),
                            x_of(self, mark->time_ns), 0, 1, height);
    swoop_timeline_paint_moments(self, height);

    SwoopRange selection = swoop_timeline_selection(self->panel);
    if (selection.until_ns <= selection.from_ns)
        return;
    double from = round(swoop_timeline_x(self->panel, selection.from_ns));
    double until = round(swoop_timeline_x(self->panel, selection.until_ns));
    GdkRGBA veil = swoop_theme_colour(self->widget, "view_bg_color", 0.62F);
    GdkRGBA edge = swoop_theme_colour(self->widget, "accent_color", 1);
    swoop_paint_box(self->cr, veil, 0, 0, MAX(from, 0), height);
    swoop_paint_box(self->cr, veil, until, 0, MAX(width - until, 0), height);
    swoop_paint_box(self->cr, edge, from - 1, 0, 1, height);
    swoop_paint_box(self->cr, edge, until, 0, 1, height);
}

void swoop_timeline_paint(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const SwoopTimelinePanel *panel = data;
    const SwoopTimeline *timeline = swoop_panel_query_result(panel->panel_query);
    if (timeline == NULL)
        return;
    g_autoptr(PangoLayout) layout = swoop_small_layout_new(area);
    double end =
        ceil(swoop_timeline_x(panel, swoop_panel_query_snapshot(panel->panel_query)->end_ns));
    Painter self = {panel, timeline, GTK_WIDGET(area),
                    cr,    layout,   MIN(end, width - SWOOP_TIMELINE_EDGE)};
    SwoopLayer layers[SWOOP_SERIES_COLOURS + 1];
    guint count = swoop_timeline_layers(panel, layers);
    int chart = swoop_timeline_chart_height(panel);

    paint_legend(&self, layers, count, chart);
    paint_tracks(&self, width, height, chart);
    swoop_paint_box(cr, ink(&self, 0.14F), LEFT - 1, 0, 1, height);
    clip_to_plot(&self, width, height);
    if (chart > 0)
        paint_chart(&self, layers, count, width, chart);
    paint_overlays(&self, width, height);
    cairo_restore(cr);
    if (gtk_widget_has_visible_focus(self.widget))
        swoop_paint_box(cr, swoop_theme_colour(area, "accent_color", 0.7F), 0, 0, 2, height);
}
