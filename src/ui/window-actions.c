#include <glib/gstdio.h>
#include <string.h>

#include "model/session-file.h"
#include "ui/choosers.h"
#include "ui/doctor-dialog.h"
#include "ui/history.h"
#include "ui/roots-dialog.h"
#include "ui/widgets.h"
#include "ui/window-private.h"

static gboolean is_idle(SwoopWindow *self)
{
    return swoop_document_state(self->document) == SWOOP_DOCUMENT_IDLE;
}

/* Record and Check repeat the demo while that is what the window shows. */
static const SwoopConfig *live_config(SwoopWindow *self)
{
    const SwoopConfig *last = swoop_document_config(self->document);
    gboolean on_demo =
        swoop_document_path(self->document) != NULL && g_strcmp0(last->probe, "demo") == 0;
    return on_demo ? last : swoop_setup_config(self->setup);
}

static void use_elves(gpointer window, char **elves, gboolean option)
{
    SwoopWindow *self = window;
    swoop_setup_set_elves(self->setup, elves);
    if (swoop_document_path(self->document) == NULL)
        return;

    /* Samples are stored as addresses, so what has been recorded can be read through this ELF. */
    SwoopConfig config = *swoop_document_config(self->document);
    config.elves = elves;
    config.save_raw = NULL;
    if (swoop_document_snapshot(self->document) != NULL) {
        config.file = (char *)swoop_document_path(self->document);
        config.probe = config.stream = NULL;
    }
    swoop_document_start(self->document, &config);
}

static gboolean is_elf(const char *path)
{
    char magic[4] = {0};
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_fopen(path, "rbe") : NULL;
    gboolean matches = file != NULL && fread(magic, sizeof magic, 1, file) == 1 &&
                       memcmp(magic, "\177ELF", 4) == 0;
    if (file != NULL)
        fclose(file);
    return matches;
}

static void open_paths(gpointer window, char **paths, gboolean option)
{
    SwoopWindow *self = window;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    SwoopConfig config = *swoop_setup_config(self->setup);
    for (; *paths != NULL; paths++) {
        if (is_elf(*paths))
            g_strv_builder_add(builder, *paths);
        else
            config.file = *paths;
    }
    g_auto(GStrv) elves = g_strv_builder_end(builder);
    if (config.file == NULL) {
        use_elves(self, elves, FALSE);
        return;
    }
    if (elves[0] != NULL || swoop_capture_is_session(config.file)) /* a session brings its own */
        config.elves = elves;
    config.probe = config.stream = NULL;
    swoop_document_start(self->document, &config);
}

static void on_record(SwoopWindow *self, GVariant *parameter)
{
    if (swoop_document_state(self->document) == SWOOP_DOCUMENT_RECORDING) {
        swoop_document_stop(self->document);
        return;
    }
    SwoopConfig config = *live_config(self);
    config.save_raw = NULL;
    swoop_document_start(self->document, &config);
}

static void on_cancel(SwoopWindow *self, GVariant *parameter)
{
    swoop_document_stop(self->document);
}

static void on_demo(SwoopWindow *self, GVariant *parameter)
{
    const SwoopConfig *chosen = swoop_setup_config(self->setup);
    swoop_document_start(self->document,
                         &(SwoopConfig){.probe = "demo",
                                        .mode = chosen->mode,
                                        .interval_cycles = chosen->interval_cycles});
}

