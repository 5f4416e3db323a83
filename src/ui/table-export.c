#include "ui/table-export.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>

#include "formats/report.h"
#include "model/error.h"
#include "model/output.h"
#include "model/units.h"
#include "ui/choosers.h"
#include "ui/widgets.h"

typedef struct {
    SwoopSnapshot *snapshot;
    const SwoopRanking *ranking;
    char *path;
    char *session_path;
} Job;

static void job_free(gpointer data)
{
    Job *job = data;
    swoop_snapshot_unref(job->snapshot);
    g_free(job->path);
    g_free(job->session_path);
    g_free(job);
}

static Job *job_new(SwoopRankView *view)
{
    Job *job = g_new0(Job, 1);
    job->snapshot = swoop_snapshot_ref(swoop_rank_view_snapshot(view));
    job->ranking = swoop_rank_view_ranking(view);
    return job;
}

static void run(gpointer view, Job *job, GTaskThreadFunc work, GAsyncReadyCallback done)
{
    g_autoptr(GTask) task = g_task_new(NULL, NULL, done, g_object_ref(view));
    g_task_set_task_data(task, job, job_free);
    g_task_run_in_thread(task, work);
}

static void report(gpointer view, const char *done, guint rows)
{
    g_autofree char *text = g_strdup_printf("%s %s %s", done, swoop_format_count(rows).text,
                                            rows == 1 ? "row" : "rows");
    swoop_toast(view, text);
}

static void copy_in_thread(GTask *task, gpointer object, gpointer data, GCancellable *unused)
{
    const SwoopRanking *ranking = ((const Job *)data)->ranking;
    GString *text = g_string_new(NULL);
    swoop_ranking_append_text(ranking, NULL, text);
    for (guint i = 0; i < ranking->ranks->len; i++)
        swoop_ranking_append_text(ranking, swoop_ranking_at(ranking, i), text);
    g_task_return_pointer(task, g_string_free(text, FALSE), g_free);
}

static void on_copied(GObject *object, GAsyncResult *result, gpointer data)
{
    g_autoptr(GtkWidget) view = data;
    const Job *job = g_task_get_task_data(G_TASK(result));
    g_autofree char *text = g_task_propagate_pointer(G_TASK(result), NULL);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(view), text);
    report(view, "Copied", job->ranking->ranks->len);
}

void swoop_table_copy(SwoopRankView *view)
{
    run(view, job_new(view), copy_in_thread, on_copied);
}

static gboolean is_input(const Job *job)
{
    const SwoopProgram *program = job->ranking->profile->program;
    gint64 offset;
    for (guint i = 0; i < swoop_program_image_count(program); i++)
        if (swoop_same_file(job->path, swoop_image_path(swoop_program_image(program, i, &offset))))
            return TRUE;
    return job->session_path != NULL && swoop_same_file(job->path, job->session_path);
}

static gboolean write_text(const char *draft, const char *path, const char *text, GError **error)
{
    FILE *file = g_fopen(draft, "we");
    if (file == NULL)
        return swoop_output_fail(error, path, errno);
    int code = fputs(text, file) < 0 || fflush(file) != 0 || g_fsync(fileno(file)) != 0 ? errno : 0;
    fclose(file);
    return code == 0 || swoop_output_fail(error, path, code);
}

static gboolean write_csv(const Job *job, GError **error)
{
    if (is_input(job))
        return swoop_model_fail(error, SWOOP_MODEL_ERROR_BAD_VALUE,
                                "This profile comes from %s. Choose another name.", job->path);
    g_autofree char *draft = swoop_output_draft(job->path, TRUE, error); /* the chooser has asked */
    if (draft == NULL)
        return FALSE;
    g_autofree char *text =
        swoop_report_csv(job->ranking->profile, job->ranking->rows, job->ranking->by, G_MAXUINT);
    if (write_text(draft, job->path, text, error) &&
        swoop_output_publish(draft, job->path, TRUE, error))
        return TRUE;
    g_unlink(draft);
    return FALSE;
}

static void export_in_thread(GTask *task, gpointer object, gpointer job, GCancellable *unused)
{
    GError *error = NULL;
    if (write_csv(job, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_exported(GObject *object, GAsyncResult *result, gpointer data)
{
    g_autoptr(GtkWidget) view = data;
    const Job *job = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = NULL;
    if (g_task_propagate_boolean(G_TASK(result), &error))
        report(view, "Exported", job->ranking->rows->len);
    else
        swoop_toast(view, error->message);
}

static void on_chosen(gpointer view, char **paths, gboolean option)
{
    Job *job = g_object_steal_data(view, "export");
    if (job == NULL)
        return;
    job->path = g_strdup(paths[0]);
    run(view, job, export_in_thread, on_exported);
}

/* The rows are those of the moment when the user asked, though a recording goes on. */
void swoop_table_export(SwoopRankView *view, SwoopDocument *document)
{
    Job *job = job_new(view);
    job->session_path = g_strdup(swoop_document_path(document));
    g_object_set_data_full(G_OBJECT(view), "export", job, job_free);
    const char *name = job->ranking->by == SWOOP_BY_LINE   ? "lines.csv"
                       : job->ranking->by == SWOOP_BY_FILE ? "files.csv"
                                                           : "functions.csv";
    swoop_choose(view,
                 &(SwoopChooser){"Export as CSV", GTK_FILE_CHOOSER_ACTION_SAVE, .name = name,
                                 .filter_name = "CSV Files", .patterns = "*.csv"},
                 on_chosen);
}
