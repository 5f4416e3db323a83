#include "ui/document/hand-over.h"

#include "base/arrays.h"

/* Idle priority keeps a stream of results from starving GTK's drawing and text layout. But the main
 * loop is never idle during an animation whose frames are slow, such as a spinner without a GPU, so
 * a timer limits the wait. It counts its turns, since one frame may outlast any time limit. */
#define TURN_MS 40
#define MOST_TURNS 3

typedef struct {
    void (*receive)(gpointer object);
    gpointer object;
    guint idle_source, timer_source;
    guint turns;
} HandOver;

static gboolean finish(gpointer data)
{
    g_autofree HandOver *self = data;
    g_source_remove(self->idle_source);
    g_source_remove(self->timer_source);
    self->receive(self->object);
    g_object_unref(self->object);
    return G_SOURCE_REMOVE;
}

static gboolean on_turn(gpointer data)
{
    HandOver *self = data;
    return ++self->turns < MOST_TURNS ? G_SOURCE_CONTINUE : finish(self);
}

static gboolean begin(gpointer data)
{
    HandOver *self = data;
    self->idle_source = g_idle_add(finish, self);
    self->timer_source = g_timeout_add(TURN_MS, on_turn, self);
    return G_SOURCE_REMOVE;
}

void swoop_hand_over(void (*receive)(gpointer object), gpointer object)
{
    HandOver *self = SWOOP_NEW(HandOver, receive, g_object_ref(object));
    g_idle_add_full(G_PRIORITY_DEFAULT, begin, self, NULL);
}
