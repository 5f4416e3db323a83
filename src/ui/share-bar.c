#include "ui/share-bar.h"

#define HEIGHT 8

struct _SwoopShareBar {
    GtkWidget parent_instance;
    double fraction;
};

G_DEFINE_FINAL_TYPE(SwoopShareBar, swoop_share_bar, GTK_TYPE_WIDGET)

void swoop_share_bar_set(SwoopShareBar *self, double fraction)
{
    self->fraction = fraction > 0 ? MIN(fraction, 1) : 0;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void share_bar_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    double fraction = SWOOP_SHARE_BAR(widget)->fraction;
    float width = gtk_widget_get_width(widget),
          top = (gtk_widget_get_height(widget) - HEIGHT) / 2.F;
    GdkRGBA bar, track;
    gtk_style_context_get_color(gtk_widget_get_style_context(widget), &bar);
    track = bar;
    track.alpha = 0.12F;

    GskRoundedRect outline;
    gsk_rounded_rect_init_from_rect(&outline, &GRAPHENE_RECT_INIT(0, top, width, HEIGHT), 2);
    gtk_snapshot_push_rounded_clip(snapshot, &outline);
    gtk_snapshot_append_color(snapshot, &track, &outline.bounds);
    if (fraction > 0)
        gtk_snapshot_append_color(snapshot, &bar,
                                  &GRAPHENE_RECT_INIT(0, top, MAX(width * fraction, 1), HEIGHT));
    gtk_snapshot_pop(snapshot);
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
