/* The Profiler panel: the bar of totals over the function table. */
#include "ui/panels/functions/function-table.h"
#include "ui/panels/functions/stats-bar.h"
#include "ui/panels/panels.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

/* These keys work anywhere in the window, unless the panel with the focus has a use for them. */
static void add_shortcuts(GtkWidget *panel)
{
    static const char *const shortcuts[][2] = {
        {"<Control>u", "table.source"},
        {"<Control>i", "table.instructions"},
        {"<Control>f", "table.search"},
    };
    GtkEventController *controller = gtk_shortcut_controller_new();
    gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(controller),
                                      GTK_SHORTCUT_SCOPE_GLOBAL);
    for (gsize i = 0; i < G_N_ELEMENTS(shortcuts); i++)
        gtk_shortcut_controller_add_shortcut(
            GTK_SHORTCUT_CONTROLLER(controller),
            gtk_shortcut_new(gtk_shortcut_trigger_parse_string(shortcuts[i][0]),
                             gtk_named_action_new(shortcuts[i][1])));
    gtk_widget_add_controller(panel, controller);
}

GtkWidget *swoop_profiler_panel_new(SwoopDocument *document)
{
    GtkWidget *table = swoop_functions_panel_new(document);
    GtkWidget *source = swoop_button_new("Source", "table.source", NULL);
    gtk_widget_set_tooltip_text(source, "Show the selected function's source");
    GtkWidget *bar =
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 8, swoop_stats_bar_new(document), source, NULL);
    gtk_widget_add_css_class(bar, "stats-bar");
    GtkWidget *panel = swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, bar, table, NULL);
    swoop_function_table_lend_actions(table, panel);
    swoop_panel_set_main(panel, table);
    add_shortcuts(panel);
    return panel;
}
