/* The Variables panel. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "model/selection/condition.h"
#include "model/selection/variables.h"
#include "ui/document/panel-query.h"
#include "ui/document/stretch-actions.h"
#include "ui/panels/panels.h"
#include "ui/panels/variables-export.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/text-table.h"
#include "ui/widgets/widgets.h"

#define MAX_ROWS 1000
#define MAX_STATES 256 /* more are typed, as a number is */
#define HELD_COLUMN 2
#define SIGNS "=<>"

typedef struct {
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    GtkStack *pages;
    GtkWidget *empty;
    SwoopTextTable *table;

    /* The condition that is being put together, on the selected variable. */
    GtkLabel *subject;
    GtkDropDown *sign;
    GtkDropDown *state;
    GtkWidget *number;
    GtkLabel *problem;
} Variables;

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    return swoop_variables_new(session, &snapshot->query, NULL);
}

static void add_value(SwoopTextTable *table, const SwoopVariableInfo *row, guint64 value)
{
    gboolean any = swoop_value_totals_count(&row->totals) > 0;
    g_autofree char *label = any ? swoop_value_label(row->type, value) : g_strdup("–");
    swoop_text_table_add_cell(table, label, any ? swoop_value_number(row->type, value) : NAN);
}

static void add_row(SwoopTextTable *table, const SwoopVariables *all, const SwoopVariableInfo *row)
{
    const SwoopValueTotals *totals = &row->totals;
    const char *method = swoop_value_totals_method(totals);
    guint64 count = swoop_value_totals_count(totals);
    double rate = swoop_variables_rate(all, row);
    swoop_text_table_add_row(table, row->name);
    swoop_text_table_add_cell(table, row->name, 0);
    swoop_text_table_add_cell(table, row->type->name, 0);
    g_autofree char *held = swoop_value_spread_label(&totals->held, row->type);
    swoop_text_table_add_cell(table, held != NULL ? held : "–", 0);
    add_value(table, row, totals->last);
    add_value(table, row, totals->min);
    swoop_text_table_add_cell(table, swoop_value_mean_label(totals).text,
                              swoop_value_totals_mean(totals));
    add_value(table, row, totals->max);
    swoop_text_table_add_cell(table, swoop_format_count(count).text, (double)count);
    swoop_text_table_add_cell(table, swoop_format_frequency(rate).text, rate);
    swoop_text_table_add_cell(table, method != NULL ? method : "–", 0);
}

static void fill(Variables *self, const SwoopVariables *all)
{
    for (guint i = 0; all != NULL && i < MIN(all->rows->len, MAX_ROWS); i++)
        add_row(self->table, all, &g_array_index(all->rows, SwoopVariableInfo, i));
    swoop_text_table_commit(self->table);
}

static const SwoopVariableInfo *selected(Variables *self)
{
    const SwoopVariables *all = swoop_panel_query_result(self->panel_query);
    int row = swoop_text_table_selected(self->table);
    return all != NULL && row >= 0 ? &g_array_index(all->rows, SwoopVariableInfo, row) : NULL;
}

static void offer_states(Variables *self, const SwoopValueType *type)
{
    g_autoptr(GtkStringList) states =
        gtk_string_list_new(type->enumerators->len == 0 && type->encoding == SWOOP_ENCODING_BOOLEAN
                                ? (const char *[]){"true", "false", NULL}
                                : NULL);
    for (guint i = 0; type->enumerators->len <= MAX_STATES && i < type->enumerators->len; i++)
        gtk_string_list_append(states, g_array_index(type->enumerators, SwoopEnumerator, i).name);
    gboolean any = gtk_string_list_get_string(states, 0) != NULL;
    gtk_drop_down_set_model(self->state, G_LIST_MODEL(states));
    gtk_widget_set_visible(GTK_WIDGET(self->state), any);
    gtk_widget_set_visible(self->number, !any);
    gtk_drop_down_set_selected(self->sign, any ? 0 : 2);
}

static void show_subject(Variables *self)
{
    const SwoopVariableInfo *variable = selected(self);
    const char *name = variable != NULL ? variable->name : "";
    if (g_str_equal(gtk_label_get_text(self->subject), name))
        return;
    gtk_label_set_text(self->subject, name);
    gtk_editable_set_text(GTK_EDITABLE(self->number), "");
    gtk_label_set_text(self->problem, "");
    if (variable != NULL)
        offer_states(self, variable->type);
}

static void show(gpointer panel)
{
    Variables *self = swoop_state_of(panel);
    const SwoopVariables *all = swoop_panel_query_result(self->panel_query);
    gboolean any = all != NULL && all->rows->len > 0;
    gtk_widget_set_opacity(self->empty, !swoop_panel_query_is_waiting(self->panel_query));
    gtk_stack_set_visible_child_name(self->pages, any ? "content" : "empty");
    swoop_text_table_show_column(self->table, HELD_COLUMN, any && all->is_part);
    fill(self, all);
    if (any && swoop_text_table_selected(self->table) < 0) {
        swoop_text_table_choose(self->table, g_array_index(all->rows, SwoopVariableInfo, 0).name);
        fill(self, all);
    }
    show_subject(self);
}

