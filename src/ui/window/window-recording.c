/* Starting and steering a recording, and the remedies that banners offer. */
#include "target/coresight/interval.h"
#include "ui/dialogs/doctor-dialog.h"
#include "ui/dialogs/options-dialog.h"
#include "ui/document/history.h"
#include "ui/document/wording.h"
#include "ui/widgets/widgets.h"
#include "ui/window/window-private.h"

#define UNDO_S 10

static void start(SwoopWindow *self, const SwoopConfig *config)
{
    g_autoptr(SwoopControl) control = swoop_control_new();
    SwoopConfig steered = *config;
    steered.control = control;
    self->open_job++;
    self->has_unchosen_images = FALSE;
    swoop_options_model_set_demo(self->options, g_strcmp0(config->probe, "demo") == 0);
    swoop_options_model_remember(self->options);
    swoop_document_start(self->document, &steered);
}

/* The consent lasts for this run only: tomorrow the board may be driving a motor. */
static gboolean halts_accepted;

static void on_halts_answered(SwoopWindow *self, const char *response, GObject *dialog)
{
    if (g_str_equal(response, "record")) {
        halts_accepted = TRUE;
        start(self, g_object_get_data(dialog, "config"));
    } else if (!self->closing) { /* the choices go back to those of what is shown */
        swoop_options_model_set_demo(
            self->options,
            swoop_document_path(self->document) != NULL &&
                g_strcmp0(swoop_document_config(self->document)->probe, "demo") == 0);
    }
}

static void config_free(gpointer config)
{
    swoop_config_clear(config);
    g_free(config);
}

static void warn_of_halts(SwoopWindow *self, const SwoopConfig *config)
{
    AdwMessageDialog *dialog =
        swoop_message_dialog_new(self, "Halt the Core for Each Sample?", SWOOP_STACKS_CAUTION);
    adw_message_dialog_add_responses(dialog, "cancel", "_Cancel", "record", "_Record Call Stacks",
                                     NULL);
    adw_message_dialog_set_response_appearance(dialog, "record", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_default_response(dialog, "cancel");
    SwoopConfig copy = swoop_config_copy(config);
    g_object_set_data_full(G_OBJECT(dialog), "config", g_memdup2(&copy, sizeof copy), config_free);
    SWOOP_CONNECT(dialog, "response", on_halts_answered, self);
    gtk_window_present(GTK_WINDOW(self)); /* at the program's start, it has not been shown yet */
    gtk_window_present(GTK_WINDOW(dialog));
}

void swoop_window_record(SwoopWindow *self, const SwoopConfig *config)
{
    g_autoptr(GError) error = NULL;
    if (!swoop_config_check(config, &error)) {
        g_autofree char *message = swoop_word_for_window(error->message);
        swoop_alert(self, "Cannot Record", message);
    } else if (swoop_mode_has(config->mode, SWOOP_TRAIT_HALTS) && !halts_accepted) {
        warn_of_halts(self, config);
    } else {
        start(self, config);
    }
}

void swoop_window_go_on(SwoopWindow *self)
{
    void (*waiting)(SwoopWindow *) = self->when_free;
    if (waiting == NULL || swoop_setup_is_listing(self->setup) || swoop_window_is_recording(self))
        return;
    self->when_free = NULL;
    waiting(self);
}

/* The header names the images of an opened file, so a recording is to use those. They are chosen
 * only when a recording is prepared, since looking at a file must not change what is remembered. */
void swoop_window_choose_shown_images(SwoopWindow *self)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    if (snapshot == NULL || !self->has_unchosen_images ||
        g_strcmp0(swoop_options_model_config(self->options)->probe, "demo") == 0)
        return;
    self->has_unchosen_images = FALSE;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < swoop_program_image_count(snapshot->profile->program); i++) {
        gint64 offset;
        SwoopImage *image = swoop_program_image(snapshot->profile->program, i, &offset);
        g_autofree char *text =
            offset == 0 ? g_strdup(swoop_image_path(image))
                        : g_strdup_printf("%s@%s0x%" G_GINT64_MODIFIER "x", swoop_image_path(image),
                                          offset < 0 ? "-" : "",
                                          offset < 0 ? -(guint64)offset : (guint64)offset);
        g_strv_builder_add(builder, text);
    }
    g_auto(GStrv) elves = g_strv_builder_end(builder);
    if (elves[0] != NULL)
        swoop_options_model_set_elves(self->options, elves);
}

