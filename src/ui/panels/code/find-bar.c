#include "ui/panels/code/find-bar.h"

#include "ui/widgets/widgets.h"

struct _SwoopFindBar {
    GtkBox parent_instance;
    GtkWidget *entry;
    GtkWidget *count;
    GtkTextView *view;
    GtkSourceSearchSettings *settings;
    GtkSourceSearchContext *context;
};

G_DEFINE_FINAL_TYPE(SwoopFindBar, swoop_find_bar, GTK_TYPE_BOX)

static void show_count(SwoopFindBar *self)
{
    GtkTextIter start, end;
    gtk_text_buffer_get_selection_bounds(gtk_text_view_get_buffer(self->view), &start, &end);
    int count = gtk_source_search_context_get_occurrences_count(self->context);
    gboolean known =
        gtk_source_search_settings_get_search_text(self->settings) != NULL && count >= 0;
    int position =
        known ? gtk_source_search_context_get_occurrence_position(self->context, &start, &end) : 0;
    g_autofree char *text = !known         ? g_strdup("")
                            : count == 0   ? g_strdup("No matches")
                            : position > 0 ? g_strdup_printf("%d of %d", position, count)
                                           : g_strdup_printf("%d found", count);
    gtk_label_set_text(GTK_LABEL(self->count), text);
}

/* With `stay`, a match at the cursor will do. */
static void find(SwoopFindBar *self, gboolean forwards, gboolean stay)
{
    const char *words = gtk_editable_get_text(GTK_EDITABLE(self->entry));
    gtk_source_search_settings_set_search_text(self->settings, words[0] != '\0' ? words : NULL);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->view);
    GtkTextIter from, until, start, end;
    gtk_text_buffer_get_selection_bounds(buffer, &from, &until);
    if (forwards ? gtk_source_search_context_forward(self->context, stay ? &from : &until, &start,
                                                     &end, NULL)
                 : gtk_source_search_context_backward(self->context, &from, &start, &end, NULL)) {
        gtk_text_buffer_select_range(buffer, &start, &end);
        g_signal_emit_by_name(self, "found");
    }
    show_count(self);
}

void swoop_find_bar_step(SwoopFindBar *self, gboolean forwards)
{
    if (!gtk_widget_get_visible(GTK_WIDGET(self)))
        swoop_find_bar_open(self);
    find(self, forwards, FALSE);
}

static void on_typed(SwoopFindBar *self)
{
    if (gtk_widget_get_visible(GTK_WIDGET(self)))
        find(self, TRUE, TRUE);
}

static void on_next(SwoopFindBar *self)
{
    find(self, TRUE, FALSE);
}

static void on_previous(SwoopFindBar *self)
{
    find(self, FALSE, FALSE);
}

static void on_close(SwoopFindBar *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->view));
    gtk_widget_hide(GTK_WIDGET(self));
    gtk_source_search_settings_set_search_text(self->settings, NULL);
}

void swoop_find_bar_open(SwoopFindBar *self)
{
    GtkTextIter start, end;
    if (gtk_text_buffer_get_selection_bounds(gtk_text_view_get_buffer(self->view), &start, &end) &&
        gtk_text_iter_get_line(&start) == gtk_text_iter_get_line(&end)) {
        g_autofree char *words = gtk_text_iter_get_text(&start, &end);
        gtk_editable_set_text(GTK_EDITABLE(self->entry), words);
    }
    gtk_widget_show(GTK_WIDGET(self));
    gtk_widget_grab_focus(self->entry);
    gtk_editable_select_region(GTK_EDITABLE(self->entry), 0, -1);
}

static void drop_context(SwoopFindBar *self)
{
    if (self->context != NULL)
        g_signal_handlers_disconnect_by_data(self->context, self);
    g_clear_object(&self->context);
}

void swoop_find_bar_set_view(SwoopFindBar *self, GtkTextView *view)
{
    drop_context(self);
    self->view = view;
    self->context = gtk_source_search_context_new(GTK_SOURCE_BUFFER(gtk_text_view_get_buffer(view)),
                                                  self->settings);
    g_signal_connect_swapped(self->context, "notify::occurrences-count", G_CALLBACK(show_count),
                             self);
}

static void find_bar_dispose(GObject *object)
{
    drop_context(SWOOP_FIND_BAR(object));
    g_clear_object(&SWOOP_FIND_BAR(object)->settings);
    G_OBJECT_CLASS(swoop_find_bar_parent_class)->dispose(object);
}

static void swoop_find_bar_class_init(SwoopFindBarClass *class)
{
    G_OBJECT_CLASS(class)->dispose = find_bar_dispose;
    swoop_class_add_signal(class, "found");
}

static void add_button(SwoopFindBar *self, const char *icon, const char *name, GCallback callback)
{
    GtkWidget *button = swoop_icon_button_new(icon, name);
    gtk_widget_set_focus_on_click(button, FALSE);
    g_signal_connect_swapped(button, "clicked", callback, self);
    gtk_box_append(GTK_BOX(self), button);
}

static void swoop_find_bar_init(SwoopFindBar *self)
{
    self->settings = g_object_new(GTK_SOURCE_TYPE_SEARCH_SETTINGS, "wrap-around", TRUE, NULL);
    self->entry =
        g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Find", "hexpand", TRUE, NULL);
    swoop_set_accessible_name(self->entry, "Text to find");
    g_signal_connect_swapped(self->entry, "changed", G_CALLBACK(on_typed), self);
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(on_next), self);
    g_signal_connect_swapped(self->entry, "stop-search", G_CALLBACK(on_close), self);
    self->count = swoop_label_new("", "dim-label");
    g_object_set(self->count, "width-chars", 10, "xalign", 0.5, NULL);

    g_object_set(self, "spacing", 2, "visible", FALSE, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "panel-tools");
    gtk_box_append(GTK_BOX(self), self->entry);
    gtk_box_append(GTK_BOX(self), self->count);
    add_button(self, "go-up-symbolic", "Previous Match", G_CALLBACK(on_previous));
    add_button(self, "go-down-symbolic", "Next Match", G_CALLBACK(on_next));
    add_button(self, "window-close-symbolic", "Stop Finding", G_CALLBACK(on_close));
}
