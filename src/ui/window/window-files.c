/* Opening, dropping and saving. */
#include <string.h>

#include "model/file/session-file.h"
#include "ui/dialogs/export-dialog.h"
#include "ui/dialogs/reading-dialog.h"
#include "ui/document/history.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/widgets.h"
#include "ui/window/window-private.h"

/* Samples are stored as addresses, so what has been recorded can be read through other images. */
static void on_apply_images(SwoopWindow *self, GVariant *parameter)
{
    const char *path = swoop_document_path(self->document);
    if (path == NULL)
        return;
    SwoopConfig config = *swoop_document_config(self->document);
    /* How the samples were taken or read does not apply to the session that now holds them. */
    if (swoop_document_snapshot(self->document) != NULL && g_strcmp0(config.file, path) != 0)
        config = (SwoopConfig){.file = (char *)path, .source_rules = config.source_rules};
    config.elves = swoop_options_model_config(self->options)->elves;
    config.save_raw = NULL;
    config.resume = config.from_reset = FALSE;
    swoop_document_start(self->document, &config);
}

static void use_elves(gpointer window, char **elves, gboolean option)
{
    SwoopWindow *self = window;
    swoop_options_model_set_demo(self->options, FALSE);
    swoop_options_model_set_elves(self->options, elves);
    on_apply_images(self, NULL);
}

/* What some files turn out to be. Even their first bytes can be slow to come. */
typedef struct {
    guint job;
    char **paths;
    char **elves;
    const char *file;
    gboolean is_session;
} Opening;

static void opening_free(gpointer data)
{
    Opening *opening = data;
    g_strfreev(opening->paths);
    g_strfreev(opening->elves);
    g_free(opening);
}

static void sort_in_thread(GTask *task, gpointer window, gpointer data, GCancellable *unused)
{
    Opening *opening = data;
    opening->elves = swoop_capture_sort_files(opening->paths, &opening->file);
    opening->is_session = opening->file != NULL && swoop_capture_is_session(opening->file);
    g_task_return_boolean(task, TRUE);
}

static void on_sorted(GObject *window, GAsyncResult *result, gpointer unused)
{
    SwoopWindow *self = SWOOP_WINDOW(window);
    const Opening *opening = g_task_get_task_data(G_TASK(result));
    if (self->closing || opening->job != self->open_job)
        return;
    if (opening->file == NULL) {
        use_elves(self, opening->elves, FALSE);
        return;
    }

    /* A session brings its own images. A raw capture is taken to be of the chosen firmware. */
    swoop_options_model_set_demo(self->options, FALSE);
    const SwoopConfig *chosen = swoop_options_model_config(self->options);
    gboolean as_chosen = opening->elves[0] == NULL && !opening->is_session;
    swoop_document_start(
        self->document, &(SwoopConfig){.file = (char *)opening->file,
                                       .elves = as_chosen ? chosen->elves : opening->elves,
                                       .source_rules = chosen->source_rules,
                                       .stack_limit = chosen->stack_limit,
                                       .clock_hz = as_chosen ? chosen->clock_hz : 0,
                                       .interval_cycles = as_chosen ? chosen->interval_cycles : 0});
}

static void open_paths(gpointer window, char **paths, gboolean option)
{
    Opening opening = {++SWOOP_WINDOW(window)->open_job, g_strdupv(paths)};
    g_autoptr(GTask) task = g_task_new(window, NULL, on_sorted, NULL);
    g_task_set_task_data(task, g_memdup2(&opening, sizeof opening), opening_free);
    g_task_run_in_thread(task, sort_in_thread);
}

static void on_open(SwoopWindow *self, GVariant *parameter)
{
    swoop_choose(self, &(SwoopChooser){"Open a Session or Capture", GTK_FILE_CHOOSER_ACTION_OPEN},
                 open_paths);
}

static void on_open_path(SwoopWindow *self, GVariant *path)
{
    open_paths(self, (char *[]){(char *)g_variant_get_bytestring(path), NULL}, FALSE);
}

static void on_choose_elf(SwoopWindow *self, GVariant *parameter)
{
    swoop_choose(
        self,
        &(SwoopChooser){"Choose the Firmware’s ELF", GTK_FILE_CHOOSER_ACTION_OPEN, .several = TRUE},
        use_elves);
}

