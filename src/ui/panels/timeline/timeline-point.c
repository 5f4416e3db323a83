#include <math.h>

#include "base/units.h"
#include "export/report/events-report.h"
#include "ui/panels/timeline/timeline-private.h"

#define LEAST_CHART ((SWOOP_SERIES_COLOURS + 1) * LEAST_LEGEND_ROW + 2) /* the whole legend */
#define LANE_HEIGHT 15
#define COUNTER_HEIGHT 26
#define STATE_HEIGHT 20
#define PLOT_HEIGHT 40
#define LEGEND_ROW 15
#define LEAST_LEGEND_ROW 12
#define SLACK 3 /* pixels by which the pointer may miss something thin */
#define MAX_LISTED_MARKS 8

int swoop_track_height(const SwoopTrack *track)
{
    if (track->kind == SWOOP_TRACK_VARIABLE)
        return swoop_value_type_has_states(track->variable.type) ? STATE_HEIGHT : PLOT_HEIGHT;
    return track->kind == SWOOP_TRACK_COUNTER ? COUNTER_HEIGHT : LANE_HEIGHT;
}

int swoop_timeline_tracks_height(const SwoopTimeline *timeline)
{
    int height = 0;
    for (guint i = 0; i < timeline->tracks->len; i++)
        height += swoop_track_height(&g_array_index(timeline->tracks, SwoopTrack, i));
    return height;
}

/* A session of events alone has no load to chart. */
int swoop_timeline_least_chart_height(const SwoopTimelinePanel *self)
{
    const SwoopTimeline *timeline = swoop_panel_query_result(self->panel_query);
    gboolean sampled = swoop_panel_query_snapshot(self->panel_query)->profile->cores->len > 0;
    return sampled || timeline->tracks->len == 0 ? LEAST_CHART : 0;
}

int swoop_timeline_chart_height(const SwoopTimelinePanel *self)
{
    int least = swoop_timeline_least_chart_height(self);
    int room = gtk_widget_get_height(self->canvas) -
               swoop_timeline_tracks_height(swoop_panel_query_result(self->panel_query));
    return least > 0 ? MAX(room, least) : 0;
}

guint swoop_timeline_layers(const SwoopTimelinePanel *self,
                            SwoopLayer layers[SWOOP_SERIES_COLOURS + 1])
{
    const GArray *all =
        ((const SwoopTimeline *)swoop_panel_query_result(self->panel_query))->series;
    guint count = 0;
    for (guint colour = 0; colour < SWOOP_SERIES_COLOURS; colour++)
        for (guint i = 0; i + 1 < all->len; i++)
            if (g_array_index(all, SwoopSeries, i).function == self->coloured[colour])
                layers[count++] = (SwoopLayer){&g_array_index(all, SwoopSeries, i), colour};
    layers[count] =
        (SwoopLayer){&g_array_index(all, SwoopSeries, all->len - 1), SWOOP_SERIES_COLOURS};
    return count + 1;
}

double swoop_timeline_legend_row(const SwoopTimelinePanel *self, guint count)
{
    return CLAMP((swoop_timeline_chart_height(self) - 2.0) / count, LEAST_LEGEND_ROW, LEGEND_ROW);
}

static const SwoopSpan *span_at(const SwoopTimelinePanel *self, const SwoopTrack *track, double x)
{
    const SwoopSpan *nearest = NULL;
    double least = SLACK;
    for (guint i = 0; track->spans != NULL && i < track->spans->len; i++) {
        const SwoopSpan *span = &g_array_index(track->spans, SwoopSpan, i);
        double distance = MAX(swoop_timeline_x(self, span->begin_ns - span->waited_ns) - x,
                              x - swoop_timeline_x(self, MAX(span->end_ns, span->begin_ns)));
        if (distance < least) {
            least = distance;
            nearest = span;
        }
    }
    return nearest;
}

int swoop_timeline_slice_at(const SwoopTimelinePanel *self, double x)
{
    const SwoopTimeline *timeline = swoop_panel_query_result(self->panel_query);
    gint64 offset_ns = swoop_timeline_time(self, x) - timeline->from_ns;
    return offset_ns >= 0 && offset_ns / timeline->slice_ns < timeline->slice_count
               ? (int)(offset_ns / timeline->slice_ns)
               : -1;
}

