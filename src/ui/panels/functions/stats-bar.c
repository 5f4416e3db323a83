#include "ui/panels/functions/stats-bar.h"

#include <math.h>

#include "base/units.h"
#include "ui/document/panel-query.h"
#include "ui/widgets/widgets.h"

#define GAP 16

enum {
    LOAD,
    SAMPLES,
    SPAN,
    OUTSIDE,
    OVERFLOWS,
    SLEEP,
    IDLE,
    N_FIGURES
};

static const struct {
    const char *title;
    const char *tip;
} figures[N_FIGURES] = {
    [LOAD] = {"CPU load", "The share of time that the core is neither asleep nor in idle code; "
                          "while recording, over the last two seconds"},
    [SAMPLES] = {"Samples", "In code, asleep, or outside the ELF"},
    [SPAN] = {"Span",
              "The time that the samples cover; unknown for a raw capture without its clock"},
    [OUTSIDE] = {"Outside ELF", "The share of samples at addresses where the ELF has no code"},
    [OVERFLOWS] = {"Overflows", "How often samples were dropped on their way"},
    [SLEEP] = {"Sleep", "The share of all samples in which the core was asleep"},
    [IDLE] = {"Idle code",
              "The share of all samples in an idle thread, or in functions that count as idle"},
};

#define SWOOP_TYPE_STATS_BAR (swoop_stats_bar_get_type())
G_DECLARE_FINAL_TYPE(SwoopStatsBar, swoop_stats_bar, SWOOP, STATS_BAR, GtkWidget)

struct _SwoopStatsBar {
    GtkWidget parent_instance;
    SwoopPanelQuery *panel_query;
    GtkWidget *values[N_FIGURES];
    int widths[N_FIGURES]; /* they only grow, so that live figures do not shift to and fro */
};

G_DEFINE_FINAL_TYPE(SwoopStatsBar, swoop_stats_bar, GTK_TYPE_WIDGET)

static GtkWidget *figure_at(SwoopStatsBar *self, int figure)
{
    return gtk_widget_get_parent(self->values[figure]);
}

static void set(SwoopStatsBar *self, int figure, gboolean known, SwoopQuantity value)
{
    GtkLabel *label = GTK_LABEL(self->values[figure]);
    const char *text = known ? value.text : "—";
    if (!g_str_equal(gtk_label_get_text(label), text))
        gtk_label_set_text(label, text);
}

static void set_share(SwoopStatsBar *self, int figure, double share)
{
    set(self, figure, !isnan(share), swoop_format_share(isnan(share) ? 0 : share, 1));
}

static void show(gpointer panel)
{
    SwoopStatsBar *self = panel;
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    if (snapshot == NULL) {
        memset(self->widths, 0, sizeof self->widths);
        return;
    }
    const SwoopProfile *profile = snapshot->profile;
    const SwoopCounts *all = &profile->counts;
    set_share(self, LOAD,
              profile->live ? swoop_counts_load(&profile->recent)
                            : swoop_profile_load(profile).value);
    set(self, SAMPLES, TRUE, swoop_format_count(all->samples));
    set(self, SPAN, profile->span_ns != SWOOP_NO_TIME, swoop_format_time(MAX(profile->span_ns, 0)));
    set_share(self, SLEEP, swoop_profile_fraction_of_all(profile, &profile->parts.sleep));
    set_share(self, IDLE, swoop_profile_fraction_of_all(profile, &profile->parts.idle));
    set_share(self, OUTSIDE, swoop_profile_fraction_of_all(profile, &profile->parts.outside));
    set(self, OVERFLOWS, TRUE, swoop_format_count(profile->overflows));
    gtk_widget_set_visible(figure_at(self, OVERFLOWS), profile->overflows > 0);
    gtk_widget_set_visible(figure_at(self, IDLE), all->idle > 0);
}

static void stats_bar_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                              int *minimum, int *natural, int *minimum_baseline,
                              int *natural_baseline)
{
    gtk_widget_measure(figure_at(SWOOP_STATS_BAR(widget), LOAD), orientation, -1, minimum, natural,
                       NULL, NULL);
}

static void stats_bar_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    SwoopStatsBar *self = SWOOP_STATS_BAR(widget);
    for (int i = 0, x = 0; i < N_FIGURES; i++) {
        GtkWidget *figure = figure_at(self, i);
        if (!gtk_widget_get_visible(figure))
            continue;
        int wanted;
        gtk_widget_measure(figure, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &wanted, NULL, NULL);
        self->widths[i] = MAX(self->widths[i], wanted);
        gtk_widget_set_child_visible(figure, x + wanted <= width);
        gtk_widget_size_allocate(figure, &(GtkAllocation){x, 0, self->widths[i], height}, -1);
        x += self->widths[i] + GAP;
    }
}

static void stats_bar_dispose(GObject *object)
{
    G_OBJECT_CLASS(swoop_stats_bar_parent_class)->dispose(object);
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(object))) != NULL;)
        gtk_widget_unparent(child);
}

static void swoop_stats_bar_class_init(SwoopStatsBarClass *class)
{
    G_OBJECT_CLASS(class)->dispose = stats_bar_dispose;
    GTK_WIDGET_CLASS(class)->measure = stats_bar_measure;
    GTK_WIDGET_CLASS(class)->size_allocate = stats_bar_size_allocate;
}

static void swoop_stats_bar_init(SwoopStatsBar *self)
{
    for (int i = 0; i < N_FIGURES; i++) {
        GtkWidget *title = swoop_label_new(figures[i].title, "caption");
        gtk_widget_add_css_class(title, "dim-label");
        self->values[i] = swoop_label_new("", "figure");
        gtk_widget_add_css_class(self->values[i], "numeric");
        GtkWidget *figure =
            swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, title, self->values[i], NULL);
        gtk_widget_set_tooltip_text(figure, figures[i].tip);
        gtk_widget_set_parent(figure, GTK_WIDGET(self));
    }
}

GtkWidget *swoop_stats_bar_new(SwoopDocument *document)
{
    SwoopStatsBar *self = g_object_new(SWOOP_TYPE_STATS_BAR, "hexpand", TRUE, NULL);
    self->panel_query = swoop_panel_query_new(self, document, show, NULL, NULL);
    return GTK_WIDGET(self);
}
