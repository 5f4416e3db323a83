#include "ui/panels/compare-view.h"

#include <math.h>

#include "ui/panels/compare-runs.h"
#include "ui/panels/stacks/call-step.h"
#include "ui/panels/stacks/flame-view.h"
#include "ui/widgets/paint.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/text-table.h"
#include "ui/widgets/widgets.h"

#define MAX_ROWS 1000

typedef struct {
    SwoopDocument *document;
    const SwoopComparison *comparison;
    const SwoopChangeTree *changes;
    SwoopSide drawn;
    GtkLabel *load;
    GtkLabel *warning;
    GtkStack *forms;
    SwoopTextTable *table;
    GtkWidget *runs;
    SwoopFlameView *flame;
    GtkLabel *status;
} View;

static char *describe_node(gpointer data, guint node)
{
    const View *self = data;
    g_autofree char *title = swoop_call_step_describe(&self->changes->tree->nodes[node].step);
    g_autofree char *change = swoop_change_describe(&self->changes->changes[node]);
    return g_strdup_printf("%s\n%s", title, change);
}

static GdkRGBA colour_node(gpointer data, guint node)
{
    const View *self = data;
    double strength = swoop_change_tree_strength(self->changes, node);
    if (strength == 0)
        return swoop_text_colour(self->flame, 0.12F);
    return swoop_theme_colour(self->flame, strength > 0 ? "orange_3" : "blue_3",
                              0.3F + 0.45F * (float)fabs(strength));
}

static void add_row(SwoopTextTable *table, const SwoopComparisonRow *row)
{
    const SwoopChange *change = &row->change;
    const char *status = row->idle ? "idle" : swoop_comparison_row_status(row);
    const char *file = row->match->defined.file;
    g_autofree char *id = g_strconcat(row->function->name, "\n", file, NULL);
    g_autofree char *name = status != NULL
                                ? g_strdup_printf("%s (%s)", row->function->short_name, status)
                                : g_strdup(row->function->short_name);
    g_autofree char *points = g_strconcat(!change->significant           ? ""
                                          : change->difference.value > 0 ? "▲ "
                                                                         : "▼ ",
                                          swoop_format_points(change->difference.value).text, NULL);
    g_autofree char *interval = swoop_format_points_interval(change->difference);
    g_autofree char *base = file != NULL ? g_path_get_basename(file) : g_strdup("");
    swoop_text_table_add_row(table, id);
    swoop_text_table_add_cell(table, name, 0);
    swoop_text_table_add_cell(table, points, change->difference.value);
    swoop_text_table_add_cell(table, swoop_format_share(change->before, 2).text, change->before);
    swoop_text_table_add_cell(table, swoop_format_share(change->after, 2).text, change->after);
    swoop_text_table_add_cell(table, interval, change->difference.low);
    swoop_text_table_add_cell(table, base, 0);
}

static char *status_text(const View *self)
{
    const SwoopComparison *comparison = self->comparison;
    if (self->changes != NULL && swoop_flame_view_current(self->flame) > 0)
        return g_strdelimit(describe_node((gpointer)self, swoop_flame_view_current(self->flame)),
                            "\n", ' ');
    if (self->changes != NULL)
        return g_strdup_printf(
            "Widths are the %s. Orange grew, blue shrank, grey is within the noise",
            self->drawn == SWOOP_AFTER ? "present shares" : "baseline’s shares");
    return g_strdup_printf(
        "%s of %s functions changed beyond the noise%s, in %s and %s samples",
        comparison->significant > 0 ? swoop_format_count(comparison->significant).text : "None",
        swoop_format_count(comparison->rows->len).text, comparison->significant > 0 ? " (▲ ▼)" : "",
        swoop_format_count(comparison->profiles[SWOOP_BEFORE]->counts.samples).text,
        swoop_format_count(comparison->profiles[SWOOP_AFTER]->counts.samples).text);
}

static void show_status(View *self)
{
    g_autofree char *text = self->comparison != NULL ? status_text(self) : NULL;
    gtk_label_set_text(self->status, text);
}

/* The open session's warnings, first in the list, are left out since they have banners. */
static void show_warnings(View *self)
{
    const GPtrArray *warnings = self->comparison->warnings;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = warnings->len; i-- > self->comparison->profiles[SWOOP_AFTER]->warnings->len;)
        g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "",
                               ((SwoopWarning *)warnings->pdata[i])->message);
    if (!g_str_equal(gtk_label_get_text(self->warning), text->str)) {
        gtk_label_set_text(self->warning, text->str);
        gtk_widget_set_tooltip_text(GTK_WIDGET(self->warning), text->str);
    }
    gtk_widget_set_visible(GTK_WIDGET(self->warning), text->len > 0);
}