static void on_reading_options(SwoopWindow *self, GVariant *parameter)
{
    swoop_reading_dialog_show(GTK_WINDOW(self), self->document);
}

static gboolean has_capture(SwoopWindow *self)
{
    return swoop_reading_dialog_applies(self->document);
}

static void save_to(gpointer window, char **paths, gboolean with_sources)
{
    SwoopWindow *self = window;

    /* The chooser asked about replacing the name as typed, not about the one with the suffix. */
    gboolean as_typed = g_str_has_suffix(paths[0], SWOOP_SESSION_SUFFIX);
    g_autofree char *path = g_strconcat(paths[0], as_typed ? "" : SWOOP_SESSION_SUFFIX, NULL);
    if (swoop_window_is_recording(self))
        swoop_toast(self->pages, "The session will get this name when the recording stops");
    swoop_document_save_as(self->document, path, as_typed, with_sources);
}

static void on_save_as(SwoopWindow *self, GVariant *parameter)
{
    const char *path = swoop_document_path(self->document);
    g_autofree char *stem =
        swoop_history_is_unsaved(path) ? g_strdup("profile") : g_filename_display_basename(path);
    char *dot = strrchr(stem, '.');
    if (dot != NULL && dot > stem)
        *dot = '\0';
    g_autofree char *name = g_strconcat(stem, SWOOP_SESSION_SUFFIX, NULL);
    swoop_choose(self,
                 &(SwoopChooser){"Save Session As", GTK_FILE_CHOOSER_ACTION_SAVE, .name = name,
                                 .filter_name = "Swoop Sessions",
                                 .patterns = "*" SWOOP_SESSION_SUFFIX,
                                 .option = "Include the sampled source files"},
                 save_to);
}

static void on_export(SwoopWindow *self, GVariant *parameter)
{
    swoop_export_dialog_show(GTK_WIDGET(self->pages), self->document);
}

static gboolean can_save(SwoopWindow *self)
{
    return swoop_document_snapshot(self->document) != NULL &&
           swoop_document_state(self->document) != SWOOP_DOCUMENT_SAVING;
}

const SwoopWindowAction swoop_window_file_actions[] = {
    {"open", on_open},
    {"open-path", on_open_path, .parameter_type = "ay"},
    {"choose-elf", on_choose_elf},
    {"apply-images", on_apply_images},
    {"reading-options", on_reading_options, has_capture},
    {"save-as", on_save_as, can_save},
    {"export", on_export, can_save},
    {NULL},
};

void swoop_window_report_saved(SwoopWindow *self, const GError *error)
{
    if (error == NULL) {
        g_autofree char *sources = swoop_document_describe_saved_sources(self->document);
        g_autofree char *text = g_strconcat("Session saved with ", sources, NULL);
        swoop_toast(self->pages, text);
    } else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        self->closing = FALSE;
        swoop_alert(self, "The Session Was Not Saved", error->message);
    }
}

/* The start page lists the unsaved recordings, but a command line that names a source skips it. */
void swoop_window_offer_unsaved(SwoopWindow *self)
{
    g_auto(GStrv) unsaved = swoop_history_unsaved();
    if (unsaved[0] == NULL)
        return;
    AdwToast *toast = adw_toast_new("An earlier recording was never saved");
    adw_toast_set_button_label(toast, "Open It");
    adw_toast_set_action_name(toast, "win.open-path");
    adw_toast_set_action_target_value(toast, g_variant_new_bytestring(unsaved[0]));
    adw_toast_overlay_add_toast(self->toasts, toast);
}

static gboolean on_drop(SwoopWindow *self, const GValue *value)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const GSList *file = g_value_get_boxed(value); file != NULL; file = file->next)
        if (g_file_peek_path(file->data) != NULL)
            g_strv_builder_add(builder, g_file_peek_path(file->data));
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    if (paths[0] != NULL)
        open_paths(self, paths, FALSE);
    return paths[0] != NULL;
}

void swoop_window_accept_drops(SwoopWindow *self)
{
    GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(target), GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(target));
}
