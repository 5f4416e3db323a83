#include "capture/source-queue.h"

#define FILE_BACKLOG_BYTES (2 << 20)
#define LIVE_BACKLOG_BYTES (256 << 20)

struct SwoopSourceQueue {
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

void swoop_source_item_free(SwoopSourceItem *item)
{
    g_free(item->settings);
    g_clear_pointer(&item->bytes, g_bytes_unref);
    g_free(item->threads);
    g_free(item->update);
    g_free(item->routes);
    g_free(item->fault);
    g_clear_pointer(&item->instruments, swoop_instruments_unref);
    g_clear_pointer(&item->stack_use, g_array_unref);
    g_free(item->message);
    g_clear_error(&item->error);
    g_free(item);
}

SwoopSourceQueue *swoop_source_queue_new(gboolean live, gint64 duration_ns)
{
    SwoopSourceQueue *self = g_new0(SwoopSourceQueue, 1);
    self->queue = g_async_queue_new_full((GDestroyNotify)swoop_source_item_free);
    self->stop = g_cancellable_new();
    self->stack_map = swoop_stack_map_new();
    self->live = live;
    self->duration_ns = live ? duration_ns : 0;
    g_mutex_init(&self->lock);
    g_cond_init(&self->drained);
    return self;
}

void swoop_source_queue_free(SwoopSourceQueue *self)
{
    g_queue_clear_full(&self->held, (GDestroyNotify)swoop_source_item_free);
    g_async_queue_unref(self->queue);
    g_object_unref(self->stop);
    swoop_stack_map_free(self->stack_map);
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->drained);
    g_free(self);
}

gint64 swoop_source_queue_time_ns(const SwoopSourceQueue *self)
{
    return self->started_us > 0 ? (g_get_monotonic_time() - self->started_us) * 1000 : 0;
}

gboolean swoop_source_queue_is_wanted(SwoopSourceQueue *self)
{
    return !g_cancellable_is_cancelled(self->stop) &&
           (self->duration_ns == 0 || swoop_source_queue_time_ns(self) < self->duration_ns);
}

SwoopStackMap *swoop_source_queue_stack_map(SwoopSourceQueue *self)
{
    return self->stack_map;
}

GCancellable *swoop_source_queue_stop(SwoopSourceQueue *self)
{
    return self->stop;
}

gint64 swoop_source_queue_time_at(const SwoopSourceQueue *self, gint64 monotonic_us)
{
    if (!self->live)
        return SWOOP_NO_TIME;
    return self->started_us > 0 ? MAX(monotonic_us - self->started_us, 0) * 1000 : 0;
}

static void put_at(SwoopSourceQueue *self, SwoopSourceItem item, gint64 monotonic_us)
{
    item.time_ns = swoop_source_queue_time_at(self, monotonic_us);
    if (self->holding && item.kind != SWOOP_ITEM_WARNING && item.kind != SWOOP_ITEM_FAULT &&
        item.kind != SWOOP_ITEM_END)
        g_queue_push_tail(&self->held, g_memdup2(&item, sizeof item));
    else
        g_async_queue_push(self->queue, g_memdup2(&item, sizeof item));
}

static void put(SwoopSourceQueue *self, SwoopSourceItem item)
{
    put_at(self, item, g_get_monotonic_time());
}

void swoop_source_queue_hold(SwoopSourceQueue *self)
{
    self->holding = TRUE;
}

void swoop_source_queue_release_older(SwoopSourceQueue *self)
{
    for (; self->older > 0; self->older--)
        g_async_queue_push(self->queue, g_queue_pop_head(&self->held));
    self->older = self->held.length;
}

void swoop_source_queue_release(SwoopSourceQueue *self)
{
    self->holding = FALSE;
    self->older = self->held.length;
    swoop_source_queue_release_older(self);
}

void swoop_source_queue_start(SwoopSourceQueue *self, gint64 started_us)
{
    if (self->started_us == 0)
        self->started_us = started_us;
}

void swoop_source_queue_settings(SwoopSourceQueue *self, const SwoopSettings *settings)
{
    swoop_source_queue_start(self, g_get_monotonic_time());
    put(self,
        (SwoopSourceItem){SWOOP_ITEM_SETTINGS, .settings = g_memdup2(settings, sizeof *settings)});
}

