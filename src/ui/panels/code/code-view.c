#include "ui/panels/code/code-view.h"

#include "base/text.h"
#include "base/units.h"
#include "elf/variables/expression.h"
#include "ui/panels/code/find-bar.h"
#include "ui/panels/code/heat-gutter.h"
#include "ui/panels/code/heat-strip.h"
#include "ui/widgets/paint.h"
#include "ui/widgets/shortcuts.h"
#include "ui/widgets/widgets.h"

#define FRAMES_TO_SETTLE 3
#define MOST_FRAMES 60
#define COMFORTABLE_MARGIN 0.2

struct _SwoopCodeView {
    GtkBox parent_instance;
    GtkWidget *title;
    GtkWidget *buttons;
    SwoopFindBar *find;
    GtkWidget *notice;
    GtkWidget *body;
    GtkWidget *status;
    GtkWidget *note;
    GArray *heat;
    gboolean has_ordinary;
    double whole;
    GMenuModel *menu; /* or NULL */

    /* New with each text. */
    GtkTextView *view;
    GtkTextBuffer *buffer;
    SwoopHeatGutter *gutter;
    SwoopHeatStrip *strip;
    GtkTextTag *styles[2];
    GtkTextTag *marked;
    guint line;

    guint frames_to_scroll;
    guint scroll_callback;
};

static GtkTextIter iter_at(SwoopCodeView *self, guint line, guint offset)
{
    GtkTextIter iter;
    gtk_text_buffer_get_iter_at_line_offset(self->buffer, &iter, (int)CLAMP(line, 1, G_MAXINT) - 1,
                                            (int)MIN(offset, G_MAXINT));
    return iter;
}

static char *describe(SwoopCodeView *self, guint line)
{
    g_autofree char *name = NULL;
    g_signal_emit_by_name(self, "name-line", line, &name);
    const SwoopLineHeat *heat = swoop_heat_find(self->heat, line);
    GString *text = g_string_new(name);
    if (name == NULL)
        g_string_printf(text, "Line %u", line);
    if (heat == NULL)
        return g_string_free(g_string_append(text, text->len > 0 ? ": no samples" : ""), FALSE);

    g_string_append_printf(text, ": %s sample%s", swoop_format_count(heat->own).text,
                           heat->own == 1 ? "" : "s");
    if (heat->inlined > 0)
        g_string_append_printf(text, ", %s in inlined code",
                               swoop_format_count(heat->inlined).text);
    if (heat->called > 0)
        g_string_append_printf(text, ", %s in calls", swoop_format_count(heat->called).text);
    g_string_append_printf(
        text, " (%s)",
        swoop_format_share(self->whole > 0 ? heat->weight / self->whole : 0, 2).text);
    if (self->has_ordinary)
        g_string_append_printf(text, "; %s of the ordinary runs",
                               swoop_format_share(heat->ordinary_share, 2).text);
    return g_string_free(text, FALSE);
}

/* The gutter is only a picture, so the line under the cursor is also given in words. */
static void show_status(SwoopCodeView *self)
{
    g_autofree char *text = describe(self, self->line);
    if (!g_str_equal(gtk_label_get_text(GTK_LABEL(self->status)), text))
        gtk_label_set_text(GTK_LABEL(self->status), text);
}

static gboolean on_gutter_tooltip(SwoopCodeView *self, int x, int y, gboolean keyboard,
                                  GtkTooltip *tooltip)
{
    GtkTextIter iter;
    gtk_text_view_window_to_buffer_coords(self->view, GTK_TEXT_WINDOW_LEFT, x, y, NULL, &y);
    gtk_text_view_get_line_at_y(self->view, &iter, y, NULL);
    guint line = gtk_text_iter_get_line(&iter) + 1;
    return swoop_heat_find(self->heat, line) != NULL &&
           swoop_tooltip_take(tooltip, describe(self, line));
}

static void on_cursor_moved(SwoopCodeView *self, GParamSpec *property, GtkTextBuffer *buffer)
{
    GtkTextIter cursor;
    gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
    guint line = gtk_text_iter_get_line(&cursor) + 1;
    if (buffer != self->buffer)
        return;
    if (line != self->line) {
        self->line = line;
        show_status(self);
        g_signal_emit_by_name(self, "moved");
    }
    g_signal_emit_by_name(self, "pointed");
}

