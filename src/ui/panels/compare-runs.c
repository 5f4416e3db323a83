#include "ui/panels/compare-runs.h"

#include <math.h>

#include "ui/widgets/panel-parts.h"
#include "ui/widgets/text-table.h"
#include "ui/widgets/widgets.h"

#define MAX_ROWS 1000

/* After the name. The worst case comes first, since the rest may be out of sight. */
static const struct {
    SwoopCompared which;
    int width;
} columns[] = {{SWOOP_COMPARED_MAX, 156},   {SWOOP_COMPARED_MISSES, 84},
               {SWOOP_COMPARED_P99, 140},   {SWOOP_COMPARED_MEAN, 140},
               {SWOOP_COMPARED_COUNT, 150}, {SWOOP_COMPARED_PERIOD, 140}};

typedef struct {
    GtkLabel *misses;
    SwoopTextTable *table;
} Runs;

static void add_row(SwoopTextTable *table, const SwoopEventChanges *changes,
                    const SwoopEventChange *change)
{
    SwoopFigure before[SWOOP_N_COMPARED], after[SWOOP_N_COMPARED];
    swoop_event_change_figures(changes, change, SWOOP_BEFORE, before);
    swoop_event_change_figures(changes, change, SWOOP_AFTER, after);
    g_autofree char *id = g_strconcat(change->either->lane, "\n", change->either->name, NULL);
    g_autofree char *title = swoop_event_row_title(change->either);
    swoop_text_table_add_row(table, id);
    swoop_text_table_add_cell(table, title, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++) {
        SwoopCompared which = columns[i].which;
        g_autofree char *text =
            isnan(before[which].value) && isnan(after[which].value)
                ? g_strdup(after[which].shown.text)
                : g_strdup_printf("%s → %s", before[which].shown.text, after[which].shown.text);
        swoop_text_table_add_cell(table, text, after[which].value);
    }
}

void swoop_compare_runs_show(GtkWidget *runs, const SwoopEventChanges *changes)
{
    Runs *self = swoop_state_of(runs);
    guint count = changes != NULL ? MIN(changes->rows->len, MAX_ROWS) : 0;
    const SwoopEventChange *rows = count > 0 ? (const void *)changes->rows->data : NULL;
    gboolean any_deadline = FALSE;
    for (guint i = 0; i < count; i++) {
        add_row(self->table, changes, &rows[i]);
        any_deadline |= rows[i].either->misses.deadline_ns > 0;
    }
    swoop_text_table_commit(self->table);
    for (guint i = 0; i < G_N_ELEMENTS(columns); i++)
        if (columns[i].which == SWOOP_COMPARED_MISSES)
            swoop_text_table_show_column(self->table, i + 1, any_deadline);
    g_autofree char *misses = count > 0 ? swoop_event_change_describe_misses(&rows[0]) : NULL;
    gtk_label_set_text(self->misses, misses);
    gtk_widget_set_visible(GTK_WIDGET(self->misses), misses != NULL);
    gtk_widget_set_visible(runs, count > 0);
}

GtkWidget *swoop_compare_runs_new(void)
{
    SwoopTextColumn all[G_N_ELEMENTS(columns) + 2] = {{"Elapsed time of", SWOOP_CELL_TEXT, 150}};
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        all[i + 1] = (SwoopTextColumn){swoop_compared_title(columns[i].which), SWOOP_CELL_NUMBER,
                                       columns[i].width};
    Runs *self = SWOOP_NEW(Runs, swoop_line_new("load-change"),
                           swoop_text_table_new("Changes in runs", all));
    gtk_widget_add_css_class(GTK_WIDGET(self->misses), "error");
    GtkWidget *box =
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, GTK_WIDGET(self->misses), self->table, NULL);
    gtk_widget_set_size_request(box, -1, 90);
    return GTK_WIDGET(swoop_pages_new(box, NULL, self, g_free));
}