static void on_home(SwoopWindow *self, GVariant *parameter)
{
    swoop_document_close(self->document);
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

static void save_to(gpointer window, char **paths, gboolean with_sources)
{
    SwoopWindow *self = window;

    /* The chooser asked about replacing the name as typed, not about the one with the suffix. */
    gboolean as_typed = g_str_has_suffix(paths[0], SWOOP_SESSION_SUFFIX);
    g_autofree char *path = g_strconcat(paths[0], as_typed ? "" : SWOOP_SESSION_SUFFIX, NULL);
    if (swoop_document_state(self->document) == SWOOP_DOCUMENT_RECORDING)
        swoop_toast(self->pages, "The session will get this name when the recording stops");
    swoop_document_save_as(self->document, path, as_typed, with_sources);
}

static void on_save_as(SwoopWindow *self, GVariant *parameter)
{
    const char *path = swoop_document_path(self->document);
    g_autofree char *stem =
        swoop_history_is_unsaved(path) ? g_strdup("profile") : g_filename_display_basename(path);
    char *dot = strrchr(stem, '.');
    if (dot != NULL)
        *dot = '\0';
    g_autofree char *name = g_strconcat(stem, SWOOP_SESSION_SUFFIX, NULL);
    swoop_choose(self,
                 &(SwoopChooser){"Save Session As", GTK_FILE_CHOOSER_ACTION_SAVE, .name = name,
                                 .filter_name = "Swoop Sessions",
                                 .patterns = "*" SWOOP_SESSION_SUFFIX,
                                 .option = "Include the sampled source files"},
                 save_to);
}

static void on_source_roots(SwoopWindow *self, GVariant *parameter)
{
    GtkWindow *dialog =
        swoop_roots_dialog_new(GTK_WINDOW(self), swoop_document_snapshot(self->document)->profile);
    gtk_window_present(dialog);
}

static void on_doctor(SwoopWindow *self, GVariant *parameter)
{
    swoop_doctor_dialog_show(GTK_WINDOW(self), live_config(self));
}

static void on_about(SwoopWindow *self, GVariant *parameter)
{
    adw_show_about_window(GTK_WINDOW(self), "application-name", "Swoop", "application-icon",
                          SWOOP_APP_ID, "version", SWOOP_VERSION, "comments",
                          "A profiler for Arm Cortex-M firmware", "license-type",
                          GTK_LICENSE_GPL_2_0, NULL);
}

static void on_quit(SwoopWindow *self, GVariant *parameter)
{
    gtk_window_close(GTK_WINDOW(self));
}

static gboolean has_profile(SwoopWindow *self)
{
    return swoop_document_snapshot(self->document) != NULL;
}

static gboolean can_save(SwoopWindow *self)
{
    return has_profile(self) && swoop_document_state(self->document) != SWOOP_DOCUMENT_SAVING;
}

typedef struct {
    const char *name;
    void (*activate)(SwoopWindow *self, GVariant *parameter);
    const char *key;
    gboolean (*is_enabled)(SwoopWindow *self);
    const char *parameter_type;
} Action;

static const Action actions[] = {
    {"record", on_record, "<Control>r"},
    {"cancel", on_cancel},
    {"demo", on_demo},
    {"home", on_home, "<Alt>Home", is_idle},
    {"open", on_open, "<Control>o"},
    {"open-path", on_open_path, .parameter_type = "ay"},
    {"choose-elf", on_choose_elf, "<Control>e"},
    {"save-as", on_save_as, "<Control>s", can_save},
    {"source-roots", on_source_roots, "<Control>comma", has_profile},
    {"doctor", on_doctor, "<Control>d", is_idle},
    {"about", on_about},
    {"quit", on_quit, "<Control>q"},
};

void swoop_window_enable_actions(SwoopWindow *self)
{
    for (const Action *action = actions; action < actions + G_N_ELEMENTS(actions); action++)
        if (action->is_enabled != NULL)
            g_simple_action_set_enabled(
                G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), action->name)),
                action->is_enabled(self));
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

void swoop_window_add_actions(SwoopWindow *self, GtkApplication *application)
{
    for (const Action *action = actions; action < actions + G_N_ELEMENTS(actions); action++) {
        g_autoptr(GSimpleAction) simple =
            g_simple_action_new(action->name, (const GVariantType *)action->parameter_type);
        g_autofree char *detailed = g_strconcat("win.", action->name, NULL);
        g_signal_connect_swapped(simple, "activate", G_CALLBACK(action->activate), self);
        g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(simple));
        if (action->key != NULL)
            gtk_application_set_accels_for_action(application, detailed,
                                                  (const char *[]){action->key, NULL});
    }

    GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(target), GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(target));
}
