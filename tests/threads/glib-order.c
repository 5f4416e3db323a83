/* Tells ThreadSanitizer of the order that GLib gives to threads.
 *
 * A distribution's GLib is not instrumented, and locks with atomics and futexes, which the
 * sanitizer cannot see. This library is linked before it. Each function here does GLib's work, and
 * states what that guarantees. GLib's calls to itself do not come here, so queues, idles and tasks
 * have their own. */
#include <dlfcn.h>
#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name)                                                                                 \
    (__extension__({                                                                               \
        static void *found;                                                                        \
        (__typeof__(&(name)))find_real(&found, #name);                                             \
    }))

/* For the links and sources that GLib allocates on one thread and frees on another. */
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

static void *find_real(void **found, const char *name)
{
    if (g_atomic_pointer_get(found) == NULL)
        g_atomic_pointer_set(found, dlsym(RTLD_NEXT, name));
    return g_atomic_pointer_get(found);
}

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex *mutex)
{
    gboolean locked = REAL(g_mutex_trylock)(mutex);
    if (locked)
        __tsan_acquire(mutex);
    return locked;
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return signalled;
}

gboolean(g_once_init_enter)(volatile void *location)
{
    gboolean first = REAL(g_once_init_enter)(location);
    __tsan_acquire((void *)location);
    return first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    REAL(g_once_init_leave)(location, result);
}

void g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    __tsan_release(data);
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    REAL(g_async_queue_push)(queue, data);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

gpointer g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    gpointer data = REAL(g_async_queue_timeout_pop)(queue, timeout);
    if (data != NULL)
        __tsan_acquire(data);
    return data;
}

/* Whoever drops the last reference comes after all who dropped one. */
static void pass_through(void *counted)
{
    if (counted == NULL)
        return;
    __tsan_release(counted);
    __tsan_acquire(counted);
}

void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    pass_through(mem_block);
    REAL(g_atomic_rc_box_release_full)(mem_block, clear_func);
}

void g_bytes_unref(GBytes *bytes)
{
    pass_through(bytes);
    REAL(g_bytes_unref)(bytes);
}

void g_object_unref(gpointer object)
{
    pass_through(object);
    REAL(g_object_unref)(object);
}

typedef struct {
    GSourceFunc function;
    gpointer data;
    GDestroyNotify notify;
} Idle;

static gboolean run_idle(gpointer data)
{
    Idle *idle = data;
    __tsan_acquire(idle);
    return idle->function(idle->data);
}

static void free_idle(gpointer data)
{
    Idle *idle = data;
    __tsan_acquire(idle);
    if (idle->notify != NULL)
        idle->notify(idle->data);
    g_free(idle);
}

guint g_idle_add_full(gint priority, GSourceFunc function, gpointer data, GDestroyNotify notify)
{
    Idle *idle = g_memdup2(&(Idle){function, data, notify}, sizeof *idle);
    __tsan_release(idle);
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    guint id = REAL(g_idle_add_full)(priority, run_idle, idle, free_idle);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    return id;
}

guint g_idle_add(GSourceFunc function, gpointer data)
{
    return g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, function, data, NULL);
}

static void finish_task(GObject *source, GAsyncResult *task, gpointer data)
{
    __tsan_acquire(task);
    ((GAsyncReadyCallback)g_object_get_data(G_OBJECT(task), "order-callback"))(source, task, data);
}

GTask *g_task_new(gpointer source_object, GCancellable *cancellable, GAsyncReadyCallback callback,
                  gpointer callback_data)
{
    GTask *task = REAL(g_task_new)(source_object, cancellable,
                                   callback != NULL ? finish_task : NULL, callback_data);
    g_object_set_data(G_OBJECT(task), "order-callback", (gpointer)callback);
    return task;
}

static void run_task(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    GTaskThreadFunc work = (GTaskThreadFunc)g_object_get_data(G_OBJECT(task), "order-work");
    __tsan_acquire(task);
    work(task, source, data, cancellable);
    __tsan_release(task);
}

void g_task_run_in_thread(GTask *task, GTaskThreadFunc task_func)
{
    g_object_set_data(G_OBJECT(task), "order-work", (gpointer)task_func);
    __tsan_release(task);
    REAL(g_task_run_in_thread)(task, run_task);
}

void g_task_return_boolean(GTask *task, gboolean result)
{
    __tsan_release(task);
    REAL(g_task_return_boolean)(task, result);
}

void g_task_return_pointer(GTask *task, gpointer result, GDestroyNotify result_destroy)
{
    __tsan_release(task);
    REAL(g_task_return_pointer)(task, result, result_destroy);
}

void g_task_return_error(GTask *task, GError *error)
{
    __tsan_release(task);
    REAL(g_task_return_error)(task, error);
}
