#include "swo/records/thread-tracker.h"

void swoop_thread_tracker_clear(SwoopThreadTracker *self)
{
    g_clear_pointer(&self->ids, g_hash_table_unref);
}

static guint32 id_of(const SwoopThreadTracker *self, guint32 pointer)
{
    gpointer id =
        self->ids != NULL ? g_hash_table_lookup(self->ids, GUINT_TO_POINTER(pointer)) : NULL;
    return id != NULL ? GPOINTER_TO_UINT(id) : swoop_first_thread_id(pointer);
}

void swoop_thread_tracker_set_id(SwoopThreadTracker *self, guint32 pointer, guint32 id)
{
    if (self->thread == id_of(self, pointer))
        self->thread = id;
    if (self->ids == NULL)
        self->ids = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(self->ids, GUINT_TO_POINTER(pointer), GUINT_TO_POINTER(id));
}

void swoop_thread_tracker_set_pointer(SwoopThreadTracker *self, guint32 pointer)
{
    self->thread = id_of(self, pointer);
}

void swoop_thread_tracker_add(SwoopThreadTracker *self, const SwoopPacket *packet)
{
    if (self->size == 0 || packet->id != self->comparator)
        return;
    self->thread = 0;
    if (packet->size == self->size) /* not so when memset() clears it */
        swoop_thread_tracker_set_pointer(self, packet->value);
}
