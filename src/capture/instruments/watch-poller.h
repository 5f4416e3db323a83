/* SwoopWatchPoller: reads the watched variables that are not traced, over SWD.
 *
 * Each aligned word is read whole. A value of several words, or behind a pointer, counts only if
 * its upper words and its pointers read the same before and after it.
 *
 * Ownership: borrows the queue. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/instruments/instruments.h"
#include "capture/source-queue.h"
#include "target/core.h"

typedef struct SwoopWatchPoller SwoopWatchPoller;

SwoopWatchPoller *swoop_watch_poller_new(SwoopSourceQueue *queue);
void swoop_watch_poller_free(SwoopWatchPoller *self);

/* From now on it polls the watches that have a bit in `chosen`. Those that it had are unknown from
 * their last reading on. */
void swoop_watch_poller_choose(SwoopWatchPoller *self, const SwoopInstruments *instruments,
                               guint32 chosen);

/* Whether it has any to poll. This and the next take a NULL `self`. */
gboolean swoop_watch_poller_is_busy(const SwoopWatchPoller *self);

/* Takes the readings that are due, in one list of about `most_words` at most. */
gboolean swoop_watch_poller_step(SwoopWatchPoller *self, SwoopCore *core, guint most_words,
                                 GError **error);
