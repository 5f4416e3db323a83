#include "ui/widgets/paint.h"

#include <math.h>

#define SMALL_TEXT_SCALE 0.84

GdkRGBA swoop_series_colour(guint index)
{
    static const guint32 colours[SWOOP_SERIES_COLOURS] = {0x3584E4, 0xF0A030, 0x2FB3A5,
                                                          0x9A62C9, 0xE8CF52, 0xD9668A};
    guint32 rgb = colours[index % SWOOP_SERIES_COLOURS];
    return (GdkRGBA){(float)(rgb >> 16) / 255, (float)(rgb >> 8 & 0xFF) / 255,
                     (float)(rgb & 0xFF) / 255, 1};
}

GdkRGBA swoop_text_colour(gpointer widget, float alpha)
{
    GdkRGBA colour;
    gtk_style_context_get_color(gtk_widget_get_style_context(widget), &colour);
    colour.alpha *= alpha;
    return colour;
}

GdkRGBA swoop_theme_colour(gpointer widget, const char *name, float alpha)
{
    GdkRGBA colour;
    if (!gtk_style_context_lookup_color(gtk_widget_get_style_context(widget), name, &colour))
        return swoop_text_colour(widget, alpha);
    colour.alpha *= alpha;
    return colour;
}

GdkRGBA swoop_mix_colours(GdkRGBA from, GdkRGBA to, float part)
{
    return (GdkRGBA){
        from.red + (to.red - from.red) * part, from.green + (to.green - from.green) * part,
        from.blue + (to.blue - from.blue) * part, from.alpha + (to.alpha - from.alpha) * part};
}

gboolean swoop_theme_is_dark(void)
{
    return adw_style_manager_get_dark(adw_style_manager_get_default());
}

void swoop_paint_box(cairo_t *cr, GdkRGBA colour, double x, double y, double width, double height)
{
    gdk_cairo_set_source_rgba(cr, &colour);
    cairo_rectangle(cr, x, y, width, height);
    cairo_fill(cr);
}

PangoLayout *swoop_small_layout_new(gpointer widget)
{
    PangoLayout *layout = gtk_widget_create_pango_layout(widget, NULL);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_scale_new(SMALL_TEXT_SCALE));
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
    pango_layout_set_attributes(layout, attributes);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    return layout;
}

double swoop_paint_text(cairo_t *cr, PangoLayout *layout, GdkRGBA colour, const char *text,
                        double x, double y, double room)
{
    int width, height;
    pango_layout_set_width(layout, (int)(fabs(room) * PANGO_SCALE));
    pango_layout_set_text(layout, text, -1);
    pango_layout_get_pixel_size(layout, &width, &height);
    gdk_cairo_set_source_rgba(cr, &colour);
    cairo_move_to(cr, round(room < 0 ? x - width : x), round(y - height / 2.0));
    pango_cairo_show_layout(cr, layout);
    cairo_new_path(cr);
    return width;
}

gboolean swoop_tooltip_take(GtkTooltip *tooltip, char *text)
{
    g_autofree char *taken = text;
    if (taken != NULL)
        gtk_tooltip_set_text(tooltip, taken);
    return taken != NULL;
}
