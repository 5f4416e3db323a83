/* The lanes of variables: a plot for a number, and labelled stretches for an enum or a boolean. */
#include <math.h>

#include "ui/panels/timeline/timeline-private.h"

#define LEFT SWOOP_TIMELINE_GUTTER
#define LINE_WIDTH 1.5
#define LEAST_LABEL 14 /* pixels; in fewer, not even an ellipsis says anything */
#define STATE_ALPHA 0.42F

static double slice_x(const SwoopTimelinePainter *self, guint slice)
{
    const SwoopTimeline *timeline = self->timeline;
    return swoop_timeline_painter_x(self, timeline->from_ns + slice * timeline->slice_ns);
}

/* From 0 at the lane's least value to 1 at its greatest. Integers are subtracted first, since a
 * double may not tell two large ones apart. */
static double level_of(const SwoopTrack *track, guint64 value)
{
    const SwoopValueType *type = track->variable.type;
    guint64 min = track->extremes.min, max = track->extremes.max;
    if (!swoop_value_is_less(type, min, max))
        return 0.5;
    if (type->encoding != SWOOP_ENCODING_FLOAT)
        return (double)swoop_value_cut(type, value - min) /
               (double)swoop_value_cut(type, max - min);
    long double least = swoop_value_number(type, min);
    return (double)((swoop_value_number(type, value) - least) /
                    (swoop_value_number(type, max) - least));
}

/* Each slice is a bar from its least value to its greatest, which makes steps when zoomed in. */
static void paint_numbers(const SwoopTimelinePainter *self, const SwoopTrack *track, double top,
                          double height)
{
    double room = height - LINE_WIDTH;
    for (guint i = 0; i < self->timeline->slice_count; i++) {
        const SwoopValueSpread *spread = &track->spreads[i];
        double x = slice_x(self, i);
        if (!spread->has_numbers || x >= self->right)
            continue;
        double high = round(room * (1 - level_of(track, spread->max)));
        double low = round(room * (1 - level_of(track, spread->min)));
        cairo_rectangle(self->cr, x, top + high, MAX(slice_x(self, i + 1) - x, 1),
                        low - high + LINE_WIDTH);
    }
    GdkRGBA colour = swoop_timeline_track_colour(self, track);
    gdk_cairo_set_source_rgba(self->cr, &colour);
    cairo_fill(self->cr);

    colour = swoop_theme_colour(self->widget, "warning_color", 0.55F);
    for (guint i = 0; i < self->timeline->slice_count; i++) {
        double x = slice_x(self, i);
        if (track->spreads[i].has_others && x < self->right)
            swoop_paint_box(self->cr, colour, x, top, MAX(slice_x(self, i + 1) - x, 1), height);
    }
}

static gboolean is_steady(const SwoopValueSpread *spread)
{
    return spread->has_numbers && spread->min == spread->max;
}

static GdkRGBA state_colour(const SwoopTimelinePainter *self, const SwoopValueType *type,
                            guint64 value)
{
    SWOOP_FOR_ARRAY (const SwoopEnumerator, enumerator, type->enumerators)
        if (enumerator->value == value) {
            GdkRGBA colour = swoop_series_colour(enumerator_index);
            colour.alpha = STATE_ALPHA;
            return colour;
        }
    GdkRGBA on = swoop_series_colour(2);
    on.alpha = STATE_ALPHA;
    return type->enumerators->len == 0 && value != 0 ? on : swoop_text_colour(self->widget, 0.1F);
}

