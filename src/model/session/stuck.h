/* SwoopStuck: follows a session's samples, and notices firmware that has stopped working.
 *
 * It keeps the last streak of samples: all asleep, or all in one short loop but for a few in
 * handlers. Healthy firmware has those too, so the verdict also goes by the loop's code, by what
 * came before, and by what a probe reads in the core. docs/recording.md has the rules.
 */
#pragma once

#include "model/session/session.h"

typedef struct SwoopStuck SwoopStuck;

/* For session.c. It borrows the session, and gives it its warnings and marks. Free it with
 * g_free(). */
SwoopStuck *swoop_stuck_new(SwoopSession *session);
void swoop_stuck_add_samples(SwoopStuck *self, const SwoopSamples *samples);
void swoop_stuck_add_signs(SwoopStuck *self, SwoopSigns signs, gint64 time_ns);

/* The firmware's run is over: by a reset at this time, or with SWOOP_NO_TIME for good. */
void swoop_stuck_conclude(SwoopStuck *self, gint64 reset_ns);
