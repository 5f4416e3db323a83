/* Faults, from the queue through the unwinder into a session.
 *
 * Threading: belongs to the session's thread.
 */
#pragma once

#include "capture/source-queue.h"
#include "model/session/session.h"

void swoop_fault_records_add(SwoopSession *session, const SwoopSourceItem *item);
