#include "ui/panels/panels.h"

#include <string.h>

#include "base/text.h"
#include "ui/panels/functions/function-table.h"
#include "ui/widgets/widgets.h"

static void reveal_hottest(SwoopDocument *document)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(document);
    for (guint i = 0; snapshot != NULL && i < snapshot->functions->len; i++) {
        const SwoopRow *row = &g_array_index(snapshot->functions, SwoopRow, i);
        if (row->function != NULL && !row->idle) {
            swoop_document_reveal_function(document, row->function, SWOOP_VIEW_SOURCE);
            return;
        }
    }
}

static GtkWidget *no_source_new(SwoopDocument *document)
{
    GtkWidget *page = swoop_empty_state_new(
        "swoop-source-symbolic", "No File Open",
        "Click a function to see its source, with the samples of each line beside it");
    GtkWidget *button = swoop_button_new("Show the Hottest Function", NULL, "pill");
    gtk_widget_set_halign(button, GTK_ALIGN_CENTER);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(reveal_hottest), document);
    adw_status_page_set_child(ADW_STATUS_PAGE(page), button);
    return page;
}

const SwoopPanel swoop_panels[] = {
    {"profiler", "Profiler", "swoop-profiler-symbolic", swoop_profiler_panel_new, SWOOP_HOME_LEFT,
     TRUE, "<Alt>1"},
    {"functions", "Function Profile", "swoop-functions-symbolic", swoop_functions_panel_new,
     SWOOP_HOME_LEFT},
    {"hotspots", "Hotspots", "swoop-hotspots-symbolic", swoop_hotspots_panel_new, SWOOP_HOME_LEFT,
     TRUE, "<Alt>2"},
    {SWOOP_SOURCE_TAB, "Source", "swoop-source-symbolic", no_source_new, SWOOP_HOME_RIGHT, TRUE,
     "<Alt>3"},
    {"disassembly", "Disassembly", "swoop-disassembly-symbolic", swoop_disassembly_panel_new,
     SWOOP_HOME_RIGHT, TRUE, "<Alt>4"},
    {"flame", "Flame Graph", "swoop-flame-symbolic", swoop_flame_panel_new, SWOOP_HOME_RIGHT, TRUE,
     "<Alt>5"},
    {"callers", "Callers", "swoop-callers-symbolic", swoop_callers_panel_new, SWOOP_HOME_RIGHT,
     TRUE, "<Alt>6"},
    {"timeline", "Timeline", "swoop-timeline-symbolic", swoop_timeline_panel_new, SWOOP_HOME_BOTTOM,
     TRUE, "<Alt>7"},
    {"events", "Events", "swoop-events-symbolic", swoop_events_panel_new, SWOOP_HOME_BOTTOM, TRUE,
     "<Alt>8"},
    {"variables", "Variables", "swoop-variables-symbolic", swoop_variables_panel_new,
     SWOOP_HOME_BOTTOM, FALSE, "<Alt>V"},
    {"stack-use", "Stacks", "swoop-stack-use-symbolic", swoop_stack_use_panel_new,
     SWOOP_HOME_BOTTOM, FALSE, "<Alt>K"},
    {"console", "Console", "swoop-console-symbolic", swoop_console_panel_new, SWOOP_HOME_BOTTOM,
     TRUE, "<Alt>9"},
    {"fault", "Fault", "swoop-fault-symbolic", swoop_fault_panel_new, SWOOP_HOME_LEFT, FALSE,
     "<Alt>F"},
    {"compare", "Compare", "swoop-compare-symbolic", swoop_compare_panel_new, SWOOP_HOME_RIGHT,
     FALSE, "<Alt>0"},
    {NULL},
};

const char *swoop_panel_file(const char *id)
{
    gsize length = strlen(SWOOP_FILE_TAB);
    return strncmp(id, SWOOP_FILE_TAB, length) == 0 ? id + length : NULL;
}

const SwoopPanel *swoop_panel_find(const char *id)
{
    const char *wanted = swoop_panel_file(id) != NULL ? SWOOP_SOURCE_TAB : id;
    for (const SwoopPanel *panel = swoop_panels; panel->id != NULL; panel++)
        if (g_str_equal(panel->id, wanted))
            return panel;
    return NULL;
}

char *swoop_panel_title(const char *id)
{
    if (swoop_panel_file(id) == NULL)
        return g_strdup(swoop_panel_find(id)->title);
    g_autofree char *name = g_path_get_basename(swoop_panel_file(id));
    return swoop_clean_text(name, -1, FALSE);
}

GtkWidget *swoop_panel_create(const char *id, SwoopDocument *document)
{
    if (swoop_panel_file(id) != NULL)
        return swoop_source_panel_new(document, swoop_panel_file(id));
    return swoop_panel_find(id)->create(document);
}
