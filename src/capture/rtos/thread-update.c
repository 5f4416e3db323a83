#include "capture/rtos/thread-update.h"

void swoop_thread_update_apply(const SwoopThreadUpdate *update, SwoopSession *session,
                               SwoopThreadTracker *tracker)
{
    if (update->kind == SWOOP_THREAD_DESCRIBED) {
        swoop_session_set_thread(
            session, &(SwoopThread){update->id, update->name, update->entry, update->idle});
        swoop_thread_tracker_set_id(tracker, update->pointer, update->id);
        return;
    }
    *tracker = (SwoopThreadTracker){update->comparator, update->size, .ids = tracker->ids};
    if (update->known)
        swoop_thread_tracker_set_pointer(tracker, update->pointer);
}