static void record_as_chosen(SwoopWindow *self)
{
    swoop_window_choose_shown_images(self);
    g_auto(SwoopConfig) config = swoop_options_model_for_recording(self->options);
    swoop_window_record(self, &config);
}

static void on_record_anew(SwoopWindow *self, GVariant *parameter)
{
    if (swoop_setup_is_listing(self->setup))
        self->when_free = record_as_chosen;
    else
        record_as_chosen(self);
}

/* The choice goes into this one recording's config, and so is never repeated. */
static void reset_and_record(SwoopWindow *self)
{
    swoop_window_choose_shown_images(self);
    g_auto(SwoopConfig) config = swoop_options_model_for_recording(self->options);
    config.from_reset = TRUE;
    swoop_window_record(self, &config);
}

static void on_reset_and_record(SwoopWindow *self, GVariant *parameter)
{
    self->when_free = reset_and_record;
    if (swoop_window_is_recording(self))
        swoop_document_stop(self->document);
    swoop_window_go_on(self);
}

static void on_cancel(SwoopWindow *self, GVariant *parameter)
{
    swoop_document_stop(self->document);
}

static void on_record(SwoopWindow *self, GVariant *parameter)
{
    if (swoop_window_is_recording(self))
        swoop_document_stop(self->document);
    else
        on_record_anew(self, NULL);
}

static void on_demo(SwoopWindow *self, GVariant *parameter)
{
    swoop_options_model_set_demo(self->options, TRUE);
    record_as_chosen(self);
}

static gboolean is_frozen(SwoopWindow *self)
{
    return swoop_document_is_frozen(self->document);
}

static void on_freeze(SwoopWindow *self, GVariant *parameter)
{
    swoop_document_set_frozen(self->document, !is_frozen(self));
}

/* A session that has a name is the user's file, and standard input cannot be read twice. */
static gboolean can_clear(SwoopWindow *self)
{
    SwoopDocumentState state = swoop_document_state(self->document);
    return swoop_document_snapshot(self->document) != NULL &&
           swoop_history_is_unsaved(swoop_document_path(self->document)) &&
           (state == SWOOP_DOCUMENT_IDLE ||
            (state == SWOOP_DOCUMENT_RECORDING &&
             g_strcmp0(swoop_document_config(self->document)->stream, "-") != 0));
}

static void on_undo_clear(SwoopWindow *self, GObject *toast)
{
    g_autofree char *path = g_object_steal_data(toast, "path");
    if (path == NULL)
        return;
    swoop_history_hide(path, FALSE);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.open-path", "^ay", path);
}

static void on_clear_stands(SwoopWindow *self, GObject *toast)
{
    const char *path = g_object_get_data(toast, "path");
    if (path != NULL && !self->closing && g_strcmp0(path, swoop_document_path(self->document)) != 0)
        swoop_history_discard(path);
}

/* The old samples keep their file for as long as they can be brought back. */
static void on_clear(SwoopWindow *self, GVariant *parameter)
{
    AdwToast *toast =
        g_object_new(ADW_TYPE_TOAST, "title", "Samples cleared", "button-label", "_Undo", "timeout",
                     UNDO_S, "priority", ADW_TOAST_PRIORITY_HIGH, NULL);
    g_object_set_data_full(G_OBJECT(toast), "path", g_strdup(swoop_document_path(self->document)),
                           g_free);
    SWOOP_CONNECT(toast, "button-clicked", on_undo_clear, self);
    SWOOP_CONNECT(toast, "dismissed", on_clear_stands, self);
    adw_toast_overlay_add_toast(self->toasts, toast);
    swoop_history_hide(swoop_document_path(self->document), TRUE);
    if (!swoop_window_is_recording(self)) {
        gtk_widget_activate_action(GTK_WIDGET(self), "win.home", NULL);
        return;
    }
    SwoopConfig config = *swoop_document_config(self->document);
    config.save_raw = NULL;
    config.resume = config.from_reset = FALSE;
    config.watches =
        config.stream == NULL ? swoop_options_model_config(self->options)->watches : NULL;
    if (swoop_control_asked_rate(config.control) > 0)
        config.rate_hz = swoop_control_asked_rate(config.control);
    start(self, &config);
}

static gboolean is_halted(SwoopWindow *self)
{
    SwoopControl *control = swoop_document_config(self->document)->control;
    return swoop_window_is_recording(self) && control != NULL &&
           swoop_control_state(control).halted;
}

static void on_resume(SwoopWindow *self, GVariant *parameter)
{
    swoop_control_resume(swoop_document_config(self->document)->control);
}

