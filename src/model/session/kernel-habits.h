/* What the kernel of a session's firmware does that its trace does not show. */
#pragma once

#include "model/session/session.h"

/* Whether it can change threads without PendSV or SVCall. */
gboolean swoop_session_switches_anywhere(const SwoopSession *self);

/* Whether the current-thread pointer stays on the last thread while it idles. */
gboolean swoop_session_idles_in_last_thread(const SwoopSession *self);
