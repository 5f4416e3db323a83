/* Hands a number from one thread to another, to try ThreadSanitizer itself.
 *
 *   threads-handover mutex|queue|nothing
 */
#include <glib.h>

static GMutex lock;
static GAsyncQueue *queue;
static int number;

static gpointer give(gpointer means)
{
    g_mutex_lock(&lock);
    number = 1;
    g_mutex_unlock(&lock);
    g_async_queue_push(queue, &number);
    return NULL;
}

int main(int argc, char **argv)
{
    queue = g_async_queue_new();
    GThread *thread = g_thread_new("giver", give, NULL);
    while (g_async_queue_length(queue) == 0) /* of which the sanitizer is not told */
        g_usleep(1000);
    if (g_strcmp0(argv[1], "queue") == 0)
        g_async_queue_timeout_pop(queue, 0);
    if (g_strcmp0(argv[1], "mutex") == 0)
        g_mutex_locker_free(g_mutex_locker_new(&lock));
    g_assert_cmpint(number, ==, 1);
    g_thread_join(thread);
    g_async_queue_unref(queue);
    return 0;
}
