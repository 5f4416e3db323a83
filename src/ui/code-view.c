#include "ui/code-view.h"

#include "ui/heat-gutter.h"
#include "ui/widgets.h"

struct _SwoopCodeView {
    AdwBin parent_instance;
    GtkTextView *view;
    GtkSourceBuffer *buffer;
    SwoopHeatGutter *gutter;
    GtkTextTag *dim;
    GtkWidget *status;
    guint frames_to_scroll;
};

G_DEFINE_FINAL_TYPE(SwoopCodeView, swoop_code_view, ADW_TYPE_BIN)

/* The gutter is only a picture, so the line under the cursor is also given in words. */
static void describe_line(SwoopCodeView *self)
{
    GtkTextBuffer *buffer = GTK_TEXT_BUFFER(self->buffer);
    GtkTextIter cursor;
    gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
    guint line = gtk_text_iter_get_line(&cursor) + 1;
    g_autofree char *text = swoop_heat_gutter_describe(self->gutter, line);
    if (text == NULL)
        text = g_strdup_printf("Line %u: no samples", line);
    gtk_inscription_set_text(GTK_INSCRIPTION(self->status), text);
}

void swoop_code_view_set_text(SwoopCodeView *self, const char *text, const char *file_name)
{
    GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default();
    gtk_source_buffer_set_language(
        self->buffer, file_name != NULL
                          ? gtk_source_language_manager_guess_language(languages, file_name, NULL)
                          : NULL);
    gtk_source_view_set_show_line_numbers(GTK_SOURCE_VIEW(self->view), file_name != NULL);
    gtk_widget_set_visible(self->status, file_name != NULL);
    gtk_text_buffer_set_text(GTK_TEXT_BUFFER(self->buffer), text, -1);
    swoop_set_accessible_name(self->view, file_name != NULL ? "Source code" : "Instructions");
}

void swoop_code_view_dim_line(SwoopCodeView *self, guint line)
{
    GtkTextIter start, end;
    gtk_text_buffer_get_iter_at_line(GTK_TEXT_BUFFER(self->buffer), &start, (int)line - 1);
    gtk_text_buffer_get_iter_at_line(GTK_TEXT_BUFFER(self->buffer), &end, (int)line);
    gtk_text_buffer_apply_tag(GTK_TEXT_BUFFER(self->buffer), self->dim, &start, &end);
}

void swoop_code_view_set_heat(SwoopCodeView *self, GArray *heat)
{
    swoop_heat_gutter_set(self->gutter, heat);
    describe_line(self);
}

/* A view that is not laid out yet does not know where its lines are, so this waits a few frames. */
static gboolean scroll_to_cursor(GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
    SwoopCodeView *self = SWOOP_CODE_VIEW(widget);
    if (gtk_widget_get_mapped(widget) && gtk_widget_get_height(GTK_WIDGET(self->view)) > 0)
        gtk_text_view_scroll_to_mark(self->view,
                                     gtk_text_buffer_get_insert(GTK_TEXT_BUFFER(self->buffer)), 0,
                                     TRUE, 1, 0.45);
    return --self->frames_to_scroll > 0;
}

void swoop_code_view_go_to(SwoopCodeView *self, guint line)
{
    GtkTextIter iter;
    gtk_text_buffer_get_iter_at_line(GTK_TEXT_BUFFER(self->buffer), &iter,
                                     (int)CLAMP(line, 1, G_MAXINT) - 1);
    gtk_text_buffer_place_cursor(GTK_TEXT_BUFFER(self->buffer), &iter);
    if (self->frames_to_scroll == 0)
        gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_cursor, NULL, NULL);
    self->frames_to_scroll = 3;
}

static void follow_theme(SwoopCodeView *self)
{
    gboolean dark = adw_style_manager_get_dark(adw_style_manager_get_default());
    gtk_source_buffer_set_style_scheme(
        self->buffer,
        gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                   dark ? "Adwaita-dark" : "Adwaita"));
}

static void code_view_dispose(GObject *object)
{
    SwoopCodeView *self = SWOOP_CODE_VIEW(object);
    if (adw_bin_get_child(ADW_BIN(self)) != NULL)
        g_signal_handlers_disconnect_by_data(self->buffer, self);
    G_OBJECT_CLASS(swoop_code_view_parent_class)->dispose(object);
}

static void swoop_code_view_class_init(SwoopCodeViewClass *class)
{
    G_OBJECT_CLASS(class)->dispose = code_view_dispose;
}

static void swoop_code_view_init(SwoopCodeView *self)
{
    self->view = g_object_new(GTK_SOURCE_TYPE_VIEW, "editable", FALSE, "monospace", TRUE,
                              "highlight-current-line", TRUE, "tab-width", 4, "left-margin", 6,
                              "top-margin", 4, "bottom-margin", 24, NULL);
    self->buffer = GTK_SOURCE_BUFFER(gtk_text_view_get_buffer(self->view));
    g_object_set(self->buffer, "enable-undo", FALSE, "highlight-matching-brackets", FALSE, NULL);
    self->dim = gtk_text_buffer_create_tag(GTK_TEXT_BUFFER(self->buffer), NULL, "foreground",
                                           "#86848a", NULL);
    self->gutter = g_object_new(SWOOP_TYPE_HEAT_GUTTER, NULL);
    gtk_source_gutter_insert(
        gtk_source_view_get_gutter(GTK_SOURCE_VIEW(self->view), GTK_TEXT_WINDOW_LEFT),
        GTK_SOURCE_GUTTER_RENDERER(self->gutter), GTK_SOURCE_VIEW_GUTTER_POSITION_LINES - 1);

    self->status = g_object_new(GTK_TYPE_INSCRIPTION, "css-classes",
                                (const char *[]){"path-bar", "caption", "numeric", NULL}, NULL);
    adw_bin_set_child(ADW_BIN(self), swoop_box_new(GTK_ORIENTATION_VERTICAL, 0,
                                                   swoop_scrolled_new(GTK_WIDGET(self->view)),
                                                   gtk_separator_new(GTK_ORIENTATION_HORIZONTAL),
                                                   self->status, NULL));
    g_signal_connect_swapped(self->buffer, "notify::cursor-position", G_CALLBACK(describe_line),
                             self);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(follow_theme), self, G_CONNECT_SWAPPED);
    follow_theme(self);
}
