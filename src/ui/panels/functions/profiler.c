#include "ui/panels/functions/profiler.h"

#include "ui/panels/functions/function-table.h"
#include "ui/panels/functions/stats-bar.h"
#include "ui/widgets/widgets.h"

#define SWOOP_TYPE_PROFILER (swoop_profiler_get_type())
G_DECLARE_FINAL_TYPE(SwoopProfiler, swoop_profiler, SWOOP, PROFILER, GtkBox)

struct _SwoopProfiler {
    GtkBox parent_instance;
    GtkWidget *table;
};

G_DEFINE_FINAL_TYPE(SwoopProfiler, swoop_profiler, GTK_TYPE_BOX)

/* These work from anywhere in the window, unless the panel with the focus has a use for them. */
static void add_shortcuts(SwoopProfiler *self)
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
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
}

GtkWidget *swoop_profiler_panel_new(SwoopDocument *document)
{
    SwoopProfiler *self =
        g_object_new(SWOOP_TYPE_PROFILER, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    self->table = swoop_functions_panel_new(document);
    swoop_function_table_lend_actions(self->table, GTK_WIDGET(self));
    GtkWidget *source = swoop_button_new("Source", "table.source", NULL);
    gtk_widget_set_tooltip_text(source, "Show the selected function's source");
    GtkWidget *bar =
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 8, swoop_stats_bar_new(document), source, NULL);
    gtk_widget_add_css_class(bar, "band");
    gtk_box_append(GTK_BOX(self), bar);
    gtk_box_append(GTK_BOX(self), self->table);
    add_shortcuts(self);
    return GTK_WIDGET(self);
}

static gboolean profiler_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(SWOOP_PROFILER(widget)->table);
}

static void swoop_profiler_class_init(SwoopProfilerClass *class)
{
    GTK_WIDGET_CLASS(class)->grab_focus = profiler_grab_focus;
}

static void swoop_profiler_init(SwoopProfiler *self)
{
}
