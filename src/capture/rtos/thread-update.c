#include "capture/rtos/thread-update.h"

void swoop_thread_news_apply(const SwoopThreadNews *news, SwoopSession *session,
                             SwoopSwoDecoder *decoder)
{
    if (news->kind == SWOOP_THREAD_DESCRIBED)
        swoop_session_set_thread(session,
                                 &(SwoopThread){news->id, news->name, news->entry, news->idle});
    if (decoder == NULL)
        return;
    switch (news->kind) {
    case SWOOP_THREAD_DESCRIBED:
        swoop_swo_decoder_set_thread_id(decoder, news->pointer, news->id);
        break;
    case SWOOP_THREAD_WATCHED:
        swoop_swo_decoder_watch(decoder, news->comparator, news->size,
                                news->known ? &news->pointer : NULL);
        break;
    case SWOOP_THREAD_SEEN:
        swoop_swo_decoder_suggest_thread(decoder, news->pointer, news->from, news->until);
        break;
    }
}
