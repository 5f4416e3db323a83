#include "export/flame-svg.h"

#include <math.h>

/* In pixels. */
#define WIDTH 1200
#define MARGIN 10
#define HEAD_HEIGHT 56
#define ROW_HEIGHT 18
#define PADDING 3
#define CELL_WIDTH 7.3 /* of a 12 px monospace font */
#define NARROWEST 0.02

/* At most `cells` characters' width of it. XML has no way to write two non-characters. */
static void write_text(SwoopSink *out, const char *text, guint cells)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    gsize fitting = 0;
    for (guint used = 0; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        used += g_unichar_iswide(c) ? 2 : 1;
        if (used > cells) {
            g_string_append(g_string_truncate(shown, fitting), "…");
            break;
        }
        g_string_append_unichar(shown, c == 0xFFFE || c == 0xFFFF ? 0xFFFD : c);
        fitting = used < cells ? shown->len : fitting;
    }
    g_autofree char *escaped = g_markup_escape_text(shown->str, -1);
    swoop_sink_print(out, escaped);
}

static void write_length(SwoopSink *out, const char *attribute, double pixels)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    swoop_sink_printf(out, " %s=\"%s\"", attribute,
                      g_ascii_formatd(text, sizeof text, "%.2f", pixels));
}

static double pixels_of(const SwoopCallTree *tree, double weight)
{
    return weight > 0 ? weight / tree->nodes[0].weight * (WIDTH - 2 * MARGIN) : 0;
}

static void write_node(const SwoopFlameSvg *graph, SwoopSink *out, guint index, guint y)
{
    const SwoopCallNode *node = &graph->tree->nodes[index];
    double x = MARGIN + pixels_of(graph->tree, node->start);
    double width = pixels_of(graph->tree, node->weight);
    g_autofree char *figures = graph->figures(node, index, graph->data);
    g_autofree char *tooltip = g_strdup_printf("%s (%s)", node->step.name, figures);
    swoop_sink_print(out, "<g><title>");
    write_text(out, tooltip, G_MAXUINT);
    swoop_sink_print(out, "</title><rect");
    write_length(out, "x", x);
    write_length(out, "width", width > 2 ? width - 0.5 : width);
    swoop_sink_printf(out, " y=\"%u\" height=\"%d\" rx=\"2\" fill=\"#%06x\"/>", y, ROW_HEIGHT - 1,
                      graph->colour(node, index, graph->data));
    double cells = floor((width - 2 * PADDING) / CELL_WIDTH);
    if (cells >= 3) {
        swoop_sink_print(out, "<text");
        write_length(out, "x", x + PADDING);
        swoop_sink_printf(out, " y=\"%u\">", y + ROW_HEIGHT - 5);
        write_text(out, node->step.short_name, (guint)cells);
        swoop_sink_print(out, "</text>");
    }
    swoop_sink_print(out, "</g>\n");
}

static void write_heading(SwoopSink *out, const char *text, guint y, const char *style)
{
    swoop_sink_printf(out, "<text x=\"%d\" y=\"%u\" font-family=\"sans-serif\" %s>", MARGIN, y,
                      style);
    write_text(out, text, G_MAXUINT);
    swoop_sink_print(out, "</text>\n");
}

void swoop_flame_svg_write(const SwoopFlameSvg *graph, SwoopSink *out)
{
    const SwoopCallTree *tree = graph->tree;
    guint deepest = 0;
    for (guint i = 0; i < tree->count; i++)
        if (pixels_of(tree, tree->nodes[i].weight) >= NARROWEST)
            deepest = MAX(deepest, tree->nodes[i].depth);

    guint height = HEAD_HEIGHT + (deepest + 1) * ROW_HEIGHT + MARGIN;
    swoop_sink_printf(out,
                      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                      "viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"12\" "
                      "fill=\"#1c1c1c\">\n<style>g:hover rect { stroke: #1c1c1c }</style>\n"
                      "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
                      WIDTH, height, WIDTH, height);
    write_heading(out, graph->title, 24, "font-size=\"17\" font-weight=\"bold\"");
    write_heading(out, graph->subtitle, 43, "fill=\"#5e5c64\"");
    for (guint i = 0; i < tree->count; i++)
        if (pixels_of(tree, tree->nodes[i].weight) >= NARROWEST)
            write_node(graph, out, i, HEAD_HEIGHT + (deepest - tree->nodes[i].depth) * ROW_HEIGHT);
    swoop_sink_print(out, "</svg>\n");
}