static void on_menu_click(SwoopCodeView *self, int presses, double x, double y)
{
    GtkTextIter iter, from, until;
    int buffer_x, buffer_y;
    gtk_text_view_window_to_buffer_coords(self->view, GTK_TEXT_WINDOW_WIDGET, (int)x, (int)y,
                                          &buffer_x, &buffer_y);
    gtk_text_view_get_iter_at_position(self->view, &iter, NULL, buffer_x, buffer_y);
    gtk_text_buffer_get_selection_bounds(self->buffer, &from, &until);
    if (!gtk_text_iter_in_range(&iter, &from, &until))
        gtk_text_buffer_place_cursor(self->buffer, &iter);
    g_signal_emit_by_name(self, "pointed");
}

void swoop_code_view_set_menu(SwoopCodeView *self, GMenuModel *menu)
{
    g_set_object(&self->menu, menu);
}

char *swoop_code_view_expression(SwoopCodeView *self)
{
    GtkTextIter from, until;
    if (gtk_text_buffer_get_selection_bounds(self->buffer, &from, &until))
        return gtk_text_iter_get_line(&from) == gtk_text_iter_get_line(&until)
                   ? gtk_text_iter_get_text(&from, &until)
                   : NULL;
    int at = gtk_text_iter_get_line_index(&from);
    gtk_text_iter_set_line_offset(&from, 0);
    gtk_text_iter_forward_line(&until);
    g_autofree char *line = gtk_text_iter_get_slice(&from, &until);
    char *expression = swoop_expression_in_line(line, at);
    return expression == NULL && at > 0 ? swoop_expression_in_line(line, at - 1) : expression;
}

/* Whether the cursor's line is in view, with that fraction of the view above and below it. */
static gboolean is_in_sight(SwoopCodeView *self, double margin)
{
    GtkTextIter cursor = iter_at(self, self->line, 0);
    GdkRectangle visible;
    int y, height;
    gtk_text_view_get_visible_rect(self->view, &visible);
    gtk_text_view_get_line_yrange(self->view, &cursor, &y, &height);
    return gtk_widget_get_mapped(GTK_WIDGET(self->view)) && height > 0 &&
           y >= visible.y + margin * visible.height &&
           y + height <= visible.y + (1 - margin) * visible.height;
}

/* A view that is not laid out yet does not know where its lines are, and one that is hidden on its
 * way there stops. So this goes on until the cursor has been in sight for a few frames. */
static gboolean scroll_to_cursor(GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
    SwoopCodeView *self = SWOOP_CODE_VIEW(widget);
    if (gtk_widget_get_mapped(widget)) {
        if (gtk_widget_get_height(GTK_WIDGET(self->view)) > 0)
            gtk_text_view_scroll_to_mark(self->view, gtk_text_buffer_get_insert(self->buffer), 0,
                                         TRUE, 0.7, 0.45);
        if (is_in_sight(self, 0))
            self->frames_to_scroll = MIN(self->frames_to_scroll, FRAMES_TO_SETTLE);
        if (--self->frames_to_scroll > 0)
            return G_SOURCE_CONTINUE;
    }
    self->scroll_callback = 0;
    return G_SOURCE_REMOVE;
}

static void resume_scrolling(SwoopCodeView *self)
{
    if (self->frames_to_scroll > 0 && self->scroll_callback == 0)
        self->scroll_callback =
            gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_cursor, NULL, NULL);
}

static void centre_cursor(SwoopCodeView *self)
{
    self->frames_to_scroll = MOST_FRAMES;
    resume_scrolling(self);
}

void swoop_code_view_go_to(SwoopCodeView *self, guint line)
{
    GtkTextIter iter = iter_at(self, line, 0);
    self->line = gtk_text_iter_get_line(&iter) + 1;
    if (self->frames_to_scroll > 0 || !is_in_sight(self, COMFORTABLE_MARGIN) ||
        gtk_adjustment_get_value(gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(self->view))) > 0)
        centre_cursor(self);
    gtk_text_buffer_place_cursor(self->buffer, &iter);
    show_status(self);
}

