#include "ui/document.h"

#include "model/session-file.h"
#include "ui/history.h"

struct _SwoopDocument {
    GObject parent_instance;
    SwoopDocumentState state;
    SwoopSnapshot *snapshot;
    GError *error;
    char *path;
    SwoopConfig next; /* waits for the worker to stop */
    gboolean has_next;

    /* While there is a worker, these are its own. */
    SwoopConfig config;
    SwoopSession *session;
    GCancellable *stop;
    gboolean has_shown_names;

    char *save_path; /* written before its worker starts */
    SwoopSaveFlags save_flags;

    /* From the worker to the main thread. Only the newest news matters. */
    GMutex lock;
    SwoopSnapshot *posted;
    double progress;
    gboolean delivery_due;
};

G_DEFINE_FINAL_TYPE(SwoopDocument, swoop_document, G_TYPE_OBJECT)

SwoopSnapshot *swoop_snapshot_ref(SwoopSnapshot *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void snapshot_clear(gpointer data)
{
    SwoopSnapshot *self = data;
    g_array_unref(self->functions);
    g_strfreev(self->problems);
    swoop_profile_unref(self->profile);
}

void swoop_snapshot_unref(SwoopSnapshot *self)
{
    g_atomic_rc_box_release_full(self, snapshot_clear);
}

void swoop_snapshot_set(SwoopSnapshot **slot, SwoopSnapshot *snapshot)
{
    SwoopSnapshot *old = *slot;
    *slot = snapshot != NULL ? swoop_snapshot_ref(snapshot) : NULL;
    if (old != NULL)
        swoop_snapshot_unref(old);
}

static void show(SwoopDocument *self, SwoopSnapshot *snapshot)
{
    swoop_snapshot_set(&self->snapshot, snapshot);
    g_signal_emit_by_name(self, "updated");
}

static gboolean deliver(gpointer data)
{
    SwoopDocument *self = data;
    g_mutex_lock(&self->lock);
    SwoopSnapshot *snapshot = g_steal_pointer(&self->posted);
    self->delivery_due = FALSE;
    g_mutex_unlock(&self->lock);

    gboolean was_showing = self->snapshot != NULL;
    if (snapshot != NULL) {
        show(self, snapshot);
        swoop_snapshot_unref(snapshot);
    }
    if (!was_showing)
        g_signal_emit_by_name(self, "changed");
    return G_SOURCE_REMOVE;
}

static void post(SwoopDocument *self, SwoopSnapshot *snapshot, double progress)
{
    g_mutex_lock(&self->lock);
    swoop_snapshot_set(&self->posted, snapshot);
    self->progress = progress;
    if (!self->delivery_due)
        g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, deliver, g_object_ref(self), g_object_unref);
    self->delivery_due = TRUE;
    g_mutex_unlock(&self->lock);
}

static void post_profile(SwoopDocument *self, SwoopSession *session, SwoopDetail detail)
{
    SwoopSnapshot *snapshot = g_atomic_rc_box_new0(SwoopSnapshot);
    snapshot->profile = swoop_profile_new(session, &SWOOP_QUERY_ALL(detail), NULL);
    snapshot->functions = swoop_profile_rows(snapshot->profile, SWOOP_BY_FUNCTION);
    snapshot->has_lines = detail == SWOOP_DETAIL_LINES;
    snapshot->problems = swoop_program_problems(snapshot->profile->program);
    post(self, snapshot, -1);
    swoop_snapshot_unref(snapshot);
}

static void on_recorded(SwoopSession *session, gpointer data)
{
    SwoopDocument *self = data;
    if (!self->has_shown_names)
        post_profile(self, session, SWOOP_DETAIL_NAMES);
    self->has_shown_names = TRUE;
    post_profile(self, session, SWOOP_DETAIL_LINES);
}

static void on_progressed(double fraction, gpointer self)
{
    post(self, NULL, fraction);
}

static void end_task(GTask *task, GError *error)
{
    if (error != NULL)
        g_task_return_error(task, error);
    else
        g_task_return_boolean(task, TRUE);
}

static void capture_in_thread(GTask *task, gpointer object, gpointer data, GCancellable *unused)
{
    SwoopDocument *self = object;
    GError *error = NULL;
    g_clear_pointer(&self->session, swoop_session_free);
    self->session = swoop_capture_run(
        &self->config, &(SwoopObserver){on_recorded, on_progressed, self}, self->stop, &error);
    if (self->session != NULL)
        on_recorded(self->session, self);
    end_task(task, error);
}

static void save_in_thread(GTask *task, gpointer object, gpointer data, GCancellable *unused)
{
    SwoopDocument *self = object;
    GError *error = NULL;
    swoop_session_save_as(self->session, self->save_path, self->save_flags, self->stop, &error);
    end_task(task, error);
}

static void on_worker_done(GObject *object, GAsyncResult *result, gpointer data);

static void start_worker(SwoopDocument *self, SwoopDocumentState state, GTaskThreadFunc work)
{
    self->state = state;
    self->progress = -1;
    g_cancellable_reset(self->stop);
    g_autoptr(GTask) task = g_task_new(self, NULL, on_worker_done, NULL);
    g_task_run_in_thread(task, work);
}

