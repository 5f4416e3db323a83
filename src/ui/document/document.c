#include "ui/document/document.h"

#include "import/inputs.h"
#include "model/annotation/heat.h"
#include "model/file/session-file.h"
#include "ui/document/choices.h"
#include "ui/document/hand-over.h"
#include "ui/document/history.h"
#include "ui/document/idle-actions.h"

struct _SwoopDocument {
    GObject parent_instance;
    SwoopDocumentState state;
    SwoopSnapshot *snapshot;
    GError *error;
    char *path;
    SwoopConfig next; /* waits for the worker to stop */
    gboolean has_next;
    gboolean close_due;
    gboolean serving; /* the state is idle, but a worker is using the session to serve the queue */
    SwoopQuery query;
    gboolean frozen;
    SwoopPlace place;
    SwoopQueryQueue *queue;

    /* While a worker runs, only the worker may change these. */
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

/* A session gets a new program when a stream brings more symbols. The images stay, and with them
 * the files' names, but the functions are others. */
static SwoopPlace place_in(const SwoopSnapshot *snapshot, SwoopPlace place)
{
    if (snapshot == NULL)
        return (SwoopPlace){0};
    const SwoopProgram *program = snapshot->profile->program;
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program))
        if (function == place.function)
            return place;
    if (place.function != NULL)
        place.function = swoop_program_function_at(program, place.function->address);
    return place;
}

static void show(SwoopDocument *self, SwoopSnapshot *snapshot)
{
    gboolean swapped = snapshot == NULL || self->snapshot == NULL ||
                       snapshot->profile->program != self->snapshot->profile->program;
    if (swapped) {
        self->place = place_in(snapshot, self->place);
        self->place.view = SWOOP_VIEW_NONE;
    }
    swoop_snapshot_set(&self->snapshot, snapshot);
    g_signal_emit_by_name(self, "updated");
    if (swapped && self->place.function != NULL)
        g_signal_emit_by_name(self, "reveal", &self->place);
}

static void deliver(gpointer data)
{
    SwoopDocument *self = data;
    g_mutex_lock(&self->lock);
    SwoopSnapshot *snapshot = g_steal_pointer(&self->posted);
    self->delivery_due = FALSE;
    g_mutex_unlock(&self->lock);

    gboolean was_showing = self->snapshot != NULL;
    if (snapshot != NULL && !self->close_due)
        show(self, snapshot);
    swoop_snapshot_set(&snapshot, NULL);
    if (!was_showing)
        g_signal_emit_by_name(self, "changed");
}

static void post(SwoopDocument *self, SwoopSnapshot *snapshot, double progress)
{
    g_mutex_lock(&self->lock);
    swoop_snapshot_set(&self->posted, snapshot);
    self->progress = progress;
    if (!self->delivery_due)
        swoop_hand_over(deliver, self);
    self->delivery_due = TRUE;
    g_mutex_unlock(&self->lock);
}

static void serve(SwoopDocument *self, SwoopSession *session, SwoopSessionChange change)
{
    const char *file = self->config.file;
    if (!self->has_shown_names && (file == NULL || !swoop_capture_is_session(file)))
        swoop_recall_idle_marks(session);
    for (int pass = self->has_shown_names ? 1 : 0; pass < 2; pass++) {
        g_autoptr(SwoopSnapshot) snapshot = swoop_query_queue_serve(
            self->queue, session, change, pass == 0 ? SWOOP_DETAIL_NAMES : SWOOP_DETAIL_LINES);
        if (snapshot != NULL)
            post(self, snapshot, -1);
    }
    self->has_shown_names = TRUE;
}

static void on_recorded(SwoopSession *session, gpointer self)
{
    serve(self, session, SWOOP_SESSION_GROWING);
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
    if (self->config.file == NULL)
        swoop_choices_prepare(&self->config);
    self->session = swoop_capture_run(
        &self->config, &(SwoopObserver){on_recorded, on_progressed, self}, self->stop, &error);
    if (self->session != NULL)
        serve(self, self->session, SWOOP_SESSION_COMPLETE);
    end_task(task, error);
}

static void save_in_thread(GTask *task, gpointer object, gpointer data, GCancellable *unused)
{
    SwoopDocument *self = object;
    GError *error = NULL;
    /* A session may be saved over itself, but not over what it was made from. */
    const char *input = swoop_session_path(self->session) == NULL ? self->config.file : NULL;
    if (swoop_check_spares_inputs(self->save_path, input,
                                  swoop_session_settings(self->session)->mode,
                                  swoop_session_program(self->session), &error))
        swoop_session_save_as(self->session, self->save_path, self->save_flags, self->stop, &error);
    end_task(task, error);
}

static void serve_in_thread(GTask *task, gpointer object, gpointer data, GCancellable *unused)
{
    SwoopDocument *self = object;
    serve(self, self->session, SWOOP_SESSION_UNCHANGED);
    end_task(task, NULL);
}

static void on_worker_done(GObject *object, GAsyncResult *result, gpointer data);
static void on_served(GObject *object, GAsyncResult *result, gpointer data);

/* While a recording runs, its own worker serves the queue. */
static void serve_if_idle(SwoopDocument *self)
{
    if (self->state != SWOOP_DOCUMENT_IDLE || self->serving ||
        !swoop_query_queue_has_work(self->queue))
        return;
    if (self->session == NULL) {
        swoop_query_queue_forget_session(self->queue);
        return;
    }
    self->serving = TRUE;
    g_autoptr(GTask) task = g_task_new(self, NULL, on_served, NULL);
    g_task_run_in_thread(task, serve_in_thread);
}

