#include "ui/shortcuts.h"

#include "ui/panels.h"
#include "ui/widgets.h"

#define COLUMNS 2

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

/* Starts a group in the column that is shortest so far. */
static GtkWidget *add_group(GtkWidget *columns, const char *title)
{
    GtkWidget *shortest = NULL;
    int least = G_MAXINT, height;
    for (GtkWidget *column = gtk_widget_get_first_child(columns); column != NULL;
         column = gtk_widget_get_next_sibling(column)) {
        gtk_widget_measure(column, GTK_ORIENTATION_VERTICAL, -1, &height, NULL, NULL, NULL);
        shortest = height < least ? column : shortest;
        least = MIN(height, least);
    }
    GtkWidget *group =
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 4, swoop_label_new(title, "heading"), NULL);
    gtk_box_append(GTK_BOX(shortest), group);
    return group;
}

static void add_row(GtkWidget *group, const char *title, const char *keys)
{
    GtkWidget *label = swoop_label_new(title, NULL);
    g_object_set(label, "hexpand", TRUE, "wrap", TRUE, NULL);
    gtk_box_append(GTK_BOX(group), swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12, label,
                                                 gtk_shortcut_label_new(keys), NULL));
}

/* Not a GtkShortcutsWindow, whose page buttons get a negative size under libadwaita 1.2. */
void swoop_shortcuts_show(GtkWindow *parent)
{
    GtkWidget *columns = g_object_new(GTK_TYPE_BOX, "spacing", 48, "homogeneous", TRUE, NULL);
    gtk_widget_add_css_class(columns, "shortcuts");
    for (int i = 0; i < COLUMNS; i++)
        gtk_box_append(GTK_BOX(columns), gtk_box_new(GTK_ORIENTATION_VERTICAL, 24));

    GtkWidget *group = NULL;
    for (const Shortcut *row = shortcuts; row < shortcuts_end; row++) {
        if (row->keys == NULL)
            group = add_group(columns, row->title);
        else
            add_row(group, row->title, row->keys);
    }
    group = add_group(columns, "Panels");
    for (const SwoopPanel *panel = swoop_panels; panel->id != NULL; panel++)
        if (panel->key != NULL)
            add_row(group, panel->title, panel->key);

    GtkWindow *dialog =
        swoop_dialog_new(parent, "Keyboard Shortcuts", NULL, swoop_scrolled_new(columns));
    gtk_window_set_default_size(dialog, 900, 640);
    gtk_window_present(dialog);
}