static void on_filter(Variables *self)
{
    const SwoopVariableInfo *variable = selected(self);
    if (variable == NULL)
        return;
    GtkStringObject *state = gtk_drop_down_get_selected_item(self->state);
    g_autofree char *value =
        g_strstrip(g_strdup(state != NULL ? gtk_string_object_get_string(state)
                                          : gtk_editable_get_text(GTK_EDITABLE(self->number))));
    char sign = SIGNS[gtk_drop_down_get_selected(self->sign)];
    g_autofree char *text = g_strdup_printf("%s%c%s", variable->name, sign, value);
    g_autoptr(GError) error = NULL;
    if (value[0] == '\0' || strpbrk(value, SIGNS) != NULL)
        swoop_fail(&error, SWOOP_ERROR_BAD_VALUE, "Type a value, such as 100, 0x40 or 2.5.");
    else if (swoop_condition_check(text, variable, &error))
        swoop_document_add_condition(self->document, variable->name, sign, value);
    gtk_label_set_text(self->problem, error != NULL ? error->message : "");
}

static void on_activated(Variables *self)
{
    gtk_widget_grab_focus(gtk_widget_get_visible(self->number) ? self->number
                                                               : GTK_WIDGET(self->state));
}

static void on_export_values(Variables *self)
{
    if (selected(self) != NULL)
        swoop_variables_export(GTK_WIDGET(self->pages), self->document, selected(self)->name);
}

static void on_export_table(Variables *self)
{
    swoop_variables_export(GTK_WIDGET(self->pages), self->document, NULL);
}

static GtkWidget *button_new(Variables *self, const char *label, const char *tip, GCallback clicked)
{
    GtkWidget *button = swoop_button_new(label, NULL, "flat");
    gtk_widget_set_tooltip_text(button, tip);
    swoop_set_accessible_name(button, label);
    g_signal_connect_swapped(button, "clicked", clicked, self);
    return button;
}

static GtkWidget *toolbar_new(Variables *self)
{
    self->subject = GTK_LABEL(swoop_label_new("", "heading"));
    gtk_label_set_ellipsize(self->subject, PANGO_ELLIPSIZE_MIDDLE);
    self->sign = GTK_DROP_DOWN(
        gtk_drop_down_new_from_strings((const char *[]){"is", "is below", "is above", NULL}));
    swoop_set_accessible_name(self->sign, "Comparison");
    self->state = GTK_DROP_DOWN(gtk_drop_down_new(NULL, NULL));
    swoop_set_accessible_name(self->state, "State to keep");
    self->number = swoop_entry_new("Value to compare with", "Value", 12);
    g_signal_connect_swapped(self->number, "activate", G_CALLBACK(on_filter), self);
    self->problem = swoop_line_new("error");
    gtk_widget_set_hexpand(GTK_WIDGET(self->problem), TRUE);
    GtkWidget *lead = swoop_label_new("Only while", "dim-label");
    gtk_widget_set_margin_start(lead, 6);
    GtkWidget *filter =
        button_new(self, "Filter", "Show only that time, in every panel", G_CALLBACK(on_filter));
    gtk_widget_remove_css_class(filter, "flat");
    GtkWidget *toolbar = swoop_box_new(
        GTK_ORIENTATION_HORIZONTAL, 6, lead, self->subject, self->sign, self->state, self->number,
        filter, self->problem,
        button_new(self, "Export Values…", "Save each reading of this variable as CSV",
                   G_CALLBACK(on_export_values)),
        button_new(self, "Export Table…", "Save this table as CSV", G_CALLBACK(on_export_table)),
        NULL);
    gtk_widget_add_css_class(toolbar, "panel-tools");
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", toolbar, "vscrollbar-policy",
                        GTK_POLICY_NEVER, NULL);
}

GtkWidget *swoop_variables_panel_new(SwoopDocument *document)
{
    Variables *self = g_new0(Variables, 1);
    self->document = document;
    self->table =
        swoop_text_table_new("Variables", (SwoopTextColumn[]){{"Name", SWOOP_CELL_TEXT, 160},
                                                              {"Type", SWOOP_CELL_TEXT, 120},
                                                              {"Held", SWOOP_CELL_TEXT, 140},
                                                              {"Last", SWOOP_CELL_NUMBER, 100},
                                                              {"Min", SWOOP_CELL_NUMBER, 100},
                                                              {"Mean", SWOOP_CELL_NUMBER, 100},
                                                              {"Max", SWOOP_CELL_NUMBER, 100},
                                                              {"Readings", SWOOP_CELL_NUMBER, 90},
                                                              {"Rate", SWOOP_CELL_NUMBER, 80},
                                                              {"Read", SWOOP_CELL_TEXT, 90},
                                                              {NULL}});
    gtk_widget_set_vexpand(GTK_WIDGET(self->table), TRUE);
    g_signal_connect_swapped(self->table, "selected", G_CALLBACK(show_subject), self);
    g_signal_connect_swapped(self->table, "activated", G_CALLBACK(on_activated), self);
    self->empty = swoop_empty_state_new(
        "swoop-variables-symbolic", "No Variables",
        "Watch a variable while recording, to plot it and to filter the samples by its value");
    adw_status_page_set_child(ADW_STATUS_PAGE(self->empty),
                              g_object_new(GTK_TYPE_BUTTON, "label", "Watch Variables…", "halign",
                                           GTK_ALIGN_CENTER, "action-name", "win.watches", NULL));
    self->pages = swoop_pages_new(
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, toolbar_new(self), self->table, NULL),
        self->empty, self, g_free);
    self->panel_query = swoop_panel_query_new(self->pages, document, show, compute,
                                              (GDestroyNotify)swoop_variables_free);
    return GTK_WIDGET(self->pages);
}
