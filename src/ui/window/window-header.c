/* The header bar, with the Profile line and the menus. */
#include "ui/document/history.h"
#include "ui/tiles/tile.h"
#include "ui/widgets/widgets.h"
#include "ui/window/rate-button.h"
#include "ui/window/window-private.h"

#define WIDEST_ELF_CHARS 18

static char *elf_name(SwoopWindow *self, const SwoopProfile *profile)
{
    gint64 offset;
    char **chosen = swoop_options_model_config(self->options)->elves;
    guint count = profile != NULL  ? swoop_program_image_count(profile->program)
                  : chosen != NULL ? g_strv_length(chosen)
                                   : 0;
    if (count == 0)
        return g_strdup("Choose ELF…");
    g_autofree char *first = g_filename_display_basename(
        profile != NULL ? swoop_image_path(swoop_program_image(profile->program, 0, &offset))
                        : chosen[0]);
    return count > 1 ? g_strdup_printf("%s +%u", first, count - 1) : g_steal_pointer(&first);
}

static void update_record_button(SwoopWindow *self)
{
    gboolean recording = swoop_window_is_recording(self);
    if (gtk_widget_has_css_class(self->record,
                                 recording ? "destructive-action" : "suggested-action"))
        return;
    g_object_set(gtk_button_get_child(GTK_BUTTON(self->record)), "label",
                 recording ? "Stop" : "Record", "icon-name",
                 recording ? "media-playback-stop-symbolic" : "media-record-symbolic", NULL);
    swoop_set_css_class(self->record, "destructive-action", recording);
    swoop_set_css_class(self->record, "suggested-action", !recording);
}

void swoop_window_update_header(SwoopWindow *self)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    const SwoopProfile *profile = snapshot != NULL ? snapshot->profile : NULL;
    const char *path = swoop_document_path(self->document);
    g_autofree char *title = profile == NULL                  ? g_strdup("Swoop")
                             : swoop_history_is_unsaved(path) ? g_strdup(profile->settings.source)
                                                              : g_filename_display_basename(path);
    g_autofree char *line = profile != NULL ? swoop_profile_describe(profile) : g_strdup("");
    g_autofree char *details = profile != NULL ? swoop_settings_details(&profile->settings) : NULL;
    g_autofree char *tip = profile != NULL ? g_strjoin("\n", details, line, NULL) : NULL;
    g_autofree char *elf = elf_name(self, profile);
    adw_window_title_set_title(self->title, title);
    adw_window_title_set_subtitle(self->title, swoop_document_is_frozen(self->document)
                                                   ? "The view is frozen, and the recording goes on"
                                                   : line);
    if (g_strcmp0(gtk_window_get_title(GTK_WINDOW(self)), title) != 0)
        gtk_window_set_title(GTK_WINDOW(self), title);
    if (g_strcmp0(gtk_widget_get_tooltip_text(GTK_WIDGET(self->title)), tip) != 0)
        gtk_widget_set_tooltip_text(GTK_WIDGET(self->title), tip);
    if (g_strcmp0(gtk_button_get_label(GTK_BUTTON(self->elf)), elf) != 0)
        gtk_button_set_label(GTK_BUTTON(self->elf), elf);
    gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(self->elf))),
                            g_utf8_strlen(elf, -1) > WIDEST_ELF_CHARS ? PANGO_ELLIPSIZE_MIDDLE
                                                                      : PANGO_ELLIPSIZE_NONE);

    update_record_button(self);
    gboolean past_start = !g_str_equal(gtk_stack_get_visible_child_name(self->pages), "start");
    gtk_widget_set_visible(self->record_tools, past_start);
    gtk_widget_set_visible(self->live_tools, profile != NULL && swoop_history_is_unsaved(path));
    gtk_widget_set_visible(self->option_tools, past_start);
    gtk_widget_set_visible(self->profile_tools, profile != NULL);
}

