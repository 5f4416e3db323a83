/* Keeps the header bar up to date: the Profile line, the ELF and the Record button. */
#include "ui/document/history.h"
#include "ui/widgets/widgets.h"
#include "ui/window/window-private.h"

#define WIDEST_ELF_CHARS 18

static char *elf_name(SwoopWindow *self, const SwoopProfile *profile)
{
    char **chosen = swoop_options_model_config(self->options)->elves;
    guint count = profile != NULL  ? swoop_program_image_count(profile->program)
                  : chosen != NULL ? g_strv_length(chosen)
                                   : 0;
    if (count == 0)
        return g_strdup("Choose ELF…");
    g_autofree char *first = g_filename_display_basename(
        profile != NULL ? swoop_image_path(swoop_program_image(profile->program, 0, NULL))
                        : chosen[0]);
    return count > 1 ? g_strdup_printf("%s +%u", first, count - 1) : g_steal_pointer(&first);
}

static void update_record_button(SwoopWindow *self)
{
    gboolean recording = swoop_window_is_recording(self);
    if (gtk_widget_has_css_class(self->record,
                                 recording ? "destructive-action" : "suggested-action"))
        return;
    g_object_set(self->record_content, "label", recording ? "Stop" : "Record", "icon-name",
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
    g_object_set(gtk_button_get_child(GTK_BUTTON(self->elf)), "max-width-chars", WIDEST_ELF_CHARS,
                 "ellipsize",
                 g_utf8_strlen(elf, -1) > WIDEST_ELF_CHARS ? PANGO_ELLIPSIZE_MIDDLE
                                                           : PANGO_ELLIPSIZE_NONE,
                 NULL);

    update_record_button(self);
    gtk_widget_set_visible(self->live_tools, profile != NULL && swoop_history_is_unsaved(path));
    gtk_widget_set_visible(self->profile_tools, profile != NULL);
}
