/* The inside of the Timeline panel: timeline-panel.c has its state, timeline-input.c changes that,
 * timeline-paint.c draws it, timeline-point.c says what lies under the pointer, and timeline-plot.c
 * does both for variables. */
#pragma once

#include "model/timeline/timeline.h"
#include "ui/document/panel-query.h"
#include "ui/widgets/paint.h"

#define SWOOP_TIMELINE_GUTTER 176 /* the names, left of time 0 */
#define SWOOP_TIMELINE_EDGE 8

typedef struct {
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    GtkStack *pages;
    GtkWidget *ruler;
    GtkWidget *canvas;
    GtkToggleButton *follow;

    SwoopTimeWindow window;
    SwoopRange known_range; /* the document's, when it was last seen */
    /* A function keeps its colour, and its place in the stack, while it stays among the busiest. */
    const SwoopFunction *coloured[SWOOP_SERIES_COLOURS];

    double pointer_x; /* negative while it is elsewhere */
    gboolean selecting;
    SwoopRange dragged; /* from where the drag is anchored to where it is now, in either order */
    SwoopRange grabbed; /* what was shown when a pan or a pinch began */
} SwoopTimelinePanel;

/* timeline-panel.c */
SwoopRange swoop_timeline_shown(const SwoopTimelinePanel *self);
SwoopRange swoop_timeline_selection(const SwoopTimelinePanel *self); /* closed, or empty */
double swoop_timeline_x(const SwoopTimelinePanel *self, gint64 time_ns);
gint64 swoop_timeline_time(const SwoopTimelinePanel *self, double x);
void swoop_timeline_set_window(SwoopTimelinePanel *self, SwoopTimeWindow window);
void swoop_timeline_show_range(SwoopTimelinePanel *self, double from_ns, double length_ns);
void swoop_timeline_zoom(SwoopTimelinePanel *self, double factor, double x); /* x < 0: no anchor */
void swoop_timeline_follow(SwoopTimelinePanel *self);
void swoop_timeline_select(SwoopTimelinePanel *self, SwoopRange range);
void swoop_timeline_redraw(SwoopTimelinePanel *self);

/* timeline-input.c */
void swoop_timeline_add_input(SwoopTimelinePanel *self);

/* timeline-paint.c and timeline-ruler.c */
void swoop_timeline_paint(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data);
void swoop_timeline_paint_ruler(GtkDrawingArea *area, cairo_t *cr, int width, int height,
                                gpointer data);

typedef struct {
    const SwoopTimelinePanel *panel;
    const SwoopTimeline *timeline;
    GtkWidget *widget;
    cairo_t *cr;
    PangoLayout *layout;
    double right; /* where the samples end, or else the plot */
} SwoopTimelinePainter;

double swoop_timeline_painter_x(const SwoopTimelinePainter *self, gint64 time_ns);
GdkRGBA swoop_timeline_track_colour(const SwoopTimelinePainter *self, const SwoopTrack *track);

/* timeline-plot.c. The scale is in the gutter; it returns how much room it takes beside the name.
 */
void swoop_timeline_paint_variable(const SwoopTimelinePainter *self, const SwoopTrack *track,
                                   double top, double height);
double swoop_timeline_paint_scale(const SwoopTimelinePainter *self, const SwoopTrack *track,
                                  double top, double height);
char *swoop_timeline_describe_variable(const SwoopTimelinePanel *self, const SwoopTrack *track,
                                       double x);

/* The name of the one state that an enum or a boolean has there, or NULL. */
char *swoop_timeline_state_at(const SwoopTimelinePanel *self, const SwoopTrack *track, double x);

/* timeline-point.c */
int swoop_timeline_slice_at(const SwoopTimelinePanel *self, double x); /* -1 for none */
int swoop_track_height(const SwoopTrack *track);
int swoop_timeline_tracks_height(const SwoopTimeline *timeline);
int swoop_timeline_least_chart_height(const SwoopTimelinePanel *self); /* 0 for no chart */
int swoop_timeline_chart_height(const SwoopTimelinePanel *self);

/* The series from the bottom of the stack up, with their colours' numbers; returns how many. */
typedef struct {
    const SwoopSeries *series;
    guint colour; /* SWOOP_SERIES_COLOURS for the rest */
} SwoopLayer;

guint swoop_timeline_layers(const SwoopTimelinePanel *self,
                            SwoopLayer layers[SWOOP_SERIES_COLOURS + 1]);
double swoop_timeline_legend_row(const SwoopTimelinePanel *self, guint count);

/* Each is NULL unless the point is on one. */
typedef struct {
    const SwoopSeries *series;
    const SwoopTrack *track;
    const SwoopSpan *span;
    gboolean is_miss; /* it is on the mark of a missed deadline */
} SwoopTimelinePoint;

SwoopTimelinePoint swoop_timeline_point(const SwoopTimelinePanel *self, double x, double y);
char *swoop_timeline_describe_point(const SwoopTimelinePanel *self, double x, double y);
char *swoop_timeline_describe_marks(const SwoopTimelinePanel *self, double x);

/* In timeline-moments.c. The last appends to an accessible description. */
void swoop_timeline_paint_moments(const SwoopTimelinePainter *self, int height);
char *swoop_timeline_moment_text(const SwoopMoment *moment);
void swoop_timeline_describe_moments(const SwoopTimeline *timeline, GString *text);