/* A slice in which the state changed is dark, so that the briefest visit to another shows. */
static void paint_states(const SwoopTimelinePainter *self, const SwoopTrack *track, double top,
                         double height)
{
    const SwoopValueType *type = track->variable.type;
    guint count = self->timeline->slice_count;
    for (guint i = 0, next; i < count; i = next) {
        const SwoopValueSpread *spread = &track->spreads[i];
        for (next = i + 1; next < count && is_steady(spread) && is_steady(&track->spreads[next]) &&
                           track->spreads[next].min == spread->min;)
            next++;
        double x = MAX(slice_x(self, i), LEFT), width = slice_x(self, next) - x;
        if (!is_steady(spread) || width <= 0)
            continue;
        swoop_paint_box(self->cr, state_colour(self, type, spread->min), x, top, width, height);
        g_autofree char *label = swoop_value_label(type, spread->min);
        if (width >= LEAST_LABEL + 6)
            swoop_paint_text(self->cr, self->layout, swoop_text_colour(self->widget, 0.95F), label,
                             x + 4, top + height / 2, width - 6);
    }
    for (guint i = 0; i < count; i++) {
        double x = slice_x(self, i);
        if (track->spreads[i].has_numbers && !is_steady(&track->spreads[i]) && x < self->right)
            cairo_rectangle(self->cr, x, top, MAX(slice_x(self, i + 1) - x, 1), height);
    }
    GdkRGBA colour = swoop_text_colour(self->widget, 0.55F);
    gdk_cairo_set_source_rgba(self->cr, &colour);
    cairo_fill(self->cr);
}

void swoop_timeline_paint_variable(const SwoopTimelinePainter *self, const SwoopTrack *track,
                                   double top, double height)
{
    (swoop_value_type_has_states(track->variable.type) ? paint_states : paint_numbers)(self, track,
                                                                                       top, height);
}

double swoop_timeline_paint_scale(const SwoopTimelinePainter *self, const SwoopTrack *track,
                                  double top, double height)
{
    const SwoopValueType *type = track->variable.type;
    if (swoop_value_type_has_states(type) || !track->extremes.has_numbers)
        return 0;
    g_autofree char *max = swoop_value_label(type, track->extremes.max);
    g_autofree char *min = swoop_value_label(type, track->extremes.min);
    GdkRGBA colour = swoop_text_colour(self->widget, 0.6F);
    double room = -(LEFT - 30), x = LEFT - 5;
    if (track->extremes.min == track->extremes.max)
        return swoop_paint_text(self->cr, self->layout, colour, max, x, top + height / 2, room / 2);
    swoop_paint_text(self->cr, self->layout, colour, max, x, top + 7, room);
    swoop_paint_text(self->cr, self->layout, colour, min, x, top + height - 6, room);
    return 0;
}

static const SwoopValueSpread *spread_at(const SwoopTimelinePanel *self, const SwoopTrack *track,
                                         double x)
{
    int slice = swoop_timeline_slice_at(self, x);
    gint64 end_ns = swoop_panel_query_snapshot(self->panel_query)->end_ns;
    return slice >= 0 && swoop_timeline_time(self, x) <= end_ns ? &track->spreads[slice] : NULL;
}

char *swoop_timeline_state_at(const SwoopTimelinePanel *self, const SwoopTrack *track, double x)
{
    const SwoopValueSpread *spread =
        track->kind == SWOOP_TRACK_VARIABLE ? spread_at(self, track, x) : NULL;
    return spread != NULL && is_steady(spread) && swoop_value_type_has_states(track->variable.type)
               ? swoop_value_label(track->variable.type, spread->min)
               : NULL;
}

char *swoop_timeline_describe_variable(const SwoopTimelinePanel *self, const SwoopTrack *track,
                                       double x)
{
    const SwoopValueType *type = track->variable.type;
    const char *method = swoop_value_totals_method(&track->variable.totals);
    if (x < LEFT)
        return g_strdup_printf("%s\n%s%s%s", track->name, type->name, method != NULL ? ", " : "",
                               method != NULL ? method : "");

    /* A spike is too thin to point at, so the pixels on either side count too. */
    SwoopValueSpread near = {0};
    int slack = swoop_value_type_has_states(type) ? 0 : 1;
    for (int dx = -slack; dx <= slack; dx++) {
        const SwoopValueSpread *spread = spread_at(self, track, x + dx);
        if (spread != NULL)
            swoop_value_spread_merge(&near, type, spread);
    }
    g_autofree char *values = swoop_value_spread_label(&near, type);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s", track->name, values != NULL ? values : "not known here");
    if (is_steady(&near) && swoop_value_type_has_states(type))
        g_string_append(text, "\nClick to show only the time in this state, or all again");
    return g_string_free(text, FALSE);
}
