/* SwoopRttRecords: turns what came over RTT into a session's console lines and spans.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "capture/feed.h"
#include "model/session.h"

typedef struct SwoopRttRecords SwoopRttRecords;

/* `event_clock_hz`, unless 0, overrides what the firmware says of its timestamps. */
SwoopRttRecords *swoop_rtt_records_new(SwoopSession *session, guint64 event_clock_hz);

/* Takes a SWOOP_FEED_RTT. */
void swoop_rtt_records_add(SwoopRttRecords *self, const SwoopFeedItem *item);

/* Ends the lines that have long waited for their line feed, as a prompt does. */
void swoop_rtt_records_pass_time(SwoopRttRecords *self, gint64 time_ns);

/* Adds what is unfinished, and frees it. */
void swoop_rtt_records_close(SwoopRttRecords *self);