static gboolean make_room(SwoopSourceQueue *self, gsize size)
{
    g_mutex_lock(&self->lock);
    while (!self->live && self->backlog_bytes > FILE_BACKLOG_BYTES)
        g_cond_wait(&self->drained, &self->lock);
    gboolean drop = self->backlog_bytes > LIVE_BACKLOG_BYTES;
    self->backlog_bytes += drop ? 0 : size;
    g_mutex_unlock(&self->lock);

    if (drop && !self->dropping)
        swoop_source_queue_break(self, SWOOP_MARK_OVERFLOW);
    self->dropping = drop;
    return !drop;
}

static void put_bytes(SwoopSourceQueue *self, SwoopSourceItem item, gint64 monotonic_us)
{
    if (item.bytes == NULL || make_room(self, g_bytes_get_size(item.bytes)))
        put_at(self, item, monotonic_us);
    else
        g_bytes_unref(item.bytes);
}

void swoop_source_queue_bytes(SwoopSourceQueue *self, GBytes *bytes)
{
    put_bytes(self, (SwoopSourceItem){SWOOP_ITEM_BYTES, .bytes = bytes}, g_get_monotonic_time());
}

void swoop_source_queue_packets(SwoopSourceQueue *self, const SwoopPacket *packets, gsize count,
                                gint64 arrived_us)
{
    put_bytes(self,
              (SwoopSourceItem){SWOOP_ITEM_PACKETS,
                                .bytes = g_bytes_new(packets, count * sizeof *packets)},
              arrived_us);
}

void swoop_source_queue_rtt(SwoopSourceQueue *self, SwoopRttKind kind, guint channel, GBytes *bytes,
                            gint64 began_us, gint64 ended_us)
{
    put_bytes(self,
              (SwoopSourceItem){SWOOP_ITEM_RTT, .bytes = bytes,
                                .began_ns = swoop_source_queue_time_at(self, began_us),
                                .count = channel, .rtt = kind},
              ended_us);
}

void swoop_source_queue_polled(SwoopSourceQueue *self, const guint32 *pcs, const guint32 *threads,
                               guint count, gint64 began_us, gint64 ended_us, gboolean independent)
{
    if (make_room(self, count * sizeof *pcs))
        put_at(self,
               (SwoopSourceItem){SWOOP_ITEM_POLLED, .bytes = g_bytes_new(pcs, count * sizeof *pcs),
                                 .began_ns = swoop_source_queue_time_at(self, began_us),
                                 .independent = independent,
                                 .threads = g_memdup2(threads, count * sizeof *threads)},
               ended_us);
}

void swoop_source_queue_thread(SwoopSourceQueue *self, const SwoopThreadUpdate *update)
{
    put(self, (SwoopSourceItem){SWOOP_ITEM_THREAD, .update = g_memdup2(update, sizeof *update)});
}

void swoop_source_queue_stack_use(SwoopSourceQueue *self, GArray *uses, gboolean is_last)
{
    put(self, (SwoopSourceItem){SWOOP_ITEM_STACK_USE, .stack_use = uses, .count = is_last});
}

void swoop_source_queue_instruments(SwoopSourceQueue *self, const SwoopInstruments *instruments)
{
    put(self, (SwoopSourceItem){SWOOP_ITEM_INSTRUMENTS,
                                .instruments = swoop_instruments_ref(instruments)});
}

static void put_copy(SwoopSourceQueue *self, SwoopSourceItemKind kind, gconstpointer data,
                     gsize size)
{
    put_bytes(self, (SwoopSourceItem){kind, .bytes = g_bytes_new(data, size)},
              g_get_monotonic_time());
}

void swoop_source_queue_routes(SwoopSourceQueue *self, const SwoopRoutes *routes)
{
    put(self, (SwoopSourceItem){SWOOP_ITEM_ROUTES, .routes = g_memdup2(routes, sizeof *routes)});
}

void swoop_source_queue_readings(SwoopSourceQueue *self, const SwoopReading *readings, gsize count)
{
    put_copy(self, SWOOP_ITEM_READINGS, readings, count * sizeof *readings);
}

