#include <math.h>

#include "ui/document/stretch-actions.h"
#include "ui/panels/timeline/timeline-private.h"
#include "ui/widgets/panel-parts.h"

#define CLICK_SLACK 4 /* pixels */
#define WHEEL_ZOOM 1.25
#define WHEEL_PAN 0.08
#define PIXELS_PER_NOTCH 24
#define KEY_PAN 0.2

static double length_of(SwoopRange range)
{
    return (double)(range.until_ns - range.from_ns);
}

static void pan(SwoopTimelinePanel *self, SwoopRange from, double part)
{
    if (self->window.length_ns > 0)
        swoop_timeline_show_range(self, (double)from.from_ns + part * length_of(from),
                                  length_of(from));
}

/* The far end of the selection if `x` is at one of its ends, else SWOOP_NO_TIME. */
static gint64 far_end(const SwoopTimelinePanel *self, double x)
{
    SwoopRange selection = swoop_timeline_selection(self);
    if (selection.until_ns <= selection.from_ns)
        return SWOOP_NO_TIME;
    if (fabs(x - swoop_timeline_x(self, selection.until_ns)) <= CLICK_SLACK)
        return selection.from_ns;
    return fabs(x - swoop_timeline_x(self, selection.from_ns)) <= CLICK_SLACK ? selection.until_ns
                                                                              : SWOOP_NO_TIME;
}

static void on_select_begun(SwoopTimelinePanel *self, double x, double y)
{
    gtk_widget_grab_focus(self->canvas);
    gint64 anchor_ns = far_end(self, x);
    self->dragged.from_ns = anchor_ns != SWOOP_NO_TIME ? anchor_ns : swoop_timeline_time(self, x);
}

static void on_select_moved(SwoopTimelinePanel *self, double dx, double dy, GtkGestureDrag *drag)
{
    double x;
    gtk_gesture_drag_get_start_point(drag, &x, NULL);
    self->selecting = self->selecting || fabs(dx) > CLICK_SLACK;
    self->dragged.until_ns = swoop_timeline_time(self, x + dx);
    swoop_timeline_redraw(self);
}

static void toggle_thread(SwoopTimelinePanel *self, guint32 thread)
{
    g_auto(SwoopQuery) query = swoop_query_copy(swoop_document_query(self->document));
    g_autofree char *id = swoop_thread_id_text(thread);
    swoop_query_list_set(&query.threads, id, !swoop_query_list_has(query.threads, id));
    swoop_document_set_query(self->document, &query);
}

static void toggle_state(SwoopTimelinePanel *self, const char *name, const char *state)
{
    g_autofree char *text = g_strdup_printf("%s=%s", name, state);
    if (swoop_query_list_has(swoop_document_query(self->document)->when, text))
        swoop_document_remove_condition(self->document, text);
    else
        swoop_document_add_condition(self->document, name, '=', state);
}

static void toggle_runs(SwoopTimelinePanel *self, const char *name)
{
    gboolean is_chosen = g_strcmp0(swoop_document_query(self->document)->during, name) == 0;
    swoop_document_choose_runs(self->document, is_chosen ? NULL : name, 0);
}

static void click(SwoopTimelinePanel *self, double x, double y)
{
    SwoopTimelinePoint point = swoop_timeline_point(self, x, y);
    gboolean on_name = point.track != NULL && x < SWOOP_TIMELINE_GUTTER;
    g_autofree char *state =
        point.track != NULL && !on_name ? swoop_timeline_state_at(self, point.track, x) : NULL;
    if (state != NULL)
        toggle_state(self, point.track->name, state);
    else if (point.track != NULL && point.is_miss)
        swoop_document_choose_runs(self->document, point.track->name, point.track->deadline_ns);
    else if (on_name && point.track->kind == SWOOP_TRACK_SPANS)
        toggle_runs(self, point.track->name);
    else if (point.span != NULL && point.span->end_ns > point.span->begin_ns)
        swoop_timeline_select(self, (SwoopRange){point.span->begin_ns, point.span->end_ns});
    else if (x >= SWOOP_TIMELINE_GUTTER && self->known_range.until_ns != SWOOP_NO_TIME)
        swoop_timeline_select(self, SWOOP_ALL_TIME);
    else if (point.series != NULL && point.series->function != NULL)
        swoop_document_reveal_function(self->document, point.series->function, SWOOP_VIEW_SOURCE);
    else if (point.track != NULL && point.track->kind == SWOOP_TRACK_THREAD)
        toggle_thread(self, point.track->thread);
}

static void on_select_ended(SwoopTimelinePanel *self, double dx, double dy, GtkGestureDrag *drag)
{
    double x, y;
    gtk_gesture_drag_get_start_point(drag, &x, &y);
    on_select_moved(self, dx, dy, drag);
    SwoopRange selection = swoop_timeline_selection(self);
    gboolean dragged = self->selecting;
    self->selecting = FALSE;
    if (swoop_panel_query_result(self->panel_query) == NULL)
        return; /* the session went during the drag */
    if (dragged)
        swoop_timeline_select(self, selection);
    else if (fabs(dy) <= CLICK_SLACK)
        click(self, x, y);
}

static void on_grabbed(SwoopTimelinePanel *self)
{
    self->grabbed = swoop_timeline_shown(self);
}

