#include "ui/band.h"

#include "model/units.h"
#include "ui/widgets.h"

enum {
    LOAD,
    SAMPLES,
    SPAN,
    SLEEP,
    OUTSIDE,
    OVERFLOWS,
    N_FIGURES
};

static const struct {
    const char *title;
    const char *tip;
} figures[N_FIGURES] = {
    [LOAD] =
        {"CPU load",
         "The share of time that the core is awake; while recording, over the last two seconds"},
    [SAMPLES] = {"Samples", "In code, asleep, or outside the ELF"},
    [SPAN] = {"Span",
              "The time that the samples cover; unknown for a raw capture without its clock"},
    [SLEEP] = {"Sleep", "The share of all samples in which the core was asleep"},
    [OUTSIDE] = {"Outside ELF", "The share of samples at addresses where the ELF has no code"},
    [OVERFLOWS] = {"Overflows", "How often samples were dropped on their way"},
};

struct _SwoopBand {
    GtkBox parent_instance;
    GtkWidget *values[N_FIGURES];
};

G_DEFINE_FINAL_TYPE(SwoopBand, swoop_band, GTK_TYPE_BOX)

static void set(SwoopBand *self, int figure, gboolean known, SwoopQuantity value)
{
    gtk_label_set_text(GTK_LABEL(self->values[figure]), known ? value.text : "—");
}

static void set_share(SwoopBand *self, int figure, guint64 part, guint64 total)
{
    set(self, figure, total > 0, swoop_format_share((double)part / MAX(total, 1), 1));
}

void swoop_band_show(SwoopBand *self, const SwoopProfile *profile)
{
    const SwoopCounts *all = &profile->counts, *now = profile->live ? &profile->recent : all;
    set(self, LOAD, now->samples > 0, swoop_format_share(swoop_counts_load(now), 1));
    set(self, SAMPLES, TRUE, swoop_format_count(all->samples));
    set(self, SPAN, profile->span_ns != SWOOP_NO_TIME, swoop_format_time(MAX(profile->span_ns, 0)));
    set_share(self, SLEEP, all->sleep, all->samples);
    set_share(self, OUTSIDE, all->outside, all->samples);
    set(self, OVERFLOWS, TRUE, swoop_format_count(profile->overflows));
    gtk_widget_set_visible(gtk_widget_get_parent(self->values[OVERFLOWS]), profile->overflows > 0);
}

static void swoop_band_class_init(SwoopBandClass *class)
{
}

static void swoop_band_init(SwoopBand *self)
{
    gtk_box_set_spacing(GTK_BOX(self), 8);
    gtk_widget_add_css_class(GTK_WIDGET(self), "band");
    for (int i = 0; i < N_FIGURES; i++) {
        GtkWidget *title = swoop_label_new(figures[i].title, "caption");
        gtk_widget_add_css_class(title, "dim-label");
        self->values[i] = swoop_label_new("", "figure");
        gtk_widget_add_css_class(self->values[i], "numeric");
        gtk_label_set_width_chars(GTK_LABEL(self->values[i]), i == SAMPLES || i == SPAN ? 9 : 7);
        GtkWidget *figure =
            swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, title, self->values[i], NULL);
        gtk_widget_set_tooltip_text(figure, figures[i].tip);
        gtk_box_append(GTK_BOX(self), figure);
    }
    gtk_box_append(GTK_BOX(self), g_object_new(ADW_TYPE_BIN, "hexpand", TRUE, NULL));
}