void swoop_compare_view_show(GtkWidget *view, const SwoopComparison *comparison,
                             const SwoopChangeTree *changes, SwoopSide drawn)
{
    View *self = swoop_state_of(view);
    swoop_flame_view_set_tree(self->flame, changes != NULL ? changes->tree : NULL);
    self->comparison = comparison;
    self->changes = changes;
    self->drawn = drawn;
    for (guint i = 0; comparison != NULL && i < MIN(comparison->rows->len, MAX_ROWS); i++)
        add_row(self->table, &g_array_index(comparison->rows, SwoopComparisonRow, i));
    swoop_text_table_commit(self->table);
    swoop_compare_runs_show(self->runs, comparison != NULL ? comparison->events : NULL);
    show_status(self);
    if (comparison == NULL)
        return;
    gboolean has_samples = swoop_comparison_has_samples(comparison);
    gtk_widget_set_visible(GTK_WIDGET(self->table), has_samples);
    gtk_widget_set_visible(GTK_WIDGET(self->load), has_samples);
    gtk_widget_set_visible(GTK_WIDGET(self->status), has_samples);
    g_autofree char *change = has_samples ? swoop_change_describe(&comparison->load) : NULL;
    g_autofree char *load = g_strconcat("Load ", change, NULL);
    gtk_label_set_text(self->load, load);
    show_warnings(self);
    gtk_stack_set_visible_child_name(self->forms, changes != NULL ? "flame" : "table");
}

static void reveal(View *self, gpointer from, SwoopView view)
{
    int row = swoop_text_table_selected(self->table);
    if (from == self->flame && self->changes != NULL && self->drawn == SWOOP_AFTER) {
        swoop_call_step_reveal(
            &self->changes->tree->nodes[swoop_flame_view_current(self->flame)].step, self->document,
            view);
    } else if (from == self->table && row >= 0) {
        const SwoopFunctionMatch *match =
            g_array_index(self->comparison->rows, SwoopComparisonRow, row).match;
        if (match->functions[SWOOP_AFTER] != NULL)
            swoop_document_reveal_function(self->document, match->functions[SWOOP_AFTER], view);
    }
}

static void on_selected(gpointer from, View *self)
{
    reveal(self, from, SWOOP_VIEW_NONE);
    show_status(self);
}

static void on_activated(gpointer from, View *self)
{
    reveal(self, from, SWOOP_VIEW_SOURCE);
}

GtkWidget *swoop_compare_view_new(SwoopDocument *document)
{
    View *self = g_new0(View, 1);
    self->document = document;
    self->table = swoop_text_table_new("Changes", (SwoopTextColumn[]){
                                                      {"Function", SWOOP_CELL_TEXT, 160},
                                                      {"Change", SWOOP_CELL_NUMBER, 82},
                                                      {"Before", SWOOP_CELL_NUMBER, 70},
                                                      {"After", SWOOP_CELL_NUMBER, 70},
                                                      {"Interval", SWOOP_CELL_NUMBER, 136},
                                                      {"File", SWOOP_CELL_TEXT, 80},
                                                      {NULL},
                                                  });
    self->flame = swoop_flame_view_new(&(SwoopFlameStyle){describe_node, colour_node, self});
    gpointer forms[] = {self->table, self->flame};
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_signal_connect(forms[i], "selected", G_CALLBACK(on_selected), self);
        g_signal_connect(forms[i], "activated", G_CALLBACK(on_activated), self);
    }
    self->forms = g_object_new(GTK_TYPE_STACK, "vexpand", TRUE, NULL);
    self->runs = swoop_compare_runs_new();
    gtk_widget_set_size_request(GTK_WIDGET(self->table), -1, 110); /* the two share by these */
    gtk_stack_add_named(self->forms,
                        g_object_new(GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL,
                                     "start-child", self->table, "end-child", self->runs,
                                     "shrink-end-child", FALSE, NULL),
                        "table");
    gtk_stack_add_named(self->forms, swoop_scrolled_new(GTK_WIDGET(self->flame)), "flame");

    self->load = swoop_line_new("load-change");
    gtk_widget_add_css_class(GTK_WIDGET(self->load), "numeric");
    self->warning = swoop_line_new("banner");
    self->status = swoop_line_new("status-line");
    return GTK_WIDGET(
        swoop_pages_new(swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, GTK_WIDGET(self->warning),
                                      self->load, self->forms, self->status, NULL),
                        NULL, self, g_free));
}
