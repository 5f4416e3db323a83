#include "model/records/target-counts.h"

#include "base/text.h"
#include "base/units.h"

#define WIDEST_SCOPE 40

static void figure_clear(gpointer data)
{
    SwoopFigure *figure = data;
    g_free(figure->scope);
    g_free(figure->name);
}

GArray *swoop_figures_new(void)
{
    GArray *figures = g_array_new(FALSE, FALSE, sizeof(SwoopFigure));
    g_array_set_clear_func(figures, figure_clear);
    return figures;
}

GArray *swoop_figures_copy(const GArray *figures)
{
    GArray *copy = swoop_figures_new();
    for (guint i = 0; i < figures->len; i++) {
        const SwoopFigure *figure = &g_array_index(figures, SwoopFigure, i);
        SwoopFigure twin = {g_strdup(figure->scope), g_strdup(figure->name), figure->value};
        g_array_append_val(copy, twin);
    }
    return copy;
}

gboolean swoop_figures_add(GArray *figures, const char *scope, const char *name, guint64 value)
{
    SwoopFigure new = {swoop_clean_text(scope, -1, FALSE), swoop_clean_text(name, -1, FALSE),
                       MIN(value, G_MAXINT64)};
    for (guint i = figures->len; i-- > 0;) {
        SwoopFigure *figure = &g_array_index(figures, SwoopFigure, i);
        if (g_str_equal(figure->scope, new.scope) && g_str_equal(figure->name, new.name)) {
            figure->value = MIN(figure->value + new.value, G_MAXINT64);
            figure_clear(&new);
            return TRUE;
        }
    }
    if (figures->len == SWOOP_MAX_FIGURES) {
        figure_clear(&new);
        return FALSE;
    }
    g_array_append_val(figures, new);
    return TRUE;
}

static void add_row(GString *out, const char *count, const char *scope, glong width,
                    const char *name)
{
    g_string_append_printf(out, "%17s  %s%*s  %s\n", count, scope,
                           (int)MAX(width - g_utf8_strlen(scope, -1), 0), "", name);
}

char *swoop_figures_text(const GArray *figures)
{
    glong width = g_utf8_strlen("Where", -1);
    for (guint i = 0; i < figures->len; i++)
        width = CLAMP(g_utf8_strlen(g_array_index(figures, SwoopFigure, i).scope, -1), width,
                      WIDEST_SCOPE);
    GString *out = g_string_new(NULL);
    add_row(out, "Count", "Where", width, "Counted by the target");
    for (guint i = 0; i < figures->len; i++) {
        const SwoopFigure *figure = &g_array_index(figures, SwoopFigure, i);
        add_row(out, swoop_format_count(figure->value).text, figure->scope, width, figure->name);
    }
    return g_string_free(out, FALSE);
}
