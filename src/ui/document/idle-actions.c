#include "ui/document/idle-actions.h"

#include "model/file/session-file.h"
#include "model/session/idle-anchors.h"
#include "model/session/idle-marks.h"
#include "ui/document/preferences.h"
#include "ui/widgets/widgets.h"

#define FILE_NAME "idle.ini"
#define KEY "marks"

typedef struct {
    char **marks;
    gboolean idle;
} Change;

static void change_free(gpointer change)
{
    g_strfreev(((Change *)change)->marks);
    g_free(change);
}

static char **recall_anchors(GKeyFile *file, const char *project)
{
    return project != NULL ? g_key_file_get_string_list(file, project, KEY, NULL, NULL) : NULL;
}

void swoop_recall_idle_marks(SwoopSession *session)
{
    SwoopProgram *program = swoop_session_program(session);
    g_autofree char *project = swoop_project_name(program);
    g_autoptr(GKeyFile) file = swoop_preferences_load(FILE_NAME);
    g_auto(GStrv) anchors = recall_anchors(file, project);
    g_auto(GStrv) marks = NULL;
    for (char **anchor = anchors; anchor != NULL && *anchor != NULL; anchor++)
        swoop_idle_anchor_apply(*anchor, program, &marks);
    if (marks == NULL)
        return;
    swoop_session_set_idle_marks(session, marks);
    swoop_session_save_idle_marks(session, NULL); /* a recording reports its file's errors */
}

/* Only this mark's anchor changes: an older session may lack the firmware's other marks. */
static void remember(SwoopSession *session, const char *mark, gboolean idle)
{
    SwoopProgram *program = swoop_session_program(session);
    g_autofree char *project = swoop_project_name(program);
    if (project == NULL)
        return;
    g_autoptr(GKeyFile) file = swoop_preferences_load(FILE_NAME);
    g_auto(GStrv) earlier = recall_anchors(file, project);
    g_autofree char *own = swoop_idle_anchor_new(session, mark);
    g_auto(GStrv) anchors = NULL;
    for (char **anchor = earlier; anchor != NULL && *anchor != NULL; anchor++) {
        g_auto(GStrv) meant = NULL;
        swoop_idle_anchor_apply(*anchor, program, &meant);
        swoop_query_list_set(&anchors, *anchor, !swoop_query_list_has(meant, mark));
    }
    if (own != NULL)
        swoop_query_list_set(&anchors, own, idle);
    if (anchors != NULL)
        g_key_file_set_string_list(file, project, KEY, (const char *const *)anchors,
                                   g_strv_length(anchors));
    else
        g_key_file_remove_group(file, project, NULL);
    swoop_preferences_store(FILE_NAME, file);
}

static void change_marks(GTask *task, SwoopSession *session, const SwoopSnapshot *snapshot)
{
    const Change *change = g_task_get_task_data(task);
    g_auto(GStrv) marks = g_strdupv(swoop_session_idle_marks(session));
    for (char **mark = change->marks; *mark != NULL; mark++) {
        swoop_query_list_set(&marks, *mark, change->idle);
        remember(session, *mark, change->idle);
    }
    swoop_session_set_idle_marks(session, marks);
    GError *error = NULL;
    if (swoop_session_save_idle_marks(session, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_changed(GObject *widget, GAsyncResult *result, gpointer data)
{
    g_autoptr(SwoopDocument) document = data;
    g_autoptr(GError) error = NULL;
    swoop_document_set_query(document, swoop_document_query(document)); /* for a new snapshot */
    if (!g_task_propagate_boolean(G_TASK(result), &error) &&
        !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CLOSED) &&
        gtk_widget_get_mapped(GTK_WIDGET(widget)))
        swoop_toast(widget, "The session’s file cannot be changed. Save As keeps the idle marks");
}

void swoop_mark_idle(gpointer widget, SwoopDocument *document, char **marks, gboolean idle)
{
    Change change = {g_strdupv(marks), idle};
    g_autoptr(GTask) task = g_task_new(widget, NULL, on_changed, g_object_ref(document));
    g_task_set_task_data(task, g_memdup2(&change, sizeof change), change_free);
    swoop_document_run_task(document, task, change_marks);
}
