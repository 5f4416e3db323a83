/* Polled samples, from the feed into a session.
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
} SwoopPolled;

/* Spreads the item's samples over their exchange, and keeps the session's `burst_samples` true. */
void swoop_polled_add(SwoopPolled *self, SwoopSession *session, const SwoopFeedItem *item);