/* Goes there as the user's own move. */
static void jump(SwoopCodeView *self, guint line)
{
    swoop_code_view_go_to(self, line);
    g_signal_emit_by_name(self, "moved");
}

guint swoop_code_view_line(SwoopCodeView *self)
{
    return self->line;
}

void swoop_code_view_style(SwoopCodeView *self, SwoopCodeStyle style, guint line, guint first,
                           guint end)
{
    GtkTextIter from = iter_at(self, line, first), until = iter_at(self, line, end);
    gtk_text_buffer_apply_tag(self->buffer, self->styles[style], &from, &until);
}

void swoop_code_view_set_marks(SwoopCodeView *self, const guint *lines, guint count,
                               const char *note)
{
    GtkTextIter from, until;
    gtk_text_buffer_get_bounds(self->buffer, &from, &until);
    gtk_text_buffer_remove_tag(self->buffer, self->marked, &from, &until);
    for (guint i = 0; i < count; i++) {
        until = from = iter_at(self, lines[i], 0);
        gtk_text_iter_forward_line(&until);
        gtk_text_buffer_apply_tag(self->buffer, self->marked, &from, &until);
    }
    gtk_label_set_text(GTK_LABEL(self->note), note != NULL ? note : "");
}

static void follow_theme(SwoopCodeView *self)
{
    gboolean dark = swoop_theme_is_dark();
    gtk_source_buffer_set_style_scheme(
        GTK_SOURCE_BUFFER(self->buffer),
        gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                   dark ? "Adwaita-dark" : "Adwaita"));
    g_object_set(self->styles[SWOOP_CODE_DIM], "foreground", dark ? "#9a9996" : "#77767b", NULL);
    g_object_set(self->styles[SWOOP_CODE_HEADING], "foreground", dark ? "#78aeed" : "#1a5fb4",
                 NULL);
    g_object_set(self->marked, "paragraph-background", dark ? "#243650" : "#dceafb", NULL);
}

static gboolean on_key(SwoopCodeView *self, guint key)
{
    if (key != GDK_KEY_Return && key != GDK_KEY_KP_Enter)
        return GDK_EVENT_PROPAGATE;
    g_signal_emit_by_name(self, "activated");
    return GDK_EVENT_STOP;
}

static void make_buffer(SwoopCodeView *self, const char *text, const char *file_name)
{
    self->buffer = gtk_text_view_get_buffer(self->view);
    GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default();
    g_object_set(self->buffer, "enable-undo", FALSE, "highlight-matching-brackets", FALSE,
                 "language",
                 file_name != NULL && file_name[0] != '\0'
                     ? gtk_source_language_manager_guess_language(languages, file_name, NULL)
                     : NULL,
                 NULL);
    gtk_text_buffer_set_text(self->buffer, text, -1);
    for (gsize i = 0; i < G_N_ELEMENTS(self->styles); i++)
        self->styles[i] = gtk_text_buffer_create_tag(self->buffer, NULL, NULL);
    self->marked = gtk_text_buffer_create_tag(self->buffer, NULL, NULL);
    follow_theme(self);
}

/* A text view may scroll or change its length while it is being drawn. GTK warns of that if the
 * scrollbars are still to be drawn, so they come first, and therefore beside it. */
static GtkWidget *scrolled_new(GtkWidget *view)
{
    GtkWidget *scrolled = swoop_scrolled_new(view);
    gtk_scrolled_window_set_overlay_scrolling(GTK_SCROLLED_WINDOW(scrolled), FALSE);
    gtk_widget_insert_before(view, scrolled, NULL);
    return scrolled;
}

static void add_menu(SwoopCodeView *self)
{
    GtkGesture *click = g_object_new(GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY,
                                     "propagation-phase", GTK_PHASE_CAPTURE, NULL);
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_menu_click), self);
    gtk_widget_add_controller(GTK_WIDGET(self->view), GTK_EVENT_CONTROLLER(click));
    gtk_text_view_set_extra_menu(self->view, self->menu);
}