static void forget_view(SwoopDocument *self)
{
    swoop_query_queue_forget_session(self->queue);
    show(self, NULL);
    SwoopQuery query = SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES);
    query.of_busy = self->query.of_busy;
    swoop_document_set_query(self, &query);
}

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
    self->state = self->config.file != NULL ? SWOOP_DOCUMENT_OPENING : SWOOP_DOCUMENT_RECORDING;
    forget_view(self);
    start_worker(self, self->state, capture_in_thread);
}

/* A save comes before the next session, which would take away what is to be saved. */
static void go_on(SwoopDocument *self)
{
    if (self->serving)
        return;
    if (self->close_due) {
        self->close_due = FALSE;
        g_clear_pointer(&self->session, swoop_session_free);
        forget_view(self);
    }
    if (self->state == SWOOP_DOCUMENT_IDLE && self->session == NULL)
        g_clear_pointer(&self->save_path, g_free);
    if (self->state == SWOOP_DOCUMENT_IDLE && self->save_path != NULL)
        start_worker(self, SWOOP_DOCUMENT_SAVING, save_in_thread);
    else if (self->state == SWOOP_DOCUMENT_IDLE && self->has_next)
        start_next(self);
    serve_if_idle(self);
    g_signal_emit_by_name(self, "changed");
}

static void on_served(GObject *object, GAsyncResult *result, gpointer data)
{
    SwoopDocument *self = SWOOP_DOCUMENT(object);
    g_task_propagate_boolean(G_TASK(result), NULL);
    deliver(self);
    self->serving = FALSE;
    if (self->close_due || self->save_path != NULL || self->has_next)
        go_on(self);
    else
        serve_if_idle(self);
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

    if (self->state == SWOOP_DOCUMENT_RECORDING && self->session != NULL) {
        g_free(self->path); /* it may have had to go elsewhere */
        self->path = g_strdup(swoop_session_path(self->session));
    }
    if (self->state == SWOOP_DOCUMENT_SAVING)
        finish_saving(self, error);
    else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        self->error = g_steal_pointer(&error);
    swoop_document_set_frozen(self, FALSE);
    self->state = SWOOP_DOCUMENT_IDLE;

    if (self->session == NULL)
        forget_view(self);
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

char *swoop_document_describe_saved_sources(SwoopDocument *self)
{
    return self->save_flags & SWOOP_SAVE_NO_SOURCES
               ? g_strdup("no source files")
               : swoop_sources_describe_kept(swoop_session_sources(self->session));
}

void swoop_document_close(SwoopDocument *self)
{
    g_return_if_fail(self->state == SWOOP_DOCUMENT_IDLE);
    g_clear_pointer(&self->path, g_free);
    g_clear_error(&self->error);
    self->close_due = TRUE;
    show(self, NULL);
    go_on(self);
}

const SwoopQuery *swoop_document_query(SwoopDocument *self)
{
    return &self->query;
}

void swoop_document_set_query(SwoopDocument *self, const SwoopQuery *query)
{
    g_auto(SwoopQuery) old = self->query;
    self->query = swoop_query_copy(query);
    swoop_query_queue_set_query(self->queue, &self->query);
    serve_if_idle(self);
    g_signal_emit_by_name(self, "filtered");
}

void swoop_document_set_range(SwoopDocument *self, SwoopRange range)
{
    SwoopQuery query = self->query;
    query.from_ns = range.from_ns;
    query.until_ns = range.until_ns;
    query.last_ns = 0;
    swoop_document_set_query(self, &query);
}

void swoop_document_set_frozen(SwoopDocument *self, gboolean frozen)
{
    frozen = frozen && self->state == SWOOP_DOCUMENT_RECORDING;
    if (frozen == self->frozen)
        return;
    self->frozen = frozen;
    swoop_query_queue_set_frozen(self->queue, frozen);
    g_signal_emit_by_name(self, "filtered");
}

gboolean swoop_document_is_frozen(SwoopDocument *self)
{
    return self->frozen;
}

const SwoopPlace *swoop_document_place(SwoopDocument *self)
{
    return &self->place;
}

void swoop_document_reveal(SwoopDocument *self, const SwoopPlace *place)
{
    self->place = place_in(self->snapshot, *place); /* a table may be holding older rows still */
    g_signal_emit_by_name(self, "reveal", &self->place);
}

void swoop_document_reveal_function(SwoopDocument *self, const SwoopFunction *function,
                                    SwoopView view)
{
    g_return_if_fail(self->snapshot != NULL);
    SwoopPlace place = {function, swoop_heat_hottest_line(self->snapshot->profile, function),
                        .view = view};
    if (place.location.file == NULL && view == SWOOP_VIEW_SOURCE)
        place.view = SWOOP_VIEW_DISASSEMBLY;
    swoop_document_reveal(self, &place);
}

void swoop_document_ask(SwoopDocument *self, const SwoopPanelRequest *panel_request)
{
    swoop_query_queue_ask(self->queue, panel_request);
    serve_if_idle(self);
}

void swoop_document_run_task(SwoopDocument *self, GTask *task, SwoopSessionTaskFunc func)
{
    swoop_query_queue_add_task(self->queue, task, func);
    serve_if_idle(self);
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
    swoop_query_queue_free(self->queue);
    swoop_query_clear(&self->query);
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
    static const struct {
        const char *name;
        guint pointers;
    } signals[] = {{"changed", 0}, {"updated", 0}, {"filtered", 0},
                   {"saved", 1},   {"reveal", 1},  {"sources-changed", 0}};
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        g_signal_new(signals[i].name, SWOOP_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                     G_TYPE_NONE, signals[i].pointers, G_TYPE_POINTER);
}

static void swoop_document_init(SwoopDocument *self)
{
    self->stop = g_cancellable_new();
    self->query = SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES);
    self->queue = swoop_query_queue_new();
    g_mutex_init(&self->lock);
}