static gboolean has_miss_near(const SwoopTimelinePanel *self, const SwoopTrack *track, double x)
{
    for (int dx = -SLACK - 1; track->missed != NULL && dx <= SLACK + 1; dx++) {
        int slice = swoop_timeline_slice_at(self, x + dx);
        if (slice >= 0 && track->missed[slice])
            return TRUE;
    }
    return FALSE;
}

SwoopTimelinePoint swoop_timeline_point(const SwoopTimelinePanel *self, double x, double y)
{
    const SwoopTimeline *timeline = swoop_panel_query_result(self->panel_query);
    SwoopTimelinePoint point = {0};
    double top = swoop_timeline_chart_height(self);
    if (y < top && x < SWOOP_TIMELINE_GUTTER) {
        SwoopLayer layers[SWOOP_SERIES_COLOURS + 1];
        guint count = swoop_timeline_layers(self, layers);
        guint row = (guint)((top - y) / swoop_timeline_legend_row(self, count));
        point.series = row < count ? layers[row].series : NULL;
    }
    for (guint i = 0; i < timeline->tracks->len && y >= top; i++) {
        point.track = &g_array_index(timeline->tracks, SwoopTrack, i);
        top += swoop_track_height(point.track);
    }
    if (y >= top)
        point.track = NULL;
    if (point.track == NULL || x < SWOOP_TIMELINE_GUTTER)
        return point;
    point.span = span_at(self, point.track, x);
    gboolean on_missed_run = point.span != NULL && point.track->deadline_ns > 0 &&
                             swoop_span_times(point.span).least_ns > point.track->deadline_ns;
    point.is_miss = on_missed_run || has_miss_near(self, point.track, x);
    if (point.is_miss && !on_missed_run)
        point.span = NULL; /* it would be a neighbour */
    return point;
}

/* The value under `x`, of an array whose entries each last `step_ns`. */
static float value_at(const SwoopTimelinePanel *self, const float *values, guint count,
                      gint64 step_ns, double x)
{
    const SwoopTimeline *timeline = swoop_panel_query_result(self->panel_query);
    gint64 offset_ns = swoop_timeline_time(self, x) - timeline->from_ns;
    return offset_ns >= 0 && offset_ns / step_ns < count ? values[offset_ns / step_ns] : NAN;
}

static char *describe_chart(const SwoopTimelinePanel *self, double x)
{
    const SwoopTimeline *timeline = swoop_panel_query_result(self->panel_query);
    float load = value_at(self, timeline->load, timeline->column_count, timeline->column_ns, x);
    if (isnan(load))
        return g_strdup("No samples");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Load %s, over %s", swoop_format_share(load, 0).text,
                    swoop_format_time(timeline->column_ns).text);
    SwoopLayer layers[SWOOP_SERIES_COLOURS + 1];
    for (guint i = swoop_timeline_layers(self, layers); i-- > 0;) {
        const SwoopSeries *series = layers[i].series;
        float share =
            value_at(self, series->shares, timeline->column_count, timeline->column_ns, x);
        if (share >= 0.005F)
            g_string_append_printf(text, "\n%s\t%s", swoop_format_share(share, 0).text,
                                   series->function != NULL ? series->function->short_name
                                                            : "other code");
    }
    return g_string_free(text, FALSE);
}

static char *describe_span(const SwoopTrack *track, const SwoopSpan *span)
{
    GString *text = g_string_new(track->name);
    gint64 elapsed_ns = swoop_span_elapsed_ns(span);
    g_string_append_printf(text, "\nAt %s", swoop_format_instant(span->begin_ns, 1000).text);
    if (elapsed_ns != SWOOP_NO_TIME)
        g_string_append_printf(text, ", for %s%s", span->slack_ns > 0 ? "at least " : "",
                               swoop_format_duration((double)elapsed_ns).text);
    else if (!g_str_equal(track->group, SWOOP_LANE_EVENTS))
        g_string_append(text, "; its end was not seen");
    if (span->paused_ns > 0)
        g_string_append_printf(
            text, "\n%s of that went to %s", swoop_format_time(span->paused_ns).text,
            g_str_equal(track->group, SWOOP_LANE_INTERRUPTS) ? "nested handlers"
                                                             : "handlers or other threads");
    if (span->was_submitted)
        g_string_append_printf(text, "\nSubmitted %s earlier",
                               swoop_format_duration((double)span->waited_ns).text);
    g_autofree char *arguments = swoop_span_arguments_text(span);
    if (arguments[0] != '\0')
        g_string_append_printf(text, "\n%s", arguments);
    return g_string_free(text, FALSE);
}

