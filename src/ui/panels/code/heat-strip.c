#include "ui/panels/code/heat-strip.h"

#include <math.h>

#include "ui/panels/code/heat-gutter.h"
#include "ui/widgets/panel-parts.h"

#define WIDTH 12
#define MARK_HEIGHT 3
#define REACH 6 /* how far from a mark a click still means it */

struct _SwoopHeatStrip {
    GtkWidget parent_instance;
    GtkTextView *view;
    GArray *heat;
};

G_DEFINE_FINAL_TYPE(SwoopHeatStrip, swoop_heat_strip, GTK_TYPE_WIDGET)

void swoop_heat_strip_set(SwoopHeatStrip *self, GArray *heat)
{
    g_clear_pointer(&self->heat, g_array_unref);
    self->heat = g_array_ref(heat);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* Beside a text that fits in its view, each mark stands level with its line. */
static double pixels_per_line(SwoopHeatStrip *self)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->view);
    GtkTextIter start;
    int line_height;
    gtk_text_buffer_get_start_iter(buffer, &start);
    gtk_text_view_get_line_yrange(self->view, &start, NULL, &line_height);
    double squeezed = (double)MAX(gtk_widget_get_height(GTK_WIDGET(self)), 1) /
                      gtk_text_buffer_get_line_count(buffer);
    return line_height > 0 ? MIN(squeezed, line_height) : squeezed;
}

static void add_mark(GtkSnapshot *snapshot, double slot, const SwoopLineHeat *line, double peak)
{
    float strength = sqrtf((float)(line->weight / peak));
    float alpha = 0.3F + 0.7F * strength, width = roundf(3 + (WIDTH - 5) * strength);
    GdkRGBA colour = line->own >= line->inlined + line->called ? SWOOP_OWN_HEAT(alpha)
                                                               : SWOOP_CALLED_HEAT(alpha);
    gtk_snapshot_append_color(
        snapshot, &colour,
        &GRAPHENE_RECT_INIT(WIDTH - 1 - width, slot * MARK_HEIGHT, width, MARK_HEIGHT));
}

/* Of the lines that fall on one mark, the hottest is drawn. */
static void heat_strip_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    SwoopHeatStrip *self = SWOOP_HEAT_STRIP(widget);
    const SwoopLineHeat *peak = self->heat != NULL ? swoop_heat_peak(self->heat) : NULL;
    if (peak == NULL)
        return;
    double scale = pixels_per_line(self) / MARK_HEIGHT;
    const SwoopLineHeat *lines = &g_array_index(self->heat, SwoopLineHeat, 0);
    for (guint i = 0; i < self->heat->len;) {
        const SwoopLineHeat *hottest = &lines[i];
        double slot = floor((lines[i].line - 0.5) * scale);
        for (; i < self->heat->len && (lines[i].line - 0.5) * scale < slot + 1; i++)
            if (lines[i].weight > hottest->weight)
                hottest = &lines[i];
        add_mark(snapshot, slot, hottest, peak->weight);
    }
}

static void on_pressed(SwoopHeatStrip *self, int presses, double x, double y)
{
    double scale = pixels_per_line(self);
    guint chosen = (guint)(MAX(y, 0) / scale) + 1;
    double most = 0;
    for (guint i = 0; self->heat != NULL && i < self->heat->len; i++) {
        const SwoopLineHeat *line = &g_array_index(self->heat, SwoopLineHeat, i);
        if (fabs((line->line - 0.5) * scale - y) <= REACH && line->weight > most) {
            most = line->weight;
            chosen = line->line;
        }
    }
    g_signal_emit_by_name(self, "chosen", chosen);
}

SwoopHeatStrip *swoop_heat_strip_new(GtkTextView *view)
{
    SwoopHeatStrip *self =
        g_object_new(SWOOP_TYPE_HEAT_STRIP, "width-request", WIDTH, "overflow", GTK_OVERFLOW_HIDDEN,
                     "tooltip-text", "The samples of the whole text. Click to go there.", NULL);
    self->view = view;
    swoop_control(self, gtk_gesture_click_new(), self, "pressed", on_pressed, NULL);
    return self;
}

static void heat_strip_finalize(GObject *object)
{
    g_clear_pointer(&SWOOP_HEAT_STRIP(object)->heat, g_array_unref);
    G_OBJECT_CLASS(swoop_heat_strip_parent_class)->finalize(object);
}

static void swoop_heat_strip_class_init(SwoopHeatStripClass *class)
{
    G_OBJECT_CLASS(class)->finalize = heat_strip_finalize;
    GTK_WIDGET_CLASS(class)->snapshot = heat_strip_snapshot;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "heatstrip");
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
    g_signal_new("chosen", SWOOP_TYPE_HEAT_STRIP, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void swoop_heat_strip_init(SwoopHeatStrip *self)
{
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   "Heat along the text", -1);
}
