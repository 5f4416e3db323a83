#include "ui/widgets/share-bar.h"

#include <math.h>

#include "ui/widgets/paint.h"

#define HEIGHT 8
#define STEPS 400 /* finer changes cannot be seen, and are not drawn */

struct _SwoopShareBar {
    GtkWidget parent_instance;
    int certain;
    int possible;
};

G_DEFINE_FINAL_TYPE(SwoopShareBar, swoop_share_bar, GTK_TYPE_WIDGET)

static int steps_of(double fraction)
{
    return fraction > 0 ? (int)ceil(MIN(fraction, 1) * STEPS) : 0;
}

void swoop_share_bar_set_range(SwoopShareBar *self, double certain, double possible)
{
    if (steps_of(certain) == self->certain && steps_of(possible) == self->possible)
        return;
    self->certain = steps_of(certain);
    self->possible = steps_of(possible);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void add_layer(GtkWidget *widget, GtkSnapshot *snapshot, int steps, float alpha)
{
    GdkRGBA colour = swoop_text_colour(widget, alpha);
    float width = MAX(roundf((float)gtk_widget_get_width(widget) * steps / STEPS), 1);
    int top = (gtk_widget_get_height(widget) - HEIGHT) / 2;
    if (steps > 0)
        gtk_snapshot_append_color(snapshot, &colour, &GRAPHENE_RECT_INIT(0, top, width, HEIGHT));
}

static void share_bar_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    add_layer(widget, snapshot, STEPS, 0.1F);
    add_layer(widget, snapshot, SWOOP_SHARE_BAR(widget)->possible, 0.35F);
    add_layer(widget, snapshot, SWOOP_SHARE_BAR(widget)->certain, 1);
}

static void swoop_share_bar_class_init(SwoopShareBarClass *class)
{
    GTK_WIDGET_CLASS(class)->snapshot = share_bar_snapshot;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "sharebar");
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void swoop_share_bar_init(SwoopShareBar *self)
{
    gtk_widget_set_size_request(GTK_WIDGET(self), -1, HEIGHT);
}
