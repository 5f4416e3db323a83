#include "cli/grid.h"

#include "base/arrays.h"
#include "base/units.h"

#define GAP 2

struct SwoopGrid {
    GPtrArray *cells;
    guint columns;
};

SwoopGrid *swoop_grid_new(void)
{
    return SWOOP_NEW(SwoopGrid, g_ptr_array_new_with_free_func(g_free));
}

void swoop_grid_add(SwoopGrid *self, const char *cell)
{
    g_ptr_array_add(self->cells, g_strdup(cell));
}

void swoop_grid_end_row(SwoopGrid *self, const char *last)
{
    swoop_grid_add(self, last);
    if (self->columns == 0)
        self->columns = self->cells->len;
}

void swoop_grid_finish(SwoopGrid *self, guint64 left_out, GString *out)
{
    char **cells = (char **)self->cells->pdata;
    g_autofree glong *widths = g_new0(glong, self->columns);
    for (guint i = 0; i < self->cells->len; i++)
        widths[i % self->columns] = MAX(widths[i % self->columns], g_utf8_strlen(cells[i], -1));
    for (guint i = 0; i < self->cells->len; i++) {
        if ((i + 1) % self->columns == 0)
            g_string_append_printf(out, "%*s%s\n", cells[i][0] != '\0' ? GAP : 0, "", cells[i]);
        else
            g_string_append_printf(
                out, "%*s%s", (int)(GAP + widths[i % self->columns] - g_utf8_strlen(cells[i], -1)),
                "", cells[i]);
    }
    if (left_out > 0)
        g_string_append_printf(out, "%*sand %s more (see --limit)\n", GAP, "",
                               swoop_format_count(left_out).text);
    g_ptr_array_unref(self->cells);
    g_free(self);
}
