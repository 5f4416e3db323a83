#include "ui/window/stretch-chips.h"

#include "base/units.h"
#include "model/selection/selection.h"
#include "ui/document/stretch-actions.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define WIDEST_CHARS 48

typedef struct {
    SwoopDocument *document;
    GtkWidget *row;
    GtkWidget *runs; /* the first chip; the others are conditions */
} Chips;

static void on_clicked(GtkWidget *chip, Chips *self)
{
    if (chip == self->runs)
        swoop_document_choose_runs(self->document, NULL, 0);
    else
        swoop_document_remove_condition(self->document,
                                        g_object_get_data(G_OBJECT(chip), "condition"));
}

static GtkWidget *add_chip(Chips *self, const char *icon)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                    "max-width-chars", WIDEST_CHARS, NULL);
    gtk_widget_add_css_class(label, "numeric");
    GtkWidget *chip = g_object_new(
        GTK_TYPE_BUTTON, "child",
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 6, gtk_image_new_from_icon_name(icon), label,
                      gtk_image_new_from_icon_name("window-close-symbolic"), NULL),
        NULL);
    g_object_set_data(G_OBJECT(chip), "label", label);
    g_signal_connect(chip, "clicked", G_CALLBACK(on_clicked), self);
    gtk_box_append(GTK_BOX(self->row), chip);
    return chip;
}

/* One that could not be applied is not blue; a banner says why. */
static void show_chip(GtkWidget *chip, const char *text, const char *name, const char *tip,
                      gboolean applies)
{
    GtkLabel *label = g_object_get_data(G_OBJECT(chip), "label");
    if (!g_str_equal(gtk_label_get_text(label), text)) {
        gtk_label_set_text(label, text);
        swoop_set_accessible_name(chip, name);
    }
    gtk_widget_set_tooltip_text(chip, tip);
    swoop_set_css_class(chip, "suggested-action", applies);
}

static void show_runs(Chips *self, const SwoopSnapshot *snapshot, const SwoopQuery *query)
{
    gtk_widget_set_visible(self->runs, query->during != NULL);
    if (query->during == NULL)
        return;
    const SwoopProfile *profile = snapshot->profile;
    g_autofree char *runs = swoop_query_describe_runs(query);
    g_autofree char *shown =
        profile->query.during != NULL ? swoop_query_describe_runs(&profile->query) : NULL;
    gboolean is_counted = g_strcmp0(runs, shown) == 0;
    g_autofree char *text =
        is_counted ? g_strdup_printf("%s run%s of %s", swoop_format_count(profile->runs).text,
                                     profile->runs == 1 ? "" : "s", runs)
                   : g_strconcat("Runs of ", runs, NULL);
    g_autofree char *name = g_strconcat("Clear the selection of ", text, NULL);
    g_autofree char *counts = is_counted ? swoop_profile_describe_runs(profile) : NULL;
    g_autofree char *tip = g_strconcat(
        "Click to show the samples outside these runs again", counts != NULL ? "\n" : NULL, counts,
        profile->ordinary_trouble != NULL ? "\n" : NULL, profile->ordinary_trouble, NULL);
    show_chip(self->runs, text, name, tip, !snapshot->lacks_stretches);
}

gboolean swoop_stretch_chips_show(GtkWidget *chips, const SwoopSnapshot *snapshot,
                                  const SwoopQuery *query)
{
    Chips *self = swoop_state_of(chips);
    show_runs(self, snapshot, query);
    GtkWidget *chip = self->runs;
    for (char **text = query->when; text != NULL && *text != NULL; text++) {
        GtkWidget *next = gtk_widget_get_next_sibling(chip);
        chip = next != NULL ? next : add_chip(self, "swoop-variables-symbolic");
        g_object_set_data_full(G_OBJECT(chip), "condition", g_strdup(*text), g_free);
        g_autofree char *name = g_strconcat("Remove the condition ", *text, NULL);
        show_chip(chip, *text, name, "Click to remove this condition", !snapshot->lacks_stretches);
    }
    for (GtkWidget *spare; (spare = gtk_widget_get_next_sibling(chip)) != NULL;)
        gtk_box_remove(GTK_BOX(self->row), spare);
    gtk_widget_set_visible(chips, swoop_query_has_stretches(query));
    return swoop_query_has_stretches(query);
}

GtkWidget *swoop_stretch_chips_new(SwoopDocument *document)
{
    Chips *self = SWOOP_NEW(Chips, document, gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));
    self->runs = add_chip(self, "swoop-events-symbolic");
    return GTK_WIDGET(swoop_pages_new(self->row, NULL, self, g_free));
}
