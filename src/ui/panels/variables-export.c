#include "ui/panels/variables-export.h"

#include "export/report/variables-report.h"
#include "import/inputs.h"
#include "model/selection/condition.h"
#include "ui/document/wording.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/widgets.h"

#define JOB_KEY "variables-export"

typedef struct {
    SwoopDocument *document;
    char *name;
    char *path;
    char *input;
} Job;

static void job_free(gpointer data)
{
    Job *job = data;
    g_free(job->name);
    g_free(job->path);
    g_free(job->input);
    g_free(job);
}

static gboolean write_table(SwoopSession *session, const SwoopQuery *query, SwoopSink *out,
                            GError **error)
{
    g_autoptr(SwoopVariables) variables = swoop_variables_new(session, query, error);
    if (variables == NULL)
        return FALSE;
    g_autofree char *text = swoop_variables_csv(variables, G_MAXUINT);
    swoop_sink_print(out, text);
    return swoop_sink_finish(out, error);
}

static gboolean write_csv(const Job *job, SwoopSession *session, const SwoopSnapshot *snapshot,
                          GError **error)
{
    const SwoopProfile *profile = snapshot->profile;
    if (!swoop_check_spares_inputs(job->path, job->input, profile->settings.mode, profile->program,
                                   error))
        return FALSE;
    g_autoptr(SwoopSink) out =
        swoop_sink_open(job->path, TRUE, NULL, error); /* the chooser asked */
    if (out == NULL)
        return FALSE;
    if (job->name == NULL)
        return write_table(session, &snapshot->query, out, error);
    SwoopValuesJob values = {session, &snapshot->query,
                             swoop_session_find_variable(session, job->name, error),
                             SWOOP_VALUES_CSV, G_MAXUINT64};
    return values.variable != NULL && swoop_values_write(&values, out, error);
}

static void export_from_session(GTask *task, SwoopSession *session, const SwoopSnapshot *snapshot)
{
    GError *error = NULL;
    if (write_csv(g_task_get_task_data(task), session, snapshot, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_exported(GObject *object, GAsyncResult *task, gpointer data)
{
    g_autoptr(GtkWidget) owner = data;
    const Job *job = g_task_get_task_data(G_TASK(task));
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_filename_display_basename(job->path);
    g_autofree char *text = g_task_propagate_boolean(G_TASK(task), &error)
                                ? g_strconcat("Exported ", name, NULL)
                                : swoop_word_for_window(error->message);
    if (gtk_widget_get_root(owner) == NULL)
        return;
    if (error != NULL)
        swoop_alert(owner, "Nothing Was Exported", text);
    else
        swoop_toast(owner, text);
}

static void on_chosen(gpointer owner, char **paths, gboolean option)
{
    Job *job = g_object_steal_data(owner, JOB_KEY);
    if (job == NULL)
        return;
    job->path = g_strdup(paths[0]);
    job->input = g_strdup(swoop_document_path(job->document));
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_exported, g_object_ref(owner));
    g_task_set_task_data(task, job, job_free);
    swoop_document_run_task(job->document, task, export_from_session);
}

void swoop_variables_export(GtkWidget *owner, SwoopDocument *document, const char *name)
{
    g_object_set_data_full(G_OBJECT(owner), JOB_KEY, SWOOP_NEW(Job, document, g_strdup(name)),
                           job_free);
    g_autofree char *stem = g_strcanon(g_strdup(name != NULL ? name : "variables"),
                                       G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
    g_autofree char *file = g_strconcat(stem, ".csv", NULL);
    swoop_choose(owner,
                 &(SwoopChooser){"Export as CSV", GTK_FILE_CHOOSER_ACTION_SAVE, .name = file,
                                 .filter_name = "CSV Files", .patterns = "*.csv"},
                 on_chosen);
}
