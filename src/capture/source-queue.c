#include "capture/source-queue.h"

#define FILE_BACKLOG_BYTES (2 << 20)
#define LIVE_BACKLOG_BYTES (256 << 20)

struct SwoopFeed {
    GAsyncQueue *queue;
    GCancellable *stop;
    SwoopStackMap *stack_map;
    gboolean live;
    gint64 duration_ns;

    GMutex lock;
    GCond drained;
    gsize backlog_bytes;

    /* These belong to the source's thread. */
    gint64 started_us;
    gboolean dropping;
    gboolean holding;
    GQueue held;
    guint older; /* of those */
};

void swoop_feed_item_free(SwoopFeedItem *item)
{
    g_free(item->settings);
    g_clear_pointer(&item->bytes, g_bytes_unref);
    g_free(item->threads);
    g_free(item->news);
    g_free(item->message);
    g_clear_error(&item->error);
    g_free(item);
}

SwoopFeed *swoop_feed_new(gboolean live, gint64 duration_ns)
{
    SwoopFeed *self = g_new0(SwoopFeed, 1);
    self->queue = g_async_queue_new_full((GDestroyNotify)swoop_feed_item_free);
    self->stop = g_cancellable_new();
    self->stack_map = swoop_stack_map_new();
    self->live = live;
    self->duration_ns = live ? duration_ns : 0;
    g_mutex_init(&self->lock);
    g_cond_init(&self->drained);
    return self;
}

