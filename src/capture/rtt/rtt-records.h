/* SwoopRttRecords: turns what came over RTT into a session's console lines and spans.
 *
 * Ownership: borrows the session. Threading: belongs to the session's thread.
 */
#pragma once

#include "capture/source-queue.h"
#include "model/session/session.h"

typedef struct SwoopRttRecords SwoopRttRecords;

/* `event_clock_hz`, unless 0, overrides what the firmware says of its timestamps. */
SwoopRttRecords *swoop_rtt_records_new(SwoopSession *session, guint64 event_clock_hz);

/* Takes a SWOOP_ITEM_RTT. */
void swoop_rtt_records_add(SwoopRttRecords *self, const SwoopSourceItem *item);

/* Adds what has waited long enough: a prompt without its line feed, or the first events. */
void swoop_rtt_records_pass_time(SwoopRttRecords *self, gint64 time_ns);

/* Adds what is unfinished, and frees it. */
void swoop_rtt_records_close(SwoopRttRecords *self);
