#include "ui/dialogs/doctor-dialog.h"

#include <glib/gstdio.h>

#include "capture/doctor.h"
#include "ui/document/wording.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/widgets.h"

/* Shared by the worker and the steps on their way to the main thread. */
typedef struct {
    SwoopConfig config;
    GCancellable *closed;
    GtkWidget *list; /* valid until `closed` is cancelled */
    GtkWidget *spinner;
    GtkWidget *save;
    char *log; /* a temporary file, or NULL */
} Check;

typedef struct {
    Check *check;
    char *title; /* NULL after the last step */
    char *detail;
    SwoopStepResult result;
} Step;

static void check_clear(gpointer data)
{
    Check *check = data;
    swoop_config_clear(&check->config);
    g_object_unref(check->closed);
    if (check->log != NULL)
        g_unlink(check->log);
    g_free(check->log);
}

static void check_unref(gpointer check)
{
    g_atomic_rc_box_release_full(check, check_clear);
}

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
    gtk_list_box_append(GTK_LIST_BOX(step->check->list), row);
}

static gboolean show_step(gpointer data)
{
    Step *step = data;
    gboolean open = !g_cancellable_is_cancelled(step->check->closed);
    if (open && step->title != NULL)
        add_row(step);
    if (open && step->title == NULL) {
        gtk_widget_hide(step->check->spinner);
        gtk_widget_set_sensitive(step->check->save, step->check->log != NULL);
    }
    if (step->title == NULL)
        g_application_release(g_application_get_default());

    check_unref(step->check);
    g_free(step->title);
    g_free(step->detail);
    g_free(step);
    return G_SOURCE_REMOVE;
}

static void post_step(const char *title, SwoopStepResult result, const char *detail, gpointer check)
{
    Step step = {g_atomic_rc_box_acquire(check), g_strdup(title), g_strdup(detail), result};
    /* At idle priority it would wait for ever behind a spinner whose frames are slow. */
    g_idle_add_full(G_PRIORITY_DEFAULT, show_step, g_memdup2(&step, sizeof step), NULL);
}

static gpointer run_check(gpointer data)
{
    Check *check = data;
    swoop_doctor_run(&check->config, check->log, FALSE, post_step, check, check->closed);
    post_step(NULL, SWOOP_STEP_PASSED, NULL, check);
    check_unref(check);
    return NULL;
}

static void on_log_copied(GObject *file, GAsyncResult *result, gpointer data)
{
    Check *check = data;
    g_autoptr(GError) error = NULL;
    gboolean copied = g_file_copy_finish(G_FILE(file), result, &error);
    if (copied && !g_cancellable_is_cancelled(check->closed))
        swoop_toast(check->list, "Log saved");
    else if (!g_cancellable_is_cancelled(check->closed))
        swoop_alert(check->list, "The Log Was Not Saved", error->message);
    check_unref(check);
    g_application_release(g_application_get_default());
}

static void save_log(gpointer button, char **paths, gboolean option)
{
    Check *check = g_object_get_data(button, "check");
    g_autoptr(GFile) from = g_file_new_for_path(check->log);
    g_autoptr(GFile) to = g_file_new_for_path(paths[0]);
    g_application_hold(g_application_get_default());
    g_file_copy_async(from, to, G_FILE_COPY_OVERWRITE | G_FILE_COPY_TARGET_DEFAULT_PERMS,
                      G_PRIORITY_DEFAULT, NULL, NULL, NULL, on_log_copied,
                      g_atomic_rc_box_acquire(check));
}

static void on_save_clicked(GtkWidget *button)
{
    swoop_choose(
        button,
        &(SwoopChooser){"Save the Log", GTK_FILE_CHOOSER_ACTION_SAVE, .name = "swoop-doctor.log"},
        save_log);
}

/* The temporary file goes with the last reference, and widgets may outlive the program's end. */
static void on_closed(GObject *save)
{
    Check *check = g_object_get_data(save, "check");
    g_cancellable_cancel(check->closed);
    g_object_set_data(save, "check", NULL);
}

void swoop_doctor_dialog_show(GtkWindow *parent, const SwoopConfig *config)
{
    Check *check = g_atomic_rc_box_new(Check);
    *check = (Check){swoop_config_copy(config), g_cancellable_new(), swoop_list_new(),
                     g_object_new(GTK_TYPE_SPINNER, "spinning", TRUE, NULL),
                     swoop_button_new("Save Log…", NULL, NULL)};
    int descriptor = g_file_open_tmp("swoop-doctor-XXXXXX.log", &check->log, NULL);
    if (descriptor >= 0)
        g_close(descriptor, NULL);
    check->config.force = TRUE;
    g_object_set(check->save, "sensitive", FALSE, "tooltip-text",
                 "The steps and the exchange with the probe, to attach to a bug report", NULL);
    g_object_set_data_full(G_OBJECT(check->save), "check", g_atomic_rc_box_acquire(check),
                           check_unref);
    g_signal_connect(check->save, "clicked", G_CALLBACK(on_save_clicked), NULL);
    g_signal_connect(check->save, "unrealize", G_CALLBACK(on_closed), NULL);

    GtkWidget *column =
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 18, check->list, check->spinner, NULL);
    g_object_set(column, "margin-top", 18, "margin-bottom", 18, "margin-start", 18, "margin-end",
                 18, NULL);
    gtk_window_present(
        swoop_dialog_new(parent, "Check Set-up", check->save, swoop_scrolled_new(column)));

    /* The program must not end while the check has the target set up. */
    g_application_hold(g_application_get_default());
    g_thread_unref(g_thread_new("swoop-doctor", run_check, check));
}
