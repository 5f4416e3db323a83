#include "ui/doctor-dialog.h"

#include "capture/doctor.h"
#include "ui/widgets.h"

/* Shared by the worker and the steps on their way to the main thread. */
typedef struct {
    SwoopConfig config;
    GCancellable *closed;
    GtkWidget *list; /* valid until `closed` is cancelled */
    GtkWidget *spinner;
} Check;

typedef struct {
    Check *check;
    char *title; /* NULL after the last step */
    char *detail;
    SwoopStepResult result;
} Step;

static void check_clear(gpointer data)
{
    swoop_config_clear(&((Check *)data)->config);
    g_object_unref(((Check *)data)->closed);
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
    GtkWidget *row = swoop_row_new(step->title, step->detail);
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
    if (open && step->title == NULL)
        gtk_widget_hide(step->check->spinner);
    if (step->title == NULL)
        g_application_release(g_application_get_default());

    g_atomic_rc_box_release_full(step->check, check_clear);
    g_free(step->title);
    g_free(step->detail);
    g_free(step);
    return G_SOURCE_REMOVE;
}

static void post_step(const char *title, SwoopStepResult result, const char *detail, gpointer check)
{
    Step step = {g_atomic_rc_box_acquire(check), g_strdup(title), g_strdup(detail), result};
    g_idle_add(show_step, g_memdup2(&step, sizeof step));
}

static gpointer run_check(gpointer data)
{
    Check *check = data;
    swoop_doctor_run(&check->config, NULL, post_step, check, check->closed);
    post_step(NULL, SWOOP_STEP_PASSED, NULL, check);
    g_atomic_rc_box_release_full(check, check_clear);
    return NULL;
}

void swoop_doctor_dialog_show(GtkWindow *parent, const SwoopConfig *config)
{
    Check *check = g_atomic_rc_box_new(Check);
    *check = (Check){swoop_config_copy(config), g_cancellable_new(), swoop_list_new(),
                     g_object_new(GTK_TYPE_SPINNER, "spinning", TRUE, NULL)};
    GtkWidget *column =
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 18, check->list, check->spinner, NULL);
    g_object_set(column, "margin-top", 18, "margin-bottom", 18, "margin-start", 18, "margin-end",
                 18, NULL);
    GtkWidget *content = swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, adw_header_bar_new(),
                                       swoop_scrolled_new(column), NULL);
    GtkWindow *window =
        g_object_new(ADW_TYPE_WINDOW, "title", "Check Set-up", "transient-for", parent, "modal",
                     TRUE, "destroy-with-parent", TRUE, "default-width", 620, "default-height", 600,
                     "content", content, NULL);
    g_signal_connect_object(window, "unrealize", G_CALLBACK(g_cancellable_cancel), check->closed,
                            G_CONNECT_SWAPPED);
    gtk_window_present(window);

    /* The program must not end while the check has the target set up. */
    g_application_hold(g_application_get_default());
    g_thread_unref(g_thread_new("swoop-doctor", run_check, check));
}
