#include "capture/feed.h"

#define FILE_BACKLOG_BYTES (2 << 20)
#define LIVE_BACKLOG_BYTES (256 << 20)

struct SwoopFeed {
    GAsyncQueue *queue;
    GCancellable *stop;
    gboolean live;
    gint64 duration_ns;

    GMutex lock;
    GCond drained;
    gsize backlog_bytes;

    /* These belong to the source's thread. */
    gint64 started_us;
    gboolean dropping;
};

void swoop_feed_item_free(SwoopFeedItem *item)
{
    g_free(item->settings);
    g_clear_pointer(&item->bytes, g_bytes_unref);
    g_free(item->message);
    g_clear_error(&item->error);
    g_free(item);
}

SwoopFeed *swoop_feed_new(gboolean live, gint64 duration_ns)
{
    SwoopFeed *self = g_new0(SwoopFeed, 1);
    self->queue = g_async_queue_new_full((GDestroyNotify)swoop_feed_item_free);
    self->stop = g_cancellable_new();
    self->live = live;
    self->duration_ns = live ? duration_ns : 0;
    g_mutex_init(&self->lock);
    g_cond_init(&self->drained);
    return self;
}

void swoop_feed_free(SwoopFeed *self)
{
    g_async_queue_unref(self->queue);
    g_object_unref(self->stop);
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->drained);
    g_free(self);
}

gint64 swoop_feed_time_ns(const SwoopFeed *self)
{
    return self->started_us > 0 ? (g_get_monotonic_time() - self->started_us) * 1000 : 0;
}

gboolean swoop_feed_is_wanted(SwoopFeed *self)
{
    return !g_cancellable_is_cancelled(self->stop) &&
           (self->duration_ns == 0 || swoop_feed_time_ns(self) < self->duration_ns);
}

GCancellable *swoop_feed_stop(SwoopFeed *self)
{
    return self->stop;
}

static void put(SwoopFeed *self, SwoopFeedItem item)
{
    item.time_ns = self->live ? swoop_feed_time_ns(self) : SWOOP_NO_TIME;
    g_async_queue_push(self->queue, g_memdup2(&item, sizeof item));
}

void swoop_feed_settings(SwoopFeed *self, const SwoopSettings *settings)
{
    if (self->started_us == 0)
        self->started_us = g_get_monotonic_time();
    put(self,
        (SwoopFeedItem){SWOOP_FEED_SETTINGS, .settings = g_memdup2(settings, sizeof *settings)});
}

void swoop_feed_bytes(SwoopFeed *self, GBytes *bytes)
{
    g_mutex_lock(&self->lock);
    while (!self->live && self->backlog_bytes > FILE_BACKLOG_BYTES)
        g_cond_wait(&self->drained, &self->lock);
    gboolean drop = self->backlog_bytes > LIVE_BACKLOG_BYTES;
    self->backlog_bytes += drop ? 0 : g_bytes_get_size(bytes);
    g_mutex_unlock(&self->lock);

    if (drop && !self->dropping)
        swoop_feed_break(self, SWOOP_MARK_OVERFLOW);
    self->dropping = drop;
    if (drop)
        g_bytes_unref(bytes);
    else
        put(self, (SwoopFeedItem){SWOOP_FEED_BYTES, .bytes = bytes});
}

void swoop_feed_break(SwoopFeed *self, SwoopMarkKind why)
{
    put(self, (SwoopFeedItem){SWOOP_FEED_BREAK, .mark = why});
}

void swoop_feed_warning(SwoopFeed *self, const char *code, const char *message)
{
    put(self, (SwoopFeedItem){SWOOP_FEED_WARNING, .code = code, .message = g_strdup(message)});
}

void swoop_feed_end(SwoopFeed *self, GError *error)
{
    put(self, (SwoopFeedItem){SWOOP_FEED_END, .error = error});
}

SwoopFeedItem *swoop_feed_take(SwoopFeed *self, gint64 timeout_us)
{
    SwoopFeedItem *item = g_async_queue_timeout_pop(self->queue, MAX(timeout_us, 0));
    if (item != NULL && item->bytes != NULL) {
        g_mutex_lock(&self->lock);
        self->backlog_bytes -= g_bytes_get_size(item->bytes);
        g_cond_signal(&self->drained);
        g_mutex_unlock(&self->lock);
    }
    return item;
}
