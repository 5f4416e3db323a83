#include "ui/widgets/shortcuts.h"

const SwoopShortcut swoop_shortcuts[] = {
    {"Recording"},
    {"Record, or stop", "<Control>r", "win.record"},
    {"Reset the target, and record", "<Control><Shift>b", "win.reset-and-record"},
    {"Freeze the view", "<Control>p", "win.freeze"},
    {"Clear the samples", "<Control>k", "win.clear"},
    {"Choose the ELF", "<Control>e", "win.choose-elf"},
    {"Recording options", "<Control><Shift>r", "win.options"},
    {"Watch variables", "<Control><Shift>w", "win.watches"},
    {"Time functions", "<Control><Shift>t", "win.timing"},
    {"Check the set-up", "<Control>d", "win.doctor"},

    {"General"},
    {"Open", "<Control>o", "win.open"},
    {"Save as", "<Control>s", "win.save-as"},
    {"Export", "<Control><Shift>e", "win.export"},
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

    {"Tables"},
    {"Search", "<Control>f", "table.search"},
    {"Show the source", "<Control>u", "table.source"},
    {"Show the instructions", "<Control>i", "table.instructions"},
    {"Expand or collapse a row", "Right Left"},
    {"Group by file", "<Control>g", "table.by-file"},
    {"Shares of busy time", "<Control>b", "table.busy"},
    {"Count as idle time", "<Control>l", "table.idle"},
    {"Time the function, or stop", "<Control>t", "table.time"},
    {"Copy the row", "<Control>c", "table.copy"},
    {"Copy the table", "<Control><Shift>c", "table.copy-all"},
    {"Export as CSV", "<Control><Shift>s", "table.export"},

    {"Source and Disassembly"},
    {"Next hot line", "F8", "code.next-hot"},
    {"Previous hot line", "<Shift>F8", "code.previous-hot"},
    {"Find", "<Control>f", "code.find"},
    {"Next match", "<Control>g", "code.find-next"},
    {"Previous match", "<Control><Shift>g", "code.find-previous"},
    {"From line to instructions, and back", "Return"},
    {"Watch the variable at the cursor", "<Shift>F9", "line.watch"},
    {"Time the line’s function, or stop", "<Control>t", "line.time"},
    {"Open in the editor", "F4", "code.edit"},

    {"Timeline"},
    {"Zoom in or out", "plus minus"},
    {"Pan", "Left Right"},
    {"Show all", "Home"},
    {"Follow the recording", "End"},
    {"Select what is shown", "Return"},
    {"Zoom to the selection", "z"},
    {"Select nothing", "Escape"},

    {"Flame Graph"},
    {"Move", "Left Right Up Down"},
    {"Zoom in", "space"},
    {"Show all", "Escape"},
    {"Open the source", "Return"},
    {NULL},
};

gboolean swoop_shortcut_acts_in(const SwoopShortcut *row, const char *prefix)
{
    return row->action != NULL && g_str_has_prefix(row->action, prefix);
}

void swoop_shortcuts_attach(gpointer widget, const char *prefix)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_CAPTURE);
    for (const SwoopShortcut *row = swoop_shortcuts; row->title != NULL; row++) {
        if (!swoop_shortcut_acts_in(row, prefix))
            continue;
        gtk_shortcut_controller_add_shortcut(
            GTK_SHORTCUT_CONTROLLER(controller),
            gtk_shortcut_new(gtk_shortcut_trigger_parse_string(row->keys),
                             gtk_named_action_new(row->action)));
    }
    gtk_widget_add_controller(widget, controller);
}
