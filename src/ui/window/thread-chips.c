#include "ui/window/thread-chips.h"

#include "base/units.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define MAX_CHIPS 256

typedef struct {
    SwoopDocument *document;
    GtkWidget *row;
    GtkToggleButton *all;
    gboolean showing; /* so a chip's change is not the user's */
} Chips;

static void on_toggled(GtkToggleButton *chip, Chips *self)
{
    if (self->showing)
        return;
    g_auto(SwoopQuery) query = swoop_query_copy(swoop_document_query(self->document));
    if (chip == self->all)
        g_clear_pointer(&query.threads, g_strfreev);
    else
        swoop_query_list_set(&query.threads, g_object_get_data(G_OBJECT(chip), "id"),
                             gtk_toggle_button_get_active(chip));
    swoop_document_set_query(self->document, &query);
}

static GtkToggleButton *add_chip(Chips *self, GtkWidget *first, GtkWidget *second)
{
    GtkWidget *chip =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "has-frame", FALSE, "child",
                     swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 6, first, second, NULL), NULL);
    g_signal_connect(chip, "toggled", G_CALLBACK(on_toggled), self);
    gtk_box_append(GTK_BOX(self->row), chip);
    return GTK_TOGGLE_BUTTON(chip);
}

static GtkWidget *add_thread_chip(Chips *self)
{
    GtkWidget *load = g_object_new(GTK_TYPE_LABEL, "width-chars", 5, "xalign", 0.0, NULL);
    gtk_widget_set_css_classes(load, (const char *[]){"numeric", "dim-label", NULL});
    GtkWidget *chip = GTK_WIDGET(add_chip(self, gtk_label_new(""), load));
    gtk_widget_set_tooltip_text(chip, "The share of time in this thread's code and in the handlers "
                                      "that interrupted it. Click one or more to filter by them");
    return chip;
}

static void show_chip(GtkToggleButton *chip, const SwoopThreadInfo *thread,
                      const SwoopProfile *profile, const SwoopQuery *query)
{
    GtkWidget *name = gtk_widget_get_first_child(gtk_button_get_child(GTK_BUTTON(chip)));
    char *id = swoop_thread_id_text(thread->id);
    g_object_set_data_full(G_OBJECT(chip), "id", id, g_free);
    gtk_toggle_button_set_active(chip, swoop_query_list_has(query->threads, id));
    if (!g_str_equal(gtk_label_get_text(GTK_LABEL(name)), thread->name)) {
        gtk_label_set_text(GTK_LABEL(name), thread->name);
        g_autofree char *label = g_strconcat("Thread ", thread->name, NULL);
        swoop_set_accessible_name(chip, label);
    }
    double load = thread->weight > 0 ? thread->weight / profile->weight_of_all_threads : 0;
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_next_sibling(name)),
                       swoop_format_share(load, 1).text);
}

void swoop_thread_chips_show(GtkWidget *chips, const SwoopProfile *profile, const SwoopQuery *query)
{
    Chips *self = swoop_state_of(chips);
    guint count = MIN(profile->threads->len, MAX_CHIPS);

    /* The samples without a thread come first in the profile, but matter least. */
    guint skip = count > 0 && g_array_index(profile->threads, SwoopThreadInfo, 0).id == 0;
    self->showing = TRUE;
    GtkWidget *chip = GTK_WIDGET(self->all);
    for (guint i = 0; i < count; i++) {
        GtkWidget *next = gtk_widget_get_next_sibling(chip);
        chip = next != NULL ? next : add_thread_chip(self);
        show_chip(GTK_TOGGLE_BUTTON(chip),
                  &g_array_index(profile->threads, SwoopThreadInfo, (i + skip) % count), profile,
                  query);
    }
    for (GtkWidget *spare; (spare = gtk_widget_get_next_sibling(chip)) != NULL;)
        gtk_box_remove(GTK_BOX(self->row), spare);
    gtk_toggle_button_set_active(self->all, query->threads == NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->all), count > 0);
    self->showing = FALSE;
}

GtkWidget *swoop_thread_chips_new(SwoopDocument *document)
{
    Chips *self = SWOOP_NEW(Chips, document, gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 2));
    self->all = add_chip(self, gtk_image_new_from_icon_name("swoop-threads-symbolic"),
                         gtk_label_new("All Threads"));
    swoop_set_accessible_name(self->all, "All threads");
    GtkWidget *scrolled = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->row, "hexpand",
                                       TRUE, "vscrollbar-policy", GTK_POLICY_NEVER, NULL);
    return GTK_WIDGET(swoop_pages_new(scrolled, NULL, self, g_free));
}