/* New text gets a new view, which keeps nothing of the old one's place and width. */
void swoop_code_view_set_text(SwoopCodeView *self, const char *text, const char *file_name)
{
    gboolean had_focus = self->view != NULL && gtk_widget_is_focus(GTK_WIDGET(self->view));
    self->view =
        g_object_new(GTK_SOURCE_TYPE_VIEW, "editable", FALSE, "monospace", TRUE,
                     "highlight-current-line", TRUE, "show-line-numbers", file_name != NULL,
                     "tab-width", 4, "left-margin", 6, "bottom-margin", 96, "hexpand", TRUE, NULL);
    swoop_set_accessible_name(self->view, file_name != NULL ? "Source code" : "Instructions");
    make_buffer(self, text, file_name);
    self->gutter = g_object_new(SWOOP_TYPE_HEAT_GUTTER, "has-tooltip", TRUE, NULL);
    gtk_source_gutter_insert(
        gtk_source_view_get_gutter(GTK_SOURCE_VIEW(self->view), GTK_TEXT_WINDOW_LEFT),
        GTK_SOURCE_GUTTER_RENDERER(self->gutter), GTK_SOURCE_VIEW_GUTTER_POSITION_LINES - 1);
    self->strip = swoop_heat_strip_new(self->view);
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(GTK_WIDGET(self->view), keys);

    if (self->menu != NULL)
        add_menu(self);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    g_signal_connect_swapped(self->gutter, "query-tooltip", G_CALLBACK(on_gutter_tooltip), self);
    g_signal_connect_swapped(self->strip, "chosen", G_CALLBACK(jump), self);
    SWOOP_CONNECT(self->buffer, "notify::cursor-position", on_cursor_moved, self);
    swoop_find_bar_set_view(self->find, self->view);
    adw_bin_set_child(ADW_BIN(self->body),
                      swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 0,
                                    scrolled_new(GTK_WIDGET(self->view)), self->strip, NULL));
    if (had_focus)
        gtk_widget_grab_focus(GTK_WIDGET(self->view));
    swoop_heat_gutter_set(self->gutter, self->heat, self->has_ordinary ? self->whole : 0);
    swoop_heat_strip_set(self->strip, self->heat);
    swoop_code_view_set_marks(self, NULL, 0, NULL);
    swoop_code_view_go_to(self, 1);
}

G_DEFINE_FINAL_TYPE(SwoopCodeView, swoop_code_view, GTK_TYPE_BOX)

static GtkWidget *tool_new(const char *action, const char *icon, const char *name)
{
    GtkWidget *button =
        icon != NULL ? swoop_icon_button_new(icon, name) : swoop_button_new(name, NULL, "flat");
    g_object_set(button, "action-name", action, "focus-on-click", FALSE, NULL);
    return button;
}

void swoop_code_view_add_button(SwoopCodeView *self, const char *action, const char *icon,
                                const char *name, const char *tip)
{
    GtkWidget *button = tool_new(action, icon, name);
    gtk_widget_set_tooltip_text(button, tip);
    gtk_box_append(GTK_BOX(self->buttons), button);
}

void swoop_code_view_set_title(SwoopCodeView *self, const char *title, PangoEllipsizeMode ellipsize)
{
    g_autofree char *clean = swoop_clean_text(title, -1, FALSE);
    if (!g_str_equal(gtk_label_get_text(GTK_LABEL(self->title)), clean))
        g_object_set(self->title, "label", clean, "tooltip-text", clean, "ellipsize", ellipsize,
                     NULL);
}

void swoop_code_view_set_notice(SwoopCodeView *self, GtkWidget *notice)
{
    adw_bin_set_child(ADW_BIN(self->notice), notice);
}

void swoop_code_view_set_heat(SwoopCodeView *self, GArray *heat, double whole,
                              gboolean has_ordinary)
{
    g_autoptr(GArray) old = self->heat;
    self->heat = g_array_ref(heat);
    self->whole = whole;
    self->has_ordinary = has_ordinary;
    swoop_heat_gutter_set(self->gutter, heat, has_ordinary ? whole : 0);
    swoop_heat_strip_set(self->strip, heat);
    show_status(self);
    if ((heat->len > 0) != (old->len > 0)) {
        gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.next-hot", heat->len > 0);
        gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.previous-hot", heat->len > 0);
    }
}