static gboolean can_inspect_fault(SwoopWindow *self)
{
    SwoopControl *control = swoop_document_config(self->document)->control;
    return swoop_window_is_recording(self) && control != NULL &&
           swoop_control_state(control).can_inspect;
}

static void on_inspect_fault(SwoopWindow *self, GVariant *parameter)
{
    swoop_control_inspect(swoop_document_config(self->document)->control);
}

static void inspect_board(SwoopWindow *self)
{
    swoop_window_choose_shown_images(self);
    g_auto(SwoopConfig) config = swoop_options_model_for_recording(self->options);
    g_clear_pointer(&config.mode, g_free); /* no mode's caution applies */
    config.only_inspects = TRUE;
    swoop_window_record(self, &config);
}

static void on_inspect_board(SwoopWindow *self, GVariant *parameter)
{
    if (swoop_setup_is_listing(self->setup))
        self->when_free = inspect_board;
    else
        inspect_board(self);
}

/* How the samples shown were taken, if it was through a probe and in this window; else NULL. */
static const SwoopSettings *probe_settings(SwoopWindow *self)
{
    const SwoopConfig *config = swoop_document_config(self->document);
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    return snapshot != NULL && config->file == NULL && config->stream == NULL
               ? &snapshot->profile->settings
               : NULL;
}

static gboolean used_swo(SwoopWindow *self)
{
    const SwoopSettings *settings = probe_settings(self);
    return settings != NULL && swoop_mode_has(settings->mode, SWOOP_TRAIT_SWO);
}

static gboolean can_sample_less(SwoopWindow *self)
{
    return used_swo(self) && probe_settings(self)->interval_cycles < SWOOP_LONGEST_INTERVAL;
}

static void on_sample_less(SwoopWindow *self, GVariant *parameter)
{
    guint cycles = MIN(2 * probe_settings(self)->interval_cycles, SWOOP_LONGEST_INTERVAL);
    while (!swoop_interval_check(cycles, NULL))
        cycles++;
    g_autofree char *text = g_strdup_printf("%u", cycles);
    swoop_options_model_set(self->options, "interval", text);
    record_as_chosen(self);
}

static void on_poll(SwoopWindow *self, GVariant *parameter)
{
    swoop_options_model_set_mode(self->options, SWOOP_MODE_POLLING);
    record_as_chosen(self);
}

static void check_set_up(SwoopWindow *self)
{
    swoop_doctor_dialog_show(GTK_WINDOW(self), swoop_options_model_config(self->options));
}

static gboolean can_check(SwoopWindow *self)
{
    return swoop_options_model_config(self->options)->stream == NULL;
}

/* The check needs the probe to itself. */
static void on_doctor(SwoopWindow *self, GVariant *parameter)
{
    swoop_window_choose_shown_images(self);
    self->when_free = check_set_up;
    if (swoop_window_is_recording(self))
        swoop_document_stop(self->document);
    swoop_window_go_on(self);
}

static gboolean was_live(SwoopWindow *self)
{
    return swoop_document_config(self->document)->file == NULL;
}

static gboolean has_ended(SwoopWindow *self)
{
    return was_live(self) && !swoop_window_is_recording(self);
}

static gboolean can_check_this(SwoopWindow *self)
{
    return probe_settings(self) != NULL && can_check(self);
}

static void on_options(SwoopWindow *self, GVariant *parameter)
{
    swoop_window_choose_shown_images(self);
    swoop_options_dialog_show(GTK_WINDOW(self), self->options,
                              swoop_document_path(self->document) != NULL);
}

const SwoopWindowAction swoop_window_recording_actions[] = {
    {"record", on_record},
    {"record-anew", on_record_anew},
    {"reset-and-record", on_reset_and_record, can_check},
    {"cancel", on_cancel},
    {"demo", on_demo},
    {"freeze", on_freeze, swoop_window_is_recording, .is_on = is_frozen},
    {"clear", on_clear, can_clear},
    {"options", on_options},
    {"doctor", on_doctor, can_check},
    {"inspect-board", on_inspect_board, can_check},
    {"inspect-fault", on_inspect_fault, can_inspect_fault},

    /* Enabled only where they can mend the session that is shown. */
    {"mend-resume", on_resume, is_halted},
    {"mend-sample-less", on_sample_less, can_sample_less},
    {"mend-poll", on_poll, used_swo},
    {"mend-again", on_record_anew, has_ended},
    {"mend-check", on_doctor, can_check_this},
    {"mend-options", on_options, was_live},
    {NULL},
};