static char *describe_track(const SwoopTimelinePanel *self, const SwoopTrack *track, double x)
{
    const SwoopTimeline *timeline = swoop_panel_query_result(self->panel_query);
    if (track->kind == SWOOP_TRACK_VARIABLE)
        return swoop_timeline_describe_variable(self, track, x);
    if (x < SWOOP_TIMELINE_GUTTER && track->kind == SWOOP_TRACK_SPANS)
        return g_strdup_printf("%s: %s\nClick to show only the samples in its runs, or all again",
                               track->group, track->name);
    if (x < SWOOP_TIMELINE_GUTTER)
        return track->kind == SWOOP_TRACK_THREAD
                   ? g_strdup_printf("Thread %s\nClick to show only this thread, or all again",
                                     track->name)
                   : g_strdup_printf("%s: %s", track->group, track->name);
    float value = value_at(self, track->values, timeline->slice_count, timeline->slice_ns, x);
    if (isnan(value) || track->spans != NULL)
        return NULL;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (track->kind == SWOOP_TRACK_COUNTER)
        return g_strdup_printf("%s: %s", track->name,
                               g_ascii_formatd(number, sizeof number, "%.6g", value));
    return g_strdup_printf("%s\n%s of the time here", track->name,
                           swoop_format_share(value, 1).text);
}

char *swoop_timeline_describe_point(const SwoopTimelinePanel *self, double x, double y)
{
    SwoopTimelinePoint point = swoop_timeline_point(self, x, y);
    if (point.track != NULL && point.is_miss) {
        g_autofree char *run = point.span != NULL ? describe_span(point.track, point.span) : NULL;
        return g_strdup_printf("%s\nOver its deadline of %s\nClick to select all such runs",
                               run != NULL ? run : point.track->name,
                               swoop_format_duration((double)point.track->deadline_ns).text);
    }
    if (point.span != NULL)
        return describe_span(point.track, point.span);
    if (point.track != NULL)
        return describe_track(self, point.track, x);
    if (point.series != NULL && point.series->function != NULL)
        return g_strdup(point.series->function->name);
    return x >= SWOOP_TIMELINE_GUTTER && y < swoop_timeline_chart_height(self)
               ? describe_chart(self, x)
               : NULL;
}

char *swoop_timeline_describe_marks(const SwoopTimelinePanel *self, double x)
{
    static const char *const kinds[SWOOP_N_MARK_KINDS] = {
        [SWOOP_MARK_GAP] = "Gap: nothing was recorded",
        [SWOOP_MARK_OVERFLOW] = "Overflow: samples were lost",
        [SWOOP_MARK_DAMAGE] = "Damaged trace",
        [SWOOP_MARK_RESET] = "Target reset",
        [SWOOP_MARK_SECTION] = "Section",
        [SWOOP_MARK_TEXT] = "Console text",
        [SWOOP_MARK_RATE] = "The sampling rate changed",
        [SWOOP_MARK_FAULT] = "Fault",
        [SWOOP_MARK_MISSING] = "Samples are missing",
    };
    const SwoopTimeline *timeline = swoop_panel_query_result(self->panel_query);
    const GArray *marks = timeline->marks;
    GString *text = g_string_new(NULL);
    guint listed = 0;
    SWOOP_FOR_ARRAY (const SwoopMoment, moment, timeline->moments) {
        if (fabs(swoop_timeline_x(self, moment->time_ns) - x) > 2 * SLACK ||
            listed == MAX_LISTED_MARKS)
            continue;
        g_autofree char *words = swoop_timeline_moment_text(moment);
        g_string_append_printf(text, "%s%s", listed++ > 0 ? "\n" : "", words);
    }
    for (guint i = 0; i < marks->len && listed < MAX_LISTED_MARKS; i++) {
        const SwoopTimelineMark *mark = &g_array_index(marks, SwoopTimelineMark, i);
        if (fabs(swoop_timeline_x(self, mark->time_ns) - x) > 2 * SLACK)
            continue;
        g_string_append_printf(text, "%s%s\t%s", listed++ > 0 ? "\n" : "",
                               swoop_format_instant(mark->time_ns, SWOOP_NS_PER_MS).text,
                               mark->text != NULL ? mark->text : kinds[mark->kind]);
        if (mark->marks > 1)
            g_string_append_printf(text, " (%s times)", swoop_format_count(mark->marks).text);
    }
    return g_string_free(text, text->len == 0);
}
