#include "ui/panels/events/deadline-entry.h"

#include "base/error.h"
#include "base/units.h"
#include "model/file/session-file.h"
#include "model/session/deadlines.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

typedef struct {
    SwoopDocument *document;
    char *name;
    gint64 deadline_ns;
    char *taken; /* the text that stands for it, which may be rounded */
} Deadline;

static void deadline_free(gpointer data)
{
    Deadline *self = data;
    g_free(self->name);
    g_free(self->taken);
    g_free(self);
}

static Deadline *deadline_of(gpointer entry)
{
    return g_object_get_data(entry, "deadline");
}

static void change_deadline(GTask *task, SwoopSession *session, const SwoopSnapshot *snapshot)
{
    const Deadline *change = g_task_get_task_data(task);
    swoop_deadlines_set(swoop_session_deadlines(session), change->name, change->deadline_ns);
    GError *error = NULL;
    if (swoop_session_save_deadlines(session, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_changed(GObject *entry, GAsyncResult *result, gpointer data)
{
    g_autoptr(SwoopDocument) document = data;
    g_autoptr(GError) error = NULL;
    swoop_document_set_query(document, swoop_document_query(document)); /* for a new snapshot */
    if (!g_task_propagate_boolean(G_TASK(result), &error) &&
        !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CLOSED) &&
        gtk_widget_get_mapped(GTK_WIDGET(entry)))
        swoop_toast(entry, "The session’s file cannot be changed. Save As keeps the deadline");
}

/* Empty text gives 0. Times are shown with a space before the unit, so they may be typed so. */
static gboolean parse(const char *text, gint64 *deadline_ns, GError **error)
{
    g_autoptr(GString) joined = g_string_new(text);
    g_string_replace(joined, " ", "", 0);
    *deadline_ns = 0;
    return joined->len == 0 || swoop_parse_time(joined->str, deadline_ns, error);
}

static void commit(GtkWidget *entry)
{
    Deadline *self = deadline_of(entry);
    const char *text = gtk_editable_get_text(GTK_EDITABLE(entry));
    if (self->name == NULL || !gtk_widget_get_mapped(entry))
        return;
    g_autoptr(GError) error = NULL;
    gint64 deadline_ns;
    gboolean is_time = parse(text, &deadline_ns, &error);
    swoop_set_css_class(entry, "error", !is_time);
    if (g_strcmp0(text, self->taken) == 0)
        return;
    g_free(self->taken);
    self->taken = g_strdup(text);
    if (!is_time) {
        swoop_toast(entry, error->message);
        return;
    }
    g_autoptr(GTask) task = g_task_new(entry, NULL, on_changed, g_object_ref(self->document));
    g_task_set_task_data(task, SWOOP_NEW(Deadline, NULL, g_strdup(self->name), deadline_ns),
                         deadline_free);
    swoop_document_run_task(self->document, task, change_deadline);
}

GtkWidget *swoop_deadline_entry_new(SwoopDocument *document)
{
    GtkWidget *entry = swoop_entry_new("Deadline", "None", 7);
    gtk_widget_set_tooltip_text(entry, "The longest that a run may take from beginning to end, "
                                       "such as 500 µs or 2 ms. Leave it empty for none");
    g_object_set_data_full(G_OBJECT(entry), "deadline", SWOOP_NEW(Deadline, document),
                           deadline_free);
    g_signal_connect(entry, "activate", G_CALLBACK(commit), NULL);
    swoop_control(entry, gtk_event_controller_focus_new(), entry, "leave", commit, NULL);
    return entry;
}

void swoop_deadline_entry_show(GtkWidget *entry, const char *name, gint64 deadline_ns)
{
    Deadline *self = deadline_of(entry);
    if (g_strcmp0(name, self->name) == 0 && deadline_ns == self->deadline_ns)
        return;
    g_free(self->name);
    g_free(self->taken);
    self->name = g_strdup(name);
    self->deadline_ns = deadline_ns;
    self->taken = g_strdup(deadline_ns > 0 ? swoop_format_time(deadline_ns).text : "");
    gtk_editable_set_text(GTK_EDITABLE(entry), self->taken);
    gtk_editable_set_position(GTK_EDITABLE(entry), -1);
    gtk_widget_remove_css_class(entry, "error");
}
