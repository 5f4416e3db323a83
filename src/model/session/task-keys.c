#include "model/session/task-keys.h"

#include "elf/code/embassy-tasks.h"
#include "model/session/session-private.h"

#define IDLE_ID G_MAXUINT32 /* a task's id is the address of its poll function */

struct SwoopTaskKeys {
    SwoopSession *session;
    SwoopProgram *program; /* the session may get another */
    SwoopEmbassyTasks *tasks;
    GArray *known; /* guint32 by key: the key with its task plus one, or 0 */
    GArray *keys;
    SwoopSamples samples;
};

void swoop_session_follow_tasks(SwoopSession *session)
{
    session->task_keys = SWOOP_NEW(SwoopTaskKeys, session, swoop_program_ref(session->program),
                                   swoop_embassy_tasks_new(session->program),
                                   g_array_new(FALSE, TRUE, sizeof(guint32)),
                                   g_array_new(FALSE, FALSE, sizeof(guint32)));
}

void swoop_task_keys_free(SwoopTaskKeys *self)
{
    swoop_embassy_tasks_free(self->tasks);
    swoop_program_unref(self->program);
    g_array_unref(self->known);
    g_array_unref(self->keys);
    g_free(self);
}

/* The innermost counts, since an executor in a handler preempts the tasks of another. */
static const SwoopEmbassyTask *task_of(const SwoopTaskKeys *self, const SwoopKey *key)
{
    const SwoopEmbassyTask *task = swoop_embassy_task_at(self->tasks, key->address);
    for (guint32 id = key->callers; task == NULL && id != 0;) {
        SwoopStackFrame frame = swoop_keys_get_frame(self->session->keys, id);
        task = swoop_embassy_task_at(self->tasks, swoop_call_address(frame.address));
        id = frame.caller;
    }
    return task;
}

static guint32 add_task(SwoopTaskKeys *self, guint32 id)
{
    SwoopKey key = *swoop_keys_get(self->session->keys, id);
    const SwoopEmbassyTask *task = key.activity == SWOOP_ACTIVITY_CODE ? task_of(self, &key) : NULL;
    if (key.thread != 0 || (task == NULL && key.activity != SWOOP_ACTIVITY_SLEEP))
        return id;
    SwoopThread thread = task != NULL ? (SwoopThread){task->poll->address, task->name}
                                      : (SwoopThread){IDLE_ID, "(idle)", .idle = TRUE};
    if (!g_hash_table_contains(self->session->threads, GUINT_TO_POINTER(thread.id)))
        swoop_session_set_thread(self->session, &thread);
    key.thread = thread.id;
    return swoop_keys_intern(self->session->keys, &key);
}

const SwoopSamples *swoop_task_keys_apply(SwoopTaskKeys *self, const SwoopSamples *samples)
{
    g_array_set_size(self->known, swoop_keys_count(self->session->keys));
    g_array_set_size(self->keys, samples->count);
    for (gsize i = 0; i < samples->count; i++) {
        guint32 *known = &g_array_index(self->known, guint32, samples->keys[i]);
        if (*known == 0)
            *known = add_task(self, samples->keys[i]) + 1;
        g_array_index(self->keys, guint32, i) = *known - 1;
    }
    self->samples = *samples;
    self->samples.keys = (const guint32 *)(void *)self->keys->data;
    return &self->samples;
}
