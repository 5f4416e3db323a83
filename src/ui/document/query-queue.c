#include "ui/document/query-queue.h"

typedef struct {
    GTask *task;
    SwoopErrandFunc func;
} Errand;

typedef struct {
    SwoopQuery query;
    gboolean frozen;
    gboolean query_changed;
    gboolean open;
    GArray *questions;
    GArray *errands;
} Wishes;

struct SwoopOrders {
    GMutex lock;
    Wishes wishes;
    SwoopSnapshot *last; /* the server's own */
};

static void question_clear(gpointer question)
{
    g_clear_pointer(&((SwoopQuestion *)question)->request, g_variant_unref);
}

static void add_question(GArray *questions, const SwoopQuestion *question)
{
    if (question->request != NULL)
        g_variant_ref(question->request);
    g_array_append_vals(questions, question, 1);
}

static void errand_clear(gpointer errand)
{
    g_object_unref(((Errand *)errand)->task);
}

static Wishes wishes_new(const SwoopQuery *query)
{
    Wishes wishes = {swoop_query_copy(query),
                     .questions = g_array_new(FALSE, FALSE, sizeof(SwoopQuestion)),
                     .errands = g_array_new(FALSE, FALSE, sizeof(Errand))};
    g_array_set_clear_func(wishes.questions, question_clear);
    g_array_set_clear_func(wishes.errands, errand_clear);
    return wishes;
}

static void wishes_clear(Wishes *wishes)
{
    swoop_query_clear(&wishes->query);
    g_array_unref(wishes->questions);
    g_array_unref(wishes->errands);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wishes, wishes_clear)

SwoopOrders *swoop_orders_new(void)
{
    SwoopOrders *self = g_new0(SwoopOrders, 1);
    g_mutex_init(&self->lock);
    self->wishes = wishes_new(&SWOOP_QUERY_ALL(SWOOP_DETAIL_LINES));
    return self;
}

void swoop_orders_free(SwoopOrders *self)
{
    swoop_orders_forget_session(self);
    wishes_clear(&self->wishes);
    g_mutex_clear(&self->lock);
    g_free(self);
}

void swoop_orders_set_query(SwoopOrders *self, const SwoopQuery *query)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    swoop_query_clear(&self->wishes.query);
    self->wishes.query = swoop_query_copy(query);
    self->wishes.open = self->wishes.query_changed = TRUE;
}

void swoop_orders_set_frozen(SwoopOrders *self, gboolean frozen)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->wishes.frozen = frozen;
}

void swoop_orders_ask(SwoopOrders *self, const SwoopQuestion *question)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    GArray *questions = self->wishes.questions;
    for (guint i = questions->len; i-- > 0;)
        if (g_array_index(questions, SwoopQuestion, i).asker == question->asker)
            g_array_remove_index(questions, i);
    if (question->look == NULL)
        return;
    add_question(questions, question);
    self->wishes.open = TRUE;
}

void swoop_orders_add_errand(SwoopOrders *self, GTask *task, SwoopErrandFunc func)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_array_append_vals(self->wishes.errands, &(Errand){g_object_ref(task), func}, 1);
    self->wishes.open = TRUE;
}

gboolean swoop_orders_are_open(SwoopOrders *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->wishes.open;
}

static Wishes take_wishes(SwoopOrders *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    Wishes taken = self->wishes;
    self->wishes = wishes_new(&taken.query);
    self->wishes.frozen = taken.frozen;
    for (guint i = 0; i < taken.questions->len; i++)
        add_question(self->wishes.questions, &g_array_index(taken.questions, SwoopQuestion, i));
    return taken;
}

void swoop_orders_forget_session(SwoopOrders *self)
{
    swoop_snapshot_set(&self->last, NULL);
    g_auto(Wishes) wishes = take_wishes(self);
    for (guint i = 0; i < wishes.errands->len; i++)
        g_task_return_new_error(g_array_index(wishes.errands, Errand, i).task, G_IO_ERROR,
                                G_IO_ERROR_CLOSED, "No session is open.");
}

static SwoopSnapshot *serve_names(SwoopOrders *self, SwoopSession *session, SwoopDetail detail)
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

SwoopSnapshot *swoop_orders_serve(SwoopOrders *self, SwoopSession *session,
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
    for (guint i = 0; i < wishes.questions->len; i++)
        swoop_snapshot_answer(snapshot, session, &g_array_index(wishes.questions, SwoopQuestion, i),
                              earlier);
    for (guint i = 0; i < wishes.errands->len; i++) {
        const Errand *errand = &g_array_index(wishes.errands, Errand, i);
        errand->func(errand->task, session, snapshot);
    }
    swoop_snapshot_set(&self->last, snapshot);
    return snapshot;
}
