#include "capture/poll/poll-records.h"

#include <math.h>

#include "target/poller.h"

static SwoopKey key_of(guint32 pc)
{
    if (pc == SWOOP_PC_SLEEP)
        return (SwoopKey){.activity = SWOOP_ACTIVITY_SLEEP};
    if (pc == SWOOP_PC_UNAVAILABLE)
        return (SwoopKey){.activity = SWOOP_ACTIVITY_UNAVAILABLE};
    return (SwoopKey){.address = pc};
}

void swoop_poll_records_add(SwoopPollRecords *self, SwoopSession *session,
                            const SwoopSourceItem *item)
{
    gsize size;
    const guint32 *pcs = g_bytes_get_data(item->bytes, &size);
    gsize count = MIN(size / sizeof *pcs, SWOOP_LONGEST_BURST), available = 0;
    guint32 keys[SWOOP_LONGEST_BURST];
    gint64 times_ns[SWOOP_LONGEST_BURST], length_ns = item->time_ns - item->began_ns;
    for (gsize i = 0; i < count; i++) {
        SwoopKey key = key_of(pcs[i]);
        key.thread = item->threads != NULL ? item->threads[i] : 0;
        keys[i] = swoop_keys_intern(swoop_session_keys(session), &key);
        times_ns[i] = item->began_ns + length_ns * (gint64)i / (gint64)count;
        available += key.activity != SWOOP_ACTIVITY_UNAVAILABLE;
    }
    swoop_session_add_samples(session, &(SwoopSamples){count, keys, times_ns});
    swoop_session_extend(session, item->time_ns + 1);

    /* At worst a whole burst falls in one function, and says no more than one sample would. This is
     * Kish's design effect for that case. */
    self->samples += available;
    self->squared_bursts += item->independent ? available : available * available;
    SwoopSettings settings = *swoop_session_settings(session);
    settings.burst_samples = (guint64)ceil(self->squared_bursts / MAX(self->samples, 1));
    settings.expected_samples += count;
    swoop_session_set_settings(session, &settings);
}
