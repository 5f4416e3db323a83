/* Polled samples, from the queue into a session.
 *
 * Threading: belongs to the session's thread.
 */
#pragma once

#include "capture/source-queue.h"
#include "model/session/session.h"

/* Starts zeroed. */
typedef struct {
    double samples;
    double squared_bursts;
} SwoopPollRecords;

/* Spreads the item's samples over their exchange, and keeps the session's `burst_samples` true. */
void swoop_poll_records_add(SwoopPollRecords *self, SwoopSession *session,
                            const SwoopSourceItem *item);