void swoop_feed_free(SwoopFeed *self)
{
    g_queue_clear_full(&self->held, (GDestroyNotify)swoop_feed_item_free);
    g_async_queue_unref(self->queue);
    g_object_unref(self->stop);
    swoop_stack_map_free(self->stack_map);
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

SwoopStackMap *swoop_feed_stack_map(SwoopFeed *self)
{
    return self->stack_map;
}

GCancellable *swoop_feed_stop(SwoopFeed *self)
{
    return self->stop;
}

gint64 swoop_feed_time_at(const SwoopFeed *self, gint64 monotonic_us)
{
    if (!self->live)
        return SWOOP_NO_TIME;
    return self->started_us > 0 ? MAX(monotonic_us - self->started_us, 0) * 1000 : 0;
}

static void put_at(SwoopFeed *self, SwoopFeedItem item, gint64 monotonic_us)
{
    item.time_ns = swoop_feed_time_at(self, monotonic_us);
    if (self->holding && item.kind != SWOOP_FEED_WARNING && item.kind != SWOOP_FEED_END)
        g_queue_push_tail(&self->held, g_memdup2(&item, sizeof item));
    else
        g_async_queue_push(self->queue, g_memdup2(&item, sizeof item));
}

static void put(SwoopFeed *self, SwoopFeedItem item)
{
    put_at(self, item, g_get_monotonic_time());
}

void swoop_feed_hold(SwoopFeed *self)
{
    self->holding = TRUE;
}

void swoop_feed_release_older(SwoopFeed *self)
{
    for (; self->older > 0; self->older--)
        g_async_queue_push(self->queue, g_queue_pop_head(&self->held));
    self->older = self->held.length;
}

void swoop_feed_release(SwoopFeed *self)
{
    self->holding = FALSE;
    self->older = self->held.length;
    swoop_feed_release_older(self);
}

void swoop_feed_start(SwoopFeed *self, gint64 started_us)
{
    if (self->started_us == 0)
        self->started_us = started_us;
}

void swoop_feed_settings(SwoopFeed *self, const SwoopSettings *settings)
{
    swoop_feed_start(self, g_get_monotonic_time());
    put(self,
        (SwoopFeedItem){SWOOP_FEED_SETTINGS, .settings = g_memdup2(settings, sizeof *settings)});
}

static gboolean make_room(SwoopFeed *self, gsize size)
{
    g_mutex_lock(&self->lock);
    while (!self->live && self->backlog_bytes > FILE_BACKLOG_BYTES)
        g_cond_wait(&self->drained, &self->lock);
    gboolean drop = self->backlog_bytes > LIVE_BACKLOG_BYTES;
    self->backlog_bytes += drop ? 0 : size;
    g_mutex_unlock(&self->lock);

    if (drop && !self->dropping)
        swoop_feed_break(self, SWOOP_MARK_OVERFLOW);
    self->dropping = drop;
    return !drop;
}

static void put_bytes(SwoopFeed *self, SwoopFeedItem item, gint64 monotonic_us)
{
    if (item.bytes == NULL || make_room(self, g_bytes_get_size(item.bytes)))
        put_at(self, item, monotonic_us);
    else
        g_bytes_unref(item.bytes);
}

void swoop_feed_bytes(SwoopFeed *self, GBytes *bytes)
{
    swoop_feed_bytes_at(self, bytes, g_get_monotonic_time());
}

void swoop_feed_bytes_at(SwoopFeed *self, GBytes *bytes, gint64 arrived_us)
{
    put_bytes(self, (SwoopFeedItem){SWOOP_FEED_BYTES, .bytes = bytes}, arrived_us);
}

void swoop_feed_rtt(SwoopFeed *self, SwoopRttKind kind, guint channel, GBytes *bytes,
                    gint64 began_us, gint64 ended_us)
{
    put_bytes(self,
              (SwoopFeedItem){SWOOP_FEED_RTT, .bytes = bytes,
                              .began_ns = swoop_feed_time_at(self, began_us), .count = channel,
                              .rtt = kind},
              ended_us);
}

void swoop_feed_polled(SwoopFeed *self, const guint32 *pcs, const guint32 *threads, guint count,
                       gint64 began_us, gint64 ended_us, gboolean independent)
{
    if (make_room(self, count * sizeof *pcs))
        put_at(self,
               (SwoopFeedItem){SWOOP_FEED_POLLED, .bytes = g_bytes_new(pcs, count * sizeof *pcs),
                               .began_ns = swoop_feed_time_at(self, began_us),
                               .independent = independent,
                               .threads = g_memdup2(threads, count * sizeof *threads)},
               ended_us);
}

void swoop_feed_thread(SwoopFeed *self, const SwoopThreadNews *news)
{
    put(self, (SwoopFeedItem){SWOOP_FEED_THREAD, .news = g_memdup2(news, sizeof *news)});
}

void swoop_feed_stack(SwoopFeed *self, GBytes *sample, gint64 taken_us)
{
    if (make_room(self, g_bytes_get_size(sample)))
        put_at(self, (SwoopFeedItem){SWOOP_FEED_STACK, .bytes = sample}, taken_us);
    else
        g_bytes_unref(sample);
}

void swoop_feed_expect(SwoopFeed *self, guint64 samples)
{
    put(self, (SwoopFeedItem){SWOOP_FEED_EXPECTED, .count = samples});
}

void swoop_feed_break(SwoopFeed *self, SwoopMarkKind why)
{
    put(self, (SwoopFeedItem){SWOOP_FEED_BREAK, .count = 1, .mark = why});
}

void swoop_feed_gap(SwoopFeed *self, gint64 since_us)
{
    put_at(self, (SwoopFeedItem){SWOOP_FEED_BREAK, .count = 1, .mark = SWOOP_MARK_GAP}, since_us);
}

void swoop_feed_mark(SwoopFeed *self, SwoopMarkKind kind, guint64 count, const char *text,
                     gint64 time_us)
{
    put_at(
        self,
        (SwoopFeedItem){SWOOP_FEED_MARK, .count = count, .mark = kind, .message = g_strdup(text)},
        time_us);
}

void swoop_feed_damage(SwoopFeed *self, guint64 bytes)
{
    put(self, (SwoopFeedItem){SWOOP_FEED_BREAK, .count = bytes, .mark = SWOOP_MARK_DAMAGE});
}

void swoop_feed_warning(SwoopFeed *self, const char *code, const char *message)
{
    put(self, (SwoopFeedItem){SWOOP_FEED_WARNING, .code = code, .message = g_strdup(message),
                              .during = SWOOP_ALL_TIME});
}

void swoop_feed_warning_during(SwoopFeed *self, const char *code, const char *message,
                               gint64 from_us, gint64 until_us)
{
    SwoopRange during = {swoop_feed_time_at(self, from_us),
                         until_us != 0 ? swoop_feed_time_at(self, until_us) : SWOOP_NO_TIME};
    put(self, (SwoopFeedItem){SWOOP_FEED_WARNING, .code = code, .message = g_strdup(message),
                              .during = during});
}

void swoop_feed_flash(SwoopFeed *self, GBytes *blocks)
{
    if (blocks != NULL)
        put_bytes(self, (SwoopFeedItem){SWOOP_FEED_FLASH, .bytes = blocks}, g_get_monotonic_time());
}

void swoop_feed_signs(SwoopFeed *self, SwoopSigns signs)
{
    put(self, (SwoopFeedItem){SWOOP_FEED_SIGNS, .count = signs});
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
