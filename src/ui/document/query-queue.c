#include "ui/document/query-queue.h"

typedef struct {
    GTask *task;
    SwoopSessionTaskFunc func;
} SessionTask;

typedef struct {
    SwoopQuery query;
    gboolean frozen;
    gboolean query_changed;
    gboolean open; /* something here has not been served yet */
    GArray *requests;
    GArray *session_tasks;
} Wishes;

struct SwoopQueryQueue {
    GMutex lock;
    Wishes wishes;
    SwoopSnapshot *last; /* only the thread that serves the queue uses this */
};

static void request_clear(gpointer panel_request)
{
    g_clear_pointer(&((SwoopPanelRequest *)panel_request)->request, g_variant_unref);
}

static void add_request(GArray *requests, const SwoopPanelRequest *panel_request)
{
    if (panel_request->request != NULL)
        g_variant_ref(panel_request->request);
    g_array_append_vals(requests, panel_request, 1);
}

static void session_task_clear(gpointer session_task)
{
    g_object_unref(((SessionTask *)session_task)->task);
}

static Wishes wishes_new(const SwoopQuery *query)
{
    return (Wishes){swoop_query_copy(query),
                    .requests = swoop_array_new(sizeof(SwoopPanelRequest), request_clear),
                    .session_tasks = swoop_array_new(sizeof(SessionTask), session_task_clear)};
}

static void wishes_clear(Wishes *wishes)
{
    swoop_query_clear(&wishes->query);
    g_array_unref(wishes->requests);
    g_array_unref(wishes->session_tasks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wishes, wishes_clear)

SwoopQueryQueue *swoop_query_queue_new(void)
{
    SwoopQueryQueue *self = g_new0(SwoopQueryQueue, 1);
    g_mutex_init(&self->lock);
    self->wishes = wishes_new(&SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES));
    return self;
}

void swoop_query_queue_free(SwoopQueryQueue *self)
{
    swoop_query_queue_forget_session(self);
    wishes_clear(&self->wishes);
    g_mutex_clear(&self->lock);
    g_free(self);
}

void swoop_query_queue_set_query(SwoopQueryQueue *self, const SwoopQuery *query)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    swoop_query_clear(&self->wishes.query);
    self->wishes.query = swoop_query_copy(query);
    self->wishes.open = self->wishes.query_changed = TRUE;
}

void swoop_query_queue_set_frozen(SwoopQueryQueue *self, gboolean frozen)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->wishes.frozen = frozen;
}

void swoop_query_queue_ask(SwoopQueryQueue *self, const SwoopPanelRequest *panel_request)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    GArray *requests = self->wishes.requests;
    for (guint i = requests->len; i-- > 0;)
        if (g_array_index(requests, SwoopPanelRequest, i).asker == panel_request->asker)
            g_array_remove_index(requests, i);
    if (panel_request->compute == NULL)
        return;
    add_request(requests, panel_request);
    self->wishes.open = TRUE;
}

void swoop_query_queue_add_task(SwoopQueryQueue *self, GTask *task, SwoopSessionTaskFunc func)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_array_append_vals(self->wishes.session_tasks, &(SessionTask){g_object_ref(task), func}, 1);
    self->wishes.open = TRUE;
}

gboolean swoop_query_queue_has_work(SwoopQueryQueue *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->wishes.open;
}

static Wishes take_wishes(SwoopQueryQueue *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    Wishes taken = self->wishes;
    self->wishes = wishes_new(&taken.query);
    self->wishes.frozen = taken.frozen;
    SWOOP_FOR_ARRAY (const SwoopPanelRequest, request, taken.requests)
        add_request(self->wishes.requests, request);
    return taken;
}

void swoop_query_queue_forget_session(SwoopQueryQueue *self)
{
    swoop_snapshot_set(&self->last, NULL);
    g_auto(Wishes) wishes = take_wishes(self);
    SWOOP_FOR_ARRAY (const SessionTask, session_task, wishes.session_tasks)
        g_task_return_new_error(session_task->task, G_IO_ERROR, G_IO_ERROR_CLOSED,
                                "No session is open.");
}

static SwoopSnapshot *serve_names(SwoopQueryQueue *self, SwoopSession *session, SwoopDetail detail)
{
    g_mutex_lock(&self->lock);
    g_auto(SwoopQuery) query = swoop_query_copy(&self->wishes.query);
    g_mutex_unlock(&self->lock);
    query.detail = detail;
    return swoop_snapshot_new(session, &query);
}

static void pin(SwoopQuery *query, gint64 end_ns)
{
    query->until_ns = query->until_ns == SWOOP_NO_TIME ? end_ns : MIN(query->until_ns, end_ns);
}

SwoopSnapshot *swoop_query_queue_serve(SwoopQueryQueue *self, SwoopSession *session,
                                       SwoopSessionChange change, SwoopDetail detail)
{
    if (detail != SWOOP_DETAIL_LINES)
        return serve_names(self, session, detail);
    g_auto(Wishes) wishes = take_wishes(self);
    gboolean frozen = wishes.frozen && change == SWOOP_SESSION_GROWING && self->last != NULL;
    gboolean stands = self->last != NULL && (frozen || change == SWOOP_SESSION_UNCHANGED);
    if (stands && !wishes.open)
        return NULL;

    if (frozen)
        pin(&wishes.query, self->last->end_ns);
    const SwoopSnapshot *earlier = stands && !wishes.query_changed ? self->last : NULL;
    SwoopSnapshot *snapshot = earlier != NULL ? swoop_snapshot_new_like(earlier)
                                              : swoop_snapshot_new(session, &wishes.query);
    snapshot->growing = change == SWOOP_SESSION_GROWING;
    snapshot->frozen = frozen;
    if (frozen) {
        snapshot->end_ns = self->last->end_ns;
        pin(&snapshot->query, snapshot->end_ns);
    }
    SWOOP_FOR_ARRAY (const SwoopPanelRequest, request, wishes.requests)
        swoop_snapshot_answer(snapshot, session, request, earlier);
    SWOOP_FOR_ARRAY (const SessionTask, session_task, wishes.session_tasks)
        session_task->func(session_task->task, session, snapshot);
    swoop_snapshot_set(&self->last, snapshot);
    return snapshot;
}
