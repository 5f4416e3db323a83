#include "ui/dialogs/doctor-dialog.h"

#include <glib/gstdio.h>

#include "capture/doctor.h"
#include "ui/dialogs/dialog.h"
#include "ui/document/wording.h"
#include "ui/widgets/choosers.h"

G_DECLARE_FINAL_TYPE(SwoopDoctorDialog, swoop_doctor_dialog, SWOOP, DOCTOR_DIALOG, SwoopDialog)

struct _SwoopDoctorDialog {
    SwoopDialog parent_instance;
    GtkWidget *steps, *save, *logs_all;

    /* These are the worker's for as long as `save` is insensitive. */
    SwoopConfig config;
    gboolean with_firmware;
    char *replay; /* the log to replay in place of a check, or NULL */
    char *log;    /* the text of the last check's log; NULL if it could not be written */
};

G_DEFINE_FINAL_TYPE(SwoopDoctorDialog, swoop_doctor_dialog, SWOOP_TYPE_DIALOG)

typedef struct {
    SwoopDoctorDialog *dialog;
    char *title; /* NULL after the last step */
    char *detail;
    SwoopStepResult result;
} Step;

static void add_row(const Step *step)
{
    static const struct {
        const char *icon, *css_class, *name;
    } looks[] = {
        [SWOOP_STEP_PASSED] = {"object-select-symbolic", "success", "Passed"},
        [SWOOP_STEP_WARNED] = {"dialog-warning-symbolic", "warning", "Warning"},
        [SWOOP_STEP_FAILED] = {"dialog-error-symbolic", "error", "Failed"},
    };
    g_autofree char *detail = swoop_word_for_window(step->detail != NULL ? step->detail : "");
    GtkWidget *row = swoop_row_new(step->title, detail);
    GtkWidget *icon = gtk_image_new_from_icon_name(looks[step->result].icon);
    gtk_widget_add_css_class(icon, looks[step->result].css_class);
    swoop_set_accessible_name(icon, looks[step->result].name);
    adw_action_row_add_prefix(ADW_ACTION_ROW(row), icon);
    gtk_list_box_append(GTK_LIST_BOX(step->dialog->steps), row);
}

static gboolean show_step(gpointer data)
{
    g_autofree Step *step = data;
    if (step->title != NULL) {
        add_row(step);
    } else {
        gtk_widget_set_sensitive(step->dialog->save, TRUE);
        g_object_unref(step->dialog);
        g_application_release(g_application_get_default());
    }
    g_free(step->title);
    g_free(step->detail);
    return G_SOURCE_REMOVE;
}

static void post_step(const char *title, SwoopStepResult result, const char *detail, gpointer self)
{
    Step step = {self, g_strdup(title), g_strdup(detail), result};
    /* At idle priority it would wait for ever behind a spinner whose frames are slow. */
    g_idle_add_full(G_PRIORITY_DEFAULT, show_step, g_memdup2(&step, sizeof step), NULL);
}

static void check(SwoopDoctorDialog *self)
{
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("swoop-doctor-XXXXXX.log", &path, NULL);
    g_clear_pointer(&self->log, g_free);
    swoop_doctor_run(&self->config, path, self->with_firmware, post_step, self,
                     swoop_dialog_closed(self));
    if (descriptor < 0)
        return;
    g_close(descriptor, NULL);
    g_file_get_contents(path, &self->log, NULL, NULL);
    g_unlink(path);
}

static gpointer work(gpointer data)
{
    SwoopDoctorDialog *self = data;
    g_autofree char *replay = g_steal_pointer(&self->replay);
    g_autoptr(GError) error = NULL;
    g_autofree char *summary = replay != NULL ? swoop_doctor_replay(replay, &error) : NULL;
    if (replay == NULL)
        check(self);
    else
        post_step("Replay", summary != NULL ? SWOOP_STEP_PASSED : SWOOP_STEP_FAILED,
                  summary != NULL ? g_strchomp(summary) : error->message, self);
    post_step(NULL, SWOOP_STEP_PASSED, NULL, self);
    return NULL;
}

/* The program must not end while the check has the target set up. */
static void start_check(SwoopDoctorDialog *self)
{
    swoop_list_clear(self->steps);
    gtk_widget_set_sensitive(self->save, FALSE);
    self->with_firmware = gtk_switch_get_active(GTK_SWITCH(self->logs_all));
    g_application_hold(g_application_get_default());
    g_thread_unref(g_thread_new("swoop-doctor", work, g_object_ref(self)));
}

static void replay(gpointer self, char **paths, gboolean option)
{
    SWOOP_DOCTOR_DIALOG(self)->replay = g_strdup(paths[0]);
    start_check(self);
}

static void on_replay(SwoopDoctorDialog *self)
{
    swoop_choose(self, &(SwoopChooser){"Replay a Log", GTK_FILE_CHOOSER_ACTION_OPEN}, replay);
}

static void save_log(gpointer dialog, char **paths, gboolean option)
{
    SwoopDoctorDialog *self = dialog;
    g_autoptr(GError) error = NULL;
    SwoopConfig with_log = self->config; /* so that the log cannot replace an ELF */
    with_log.output = paths[0];
    if (self->log != NULL && swoop_config_check(&with_log, &error) &&
        g_file_set_contents(paths[0], self->log, -1, &error))
        swoop_toast(self->steps, "Log saved");
    else
        swoop_alert(self, "The Log Was Not Saved",
                    error != NULL ? error->message : "The temporary folder cannot be written.");
}

static void on_save(SwoopDoctorDialog *self)
{
    swoop_choose(
        self,
        &(SwoopChooser){"Save the Log", GTK_FILE_CHOOSER_ACTION_SAVE, .name = "swoop-doctor.log"},
        save_log);
}

void swoop_doctor_dialog_show(GtkWindow *parent, const SwoopConfig *config)
{
    SwoopDoctorDialog *self =
        g_object_new(swoop_doctor_dialog_get_type(), "transient-for", parent, NULL);
    self->config = swoop_config_copy(config);
    self->config.force = TRUE;
    start_check(self);
    gtk_window_present(GTK_WINDOW(self));
}

static void finalize(GObject *object)
{
    swoop_config_clear(&SWOOP_DOCTOR_DIALOG(object)->config);
    g_free(SWOOP_DOCTOR_DIALOG(object)->log);
    G_OBJECT_CLASS(swoop_doctor_dialog_parent_class)->finalize(object);
}

static void swoop_doctor_dialog_class_init(SwoopDoctorDialogClass *class)
{
    GtkWidgetClass *widget = swoop_class_set_template(class, "doctor-dialog");
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_bind_template_child(widget, SwoopDoctorDialog, steps);
    gtk_widget_class_bind_template_child(widget, SwoopDoctorDialog, save);
    gtk_widget_class_bind_template_child(widget, SwoopDoctorDialog, logs_all);
    gtk_widget_class_bind_template_callback(widget, start_check);
    gtk_widget_class_bind_template_callback(widget, on_replay);
    gtk_widget_class_bind_template_callback(widget, on_save);
}

static void swoop_doctor_dialog_init(SwoopDoctorDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
