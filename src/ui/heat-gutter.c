#include "ui/heat-gutter.h"

#include <string.h>

#include "model/units.h"

#define PADDING 8
#define LEAST_CHARS 7

struct _SwoopHeatGutter {
    GtkSourceGutterRendererText parent_instance;
    GArray *heat;
    guint64 hottest;
    gsize chars;
};

G_DEFINE_FINAL_TYPE(SwoopHeatGutter, swoop_heat_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER_TEXT)

/* Orange and blue, which differ for colour-blind readers too. */
static const GdkRGBA own_colour = {1.0F, 0.47F, 0.0F, 0.55F},
                     inlined_colour = {0.38F, 0.63F, 0.92F, 0.5F};

static const SwoopLineHeat *heat_at(SwoopHeatGutter *self, guint line)
{
    return self->heat != NULL ? swoop_heat_find(self->heat, line) : NULL;
}

/* "12", "+340" or "12 +340": after the plus come the samples in inlined code. */
static char *text_of(const SwoopLineHeat *heat)
{
    if (heat == NULL || heat->inlined == 0)
        return g_strdup(heat != NULL ? swoop_format_count(heat->own).text : "");
    return g_strconcat(heat->own > 0 ? swoop_format_count(heat->own).text : "", " +",
                       swoop_format_count(heat->inlined).text, NULL);
}

char *swoop_heat_gutter_describe(SwoopHeatGutter *self, guint line)
{
    const SwoopLineHeat *heat = heat_at(self, line);
    if (heat == NULL)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Line %u: %s samples", line, swoop_format_count(heat->own).text);
    if (heat->inlined > 0)
        g_string_append_printf(text, ", and %s in the inlined code that it calls",
                               swoop_format_count(heat->inlined).text);
    return g_string_free(text, FALSE);
}

void swoop_heat_gutter_set(SwoopHeatGutter *self, GArray *heat)
{
    g_clear_pointer(&self->heat, g_array_unref);
    self->heat = g_array_ref(heat);
    self->hottest = 1;
    gsize chars = LEAST_CHARS;
    for (guint i = 0; i < heat->len; i++) {
        const SwoopLineHeat *line = &g_array_index(heat, SwoopLineHeat, i);
        g_autofree char *text = text_of(line);
        self->hottest = MAX(self->hottest, line->own + line->inlined);
        chars = MAX(chars, strlen(text));
    }
    if (chars > self->chars) { /* it only grows, so that the text does not shift to and fro */
        g_autofree char *widest = g_strnfill(self->chars = chars, '0');
        int width;
        gtk_source_gutter_renderer_text_measure(GTK_SOURCE_GUTTER_RENDERER_TEXT(self), widest,
                                                &width, NULL);
        gtk_widget_set_size_request(GTK_WIDGET(self), width + 3 * PADDING, -1);
    }
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void heat_gutter_query_data(GtkSourceGutterRenderer *renderer, GtkSourceGutterLines *lines,
                                   guint line)
{
    g_autofree char *text = text_of(heat_at(SWOOP_HEAT_GUTTER(renderer), line + 1));

    /* Without a colour of its own, the cursor's line would be as pale as its line number. */
    GdkRGBA colour;
    gtk_style_context_get_color(gtk_widget_get_style_context(GTK_WIDGET(renderer)), &colour);
    g_autofree char *markup =
        g_strdup_printf("<span color='#%02x%02x%02x'>%s</span>", (int)(colour.red * 255),
                        (int)(colour.green * 255), (int)(colour.blue * 255), text);
    gtk_source_gutter_renderer_text_set_markup(GTK_SOURCE_GUTTER_RENDERER_TEXT(renderer), markup,
                                               -1);
}

static void heat_gutter_snapshot_line(GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                                      GtkSourceGutterLines *lines, guint line)
{
    SwoopHeatGutter *self = SWOOP_HEAT_GUTTER(renderer);
    const SwoopLineHeat *heat = heat_at(self, line + 1);
    if (heat == NULL)
        return;
    int y, height;
    gtk_source_gutter_lines_get_line_yrange(
        lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y, &height);
    float scale = (float)gtk_widget_get_width(GTK_WIDGET(self)) / self->hottest;
    float own = heat->own > 0 ? MAX(heat->own * scale, 2) : 0;
    float inlined = heat->inlined > 0 ? MAX(heat->inlined * scale, 2) : 0;
    gtk_snapshot_append_color(snapshot, &own_colour,
                              &GRAPHENE_RECT_INIT(0, y + 1, own, height - 2));
    gtk_snapshot_append_color(snapshot, &inlined_colour,
                              &GRAPHENE_RECT_INIT(own, y + 1, inlined, height - 2));
    GTK_SOURCE_GUTTER_RENDERER_CLASS(swoop_heat_gutter_parent_class)
        ->snapshot_line(renderer, snapshot, lines, line);
}

static gboolean heat_gutter_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                          GtkTooltip *tooltip)
{
    GtkTextView *view =
        GTK_TEXT_VIEW(gtk_source_gutter_renderer_get_view(GTK_SOURCE_GUTTER_RENDERER(widget)));
    GtkTextIter iter;
    gtk_text_view_window_to_buffer_coords(view, GTK_TEXT_WINDOW_LEFT, x, y, NULL, &y);
    gtk_text_view_get_line_at_y(view, &iter, y, NULL);
    g_autofree char *text =
        swoop_heat_gutter_describe(SWOOP_HEAT_GUTTER(widget), gtk_text_iter_get_line(&iter) + 1);
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static void heat_gutter_finalize(GObject *object)
{
    g_clear_pointer(&SWOOP_HEAT_GUTTER(object)->heat, g_array_unref);
    G_OBJECT_CLASS(swoop_heat_gutter_parent_class)->finalize(object);
}

static void swoop_heat_gutter_class_init(SwoopHeatGutterClass *class)
{
    G_OBJECT_CLASS(class)->finalize = heat_gutter_finalize;
    GTK_WIDGET_CLASS(class)->query_tooltip = heat_gutter_query_tooltip;
    GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->query_data = heat_gutter_query_data;
    GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->snapshot_line = heat_gutter_snapshot_line;
}

static void swoop_heat_gutter_init(SwoopHeatGutter *self)
{
    g_object_set(self, "xalign", 1.0, "xpad", PADDING, "has-tooltip", TRUE, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "heat-gutter");
}
