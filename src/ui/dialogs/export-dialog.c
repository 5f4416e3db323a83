#include "ui/dialogs/export-dialog.h"

#include <string.h>

#include "base/units.h"
#include "export/export.h"
#include "import/inputs.h"
#include "ui/document/history.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

typedef struct {
    SwoopDocument *document;
    GtkWidget *owner;
    GtkStack *pages;
    GCancellable *closed;
    const SwoopExporter *exporter;
} Dialog;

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

static void on_exported(GObject *pages, GAsyncResult *task, gpointer unused)
{
    Dialog *self = swoop_state_of(pages);
    const Job *job = g_task_get_task_data(G_TASK(task));
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(task), &error);
    if (g_cancellable_is_cancelled(self->closed))
        return;
    if (error != NULL) {
        gtk_stack_set_visible_child_name(self->pages, "content");
        swoop_alert(pages, "Nothing Was Exported", error->message);
        return;
    }
    g_autofree char *name = g_filename_display_basename(job->path);
    g_autofree char *text = g_strconcat("Exported ", name, NULL);
    swoop_toast(self->owner, text);
    for (guint i = 0; i < job->notes->len; i++)
        swoop_toast(self->owner, job->notes->pdata[i]);
    gtk_window_close(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(pages))));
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

static void on_path_chosen(gpointer pages, char **paths, gboolean option)
{
    Dialog *self = swoop_state_of(pages);
    Job job = {self->exporter, g_strdup(paths[0]), g_strdup(swoop_document_path(self->document)),
               session_name(self->document), g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GTask) task = g_task_new(pages, self->closed, on_exported, NULL);
    g_task_set_task_data(task, g_memdup2(&job, sizeof job), job_free);
    gtk_stack_set_visible_child_name(self->pages, "empty");
    swoop_document_run_task(self->document, task, export_from_session);
}

static void on_format_chosen(Dialog *self, GtkListBoxRow *row)
{
    self->exporter = &swoop_exporters[gtk_list_box_row_get_index(row)];
    g_autofree char *stem = session_name(self->document);
    g_autofree char *name = g_strconcat(self->exporter->prefix, stem, self->exporter->suffix, NULL);
    swoop_choose(self->pages,
                 &(SwoopChooser){"Export As", GTK_FILE_CHOOSER_ACTION_SAVE, .name = name},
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

static GtkWidget *scope_label_new(const SwoopProfile *profile)
{
    const SwoopQuery *query = &profile->query;
    g_autofree char *text = g_strdup_printf(
        "%s %ssamples of %s%s",
        swoop_format_count(swoop_profile_whole(profile, &profile->counts)).text,
        query->of_busy ? "busy " : "", query->threads != NULL ? "the chosen threads in " : "",
        swoop_query_has_range(query) ? "the selected time range" : "the whole session");
    GtkWidget *label = swoop_label_new(text, "dim-label");
    g_object_set(label, "wrap", TRUE, "xalign", 0.0, NULL);
    return label;
}

static void dialog_free(gpointer data)
{
    Dialog *self = data;
    g_object_unref(self->document);
    g_object_unref(self->closed);
    g_free(self);
}

void swoop_export_dialog_show(GtkWidget *pages, SwoopDocument *document)
{
    Dialog *self = g_new(Dialog, 1);
    *self = (Dialog){g_object_ref(document), pages, .closed = g_cancellable_new()};
    GtkWidget *list = swoop_list_new();
    for (const SwoopExporter *exporter = swoop_exporters; exporter->id != NULL; exporter++)
        gtk_list_box_append(GTK_LIST_BOX(list), format_row_new(exporter, document));
    g_signal_connect_swapped(list, "row-activated", G_CALLBACK(on_format_chosen), self);
    GtkWidget *formats =
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 12,
                      scope_label_new(swoop_document_snapshot(document)->profile), list, NULL);
    g_object_set(formats, "margin-start", 18, "margin-end", 18, "margin-top", 12, "margin-bottom",
                 18, NULL);

    GtkWidget *busy = swoop_empty_state_new("document-save-symbolic", "Exporting…", "");
    GtkWidget *cancel = swoop_button_new("Cancel", "window.close", NULL);
    gtk_widget_set_halign(cancel, GTK_ALIGN_CENTER);
    adw_status_page_set_child(ADW_STATUS_PAGE(busy), cancel);
    self->pages = swoop_pages_new(swoop_scrolled_new(formats), busy, self, dialog_free);

    GtkWindow *dialog = swoop_dialog_new(GTK_WINDOW(gtk_widget_get_root(pages)), "Export", NULL,
                                         GTK_WIDGET(self->pages));
    gtk_window_set_default_size(dialog, 440, 520);
    g_signal_connect_object(dialog, "unrealize", G_CALLBACK(g_cancellable_cancel), self->closed,
                            G_CONNECT_SWAPPED);
    gtk_window_present(dialog);
}