static double part_of_plot(const SwoopTimelinePanel *self, double pixels)
{
    SwoopRange shown = swoop_timeline_shown(self);
    return pixels / (swoop_timeline_x(self, shown.until_ns) - SWOOP_TIMELINE_GUTTER);
}

static void on_pan_moved(SwoopTimelinePanel *self, double dx, double dy)
{
    pan(self, self->grabbed, -part_of_plot(self, dx));
}

static void on_pinched(SwoopTimelinePanel *self, double scale)
{
    swoop_timeline_zoom(
        self, length_of(self->grabbed) / MAX(scale, 0.01) / length_of(swoop_timeline_shown(self)),
        self->pointer_x);
}

/* Over the lanes a plain wheel scrolls them; over the ruler it zooms. */
static gboolean on_scrolled(SwoopTimelinePanel *self, double dx, double dy,
                            GtkEventController *controller)
{
    GdkModifierType keys = gtk_event_controller_get_current_event_state(controller);
    if (gtk_event_controller_scroll_get_unit(GTK_EVENT_CONTROLLER_SCROLL(controller)) ==
        GDK_SCROLL_UNIT_SURFACE) {
        dx /= PIXELS_PER_NOTCH;
        dy /= PIXELS_PER_NOTCH;
    }
    if ((keys & GDK_SHIFT_MASK) || fabs(dx) > fabs(dy))
        pan(self, swoop_timeline_shown(self), (dx + dy) * WHEEL_PAN);
    else if ((keys & GDK_CONTROL_MASK) ||
             gtk_event_controller_get_widget(controller) == self->ruler)
        swoop_timeline_zoom(self, pow(WHEEL_ZOOM, CLAMP(dy, -10, 10)), self->pointer_x);
    else
        return FALSE;
    return TRUE;
}

static void on_motion(SwoopTimelinePanel *self, double x, double y)
{
    self->pointer_x = x >= SWOOP_TIMELINE_GUTTER ? x : -1;
    gtk_widget_set_cursor_from_name(
        self->canvas, self->selecting || far_end(self, x) != SWOOP_NO_TIME ? "col-resize" : NULL);
    gtk_widget_queue_draw(self->ruler);
}

static void on_leave(SwoopTimelinePanel *self)
{
    on_motion(self, -1, -1);
}

static gboolean on_key(SwoopTimelinePanel *self, guint key, guint code, GdkModifierType modifiers)
{
    SwoopRange shown = swoop_timeline_shown(self), selection = swoop_timeline_selection(self);
    if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
        return FALSE;
    if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
        swoop_timeline_zoom(self, 0.5, -1);
    else if (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract)
        swoop_timeline_zoom(self, 2, -1);
    else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
        pan(self, shown, key == GDK_KEY_Left ? -KEY_PAN : KEY_PAN);
    else if (key == GDK_KEY_Home)
        swoop_timeline_set_window(self, (SwoopTimeWindow){0, SWOOP_NO_TIME});
    else if (key == GDK_KEY_End)
        swoop_timeline_follow(self);
    else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_Escape)
        swoop_timeline_select(self, key == GDK_KEY_Escape ? SWOOP_ALL_TIME : shown);
    else if (gdk_keyval_to_lower(key) == GDK_KEY_z && length_of(selection) > 0)
        swoop_timeline_show_range(self, (double)selection.from_ns, length_of(selection));
    else
        return FALSE;
    return TRUE;
}

static gboolean on_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                 GtkTooltip *tooltip, SwoopTimelinePanel *self)
{
    if (swoop_panel_query_result(self->panel_query) == NULL || self->selecting)
        return FALSE;
    return swoop_tooltip_take(tooltip, widget == self->ruler
                                           ? swoop_timeline_describe_marks(self, x)
                                           : swoop_timeline_describe_point(self, x, y));
}

static void add_shared_input(SwoopTimelinePanel *self, GtkWidget *widget, guint pan_button)
{
    gtk_gesture_single_set_button(swoop_control(widget, gtk_gesture_drag_new(), self, "drag-begin",
                                                on_grabbed, "drag-update", on_pan_moved, NULL),
                                  pan_button);
    swoop_control(widget, gtk_gesture_zoom_new(), self, "begin", on_grabbed, "scale-changed",
                  on_pinched, NULL);
    swoop_control(widget, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                  self, "scroll", on_scrolled, NULL);
    swoop_control(widget, gtk_event_controller_motion_new(), self, "motion", on_motion, "leave",
                  on_leave, NULL);
    gtk_widget_set_has_tooltip(widget, TRUE);
    g_signal_connect(widget, "query-tooltip", G_CALLBACK(on_query_tooltip), self);
}

void swoop_timeline_add_input(SwoopTimelinePanel *self)
{
    add_shared_input(self, self->ruler, GDK_BUTTON_PRIMARY);
    add_shared_input(self, self->canvas, GDK_BUTTON_MIDDLE);
    gtk_widget_set_cursor_from_name(self->ruler, "grab");
    swoop_control(self->canvas, gtk_gesture_drag_new(), self, "drag-begin", on_select_begun,
                  "drag-update", on_select_moved, "drag-end", on_select_ended, NULL);
    swoop_control(self->pages, gtk_event_controller_key_new(), self, "key-pressed", on_key, NULL);
    swoop_control(self->canvas, gtk_event_controller_key_new(), self, "key-pressed", on_key, NULL);
}