static void on_hot(GtkWidget *widget, const char *action, GVariant *parameter)
{
    SwoopCodeView *self = SWOOP_CODE_VIEW(widget);
    jump(self, swoop_heat_next_hot(self->heat, self->line, g_str_equal(action, "code.next-hot")));
}

static void on_find(GtkWidget *widget, const char *action, GVariant *parameter)
{
    SwoopFindBar *find = SWOOP_CODE_VIEW(widget)->find;
    if (g_str_equal(action, "code.find"))
        swoop_find_bar_open(find);
    else
        swoop_find_bar_step(find, g_str_equal(action, "code.find-next"));
}

static void on_signalled(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_signal_emit_by_name(widget, g_str_equal(action, "code.edit") ? "edit" : "activated");
}

static gboolean code_view_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(SWOOP_CODE_VIEW(widget)->view));
}

static void code_view_finalize(GObject *object)
{
    g_array_unref(SWOOP_CODE_VIEW(object)->heat);
    g_clear_object(&SWOOP_CODE_VIEW(object)->menu);
    G_OBJECT_CLASS(swoop_code_view_parent_class)->finalize(object);
}

static void swoop_code_view_class_init(SwoopCodeViewClass *class)
{
    static const struct {
        const char *name;
        GtkWidgetActionActivateFunc activate;
    } actions[] = {
        {"code.next-hot", on_hot},     {"code.previous-hot", on_hot},   {"code.find", on_find},
        {"code.find-next", on_find},   {"code.find-previous", on_find}, {"code.edit", on_signalled},
        {"code.switch", on_signalled},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
        gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), actions[i].name, NULL,
                                        actions[i].activate);
    static const char *const signals[] = {"moved", "pointed", "activated", "edit"};
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        swoop_class_add_signal(class, signals[i]);
    g_signal_new("name-line", SWOOP_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_STRING, 1, G_TYPE_UINT);
    G_OBJECT_CLASS(class)->finalize = code_view_finalize;
    GTK_WIDGET_CLASS(class)->grab_focus = code_view_grab_focus;
}

static GtkWidget *toolbar_new(SwoopCodeView *self)
{
    self->title = swoop_label_new("", "panel-title");
    gtk_widget_set_hexpand(self->title, TRUE);
    self->buttons =
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 2,
                      tool_new("code.previous-hot", "go-up-symbolic", "Previous Hot Line"),
                      tool_new("code.next-hot", "go-down-symbolic", "Next Hot Line"),
                      tool_new("code.find", "edit-find-symbolic", "Find"), NULL);
    GtkWidget *toolbar =
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 8, self->title, self->buttons, NULL);
    gtk_widget_add_css_class(toolbar, "panel-tools");
    return toolbar;
}

static GtkWidget *status_bar_new(SwoopCodeView *self)
{
    self->status = swoop_label_new("", "numeric");
    g_object_set(self->status, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    self->note = swoop_label_new("", "dim-label");
    gtk_label_set_ellipsize(GTK_LABEL(self->note), PANGO_ELLIPSIZE_END);
    GtkWidget *bar = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12, self->status, self->note, NULL);
    gtk_widget_add_css_class(bar, "panel-status");
    return bar;
}

static void swoop_code_view_init(SwoopCodeView *self)
{
    self->heat = g_array_new(FALSE, FALSE, sizeof(SwoopLineHeat));
    self->find = g_object_new(SWOOP_TYPE_FIND_BAR, NULL);
    self->notice = adw_bin_new();
    self->body = g_object_new(ADW_TYPE_BIN, "vexpand", TRUE, NULL);
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "code-view");
    gtk_box_append(GTK_BOX(self), toolbar_new(self));
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->find));
    gtk_box_append(GTK_BOX(self), self->notice);
    gtk_box_append(GTK_BOX(self), self->body);
    gtk_box_append(GTK_BOX(self), status_bar_new(self));
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.next-hot", FALSE);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.previous-hot", FALSE);
    swoop_code_view_set_text(self, "", NULL);

    swoop_shortcuts_attach(self, "code.");
    g_signal_connect_swapped(self->find, "found", G_CALLBACK(centre_cursor), self);
    g_signal_connect_after(self, "map", G_CALLBACK(resume_scrolling), NULL);
    SWOOP_CONNECT(adw_style_manager_get_default(), "notify::dark", follow_theme, self);
}
