#include "capture/rtos/thread-update.h"

void swoop_thread_update_apply(const SwoopThreadUpdate *update, SwoopSession *session,
                               SwoopSwoDecoder *decoder)
{
    if (update->kind == SWOOP_THREAD_DESCRIBED)
        swoop_session_set_thread(
            session, &(SwoopThread){update->id, update->name, update->entry, update->idle});
    if (decoder == NULL)
        return;
    switch (update->kind) {
    case SWOOP_THREAD_DESCRIBED:
        swoop_swo_decoder_set_thread_id(decoder, update->pointer, update->id);
        break;
    case SWOOP_THREAD_WATCHED:
        swoop_swo_decoder_thread_tracker(decoder, update->comparator, update->size,
                                         update->known ? &update->pointer : NULL);
        break;
    case SWOOP_THREAD_SEEN:
        swoop_swo_decoder_suggest_thread(decoder, update->pointer, update->from, update->until);
        break;
    }
}
