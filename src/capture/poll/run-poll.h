/* The parts of a polled segment, for one that begins in another way. */
#pragma once

#include "capture/board/pace.h"
#include "capture/board/run.h"

typedef gboolean (*SwoopBurstFunc)(gpointer data, const SwoopBurst *burst, GError **error);

/* The word that holds the current-thread pointer, or 0 if that cannot be followed. */
guint32 swoop_run_thread_word(SwoopRun *self);

SwoopPace swoop_run_start_polling_pace(SwoopRun *self);

/* As swoop_run_poll(), with a poller that is at work. `after_burst` may be NULL. */
gboolean swoop_run_poll_on(SwoopRun *self, SwoopPoller *poller, SwoopBurstFunc after_burst,
                           gpointer data, GError **error);
