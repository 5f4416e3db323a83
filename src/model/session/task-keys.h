/* SwoopTaskKeys: gives each sample, as its thread, the embassy task that its code or stack shows.
 *
 * Ownership: the session's. Threading: belongs to the session's thread.
 */
#pragma once

#include "model/session/session.h"

typedef struct SwoopTaskKeys SwoopTaskKeys;

/* For all samples that the session takes from now on. */
void swoop_session_follow_tasks(SwoopSession *session);

void swoop_task_keys_free(SwoopTaskKeys *self);

/* The same samples with their tasks; valid until the next call. */
const SwoopSamples *swoop_task_keys_apply(SwoopTaskKeys *self, const SwoopSamples *samples);
