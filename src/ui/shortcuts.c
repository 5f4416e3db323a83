#include "ui/shortcuts.h"

#include <string.h>

#include "ui/panels.h"

typedef struct {
    const char *title;
    const char *keys;   /* alternatives are separated by spaces; NULL makes the row a heading */
    const char *action; /* NULL if a widget handles the key itself */
} Shortcut;

static const Shortcut shortcuts[] = {
    {"Recording"},
    {"Record, or stop", "<Control>r", "win.record"},
    {"Freeze the view", "<Control>p", "win.freeze"},
    {"Clear the samples", "<Control>k", "win.clear"},
    {"Choose the ELF", "<Control>e", "win.choose-elf"},
    {"Recording options", "<Control><Shift>r", "win.options"},
    {"Check the set-up", "<Control>d", "win.doctor"},

    {"General"},
    {"Open", "<Control>o", "win.open"},
    {"Save as", "<Control>s", "win.save-as"},
    {"Source roots", "<Control><Shift>o", "win.source-roots"},
    {"Start page", "<Alt>Home", "win.home"},
    {"Preferences", "<Control>comma", "win.preferences"},
    {"Keyboard shortcuts", "<Control>question", "win.shortcuts"},
    {"Quit", "<Control>q", "win.quit"},

    {"Tiles"},
    {"Split left", "<Alt><Shift>Left", "tiles.split::left"},
    {"Split right", "<Alt><Shift>Right", "tiles.split::right"},
    {"Split up", "<Alt><Shift>Up", "tiles.split::up"},
    {"Split down", "<Alt><Shift>Down", "tiles.split::down"},
    {"Move the tab to the next tile", "<Shift>F6", "tiles.move-tab"},
    {"Go to the next tile", "F6", "tiles.next-tile"},
    {"Next tab", "<Control>Page_Down", "tiles.step-tab(1)"},
    {"Previous tab", "<Control>Page_Up", "tiles.step-tab(-1)"},
    {"Maximize the tile", "<Control>m", "tiles.maximize"},
    {"Close the tab", "<Control>w", "tiles.close-tab"},
};

static const Shortcut *const shortcuts_end = shortcuts + G_N_ELEMENTS(shortcuts);

static gboolean acts_in(const Shortcut *row, const char *prefix)
{
    return row->action != NULL && g_str_has_prefix(row->action, prefix);
}

void swoop_shortcuts_bind(GtkApplication *application)
{
    for (const Shortcut *row = shortcuts; row < shortcuts_end; row++) {
        g_auto(GStrv) keys =
            acts_in(row, "win.") || acts_in(row, "tiles.") ? g_strsplit(row->keys, " ", -1) : NULL;
        if (keys != NULL)
            gtk_application_set_accels_for_action(application, row->action, (const char **)keys);
    }
    for (const SwoopPanel *panel = swoop_panels; panel->id != NULL; panel++) {
        g_autofree char *action = g_strconcat("tiles.open::", panel->id, NULL);
        gtk_application_set_accels_for_action(application, action,
                                              (const char *[]){panel->key, NULL});
    }
}

void swoop_shortcuts_attach(gpointer widget, const char *prefix)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_CAPTURE);
    for (const Shortcut *row = shortcuts; row < shortcuts_end; row++) {
        if (!acts_in(row, prefix))
            continue;
        g_autofree char *keys = g_strdelimit(g_strdup(row->keys), " ", '|');
        gtk_shortcut_controller_add_shortcut(
            GTK_SHORTCUT_CONTROLLER(controller),
            gtk_shortcut_new(gtk_shortcut_trigger_parse_string(keys),
                             gtk_named_action_new(row->action)));
    }
    gtk_widget_add_controller(widget, controller);
}

static void describe(GString *xml, const char *title, const char *keys)
{
    g_autofree char *element =
        keys == NULL
            ? g_markup_printf_escaped("<child><object class='GtkShortcutsGroup'>"
                                      "<property name='title'>%s</property>",
                                      title)
            : g_markup_printf_escaped("<child><object class='GtkShortcutsShortcut'>"
                                      "<property name='title'>%s</property>"
                                      "<property name='accelerator'>%s</property></object></child>",
                                      title, keys);
    if (keys == NULL && strstr(xml->str, "GtkShortcutsGroup") != NULL)
        g_string_append(xml, "</object></child>");
    g_string_append(xml, element);
}

/* A GtkShortcutsWindow can only be filled by a GtkBuilder. */
void swoop_shortcuts_show(GtkWindow *parent)
{
    g_autoptr(GString) xml =
        g_string_new("<interface><object class='GtkShortcutsWindow' id='window'>"
                     "<child><object class='GtkShortcutsSection'>"
                     "<property name='section-name'>shortcuts</property>"
                     "<property name='max-height'>13</property>");
    for (const Shortcut *row = shortcuts; row < shortcuts_end; row++)
        describe(xml, row->title, row->keys);
    describe(xml, "Panels", NULL);
    for (const SwoopPanel *panel = swoop_panels; panel->id != NULL; panel++)
        if (panel->key != NULL)
            describe(xml, panel->title, panel->key);
    g_string_append(xml, "</object></child></object></child></object></interface>");

    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_string(xml->str, -1);
    GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "window"));
    g_object_set(window, "transient-for", parent, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
    gtk_window_present(window);
}
