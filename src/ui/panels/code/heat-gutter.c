#include "ui/panels/code/heat-gutter.h"

#include "base/units.h"

#define PADDING 6
#define LEAST_CHARS 7
#define CHARS_OF_SHARES 12

struct _SwoopHeatGutter {
    GtkSourceGutterRenderer parent_instance;
    GArray *heat;
    double hottest;
    double whole;
    gsize chars;
    PangoLayout *layout; /* while it is being drawn */
};

G_DEFINE_FINAL_TYPE(SwoopHeatGutter, swoop_heat_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

/* "12", "+340" or "12 +340": after the plus come the samples in what the line calls. */
static char *text_of(const SwoopLineHeat *heat)
{
    guint64 further = heat->inlined + heat->called;
    if (further == 0)
        return g_strdup(swoop_format_count(heat->own).text);
    return g_strconcat(heat->own > 0 ? swoop_format_count(heat->own).text : "", " +",
                       swoop_format_count(further).text, NULL);
}

static char *shares_of(const SwoopLineHeat *heat, double whole)
{
    return g_strdup_printf("%s vs %4s", swoop_format_share(heat->weight / whole, 0).text,
                           swoop_format_share(heat->ordinary_share, 0).text);
}

static gsize chars_of(guint64 count)
{
    gsize digits = 0;
    for (; count > 0; count /= 10)
        digits++;
    return digits > 0 ? digits + (digits - 1) / 3 : 0;
}

void swoop_heat_gutter_set(SwoopHeatGutter *self, GArray *heat, double whole)
{
    g_clear_pointer(&self->heat, g_array_unref);
    self->heat = g_array_ref(heat);
    self->hottest = 1;
    self->whole = whole;
    gsize chars = whole > 0 ? CHARS_OF_SHARES : LEAST_CHARS;
    SWOOP_FOR_ARRAY (const SwoopLineHeat, line, heat) {
        guint64 further = line->inlined + line->called;
        self->hottest = MAX(self->hottest, line->weight);
        chars = MAX(chars, chars_of(line->own) + (further > 0 ? 2 + chars_of(further) : 0));
    }
    if (chars > self->chars) { /* it only grows, so that the text does not shift to and fro */
        self->chars = chars;
        gtk_widget_queue_resize(GTK_WIDGET(self));
    }
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void heat_gutter_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                int *minimum, int *natural, int *minimum_baseline,
                                int *natural_baseline)
{
    int width = 0;
    if (orientation == GTK_ORIENTATION_HORIZONTAL) {
        g_autofree char *widest = g_strnfill(SWOOP_HEAT_GUTTER(widget)->chars, '0');
        g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, widest);
        pango_layout_get_pixel_size(layout, &width, NULL);
        width += 2 * PADDING;
    }
    *minimum = *natural = width;
}

static void heat_gutter_snapshot_line(GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                                      GtkSourceGutterLines *lines, guint line)
{
    SwoopHeatGutter *self = SWOOP_HEAT_GUTTER(renderer);
    const SwoopLineHeat *heat = self->heat != NULL ? swoop_heat_find(self->heat, line + 1) : NULL;
    if (heat == NULL)
        return;
    int y, height, width = gtk_widget_get_width(GTK_WIDGET(self));
    /* Its successor needs GtkSourceView 5.16, which warns whatever version is asked for. */
    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    gtk_source_gutter_lines_get_line_yrange(
        lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y, &height);
    G_GNUC_END_IGNORE_DEPRECATIONS
    float scale =
        (float)(width * heat->weight / self->hottest / (double)swoop_line_heat_total(heat));
    guint64 called = heat->inlined + heat->called;
    float own = heat->own > 0 ? MAX(heat->own * scale, 2) : 0;
    gtk_snapshot_append_color(snapshot, &SWOOP_OWN_HEAT(0.55F),
                              &GRAPHENE_RECT_INIT(0, y + 1, own, height - 2));
    if (called > 0)
        gtk_snapshot_append_color(
            snapshot, &SWOOP_CALLED_HEAT(0.5F),
            &GRAPHENE_RECT_INIT(own, y + 1, MAX(called * scale, 2), height - 2));

    g_autofree char *text = self->whole > 0 ? shares_of(heat, self->whole) : text_of(heat);
    int text_width, text_height;
    if (self->layout == NULL)
        self->layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), NULL);
    pango_layout_set_text(self->layout, text, -1);
    pango_layout_get_pixel_size(self->layout, &text_width, &text_height);
    GdkRGBA colour;
    gtk_style_context_get_color(gtk_widget_get_style_context(GTK_WIDGET(self)), &colour);
    int top = y + (height - text_height) / 2;
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(width - PADDING - text_width, top));
    gtk_snapshot_append_layout(snapshot, self->layout, &colour);
    gtk_snapshot_restore(snapshot);
}

static void heat_gutter_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    GTK_WIDGET_CLASS(swoop_heat_gutter_parent_class)->snapshot(widget, snapshot);
    g_clear_object(&SWOOP_HEAT_GUTTER(widget)->layout);
}

static void heat_gutter_finalize(GObject *object)
{
    g_clear_pointer(&SWOOP_HEAT_GUTTER(object)->heat, g_array_unref);
    G_OBJECT_CLASS(swoop_heat_gutter_parent_class)->finalize(object);
}

static void swoop_heat_gutter_class_init(SwoopHeatGutterClass *class)
{
    G_OBJECT_CLASS(class)->finalize = heat_gutter_finalize;
    GTK_WIDGET_CLASS(class)->measure = heat_gutter_measure;
    GTK_WIDGET_CLASS(class)->snapshot = heat_gutter_snapshot;
    GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->snapshot_line = heat_gutter_snapshot_line;
}

static void swoop_heat_gutter_init(SwoopHeatGutter *self)
{
    self->chars = LEAST_CHARS;
    gtk_widget_add_css_class(GTK_WIDGET(self), "heat-gutter");
}
