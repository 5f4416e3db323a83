#include "ui/dialogs/export-dialog.h"

#include <string.h>

#include "base/units.h"
#include "export/export.h"
#include "import/inputs.h"
#include "model/selection/selection.h"
#include "ui/dialogs/dialog.h"
#include "ui/document/history.h"
#include "ui/widgets/choosers.h"

G_DECLARE_FINAL_TYPE(SwoopExportDialog, swoop_export_dialog, SWOOP, EXPORT_DIALOG, SwoopDialog)

struct _SwoopExportDialog {
    SwoopDialog parent_instance;
    GtkStack *pages;
    GtkWidget *choice, *busy;
    AdwPreferencesGroup *formats;
    SwoopDocument *document;
    GtkWidget *owner;
    const SwoopExporter *exporter;
};

G_DEFINE_FINAL_TYPE(SwoopExportDialog, swoop_export_dialog, SWOOP_TYPE_DIALOG)

typedef struct {
    const SwoopExporter *exporter;
    char *path;
    char *input; /* or NULL */
    char *title;
    GPtrArray *notes;
} Job;

static void job_free(gpointer data)
{
    Job *job = data;
    g_free(job->path);
    g_free(job->input);
    g_free(job->title);
    g_ptr_array_unref(job->notes);
    g_free(job);
}

/* The file chooser has asked before a file is replaced. */
static void export_from_session(GTask *task, SwoopSession *session, const SwoopSnapshot *snapshot)
{
    const Job *job = g_task_get_task_data(task);
    const SwoopProfile *profile = snapshot->profile;
    GError *error = NULL;
    g_autoptr(SwoopSink) out =
        swoop_check_spares_inputs(job->path, job->input, profile->settings.mode, profile->program,
                                  &error)
            ? swoop_sink_open(job->path, TRUE, g_task_get_cancellable(task), &error)
            : NULL;
    if (out != NULL &&
        swoop_export_run(job->exporter,
                         &(SwoopExport){session, profile, job->title, out, job->notes}, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_exported(GObject *dialog, GAsyncResult *task, gpointer unused)
{
    SwoopExportDialog *self = SWOOP_EXPORT_DIALOG(dialog);
    const Job *job = g_task_get_task_data(G_TASK(task));
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(task), &error);
    if (g_cancellable_is_cancelled(swoop_dialog_closed(self)))
        return;
    if (error != NULL) {
        gtk_stack_set_visible_child(self->pages, self->choice);
        swoop_alert(self, "Nothing Was Exported", error->message);
        return;
    }
    g_autofree char *name = g_filename_display_basename(job->path);
    g_autofree char *text = g_strconcat("Exported ", name, NULL);
    swoop_toast(self->owner, text);
    for (guint i = 0; i < job->notes->len; i++)
        swoop_toast(self->owner, job->notes->pdata[i]);
    gtk_window_close(GTK_WINDOW(self));
}

static char *session_name(SwoopDocument *document)
{
    const char *path = swoop_document_path(document);
    if (path == NULL || swoop_history_is_unsaved(path))
        return g_strdup("profile");
    char *name = g_filename_display_basename(path), *dot = strrchr(name, '.');
    if (dot != NULL && dot > name)
        *dot = '\0';
    return name;
}

static void on_path_chosen(gpointer dialog, char **paths, gboolean option)
{
    SwoopExportDialog *self = dialog;
    Job job = {self->exporter, g_strdup(paths[0]), g_strdup(swoop_document_path(self->document)),
               session_name(self->document), g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GTask) task = g_task_new(self, swoop_dialog_closed(self), on_exported, NULL);
    g_task_set_task_data(task, g_memdup2(&job, sizeof job), job_free);
    gtk_stack_set_visible_child(self->pages, self->busy);
    swoop_document_run_task(self->document, task, export_from_session);
}

static void on_format_chosen(SwoopExportDialog *self, GtkListBoxRow *row)
{
    self->exporter = &swoop_exporters[gtk_list_box_row_get_index(row)];
    g_autofree char *stem = session_name(self->document);
    g_autofree char *name = g_strconcat(self->exporter->prefix, stem, self->exporter->suffix, NULL);
    swoop_choose(self, &(SwoopChooser){"Export As", GTK_FILE_CHOOSER_ACTION_SAVE, .name = name},
                 on_path_chosen);
}

/* While every record is being read, a recording could take in none. */
static GtkWidget *format_row_new(const SwoopExporter *exporter, SwoopDocument *document)
{
    g_autoptr(GError) error = NULL;
    const char *obstacle = NULL;
    if (!exporter->accepts(swoop_document_snapshot(document)->profile, &error))
        obstacle = error->message;
    else if (exporter->replays && swoop_document_state(document) == SWOOP_DOCUMENT_RECORDING)
        obstacle = "Stop the recording first";
    GtkWidget *row = swoop_row_new(exporter->name, obstacle != NULL ? obstacle : exporter->readers);
    gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(row), obstacle == NULL);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row),
                              gtk_image_new_from_icon_name(obstacle == NULL
                                                               ? "go-next-symbolic"
                                                               : "action-unavailable-symbolic"));
    return row;
}

static char *describe_scope(const SwoopProfile *profile)
{
    const SwoopQuery *query = &profile->query;
    g_autofree char *stretches = swoop_query_describe_stretches(query);
    return g_strdup_printf(
        "%s %ssamples of %s%s%s%s",
        swoop_format_count(swoop_profile_whole(profile, &profile->counts)).text,
        query->of_busy ? "busy " : "", query->threads != NULL ? "the chosen threads in " : "",
        swoop_query_has_range(query) ? "the selected time range" : "the whole session",
        stretches != NULL ? ", " : "", stretches != NULL ? stretches : "");
}

void swoop_export_dialog_show(GtkWidget *owner, SwoopDocument *document)
{
    SwoopExportDialog *self = g_object_new(swoop_export_dialog_get_type(), "transient-for",
                                           gtk_widget_get_root(owner), NULL);
    self->document = g_object_ref(document);
    self->owner = owner;
    g_autofree char *scope = describe_scope(swoop_document_snapshot(document)->profile);
    adw_preferences_group_set_description(self->formats, scope);
    for (const SwoopExporter *exporter = swoop_exporters; exporter->id != NULL; exporter++) {
        GtkWidget *row = format_row_new(exporter, document);
        g_signal_connect_swapped(row, "activated", G_CALLBACK(on_format_chosen), self);
        adw_preferences_group_add(self->formats, row);
    }
    gtk_window_present(GTK_WINDOW(self));
}

static void finalize(GObject *object)
{
    g_object_unref(SWOOP_EXPORT_DIALOG(object)->document);
    G_OBJECT_CLASS(swoop_export_dialog_parent_class)->finalize(object);
}

static void swoop_export_dialog_class_init(SwoopExportDialogClass *class)
{
    GtkWidgetClass *widget = swoop_class_set_template(class, "export-dialog");
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_bind_template_child(widget, SwoopExportDialog, pages);
    gtk_widget_class_bind_template_child(widget, SwoopExportDialog, choice);
    gtk_widget_class_bind_template_child(widget, SwoopExportDialog, busy);
    gtk_widget_class_bind_template_child(widget, SwoopExportDialog, formats);
}

static void swoop_export_dialog_init(SwoopExportDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