static GtkWidget *main_menu_new(void)
{
    g_autoptr(GMenu) menu = swoop_menu_new((const SwoopMenuItem[]){
        {"_Open…", "win.open"},
        {"_Save As…", "win.save-as"},
        {"_Export…", "win.export"},
        {""},
        {"Recording O_ptions…", "win.options"},
        {"Readin_g Options…", "win.reading-options"},
        {"Source _Roots…", "win.source-roots"},
        {"_Check Set-up…", "win.doctor"},
        {"Try the _Demo Board", "win.demo"},
        {""},
        {"Pre_ferences", "win.preferences"},
        {"_Keyboard Shortcuts", "win.shortcuts"},
        {"_About Swoop", "win.about"},
        {NULL},
    });
    GtkWidget *button = swoop_menu_button_new("open-menu-symbolic", "Main Menu", menu);
    gtk_menu_button_set_primary(GTK_MENU_BUTTON(button), TRUE);
    return button;
}

static GtkWidget *panels_menu_new(void)
{
    g_autoptr(GMenu) panels = swoop_panels_menu_new("tiles.open");
    g_autoptr(GMenu) menu = swoop_menu_new((const SwoopMenuItem[]){
        {"_Maximize Tile", "tiles.maximize"},
        {"_Reset Layout", "tiles.reset"},
        {NULL},
    });
    g_menu_prepend_section(menu, NULL, G_MENU_MODEL(panels));
    return swoop_menu_button_new("swoop-tiles-symbolic", "Panels", menu);
}

static GtkWidget *tool_new(GType type, const char *icon, const char *name, const char *action)
{
    GtkWidget *button =
        g_object_new(type, "icon-name", icon, "tooltip-text", name, "action-name", action, NULL);
    swoop_set_accessible_name(button, name);
    return button;
}

#define ROW(...) swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 6, __VA_ARGS__, NULL)

GtkWidget *swoop_window_header_new(SwoopWindow *self)
{
    self->title = ADW_WINDOW_TITLE(adw_window_title_new("Swoop", ""));
    gtk_widget_add_css_class(GTK_WIDGET(self->title), "numeric");
    self->record = g_object_new(GTK_TYPE_BUTTON, "child", adw_button_content_new(), "action-name",
                                "win.record", "width-request", 104, NULL);
    gtk_widget_set_halign(gtk_button_get_child(GTK_BUTTON(self->record)), GTK_ALIGN_CENTER);
    self->elf = swoop_button_new("Choose ELF…", "win.choose-elf", "flat");
    g_object_set(gtk_button_get_child(GTK_BUTTON(self->elf)), "max-width-chars", WIDEST_ELF_CHARS,
                 NULL);
    gtk_widget_set_tooltip_text(self->elf, "Read these samples through another ELF");

    self->record_tools = ROW(
        tool_new(GTK_TYPE_BUTTON, "go-previous-symbolic", "Start Page", "win.home"), self->record);
    self->live_tools = ROW(tool_new(GTK_TYPE_TOGGLE_BUTTON, "media-playback-pause-symbolic",
                                    "Freeze the View", "win.freeze"),
                           tool_new(GTK_TYPE_BUTTON, "user-trash-symbolic", "Clear", "win.clear"),
                           swoop_rate_button_new(self->document, self->options));
    self->option_tools = ROW(self->elf, tool_new(GTK_TYPE_BUTTON, "emblem-system-symbolic",
                                                 "Recording Options", "win.options"));
    self->profile_tools =
        ROW(tool_new(GTK_TYPE_BUTTON, "document-save-symbolic", "Save As…", "win.save-as"),
            panels_menu_new());

    AdwHeaderBar *header = g_object_new(ADW_TYPE_HEADER_BAR, "title-widget", self->title, NULL);
    adw_header_bar_pack_start(header, self->record_tools);
    adw_header_bar_pack_start(header, self->live_tools);
    adw_header_bar_pack_start(header, self->option_tools);
    adw_header_bar_pack_end(header, main_menu_new());
    adw_header_bar_pack_end(header, self->profile_tools);
    return GTK_WIDGET(header);
}