void swoop_source_queue_span(SwoopSourceQueue *self, const SwoopSpan *span)
{
    put_copy(self, SWOOP_ITEM_SPAN, span, sizeof *span);
}

void swoop_source_queue_stack(SwoopSourceQueue *self, GBytes *sample, gint64 taken_us)
{
    put_bytes(self, (SwoopSourceItem){SWOOP_ITEM_STACK, .bytes = sample}, taken_us);
}

void swoop_source_queue_fault(SwoopSourceQueue *self, guint number, const SwoopFault *fault,
                              GBytes *inspection)
{
    SwoopSourceItem item = {SWOOP_ITEM_FAULT, .fault = g_memdup2(fault, sizeof *fault),
                            .count = number};
    if (inspection != NULL && make_room(self, g_bytes_get_size(inspection)))
        item.bytes = g_bytes_ref(inspection);
    put(self, item);
}

void swoop_source_queue_expect(SwoopSourceQueue *self, guint64 samples)
{
    put(self, (SwoopSourceItem){SWOOP_ITEM_EXPECTED, .count = samples});
}

void swoop_source_queue_break(SwoopSourceQueue *self, SwoopMarkKind why)
{
    put(self, (SwoopSourceItem){SWOOP_ITEM_BREAK, .count = 1, .mark = why});
}

void swoop_source_queue_gap(SwoopSourceQueue *self, gint64 since_us)
{
    put_at(self, (SwoopSourceItem){SWOOP_ITEM_BREAK, .count = 1, .mark = SWOOP_MARK_GAP}, since_us);
}

void swoop_source_queue_mark(SwoopSourceQueue *self, SwoopMarkKind kind, guint64 count,
                             const char *text, gint64 time_us)
{
    put_at(
        self,
        (SwoopSourceItem){SWOOP_ITEM_MARK, .count = count, .mark = kind, .message = g_strdup(text)},
        time_us);
}

void swoop_source_queue_damage(SwoopSourceQueue *self, guint64 bytes)
{
    put(self, (SwoopSourceItem){SWOOP_ITEM_BREAK, .count = bytes, .mark = SWOOP_MARK_DAMAGE});
}

void swoop_source_queue_warning(SwoopSourceQueue *self, const char *code, const char *message)
{
    put(self, (SwoopSourceItem){SWOOP_ITEM_WARNING, .code = code, .message = g_strdup(message),
                                .during = SWOOP_ALL_TIME});
}

void swoop_source_queue_warning_during(SwoopSourceQueue *self, const char *code,
                                       const char *message, gint64 from_us, gint64 until_us)
{
    SwoopRange during = {swoop_source_queue_time_at(self, from_us),
                         until_us != 0 ? swoop_source_queue_time_at(self, until_us)
                                       : SWOOP_NO_TIME};
    put(self, (SwoopSourceItem){SWOOP_ITEM_WARNING, .code = code, .message = g_strdup(message),
                                .during = during});
}

void swoop_source_queue_flash(SwoopSourceQueue *self, GBytes *blocks)
{
    if (blocks != NULL)
        put_bytes(self, (SwoopSourceItem){SWOOP_ITEM_FLASH, .bytes = blocks},
                  g_get_monotonic_time());
}

void swoop_source_queue_signs(SwoopSourceQueue *self, SwoopSigns signs)
{
    put(self, (SwoopSourceItem){SWOOP_ITEM_SIGNS, .count = signs});
}

void swoop_source_queue_end(SwoopSourceQueue *self, GError *error)
{
    put(self, (SwoopSourceItem){SWOOP_ITEM_END, .error = error});
}

SwoopSourceItem *swoop_source_queue_take(SwoopSourceQueue *self, gint64 timeout_us)
{
    SwoopSourceItem *item = g_async_queue_timeout_pop(self->queue, MAX(timeout_us, 0));
    if (item != NULL && item->bytes != NULL) {
        g_mutex_lock(&self->lock);
        self->backlog_bytes -= g_bytes_get_size(item->bytes);
        g_cond_signal(&self->drained);
        g_mutex_unlock(&self->lock);
    }
    return item;
}
