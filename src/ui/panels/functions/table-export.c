#include "ui/panels/functions/table-export.h"

#include "base/sink.h"
#include "base/units.h"
#include "export/report/report.h"
#include "import/inputs.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/widgets.h"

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
    return SWOOP_NEW(Job, swoop_snapshot_ref(swoop_rank_view_snapshot(view)),
                     swoop_rank_view_ranking(view));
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

static gboolean write_csv(const Job *job, GError **error)
{
    const SwoopRanking *ranking = job->ranking;
    if (!swoop_check_spares_inputs(job->path, job->session_path, ranking->profile->settings.mode,
                                   ranking->profile->program, error))
        return FALSE;
    g_autoptr(SwoopSink) out =
        swoop_sink_open(job->path, TRUE, NULL, error); /* the chooser asked */
    if (out == NULL)
        return FALSE;
    g_autofree char *text =
        swoop_report_csv(ranking->profile, ranking->rows, ranking->by, G_MAXUINT);
    swoop_sink_print(out, text);
    return swoop_sink_finish(out, error);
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