static void start_next(SwoopDocument *self)
{
    swoop_config_clear(&self->config);
    self->config = self->next;
    self->next = (SwoopConfig){0};
    self->has_next = self->has_shown_names = FALSE;
    self->config.keep_samples = TRUE;
    if (self->config.file == NULL)
        self->config.output = swoop_history_new_unsaved();

    g_clear_error(&self->error);
    g_free(self->path);
    self->path = g_strdup(self->config.file != NULL ? self->config.file : self->config.output);
    show(self, NULL);
    start_worker(self,
                 self->config.file != NULL ? SWOOP_DOCUMENT_OPENING : SWOOP_DOCUMENT_RECORDING,
                 capture_in_thread);
}

/* A save comes before the next session, which would take away what is to be saved. */
static void go_on(SwoopDocument *self)
{
    if (self->state == SWOOP_DOCUMENT_IDLE && self->session == NULL)
        g_clear_pointer(&self->save_path, g_free);
    if (self->state == SWOOP_DOCUMENT_IDLE && self->save_path != NULL)
        start_worker(self, SWOOP_DOCUMENT_SAVING, save_in_thread);
    else if (self->state == SWOOP_DOCUMENT_IDLE && self->has_next)
        start_next(self);
    g_signal_emit_by_name(self, "changed");
}

static void finish_saving(SwoopDocument *self, const GError *error)
{
    g_autofree char *path = g_steal_pointer(&self->save_path);
    if (error == NULL) {
        if (swoop_history_is_unsaved(self->path) && !g_str_equal(self->path, path))
            swoop_history_discard(self->path);
        g_free(self->path);
        self->path = g_steal_pointer(&path);
    }
    g_signal_emit_by_name(self, "saved", error);
}

static void on_worker_done(GObject *object, GAsyncResult *result, gpointer data)
{
    SwoopDocument *self = SWOOP_DOCUMENT(object);
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(result), &error);
    deliver(self);

    if (self->state == SWOOP_DOCUMENT_SAVING)
        finish_saving(self, error);
    else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        self->error = g_steal_pointer(&error);
    self->state = SWOOP_DOCUMENT_IDLE;

    if (self->session == NULL)
        show(self, NULL);
    else if (swoop_session_path(self->session) != NULL && !swoop_history_is_unsaved(self->path))
        swoop_history_add_recent(self->path);
    go_on(self);
}

void swoop_document_start(SwoopDocument *self, const SwoopConfig *config)
{
    SwoopConfig copy = swoop_config_copy(config);
    g_clear_pointer(&copy.output, g_free);
    swoop_config_clear(&self->next);
    self->next = copy;
    self->has_next = TRUE;
    if (self->state != SWOOP_DOCUMENT_SAVING)
        g_cancellable_cancel(self->stop);
    go_on(self);
}

void swoop_document_stop(SwoopDocument *self)
{
    self->has_next = FALSE;
    g_cancellable_cancel(self->stop);
}

void swoop_document_save_as(SwoopDocument *self, const char *path, gboolean replace,
                            gboolean with_sources)
{
    if (self->state == SWOOP_DOCUMENT_SAVING)
        return;
    g_free(self->save_path);
    self->save_path = g_strdup(path);
    self->save_flags =
        (replace ? SWOOP_SAVE_REPLACE : 0) | (with_sources ? 0 : SWOOP_SAVE_NO_SOURCES);
    go_on(self);
}

void swoop_document_close(SwoopDocument *self)
{
    g_return_if_fail(self->state == SWOOP_DOCUMENT_IDLE);
    g_clear_pointer(&self->session, swoop_session_free);
    g_clear_pointer(&self->path, g_free);
    g_clear_error(&self->error);
    show(self, NULL);
    g_signal_emit_by_name(self, "changed");
}

SwoopDocumentState swoop_document_state(SwoopDocument *self)
{
    return self->state;
}

const SwoopConfig *swoop_document_config(SwoopDocument *self)
{
    return &self->config;
}

SwoopSnapshot *swoop_document_snapshot(SwoopDocument *self)
{
    return self->snapshot;
}

const GError *swoop_document_error(SwoopDocument *self)
{
    return self->error;
}

double swoop_document_progress(SwoopDocument *self)
{
    g_mutex_lock(&self->lock);
    double progress = self->progress;
    g_mutex_unlock(&self->lock);
    return progress;
}

const char *swoop_document_path(SwoopDocument *self)
{
    return self->path;
}

static void document_finalize(GObject *object)
{
    SwoopDocument *self = SWOOP_DOCUMENT(object);
    g_clear_pointer(&self->session, swoop_session_free);
    swoop_snapshot_set(&self->snapshot, NULL);
    swoop_config_clear(&self->config);
    swoop_config_clear(&self->next);
    g_clear_error(&self->error);
    g_object_unref(self->stop);
    g_mutex_clear(&self->lock);
    g_free(self->save_path);
    g_free(self->path);
    G_OBJECT_CLASS(swoop_document_parent_class)->finalize(object);
}

static void swoop_document_class_init(SwoopDocumentClass *class)
{
    G_OBJECT_CLASS(class)->finalize = document_finalize;
    g_signal_new("changed", SWOOP_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("updated", SWOOP_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("saved", SWOOP_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_POINTER);
}

static void swoop_document_init(SwoopDocument *self)
{
    self->stop = g_cancellable_new();
    g_mutex_init(&self->lock);
}
